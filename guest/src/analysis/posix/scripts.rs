//! Reading the files that a call would run, and keeping track of the line that is being followed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::scope::Options;
use super::{Interpreter, cause_of};
use crate::Map;
use crate::model::effects::{Access, Cause, Effects, Send, Transfer};
use crate::model::files::{Kind, PathSensitivity, Zone, absolute, fold, kinds, name, passes_through};
use crate::model::script::{Origin, Part, Script, Text};
use crate::model::value::{Flow, HOLE, Value};
use crate::model::words::{END_OF_WORDS, starts_as};
use crate::syntax::posix::parse_lines;
use crate::syntax::text_file::decode;
use crate::text::{first_chars, starts_with_any};

const LONGEST_SCRIPT: u32 = 512 << 10;
/// Enough to tell a script from a compiled program.
const OPENING: u32 = 256;
const MOST_SCRIPTS: usize = 256;
/// Scripts have fuel of their own, so that a long one leaves the rest of the call its share.
const FUEL: usize = 8 << 20;
const FUEL_PER_LOOK_UP: usize = 1024;
const SEARCH_COST: usize = 64;
const LONGEST_PATH: usize = 4096;
/// Folders of installed packages, whose programs are known by their names alone.
const INSTALLED: &[&str] = &["node_modules", "site-packages", ".venv", "venv", ".yarn", ".tox"];
const CREDENTIALS: Flow = Flow::SECRET.union(Flow::ENVIRONMENT).union(Flow::TOKEN).union(Flow::SETTINGS);

/// Which of the scripts' effects an analysis keeps. Its clones read no file twice.
#[derive(Clone, Default)]
pub struct View {
    /// The paths of the scripts that are no work in progress.
    pub settled: Vec<String>,
    /// It keeps only what the call's own text does, and the unsettled scripts that it runs.
    pub is_close: bool,
    /// It keeps nothing of the lines that are reached after so many.
    pub most_steps: Option<usize>,
    /// It keeps nothing of the commands that start with these words, and notes which it met.
    pub muted: Rc<[(String, Cell<bool>)]>,
    texts: Rc<RefCell<Map<String, Option<Text>>>>,
}

/// What is kept of a line's effects.
#[derive(Clone, Copy, PartialEq)]
enum Heed {
    All,
    Definite,
    Nothing,
}

pub(super) struct Reader<'a> {
    view: View,
    heed: Heed,
    /// It changes places with the interpreter's effects while a line is not heeded.
    unheeded: Effects<'a>,
    scripts: Vec<(Script, Heed)>,
    steps: Vec<Origin>,
    /// The paths that the call's own text has written to so far.
    changed: Map<String, ()>,
    /// Each script that is running, and what it was asked for.
    running: Vec<(usize, String)>,
    fuel: usize,
}

/// A script that has been read.
#[derive(Clone)]
pub struct File {
    place: usize,
    pub path: String,
    pub text: Text,
}

/// Where the interpreter stood before it entered a line.
pub struct Outer(Option<Origin>, Heed);

impl File {
    pub fn line(&self, line: u32) -> Origin {
        Origin { script: self.place, line }
    }

    /// Its start, taken for all of it.
    pub fn as_whole(&self) -> Self {
        Self { text: Text { rest: None, ..self.text.clone() }, ..self.clone() }
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("/", |(folder, _)| if folder.is_empty() { "/" } else { folder })
    }
}

impl View {
    fn heed(&self, script: &Script) -> Heed {
        match (script.part, self.settled.contains(&script.path) && !script.text.is_written) {
            (Part::Run, false) => Heed::All,
            (Part::Gathered, true) => Heed::Nothing,
            _ if self.is_close => Heed::Nothing,
            _ => Heed::Definite,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(view: View, unheeded: Effects<'a>) -> Self {
        Self {
            view,
            heed: Heed::All,
            unheeded,
            scripts: Vec::new(),
            steps: Vec::new(),
            changed: Map::default(),
            running: Vec::new(),
            fuel: FUEL,
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn finish(self) -> Effects<'a> {
        let (mut effects, Reader { scripts, steps, .. }) = (self.effects, self.reader);
        let is_kept = |send: &Send| {
            let Some((script, heed)) = send.origin.map(|origin| &scripts[origin.script]) else { return true };
            let is_named = send.address.is_some() || send.transfer == Transfer::Configured;
            *heed == Heed::All
                || send.flow.has(Flow::SECRET | Flow::ENVIRONMENT)
                || (is_named && script.part == Part::Run)
        };
        effects.sends.retain(is_kept);
        effects.scripts = scripts.into_iter().map(|(script, _)| script).collect();
        steps.iter().for_each(|step| effects.scripts[step.script].is_entered = true);
        effects.steps = steps;
        effects
    }

    /// What `follow` does and prints counts for nothing, if the view mutes the command `words`.
    pub fn unless_muted(&mut self, words: &[Value], follow: impl FnOnce(&mut Self) -> Value) -> Value {
        let site = self.effects.site;
        // A whole command is another one under a variable such as `AWS_PROFILE`.
        let is_meant = |start: &str| {
            starts_as(words, start, &site.home) && !(start.ends_with(END_OF_WORDS) && self.scope.sets_environment())
        };
        let Some((_, was_met)) = self.reader.view.muted.iter().find(|(start, _)| is_meant(start)) else {
            return follow(self);
        };
        was_met.set(true);
        let kept = std::mem::replace(&mut self.effects, Effects::new(site, false));
        self.effects.origin = kept.origin;
        let output = follow(self);
        self.effects = kept;
        Value { flow: Flow::NONE, ..output }
    }

    pub fn is_in_script(&self) -> bool {
        self.effects.origin.is_some()
    }

    /// Whether all that this line may do counts, and not only what it definitely does.
    pub fn is_heeded_closely(&self) -> bool {
        self.reader.heed == Heed::All
    }

    /// Where to note an access. An unknown path, a look at settings, and a sweep of what builds and tests leave are no
    /// definite harm.
    pub(super) fn effects_for(&mut self, access: Access, path: &str) -> &mut Effects<'a> {
        if access == Access::Write && !self.is_in_script() {
            self.reader.changed.insert(path.to_owned(), ());
        }
        let site = self.effects.site;
        let is_indefinite = |path: &str| match site.zone(path) {
            _ if path.contains(HOLE) => true,
            _ if !access.changes() => kinds::secrecy(site, path) != PathSensitivity::None,
            Zone::Home(inner) => inner.contains('/') && kinds::is_disposable(inner),
            Zone::Elsewhere => kinds::is_disposable(name(path)),
            Zone::Project(inner) => kinds::is_database(name(inner)) && inner.contains("test"),
            _ => false,
        };
        if self.reader.heed == Heed::Definite && is_indefinite(&fold(path)) {
            &mut self.reader.unheeded
        } else {
            &mut self.effects
        }
    }

    pub(super) fn steps_taken(&self) -> usize {
        self.reader.steps.len()
    }

    pub fn running_scripts(&self) -> usize {
        self.reader.running.len()
    }

    /// The files below `folders` that changed last.
    pub fn latest_files(&mut self, folders: &[String], endings: &[&str]) -> Vec<String> {
        let folders: Vec<String> = folders.iter().filter(|folder| self.may_read(folder)).cloned().collect();
        let endings: Vec<String> = endings.iter().map(|&ending| ending.to_owned()).collect();
        let files = self.effects.site.disk.scripts().filter(|_| !folders.is_empty() && self.may_look(SEARCH_COST));
        files.map(|files| files.latest(&folders, &endings)).unwrap_or_default()
    }

    /// The files that `text` has come from, through a pipe, a redirection or a substitution.
    pub fn piped_scripts(&mut self, text: &Value) -> Vec<File> {
        let paths = if text.flow.has(Flow::FILE) && !text.is_known() { self.piped_files.clone() } else { Vec::new() };
        paths.into_iter().filter_map(|path| self.script_file(&path.into(), Part::Run)).collect()
    }

    /// The file at `path`, as the call will find it.
    pub fn script_file(&mut self, path: &Value, part: Part) -> Option<File> {
        self.open_script(path, part, false)
    }

    /// A file that is started as a program, unless it is a compiled one.
    pub fn program_file(&mut self, path: &Value) -> Option<File> {
        self.open_script(path, Part::Run, true)
    }

    fn open_script(&mut self, path: &Value, part: Part, may_be_compiled: bool) -> Option<File> {
        if !path.is_known() || path.text.is_empty() || self.effects.site.disk.scripts().is_none() {
            return None;
        }
        let written = self.content(path).filter(|content| content.is_known() && !content.text.is_empty());
        let mut path = self.followed(path);
        let text = match written {
            Some(content) => Text { content: content.text.into(), rest: None, is_written: true },
            None => {
                let is_written = self.reader.changed.contains_key(&path);
                path = self.readable(&path)?;
                let unread = Text { content: "".into(), rest: None, is_written };
                Text {
                    is_written,
                    ..if *self.script_fuel() == 0 { unread } else { self.text(&path, may_be_compiled)? }
                }
            }
        };
        let is_same = |(known, _): &(Script, Heed)| {
            known.path == path
                && known.part == part
                && known.text.is_written == text.is_written
                && known.text.content == text.content
        };
        let place = self.reader.scripts.iter().position(is_same).unwrap_or(self.reader.scripts.len());
        if place == MOST_SCRIPTS {
            self.loses_track_if(self.is_in_script(), Cause::Size);
            return None;
        } else if place == self.reader.scripts.len() {
            let script = Script { path: path.clone(), part, text: text.clone(), is_entered: false };
            let heed = self.reader.view.heed(&script);
            self.reader.scripts.push((script, heed));
        }
        let (file, fuel) = (File { place, path, text }, self.script_fuel());
        *fuel = fuel.saturating_sub(file.text.content.len());
        if *fuel == 0 {
            self.loses_track_at(file.line(1), Cause::Size);
            return None;
        }
        Some(file)
    }

    fn script_fuel(&mut self) -> &mut usize {
        if self.is_in_script() { &mut self.fuel } else { &mut self.reader.fuel }
    }

    /// Where `path` leads, if that is a file which may be read.
    fn readable(&mut self, path: &str) -> Option<String> {
        if !self.may_read(path) || !self.may_look(1) {
            return None;
        }
        let facts = self.effects.site.disk.look_up(path);
        let resolved = absolute("/", &facts.resolved);
        (facts.kind == Kind::File && (resolved == path || self.may_read(&resolved))).then_some(resolved)
    }

    /// It holds no secret, is not Doberman's own, and was not installed.
    fn may_read(&self, path: &str) -> bool {
        let (site, path) = (self.effects.site, fold(first_chars(path, LONGEST_PATH)));
        let is_package = |inner| passes_through(inner, INSTALLED) && !passes_through(self.folder(), INSTALLED);
        let is_installed = match site.zone(&path) {
            Zone::Project(inner) if site.has_project() => is_package(inner),
            Zone::Project(inner) | Zone::Home(inner) => {
                is_package(inner) || (inner.starts_with('.') && !kinds::is_agent_workspace(&path))
            }
            Zone::Scratch(inner) => is_package(inner),
            Zone::System(inner) => !starts_with_any(inner, &["opt/", "srv/", "mnt/", "media/", "volumes/", "var/www/"]),
            Zone::Elsewhere => is_package(&path),
            Zone::Stream | Zone::Device | Zone::Unknown => true,
        };
        path.len() < LONGEST_PATH
            && !is_installed
            && kinds::secrecy(site, &path) < PathSensitivity::Near
            && !kinds::is_guard_state(site, &path)
    }

    /// Pays for a question to the host, which is as much work as so many look-ups.
    pub fn may_look(&mut self, cost: usize) -> bool {
        if self.is_in_script() {
            return self.spend(cost * FUEL_PER_LOOK_UP);
        }
        // The call's own look-ups must not fail for what a committed script has used up.
        self.spend(cost * FUEL_PER_LOOK_UP / 4)
    }

    fn text(&mut self, path: &str, may_be_compiled: bool) -> Option<Text> {
        let files = self.effects.site.disk.scripts()?;
        let read = || {
            let mut head = files.read(path, if may_be_compiled { OPENING } else { LONGEST_SCRIPT })?;
            if may_be_compiled && head.rest.is_some() {
                decode(&head.bytes)?;
                head = files.read(path, LONGEST_SCRIPT)?;
            }
            Some(Text { content: decode(&head.bytes)?.into(), rest: head.rest, is_written: false })
        };
        self.reader.view.texts.borrow_mut().entry_ref(path).or_insert_with(read).clone()
    }

    fn on_script_fuel<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_in_script() {
            return follow(self);
        }
        std::mem::swap(&mut self.fuel, &mut self.reader.fuel);
        let result = follow(self);
        std::mem::swap(&mut self.fuel, &mut self.reader.fuel);
        result
    }

    /// Follows what `entry` asks of `file`, unless that is running already, and returns the sources of its output.
    pub fn within(&mut self, file: &File, entry: &str, follow: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.reader.running.iter().any(|(place, known)| *place == file.place && known == entry) {
            return Flow::NONE;
        }
        self.reader.running.push((file.place, entry.to_owned()));
        // What scripts do to files is only half known, so the rest of the call is judged as if it were not.
        let written: usize = self.written.values().map(|content| content.text.len() + 64).sum();
        let kept = (!self.is_in_script() && self.spend(written + self.links.fuel_to_copy()))
            .then(|| (self.written.clone(), self.links.clone()));
        let (descriptors, outlook) = (self.descriptors.clone(), self.outlook);
        let output = self.at_line(file.line(1), |shell| {
            shell.loses_track_of_rest(file);
            Value::unknown(if shell.spend(file.text.content.len()) { shell.nested(follow) } else { Flow::NONE })
        });
        (self.descriptors, self.outlook) = (descriptors, outlook);
        if let Some(kept) = kept {
            (self.written, self.links) = kept;
        }
        self.reader.running.pop();
        output.flow.without(Flow::SET_UP | Flow::OWN_JOB)
    }

    /// Notes the end of a file that was too long to be read whole.
    pub fn loses_track_of_rest(&mut self, file: &File) {
        if file.text.rest.is_some() {
            self.loses_track_at(file.line(file.text.content.lines().count() as u32), Cause::Size);
        }
    }

    pub fn loses_track_at(&mut self, origin: Origin, cause: Cause) {
        self.at_line(origin, |shell| {
            shell.loses_track(cause);
            Value::default()
        });
    }

    pub fn at_line(&mut self, origin: Origin, follow: impl FnOnce(&mut Self) -> Value) -> Value {
        self.on_script_fuel(|shell| {
            let outer = shell.enter_line(origin);
            let mut output = follow(shell);
            if shell.reader.heed == Heed::Nothing {
                output.flow.remove(CREDENTIALS);
            }
            shell.leave_line(outer);
            output
        })
    }

    pub fn enter_line(&mut self, origin: Origin) -> Outer {
        let outer = Outer(self.effects.origin, self.reader.heed);
        if self.fuel > 0 || self.reader.steps.last().is_none_or(|last| last.script != origin.script) {
            self.reader.steps.push(origin);
        }
        let is_past = self.reader.view.most_steps.is_some_and(|most| self.reader.steps.len() > most);
        self.leave_line(Outer(
            Some(origin),
            if is_past { Heed::Nothing } else { self.reader.scripts[origin.script].1 },
        ));
        self.spend(16);
        outer
    }

    pub fn leave_line(&mut self, Outer(origin, heed): Outer) {
        if (heed == Heed::Nothing) != (self.reader.heed == Heed::Nothing) {
            std::mem::swap(&mut self.effects, &mut self.reader.unheeded);
        }
        (self.effects.origin, self.reader.heed) = (origin, heed);
    }

    /// Follows what runs in a new shell, which has the variables of this one and nothing else.
    pub fn process<T>(&mut self, arguments: &[Value], follow: impl FnOnce(&mut Self) -> T) -> T {
        let (functions, course) = (std::mem::take(&mut self.functions), std::mem::take(&mut self.course));
        let result = self.isolated(|shell| {
            (shell.scope.aliases, shell.scope.options) = (Rc::default(), Options::default());
            shell.set("@", arguments.to_vec());
            shell.change_variable("OPTIND", |variable| variable.values = None);
            follow(shell)
        });
        (self.functions, self.course) = (functions, course);
        result
    }

    /// Follows `text`, which starts at `origin` and keeps the lines that it has in its file, in this very shell.
    pub fn source_lines(&mut self, text: &str, origin: Origin, input: &Value) -> Value {
        self.at_line(origin, |shell| {
            if !shell.spend(text.len()) {
                return Value::default();
            }
            let (script, flaw) = parse_lines(text, shell.depth, origin.line);
            if let Some((flaw, line)) = flaw {
                shell.loses_track_at(Origin { line, ..origin }, cause_of(flaw));
            }
            shell.returnable(|shell| shell.script(&script, input))
        })
    }

    /// Follows a whole shell script in this very shell. `named` is the path by which the command names it.
    pub fn source_file(&mut self, file: &File, named: &Value, input: &Value) -> Flow {
        let arguments = Value::join(self.assigned("@").iter().flat_map(|all| all.iter()), " ");
        let outer = self.assigned("BASH_SOURCE");
        let follow = |shell: &mut Self| {
            shell.set("BASH_SOURCE", vec![named.clone()]);
            shell.source_lines(&file.text.content, file.line(1), input).flow
        };
        let flow = self.returning_to_call(|shell| shell.within(file, &arguments.text, follow));
        self.change_variable("BASH_SOURCE", |variable| variable.values = outer);
        flow
    }

    /// After what a file does in the call's own shell, the call goes on, and relies only on what was surely set.
    pub(super) fn returning_to_call<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_in_script() {
            return follow(self);
        }
        let before = self.scope.clone();
        let result = follow(self);
        (self.scope.halt, self.course.status) = (None, None);
        self.spend(self.scope.variables.len() * 8);
        let guessed: Vec<(String, Flow)> = (self.scope.variables_unlike(&before))
            .filter_map(|(name, variable)| Some((name.clone(), Flow::of(variable.values.as_deref()?))))
            .filter(|(_, flow)| flow.has(Flow::GUESS))
            .collect();
        guessed.into_iter().for_each(|(name, flow)| self.set(&name, vec![Value::unknown(flow)]));
        result
    }
}
