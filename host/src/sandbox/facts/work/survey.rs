//! Finds the files whose content git does not hold.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::wildmatch;
use gix::index::entry::Stage;

use super::checkout::{Checkout, is_fresh};
use super::history;
use super::session::{Ages, Session};
use super::sieve::{self, Names, Remainder, Sifted};
use crate::base::git::top_around;
use crate::base::wit::work::{File, Findings, Scope, Search, Status};
use crate::os::entries;

/// No more can be kept in one copy.
const MOST_UNHELD: usize = 20_000;
/// It bounds the stack.
const DEEPEST: usize = 128;
/// Fewer files of the index are looked at one by one, which lists no folder.
const FEWEST_SIFTED: usize = 200;

struct Surveyor<'a> {
    search: &'a Search,
    ages: Ages<'a>,
    findings: Findings,
    looks_left: u32,
    /// The one of the search's paths that is being searched.
    start: &'a Path,
    /// The folders below which the index has been sifted, and what remained.
    sifted: HashSet<PathBuf>,
    remainders: HashMap<PathBuf, Remainder>,
    /// The folder that was last asked about, and whether it matches or lies in one that does.
    last_folder: (PathBuf, bool),
}

pub fn survey(search: &Search, session: Option<&Session>) -> Option<Findings> {
    let findings = Findings { unheld: Vec::new(), others: 0, is_whole: true };
    let mut surveyor = Surveyor {
        search,
        ages: Ages::new(session),
        findings,
        looks_left: search.limit,
        start: Path::new(""),
        sifted: HashSet::new(),
        remainders: HashMap::new(),
        last_folder: Default::default(),
    };
    let (mut top, mut checkout): (Option<&Path>, Option<Checkout>) = (None, None);
    for text in &search.paths {
        let path = Path::new(text);
        let found = fs::symlink_metadata(path).ok();
        let start = match (search.scope, &found) {
            (Scope::Everything, None) => continue,
            (Scope::Everything, _) if !text.ends_with('/') => path.parent().unwrap_or(path),
            (_, Some(found)) if found.is_symlink() => path.parent().unwrap_or(path),
            _ => path,
        };
        let around = top_around(start);
        if around != top {
            (top, checkout) = (around, around.and_then(Checkout::at));
        }
        if search.scope != Scope::Everything {
            let checkout = checkout.as_ref()?;
            checkout.repository.head_id().ok()?;
            checkout.index()?;
        }
        (surveyor.start, surveyor.last_folder) = (path, Default::default());
        match (search.scope, found) {
            (Scope::Tracked | Scope::Unstaged, _) => surveyor.tracked(checkout.as_mut()?, path)?,
            (_, Some(found)) => surveyor.visit(checkout.as_mut(), path, &found, 0),
            (_, None) => {}
        }
    }
    Some(surveyor.findings)
}

impl Surveyor<'_> {
    fn may_go_on(&mut self) -> bool {
        let has_room = self.looks_left > 0 && self.findings.unheld.len() < MOST_UNHELD;
        self.looks_left = self.looks_left.saturating_sub(1);
        self.findings.is_whole &= has_room;
        has_room
    }

    fn count_held(&mut self, files: u32) {
        self.findings.is_whole &= files <= self.looks_left;
        self.looks_left = self.looks_left.saturating_sub(files);
        self.findings.others += files;
    }

    fn is_sought(&mut self, path: &Path) -> bool {
        let Some(glob) = &self.search.matching else { return true };
        let matches = |path: &Path| {
            let path = gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr());
            wildmatch(glob.as_str().into(), &path, wildmatch::Mode::IGNORE_CASE)
        };
        let folder = path.parent().unwrap_or(path);
        if self.last_folder.0.as_os_str() != folder.as_os_str() {
            let is_matched = folder.ancestors().take_while(|above| above.starts_with(self.start)).any(matches);
            self.last_folder = (folder.to_owned(), is_matched);
        }
        self.last_folder.1 || matches(path)
    }

    /// None where it does not pay: a search by name asks about few of the files.
    fn sift(&self, checkout: &mut Checkout, index: &gix::index::File, entries: &[gix::index::Entry]) -> Option<Sifted> {
        let entries = &entries[..entries.len().min(self.looks_left as usize)];
        (self.search.matching.is_none() && entries.len() >= FEWEST_SIFTED)
            .then(|| sieve::sift(checkout, index, entries, self.search.scope))
    }

    fn tracked(&mut self, checkout: &mut Checkout, path: &Path) -> Option<()> {
        let (index, inner) = (checkout.index()?, checkout.inner(path));
        let entries = index.prefixed_entries(inner.as_ref()).unwrap_or_default();
        let is_held = self.sift(checkout, &index, entries).map(|sifted| sifted.is_held).unwrap_or_default();
        for (place, entry) in entries.iter().enumerate() {
            // `src2` starts as `src` does.
            let is_below = || inner.is_empty() || entry.path(&index).get(inner.len()) == Some(&b'/');
            if is_held.get(place) == Some(&true) && is_below() {
                self.count_held(1);
                continue;
            }
            let file = checkout.outer(entry.path(&index));
            // A conflict has an entry for each side.
            let is_repeated = entry.stage() != Stage::Unconflicted
                && self.findings.unheld.last().is_some_and(|last| Path::new(&last.path) == file);
            if !file.starts_with(path) || is_repeated || !self.is_sought(&file) {
                continue;
            } else if !self.may_go_on() {
                break;
            }
            // A folder is a submodule, or stands for what a sparse checkout leaves out.
            let Some(found) = fs::symlink_metadata(&file).ok().filter(|found| !found.is_dir()) else {
                self.findings.others += 1;
                continue;
            };
            let is_staged = entry.stage() == Stage::Unconflicted
                && (is_fresh(&index, entry, &found) || checkout.holds(&file, &found, entry.id));
            let is_held = is_staged
                && (self.search.scope == Scope::Unstaged || checkout.committed(entry.path(&index)) == Some(entry.id));
            self.report(Some(checkout), &file, &found, if is_held { Status::Committed } else { Status::Modified });
        }
        Some(())
    }

    fn visit(&mut self, mut checkout: Option<&mut Checkout>, path: &Path, found: &Metadata, depth: usize) {
        if found.is_dir() {
            return self.enter(checkout, path, depth);
        } else if !(found.is_file() || found.is_symlink()) || !self.is_sought(path) {
            return;
        }
        let status = match (self.search.scope, checkout.as_deref_mut()) {
            (_, None) => Status::Untracked,
            (Scope::Everything, Some(checkout)) => checkout.status(path, found),
            (_, Some(checkout)) if is_in_index(checkout, path) => Status::Committed,
            (scope, Some(checkout)) => match (scope, checkout.is_ignored(path, false)) {
                (Scope::Untracked, true) | (Scope::Ignored, false) => Status::Committed,
                (_, true) => Status::Ignored,
                (_, false) => Status::Untracked,
            },
        };
        self.report(checkout, path, found, status);
    }

    fn enter(&mut self, mut checkout: Option<&mut Checkout>, folder: &Path, depth: usize) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_top = checkout.as_ref().is_some_and(|checkout| checkout.top == folder);
        let skips_ignored = self.search.scope == Scope::Untracked || self.search.skipped_if_ignored.contains(&name);
        let is_ignored = |checkout: &mut Checkout| {
            checkout.is_ignored(folder, true) && !checkout.has_committed_folder(checkout.inner(folder).as_ref())
        };
        if !is_top
            && (self.search.skipped.contains(&name)
                || (skips_ignored && checkout.as_deref_mut().is_some_and(is_ignored)))
        {
            self.findings.others += 1;
            return;
        }
        let Some(entries) = self.list(checkout.as_deref_mut(), folder).ok().filter(|_| depth < DEEPEST) else {
            self.findings.is_whole = false;
            return;
        };
        let mut nested;
        // Borrowed again, for no longer than `nested` lives.
        let mut checkout = checkout;
        if !is_top && entries.iter().any(|(name, _)| name == ".git") {
            // Git's own commands leave a repository inside another alone.
            if self.search.scope != Scope::Everything {
                return;
            }
            // Records that go with the files hold nothing, unless a remote has it all.
            let records = folder.join(".git");
            let goes_too = records.is_dir() && self.is_sought(&records);
            nested = Checkout::at(folder).filter(|nested| !goes_too || history::is_all_pushed(&nested.repository));
            checkout = nested.as_mut();
        }
        for (name, is_folder) in entries {
            if checkout.is_some() && name == ".git" {
                continue;
            } else if !self.may_go_on() {
                return;
            }
            let path = folder.join(name);
            if is_folder {
                self.enter(checkout.as_deref_mut(), &path, depth + 1);
            } else if self.search.scope != Scope::Everything
                && checkout.as_ref().is_some_and(|it| is_in_index(it, &path))
            {
                self.findings.others += 1;
            } else if self.is_sought(&path) {
                match fs::symlink_metadata(&path) {
                    Ok(found) => self.visit(checkout.as_deref_mut(), &path, &found, depth),
                    Err(_) => self.findings.is_whole = false,
                }
            }
        }
    }

    /// The entries of a folder, less the files that the index vouches for, if it has been read.
    fn list(&mut self, checkout: Option<&mut Checkout>, folder: &Path) -> io::Result<Names> {
        if let Some(checkout) = checkout
            && let Some(index) = checkout.index_if_read()
        {
            let start = if self.start.starts_with(&checkout.top) { self.start } else { &checkout.top }.to_owned();
            let inner = checkout.inner(&start);
            if self.sifted.insert(start) {
                let entries = index.prefixed_entries(inner.as_ref()).unwrap_or_default();
                let sifted = self.sift(checkout, &index, entries);
                self.remainders.extend(sifted.into_iter().flat_map(|sifted| sifted.folders));
            }
        }
        if let Some(Remainder { held, rest }) = self.remainders.remove(folder) {
            self.count_held(held);
            return Ok(rest);
        }
        let named = |entry: fs::DirEntry| (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        fs::read_dir(folder)?.take(self.looks_left as usize + 1).map(|entry| entry.map(named)).collect()
    }

    fn report(&mut self, checkout: Option<&mut Checkout>, path: &Path, found: &Metadata, status: Status) {
        match entries::as_text(path) {
            _ if status == Status::Committed => self.findings.others += 1,
            Some(text) => {
                let is_older = self.ages.is_older(checkout, path, found, status);
                self.findings.unheld.push(File { path: text, status, bytes: found.len(), is_older });
            }
            None => self.findings.is_whole = false,
        }
    }
}

fn is_in_index(checkout: &Checkout, path: &Path) -> bool {
    checkout.index().is_some_and(|index| index.entry_index_by_path(checkout.inner(path).as_ref()).is_ok())
}
