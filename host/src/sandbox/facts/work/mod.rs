//! What git holds, and what lies only on the disk. Git itself is never started, since a repository's settings can run code.

mod checkout;
mod history;
mod kin;
mod session;
mod sieve;
mod survey;

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use checkout::Checkout;
use gix::glob::wildmatch;
pub use session::Session;

use crate::base::wit::work::{Entry, Findings, Host, Listing, Search, Status};
use crate::os::entries;
use crate::sandbox::Capabilities;

const MOST_LISTED: usize = 20_000;
const MOST_REMEMBERED: usize = 256;

/// What was found for the call that was judged last. One that is stopped is analysed again, to see what would allow it.
pub type Surveys = Vec<(Search, Option<Findings>)>;

impl Capabilities {
    /// Today's files say nothing of a call of the past.
    pub(super) fn is_live(&self) -> bool {
        self.known_paths.is_none()
    }

    fn checkout(&self, path: &str) -> Option<Checkout> {
        self.is_live().then(|| Checkout::around(Path::new(path)))?
    }
}

impl Host for Capabilities {
    fn status_of(&mut self, path: String) -> Option<Status> {
        let found = fs::symlink_metadata(&path).ok().filter(|found| self.is_live() && !found.is_dir())?;
        Some(self.checkout(&path).map_or(Status::Untracked, |mut checkout| checkout.status(Path::new(&path), &found)))
    }

    fn survey(&mut self, search: Search) -> Option<Findings> {
        if let Some((_, findings)) = self.surveys.iter().find(|(earlier, _)| *earlier == search) {
            return findings.clone();
        }
        let findings = self.is_live().then(|| survey::survey(&search, self.session.as_ref()))?;
        if self.surveys.len() < MOST_REMEMBERED {
            self.surveys.push((search, findings.clone()));
        }
        findings
    }

    fn list_folder(&mut self, folder: String, glob: String) -> Option<Listing> {
        self.is_live().then(|| list(&folder, &glob))
    }

    fn current_branch(&mut self, folder: String) -> Option<String> {
        Some(self.checkout(&folder)?.repository.head_name().ok()??.shorten().to_string())
    }

    fn is_same_project(&mut self, one: String, other: String) -> Option<bool> {
        kin::is_same_project(Path::new(&one), Path::new(&other))
    }

    fn lone_commits(
        &mut self,
        folder: String,
        branch: String,
        target: Option<String>,
        doomed: Vec<String>,
    ) -> Option<u32> {
        history::lone_commits(&self.checkout(&folder)?.repository, &branch, target.as_deref(), &doomed)
    }

    fn lone_stashed_files(&mut self, folder: String, place: Option<u32>) -> Option<u32> {
        history::lone_stashed_files(&mut self.checkout(&folder)?, place)
    }

    fn staged(&mut self, folder: String) -> Option<Vec<String>> {
        let paths = self.checkout(&folder)?.staged()?;
        Some(paths.iter().filter_map(|path| entries::as_text(path)).collect())
    }

    fn added_lines(&mut self, path: String, is_staged: bool) -> Option<String> {
        self.checkout(&path)?.added_lines(Path::new(&path), is_staged)
    }
}

fn list(folder: &str, glob: &str) -> Listing {
    let mut listing = Listing { entries: Vec::new(), is_whole: true };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if !wildmatch(glob.into(), name.as_encoded_bytes().into(), wildmatch::Mode::empty()) {
            continue;
        }
        match (name.into_string(), entry.metadata()) {
            _ if listing.entries.len() == MOST_LISTED => return Listing { is_whole: false, ..listing },
            (Ok(name), Ok(found)) => {
                let age = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                let modified = age.unwrap_or_default().as_secs();
                listing.entries.push(Entry { name, is_folder: found.is_dir(), bytes: found.len(), modified });
            }
            _ => listing.is_whole = false,
        }
    }
    listing
}
