//! Which files and commits a call destroys that git does not hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::paths::{self, Lister};
use crate::model::effects::{Access, Effects, Touch};
use crate::model::files::perils::{Doubt, Fate, Peril, Source};
use crate::model::files::work::{File, Findings, Scope, Search, Status, Work};
use crate::model::files::worth::{Worth, lasting_part, worth};
use crate::model::files::{Kind, PathSensitivity, Site, Zone, below, fold, kinds, name};
use crate::model::value::HOLE;

/// What needs no copy gets one up to these sizes.
const MOST_SPARE_FILES: usize = 500;
const MOST_SPARE_BYTES: u64 = 16 << 20;
const MOST_SPARE_LOOKS: u32 = 2000;
/// How many searches one call may cause.
const MOST_SEARCHES: u32 = 256;

/// Among how many accesses the later fate of a moved file is sought.
const MOST_FOLLOWED: usize = 1024;

const TOO_MANY: &str = "there are too many files to look at, or some cannot be read";

#[derive(Default)]
pub struct Stakes {
    /// Work from before the session, which git's own commands discard, and which others delete.
    pub discarded: Tally,
    pub deleted: Tally,
    /// A sweeping command of git, of which no facts show that it is harmless.
    pub discards_unseen: bool,
    pub commits: u32,
    pub stashed: u32,
    /// Why no whole copy can be kept.
    pub obstacle: Option<&'static str>,
    /// The files to copy before the call runs.
    pub copied: Vec<String>,
    /// Without that copy the call may not pass.
    pub needs_copy: bool,
    /// The files that it changes, which will then look as new as the session.
    pub changed: Vec<String>,
}

#[derive(Default)]
pub struct Tally {
    pub modified: u32,
    pub untracked: u32,
    pub ignored: u32,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.modified + self.untracked + self.ignored == 0
    }

    fn count(&mut self, status: Status) {
        match status {
            Status::Modified => self.modified += 1,
            Status::Untracked => self.untracked += 1,
            Status::Ignored => self.ignored += 1,
            Status::Committed => {}
        }
    }
}

struct Victim {
    file: File,
    fate: Fate,
    is_by_git: bool,
}

struct Surveyor<'a> {
    site: &'a Site<'a>,
    lister: Lister<'a>,
    searches_left: u32,
    /// Paths that one search for each fate will look at.
    named: BTreeMap<Fate, Vec<String>>,
    /// By their paths.
    victims: BTreeMap<String, Victim>,
    stakes: Stakes,
}

impl Stakes {
    pub fn of(effects: &Effects) -> Self {
        let (site, perils) = (effects.site, &effects.perils.list);
        let Some(work) = site.disk.work() else {
            return Self { discards_unseen: perils.iter().any(|it| doubt(it) != Doubt::Routine), ..Self::default() };
        };
        let mut surveyor = Surveyor::new(site);
        surveyor.touches(&effects.files, !effects.steps.is_empty());
        for peril in perils {
            let is_seen = surveyor.peril(work, peril, effects);
            surveyor.stakes.discards_unseen |=
                doubt(peril) == Doubt::Blind || (doubt(peril) == Doubt::Sweeping && !is_seen);
        }
        surveyor.finish()
    }
}

fn doubt(peril: &Peril) -> Doubt {
    match peril {
        Peril::Discard(.., doubt) | Peril::Commits { doubt, .. } | Peril::Stash { doubt, .. } => *doubt,
        _ => Doubt::Routine,
    }
}

/// How many files a removal takes that are committed, or are work from before the session. None if that is not known.
pub fn tally_of(site: &Site, touch: &Touch) -> Option<u32> {
    site.disk.work().filter(|_| touch.destroys && touch.access != Access::Move && !touch.path.contains(HOLE))?;
    let mut surveyor = Surveyor::new(site);
    let (paths, matching) = surveyor.reach(touch);
    let findings = surveyor.search(paths, matching, Fate::Destroyed)?;
    let counts = |file: &&File| {
        file.status == Status::Modified
            || (file.is_older && (file.status == Status::Untracked || worth_of(site, file) == Worth::Work))
    };
    let is_seen = findings.is_whole && surveyor.lister.is_whole && (findings.others > 0 || !findings.unheld.is_empty());
    is_seen.then(|| findings.others + findings.unheld.iter().filter(counts).count() as u32)
}

fn worth_of(site: &Site, file: &File) -> Worth {
    lasting_part(site, &fold(&file.path)).map_or(Worth::Nothing, |inner| worth(inner, Some(file.status)))
}

/// The most that anything at or below `path` can be worth. Other rules guard git's own records.
fn worth_at_most(site: &Site, path: &str) -> Worth {
    let path = fold(path);
    let inner = lasting_part(site, &path).filter(|_| kinds::in_git_folder(&path).is_none());
    inner.map_or(Worth::Nothing, |inner| worth(inner, None))
}

impl<'a> Surveyor<'a> {
    fn new(site: &'a Site<'a>) -> Self {
        let (named, victims, stakes) = Default::default();
        Self { site, lister: Lister::new(site), searches_left: MOST_SEARCHES, named, victims, stakes }
    }

    fn touches(&mut self, touches: &[Touch], runs_scripts: bool) {
        let mut written = crate::Map::default();
        written.extend(touches.iter().filter(|it| it.access == Access::Write && it.destroys).map(|it| (&it.path, ())));
        for touch in touches {
            let is_open = touch.path.contains(HOLE);
            let fate = match touch.access {
                Access::Write if is_open => continue,
                Access::Write if touch.is_pattern => Fate::Risked,
                Access::Write => Fate::Overwritten,
                Access::Delete | Access::DeleteTree | Access::DeleteFound if is_open => Fate::Risked,
                // Removing a file to write it anew is overwriting it.
                Access::Delete | Access::DeleteTree
                    if written.contains_key(&touch.path) && self.site.kind(&touch.path) == Kind::File =>
                {
                    Fate::Overwritten
                }
                Access::Delete | Access::DeleteTree | Access::DeleteFound => Fate::Destroyed,
                _ => continue,
            };
            if touch.path.starts_with(HOLE) && touch.destroys && !runs_scripts && self.site.has_project() {
                // A list of names that is worked out as the call runs most often names the project's own files.
                self.named.entry(Fate::Risked).or_default().push(self.site.root.clone());
                continue;
            } else if worth_at_most(self.site, &touch.path) == Worth::Nothing {
                continue;
            } else if touch.access == Access::Write && !touch.is_pattern {
                self.stakes.changed.push(touch.path.clone());
            }
            match touch.destroys.then(|| self.reach(touch)) {
                Some((paths, None)) if touch.access != Access::DeleteTree || self.searches_left < MOST_SEARCHES / 2 => {
                    self.named.entry(fate).or_default().extend(paths)
                }
                Some((paths, matching)) => self.strike(paths, matching, fate),
                None => {}
            }
        }
    }

    /// Where to search for what an access takes, and for what.
    fn reach(&mut self, touch: &Touch) -> (Vec<String>, Option<String>) {
        let source = match (touch.access, touch.path.strip_suffix("/*")) {
            (Access::DeleteFound, _) => {
                let (start, glob) = paths::split_at_wildcard(self.site, &touch.path);
                return (vec![start], Some(glob));
            }
            // `find` takes hidden files too.
            (Access::DeleteTree, Some(folder)) if touch.is_pattern => folder,
            _ => &touch.path,
        };
        let mut paths = self.lister.expand(&Source { path: source.to_owned(), is_pattern: touch.is_pattern });
        if touch.access != Access::DeleteTree {
            // A link to a folder goes, but loses nothing.
            paths.retain(|path| self.site.kind(path) == Kind::File);
        }
        (paths, None)
    }

    fn search(&mut self, mut paths: Vec<String>, matching: Option<String>, fate: Fate) -> Option<Rc<Findings>> {
        let worth =
            |path: &String| worth_at_most(self.site, &format!("{path}{}", matching.as_ref().map_or("", |it| &it[1..])));
        paths.retain(|path| worth(path) > Worth::Nothing);
        let is_spare = fate == Fate::Risked || paths.iter().map(worth).max()? < Worth::Work;
        let search = paths::search(self.site, paths, matching, Scope::Everything);
        let findings =
            self.survey(Search { limit: if is_spare { MOST_SPARE_LOOKS } else { search.limit }, ..search })?;
        if !findings.is_whole && !is_spare {
            self.stakes.obstacle = Some(TOO_MANY);
        }
        Some(findings)
    }

    fn survey(&mut self, search: Search) -> Option<Rc<Findings>> {
        let Some(left) = self.searches_left.checked_sub(1) else {
            self.stakes.obstacle = Some(TOO_MANY);
            return None;
        };
        self.searches_left = left;
        self.site.survey(search)
    }

    fn strike(&mut self, paths: Vec<String>, matching: Option<String>, fate: Fate) {
        if let Some(findings) = (!paths.is_empty()).then(|| self.search(paths, matching, fate)).flatten() {
            self.note(&findings, fate, false);
        }
    }

    fn note(&mut self, findings: &Findings, fate: Fate, is_by_git: bool) {
        for file in &findings.unheld {
            if self.victims.get(&file.path).is_none_or(|known| known.fate < fate) {
                self.victims.insert(file.path.clone(), Victim { file: file.clone(), fate, is_by_git });
            }
        }
    }

    /// Says whether the facts were had. A search that meets no file at all proves nothing.
    fn peril(&mut self, work: &dyn Work, peril: &Peril, effects: &Effects) -> bool {
        let is_folder = |folder: &str| self.site.kind(folder) == Kind::Directory;
        match peril {
            Peril::Discard(selection, fate, _) => {
                let searches = paths::searches(self.site, selection);
                let mut is_seen = !searches.is_empty();
                for search in searches {
                    let names_files = search.paths.iter().all(|path| self.site.kind(path) != Kind::Directory);
                    let named = names_files.then(|| Search { scope: Scope::Everything, ..search.clone() });
                    let Some(findings) = self.survey(search) else {
                        is_seen = false;
                        // Where git's records cannot be read, files that are named are judged as if they were deleted.
                        if let Some(findings) = named.and_then(|search| self.survey(search)) {
                            self.note(&findings, *fate, true);
                        }
                        continue;
                    };
                    self.note(&findings, *fate, true);
                    is_seen &= findings.is_whole && (findings.others > 0 || !findings.unheld.is_empty());
                    if !findings.is_whole && *fate > Fate::Risked {
                        self.stakes.obstacle = Some(TOO_MANY);
                    }
                }
                return is_seen;
            }
            Peril::Commits { folder, branch, target, .. } => {
                let doomed = effects.perils.list.iter().filter_map(|peril| match peril {
                    Peril::Commits { branch, .. } => Some(branch.clone()),
                    _ => None,
                });
                let count = (is_folder(folder) && self.searches_left > 0)
                    .then(|| work.lone_commits(folder, branch, target.as_deref(), &doomed.collect::<Vec<_>>()));
                self.searches_left = self.searches_left.saturating_sub(1);
                self.stakes.commits += count.flatten().unwrap_or(0);
                return count.flatten().is_some();
            }
            Peril::Stash { folder, place, .. } => {
                let count =
                    (is_folder(folder) && self.searches_left > 0).then(|| work.lone_stashed_files(folder, *place));
                self.searches_left = self.searches_left.saturating_sub(1);
                self.stakes.stashed += count.flatten().unwrap_or(0);
                return count.flatten().is_some();
            }
            Peril::Copy { from, onto, is_inside } => self.copy(from, onto, *is_inside),
            Peril::Mirror { from, onto, spared } if worth_at_most(self.site, onto) > Worth::Nothing => {
                let onto = self.site.resolve(onto, false, true);
                let (replaced, extra) = match from.as_ref().filter(|from| is_folder(from)) {
                    Some(from) => self.lister.compare(from, &onto, spared),
                    None => (Vec::new(), vec![onto]),
                };
                self.strike(replaced, None, Fate::Overwritten);
                self.strike(extra, None, Fate::Destroyed);
            }
            Peril::Risk(source) => {
                let paths = self.lister.expand(source).into_iter().map(|path| self.site.resolve(&path, false, true));
                self.named.entry(Fate::Risked).or_default().extend(paths);
            }
            Peril::Move { from, to } => self.moved(from, to.as_deref(), &effects.files),
            Peril::Mirror { .. } | Peril::Commit { .. } => {}
        }
        true
    }

    fn copy(&mut self, from: &Source, onto: &str, is_inside: bool) {
        if worth_at_most(self.site, onto) == Worth::Nothing || self.site.kind(onto) == Kind::Missing {
            return;
        }
        let mut replaced = Vec::new();
        for source in self.lister.expand(from) {
            let target = if is_inside { format!("{onto}/{}", name(&source)) } else { onto.to_owned() };
            let target = self.site.resolve(&target, false, true);
            match self.site.kind(&target) {
                Kind::File => replaced.push(target),
                Kind::Directory => replaced.extend(self.lister.compare(&source, &target, &[]).0),
                Kind::Missing => {}
            }
        }
        self.stakes.changed.extend(replaced.iter().cloned());
        self.named.entry(Fate::Overwritten).or_default().extend(replaced);
    }

    fn moved(&mut self, from: &Source, to: Option<&str>, touches: &[Touch]) {
        let fate = match to {
            Some(to) if self.is_deleted_later(from, to, touches) => Fate::Destroyed,
            Some(_) => return,
            None => Fate::Overwritten,
        };
        let sources = self.lister.expand(from);
        if to.is_some() || sources.len() > 1 {
            self.named.entry(fate).or_default().extend(sources);
        }
    }

    /// Only what follows a move can destroy what it has moved.
    fn is_deleted_later(&self, from: &Source, to: &str, touches: &[Touch]) -> bool {
        let is_move = |touch: &Touch| touch.access == Access::Move && name(&touch.path) == name(&from.path);
        let later = touches.iter().take(MOST_FOLLOWED).skip_while(|touch| !is_move(touch));
        let mut deleted = later.filter(|touch| matches!(touch.access, Access::Delete | Access::DeleteTree)).peekable();
        deleted.peek().is_some() && {
            let to = self.site.resolve(to, false, false);
            deleted
                .any(|it| below(&to, if it.is_pattern { it.path.trim_end_matches("/*") } else { &it.path }).is_some())
        }
    }

    fn finish(mut self) -> Stakes {
        for (fate, mut paths) in std::mem::take(&mut self.named) {
            paths.dedup();
            // No guess is about a repository's own records.
            let is_guessed = |path: &&mut String| fate == Fate::Risked && self.site.kind(path) == Kind::Directory;
            paths.iter_mut().filter(is_guessed).for_each(|folder| folder.push('/'));
            self.strike(paths, None, fate);
        }
        let Self { site, victims, mut stakes, lister, .. } = self;
        stakes.obstacle = stakes.obstacle.or((!lister.is_whole).then_some(TOO_MANY));
        let (mut spare, mut spare_bytes) = (Vec::new(), 0);
        for Victim { file, fate, is_by_git } in victims.into_values().filter(|victim| victim.file.bytes > 0) {
            let worth = match site.zone(&fold(&file.path)) {
                // A checkout in the temporary folder is worked in like any other.
                Zone::Scratch(inner) if is_by_git => worth(inner, Some(file.status)),
                _ => worth_of(site, &file),
            };
            let is_secret = kinds::secrecy(site, &fold(&file.path)) == PathSensitivity::Store;
            if worth < Worth::Work || fate == Fate::Risked {
                // A session writes its own logs over and over.
                let is_wanted =
                    worth == Worth::Work || (worth == Worth::Little && (file.is_older || fate == Fate::Destroyed));
                if is_wanted
                    && !is_secret
                    && spare.len() < MOST_SPARE_FILES
                    && spare_bytes + file.bytes <= MOST_SPARE_BYTES
                {
                    spare_bytes += file.bytes;
                    spare.push(file.path);
                }
                continue;
            }
            if file.is_older && fate == Fate::Destroyed {
                if is_by_git { &mut stakes.discarded } else { &mut stakes.deleted }.count(file.status);
            }
            if is_secret {
                stakes.obstacle = Some("one of the files holds credentials");
            } else {
                stakes.copied.push(file.path);
            }
        }
        stakes.needs_copy = !stakes.copied.is_empty();
        stakes.copied.extend(spare);
        stakes
    }
}
