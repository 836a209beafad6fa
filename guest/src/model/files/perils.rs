//! Ways of losing work that no single access to a file describes. Paths are absolute.

use super::work::Scope;

const MOST_COMPARED: usize = 32;

#[derive(Clone, Default)]
pub struct Perils {
    pub list: Vec<Peril>,
    /// The branch that an earlier command of the call has switched to.
    pub head: Option<String>,
    /// An earlier command has changed the repository, or git runs in another one than its folder's.
    pub is_unsure: bool,
    /// It has stashed the uncommitted changes.
    pub has_stashed: bool,
    /// What `git add` has taken so far.
    pub added: Vec<Selection>,
    /// The accesses that are being noted destroy nothing, or a peril says what they destroy.
    pub spares: bool,
}

#[derive(Clone, PartialEq)]
pub enum Peril {
    /// Git puts files back, or removes them.
    Discard(Selection, Fate, Doubt),
    /// A branch is deleted, or moved to `target`.
    Commits { folder: String, branch: String, target: Option<String>, doubt: Doubt },
    /// With no place, all stashes go.
    Stash { folder: String, place: Option<u32>, doubt: Doubt },
    /// What `from` names lands on `onto`, or in it under its own name.
    Copy { from: Source, onto: String, is_inside: bool },
    /// `onto` is made to hold what `from` holds and nothing else, apart from the names that match a spared glob.
    Mirror { from: Option<String>, onto: String, spared: Vec<String> },
    /// Files are moved to `to`, where the call may go on to destroy them. With none, they may all get one name.
    Move { from: Source, to: Option<String> },
    /// Anything at or below it may be written over.
    Risk(Source),
    /// What is staged, and these files, enter the history.
    Commit { folder: String, files: Vec<Selection> },
}

#[derive(Clone, PartialEq)]
pub struct Source {
    pub path: String,
    pub is_pattern: bool,
}

/// Files as a command of git names them.
#[derive(Clone, PartialEq)]
pub struct Selection {
    pub folder: String,
    pub pathspecs: Vec<String>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// The call may or may not reach the file.
    Risked,
    Overwritten,
    Destroyed,
}

/// What to think of a command where the facts are missing.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// It takes a few things by name.
    Routine,
    /// It takes much, so only facts can show that it is harmless.
    Sweeping,
    /// The same, and today's facts may not hold when it runs.
    Blind,
}

impl Perils {
    pub fn add(&mut self, peril: Peril) {
        // A line whose course is in doubt is followed several times.
        if !self.list.iter().rev().take(MOST_COMPARED).any(|known| *known == peril) {
            self.list.push(peril);
        }
    }

    pub fn doubt(&self, is_sweeping: bool) -> Doubt {
        match (is_sweeping, self.is_unsure) {
            (false, _) => Doubt::Routine,
            (true, false) => Doubt::Sweeping,
            (true, true) => Doubt::Blind,
        }
    }
}
