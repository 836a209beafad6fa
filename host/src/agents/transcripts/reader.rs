//! From files to calls, each with its outcome, in the order in which they were made.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::files::{Entry, Files, Origin};
use super::format::{Called, Fact};
use super::{Outcome, Past, PastId, Record, RecordedCall, Session, log, unknown};
use crate::agents::{self, Agent};
use crate::base::bulk::{Chunks, Map, Progress, text_of};
use crate::os::resolve;
use crate::state::Repository;

/// A longer line is skipped and counted.
const LONGEST_LINE: usize = 32 << 20;
/// A file that shows no known line among this many is of no known format.
const LINES_TO_RECOGNISE: u64 = 100;
/// A call waits for its result until this many later calls, or bytes of them, have been read.
const WAITING_CALLS: usize = 4096;
const WAITING_BYTES: usize = 48 << 20;

type Lines<'a> = Chunks<Box<dyn Read + Send + 'a>>;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub files: u64,
    /// Files in a named folder that are of no known format.
    pub other_files: u64,
    /// Lines that are cut off, or of no known kind.
    pub skipped_lines: u64,
}

pub struct Reader<'a> {
    files: std::vec::IntoIter<Entry>,
    repository: &'a Repository,
    keeps_outputs: bool,
    progress: Progress<'a>,
    open: Option<(Lines<'a>, OpenFile)>,
    buffer: Vec<u8>,
    ready: VecDeque<Past>,
    pub counts: Counts,
}

#[derive(Clone, Copy)]
enum Format {
    Transcript(&'static dyn Agent),
    Log,
}

struct OpenFile {
    entry: Entry,
    /// That of the newest line that was understood.
    format: Option<Format>,
    is_foreign: bool,
    /// What the first line suggests, if the file turns out to be of no known format.
    remedy: Option<&'static str>,
    skipped_lines: u64,
    session: Option<Arc<Session>>,
    session_id: Option<String>,
    cwd: Arc<PathBuf>,
    time: String,
    /// Each call, and whether its outcome is firm.
    waiting: VecDeque<(Past, bool)>,
    waiting_bytes: usize,
    /// By id: a waiting call's number in the file.
    numbers: Map<Arc<str>, usize>,
    released: usize,
    logged: Vec<log::Row>,
}

impl<'a> Reader<'a> {
    pub fn new(files: Files, repository: &'a Repository, keeps_outputs: bool, progress: Progress<'a>) -> Self {
        let (files, counts) = (files.0.into_iter(), Counts::default());
        Self {
            files,
            repository,
            keeps_outputs,
            progress,
            open: None,
            buffer: Vec::new(),
            ready: VecDeque::new(),
            counts,
        }
    }

    pub fn next_call(&mut self) -> Result<Option<Past>> {
        while self.ready.is_empty() {
            let Some((mut chunks, mut file)) = self.open.take().map(Ok).or_else(|| self.open_next()).transpose()?
            else {
                return Ok(None);
            };
            if self.read_chunk(&mut chunks, &mut file)? {
                self.open = Some((chunks, file));
            } else {
                self.close(file)?;
            }
        }
        Ok(self.ready.pop_front())
    }

    fn open_next(&mut self) -> Option<Result<(Lines<'a>, OpenFile)>> {
        let entry = self.files.next()?;
        let open = || -> io::Result<Box<dyn Read + Send + 'a>> {
            let file = self.progress.watch(entry.open()?);
            Ok(if entry.is_compressed() {
                Box::new(text_of(UntilCut(zstd::Decoder::new(file)?)))
            } else {
                Box::new(text_of(file))
            })
        };
        let source = open().with_context(|| unreadable(&entry.path));
        Some(source.map(|source| (Chunks::new(source, LONGEST_LINE), OpenFile::new(entry, self.repository))))
    }

    /// Returns whether the file has more to give.
    fn read_chunk(&mut self, chunks: &mut Chunks<impl Read>, file: &mut OpenFile) -> Result<bool> {
        let chunk = chunks.next(&mut self.buffer).with_context(|| unreadable(&file.entry.path))?;
        if file.format.is_none() && file.skipped_lines == 0 {
            file.remedy = unknown::remedy(chunk);
        }
        let chunk = bstr::ByteSlice::to_str_lossy(chunk);
        let mut facts = Vec::new();
        // `lines` searches several times as slowly, and every worker waits for this thread.
        let ends = memchr::memchr_iter(b'\n', chunk.as_bytes()).chain([chunk.len()]);
        let lines = ends.scan(0, |start, end| chunk.get(std::mem::replace(start, end + 1)..end));
        for line in lines.map(|line| line.trim_matches(is_padding)).filter(|line| !line.is_empty()) {
            match file.read(line, &mut facts) {
                Some(Format::Transcript(agent)) => facts.drain(..).for_each(|fact| {
                    file.add(agent, fact, self.repository, self.counts.files as usize, self.keeps_outputs);
                }),
                Some(Format::Log) => {}
                None => file.skipped_lines += 1,
            }
            if file.is_foreign || (file.format.is_none() && file.skipped_lines == LINES_TO_RECOGNISE) {
                return Ok(false);
            }
        }
        while file.waiting.len() > WAITING_CALLS || file.waiting_bytes > WAITING_BYTES {
            self.ready.extend(file.release());
        }
        Ok(!chunks.is_at_end())
    }

    fn close(&mut self, mut file: OpenFile) -> Result<()> {
        let origin = file.entry.origin;
        if file.format.is_none() && file.skipped_lines > 0 {
            ensure!(origin != Origin::Named, unknown::error(&file.entry.path, file.remedy));
            self.counts.other_files += u64::from(origin == Origin::InNamedFolder);
            return Ok(());
        }
        if origin == Origin::Discovered && file.session.is_none() {
            return Ok(());
        }
        self.ready.extend(std::iter::from_fn(|| file.release()));
        // A log is printed newest first.
        file.logged.sort_by_key(|row| row.id);
        let session = Arc::new(Session {
            file: file.entry.path,
            root: self.repository.worktree().to_owned(),
            number: self.counts.files as usize,
            id: None,
        });
        let logged = file.logged.into_iter().map(log::Row::into_past);
        self.ready.extend(logged.map(|(id, record, outcome)| Past { id, record, outcome, session: session.clone() }));
        self.counts.files += 1;
        self.counts.skipped_lines += file.skipped_lines;
        Ok(())
    }
}

impl OpenFile {
    fn new(entry: Entry, repository: &Repository) -> Self {
        Self {
            entry,
            format: None,
            is_foreign: false,
            remedy: None,
            skipped_lines: 0,
            session: None,
            session_id: None,
            cwd: Arc::new(repository.worktree().to_owned()),
            time: String::new(),
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            numbers: Map::default(),
            released: 0,
            logged: Vec::new(),
        }
    }

    /// Files may be joined, so a line that is not of the last one's format is tried as each of the others.
    fn read<'a>(&mut self, line: &'a str, facts: &mut Vec<Fact<'a>>) -> Option<Format> {
        if line.len() >= LONGEST_LINE || !line.starts_with('{') {
            return None;
        }
        let mut formats = self.format.into_iter().chain(agents::ALL.map(Format::Transcript)).chain([Format::Log]);
        let format = formats.find(|format| match format {
            Format::Transcript(agent) => {
                agent.transcripts().and_then(|it| it.read(line, &self.entry.path, facts)).is_some()
            }
            Format::Log => serde_json::from_str(line).map(|row| self.logged.push(row)).is_ok(),
        })?;
        self.format = Some(format);
        Some(format)
    }

    fn add(
        &mut self,
        agent: &'static dyn Agent,
        fact: Fact,
        repository: &Repository,
        number: usize,
        keeps_outputs: bool,
    ) {
        let Called { id, tool, input } = match fact {
            Fact::Time(time) => return time.clone_into(&mut self.time),
            Fact::Session(id) => return self.session_id = Some(id.into_owned()),
            Fact::Restated(call) if self.numbers.contains_key(&*call.id) => return,
            Fact::Call(call) | Fact::Restated(call) => call,
            Fact::Folder(folder) => return self.enter(Path::new(&*folder), repository, number),
            Fact::Result { id, outcome, is_firm, output } => {
                let Some((past, was_firm)) =
                    self.numbers.get(&*id).map(|number| &mut self.waiting[number - self.released])
                else {
                    return;
                };
                // No later word makes a refused call one that ran.
                if (is_firm || !*was_firm || outcome == Outcome::Refused) && past.outcome != Outcome::Refused {
                    (past.outcome, *was_firm) = (outcome, is_firm);
                }
                if let (Record::Call(call), Some(output), true) = (&mut past.record, output, keeps_outputs) {
                    self.waiting_bytes += output.get().len();
                    self.waiting_bytes -=
                        call.output.replace(output.get().to_owned()).map_or(0, |earlier| earlier.len());
                }
                return;
            }
        };
        if id.is_empty() || tool.is_empty() {
            self.skipped_lines += 1;
            return;
        }
        if self.session.is_none() && self.entry.origin == Origin::Discovered {
            self.is_foreign = true;
            return;
        }
        let session = self
            .session
            .get_or_insert_with(|| {
                Arc::new(Session {
                    file: self.entry.path.clone(),
                    root: repository.worktree().to_owned(),
                    number,
                    id: self.session_id.clone(),
                })
            })
            .clone();
        // A repeated line is a call of its own here, and is dropped as a duplicate later.
        let id: Arc<str> = id.into();
        self.numbers.entry(id.clone()).or_insert(self.released + self.waiting.len());
        self.waiting_bytes += input.len();
        let record = Record::Call(RecordedCall::new(agent, [&tool, &self.time, &input], self.cwd.clone()));
        self.waiting.push_back((Past { id: PastId::Call(id), record, outcome: Outcome::Unknown, session }, false));
    }

    /// The first folder settles the root, as it does for a live session.
    fn enter(&mut self, folder: &Path, repository: &Repository, number: usize) {
        if self.session.is_none() {
            let resolved = resolve(folder).unwrap_or_else(|_| folder.to_owned());
            let around = Repository::around(folder).ok().flatten().filter(|_| folder.is_dir());
            let root = match around {
                Some(found) if found.root() == repository.root() => found.worktree().to_owned(),
                // A repository inside this one is another, as it is to a hook.
                None if folder.is_absolute() && resolved.starts_with(repository.worktree()) => {
                    repository.worktree().to_owned()
                }
                _ if self.entry.origin == Origin::Discovered => return self.is_foreign = true,
                found => found.map_or_else(|| folder.to_owned(), |found| found.worktree().to_owned()),
            };
            self.session =
                Some(Arc::new(Session { file: self.entry.path.clone(), root, number, id: self.session_id.clone() }));
        }
        if self.cwd.as_os_str() != folder.as_os_str() {
            self.cwd = Arc::new(folder.to_owned());
        }
    }

    fn release(&mut self) -> Option<Past> {
        let (past, _) = self.waiting.pop_front()?;
        self.waiting_bytes -= past.bytes();
        if let PastId::Call(id) = &past.id
            && self.numbers.get(id) == Some(&self.released)
        {
            self.numbers.remove(id);
        }
        self.released += 1;
        Some(past)
    }
}

/// A compressed file that was cut off ends there, like a plain one.
struct UntilCut<R>(R);

impl<R: Read> Read for UntilCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .or_else(|error| if error.kind() == io::ErrorKind::UnexpectedEof { Ok(0) } else { Err(error) })
    }
}

fn unreadable(path: &Path) -> String {
    format!("could not read '{}'", path.display())
}

/// Joined files have a BOM or a Ctrl-Z where they meet, and a crash can leave NUL bytes between two lines.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}' | '\0')
}
