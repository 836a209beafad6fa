//! What git holds of a project, as far as the guest may know it.

use std::cell::RefCell;
use std::rc::Rc;

use super::Site;
pub use crate::types::imported::work::{Entry, File, Findings, Listing, Scope, Search, Status};

const MOST_REMEMBERED: usize = 256;

/// The `work` interface, which says what each answer means.
pub trait Work {
    fn status_of(&self, path: &str) -> Option<Status>;
    fn survey(&self, search: &Search) -> Option<Findings>;
    fn list_folder(&self, folder: &str, glob: &str) -> Option<Listing>;
    fn current_branch(&self, folder: &str) -> Option<String>;
    fn is_same_project(&self, one: &str, other: &str) -> Option<bool>;
    fn lone_commits(&self, folder: &str, branch: &str, target: Option<&str>, doomed: &[String]) -> Option<u32>;
    fn lone_stashed_files(&self, folder: &str, place: Option<u32>) -> Option<u32>;
    fn staged(&self, folder: &str) -> Option<Vec<String>>;
    fn added_lines(&self, path: &str, is_staged: bool) -> Option<String>;
}

/// A call may be judged several times over, and the disk is searched once.
#[derive(Default)]
pub(super) struct Surveys(RefCell<Vec<(Search, Option<Rc<Findings>>)>>);

impl Site<'_> {
    /// Of one file, by its absolute and resolved path.
    pub fn status_of(&self, path: &str) -> Option<Status> {
        self.disk.work()?.status_of(path)
    }

    pub fn survey(&self, search: Search) -> Option<Rc<Findings>> {
        let mut known = self.surveys.0.borrow_mut();
        if let Some((_, findings)) = known.iter().find(|(earlier, _)| *earlier == search) {
            return findings.clone();
        }
        let findings = self.disk.work()?.survey(&search).map(Rc::new);
        if known.len() < MOST_REMEMBERED {
            known.push((search, findings.clone()));
        }
        findings
    }
}
