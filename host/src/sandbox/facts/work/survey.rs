//! Finds the files whose content git does not hold.

use std::fs::{self, Metadata};
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::glob::wildmatch;
use gix::index::entry::Stage;

use super::checkout::{Checkout, is_fresh};
use super::history;
use super::session::{Ages, Session};
use crate::base::git::top_around;
use crate::base::wit::work::{File, Findings, Scope, Search, Status};
use crate::os::entries;

/// No more can be kept in one copy.
const MOST_UNHELD: usize = 20_000;
/// It bounds the stack.
const DEEPEST: usize = 128;

struct Surveyor<'a> {
    search: &'a Search,
    ages: Ages<'a>,
    findings: Findings,
    looks_left: u32,
}

pub fn survey(search: &Search, session: Option<&Session>) -> Option<Findings> {
    let findings = Findings { unheld: Vec::new(), others: 0, is_whole: true };
    let mut surveyor = Surveyor { search, ages: Ages::new(session), findings, looks_left: search.limit };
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

    fn is_sought(&self, path: &Path) -> bool {
        self.search.matching.as_ref().is_none_or(|glob| {
            let start = self.search.paths.iter().find(|start| path.starts_with(start));
            let mut paths = path.ancestors().take_while(|path| start.is_some_and(|start| path.starts_with(start)));
            paths.any(|path| {
                let path = gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr());
                wildmatch(glob.as_str().into(), &path, wildmatch::Mode::IGNORE_CASE)
            })
        })
    }

    fn tracked(&mut self, checkout: &mut Checkout, path: &Path) -> Option<()> {
        let (index, inner) = (checkout.index()?, checkout.inner(path));
        for entry in index.prefixed_entries(inner.as_ref()).unwrap_or_default() {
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
            let is_held = is_staged && (self.search.scope == Scope::Unstaged || checkout.is_committed(&index, entry));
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
        let listed = fs::read_dir(folder).and_then(|entries| entries.take(self.looks_left as usize + 1).collect());
        let Some::<Vec<fs::DirEntry>>(entries) = listed.ok().filter(|_| depth < DEEPEST) else {
            self.findings.is_whole = false;
            return;
        };
        let mut nested;
        // Borrowed again, for no longer than `nested` lives.
        let mut checkout = checkout;
        if !is_top && let Some(records) = entries.iter().find(|entry| entry.file_name() == ".git") {
            // Git's own commands leave a repository inside another alone.
            if self.search.scope != Scope::Everything {
                return;
            }
            // Records that go with the files hold nothing, unless a remote has it all.
            let goes_too = records.path().is_dir() && self.is_sought(&records.path());
            nested = Checkout::at(folder).filter(|nested| !goes_too || history::is_all_pushed(&nested.repository));
            checkout = nested.as_mut();
        }
        for entry in entries {
            if checkout.is_some() && entry.file_name() == ".git" {
                continue;
            } else if !self.may_go_on() {
                return;
            }
            let path = entry.path();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder {
                self.enter(checkout.as_deref_mut(), &path, depth + 1);
            } else if self.search.scope != Scope::Everything
                && checkout.as_ref().is_some_and(|it| is_in_index(it, &path))
            {
                self.findings.others += 1;
            } else if self.is_sought(&path) {
                match entry.metadata() {
                    Ok(found) => self.visit(checkout.as_deref_mut(), &path, &found, depth),
                    Err(_) => self.findings.is_whole = false,
                }
            }
        }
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
