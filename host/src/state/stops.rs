//! What a person needs in order to answer for a call that was stopped. It holds the call's text, so it lives in the
//! user's private folder, and only for a day.

use std::fs::{self, DirEntry};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::terms::Terms;
use crate::os::whole_file::Draft;
use crate::os::{self, small_file};

const KEPT: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub cwd: PathBuf,
    /// The call, with its secrets hidden. That of a blocked one, which waits for nobody, is not kept.
    pub text: Option<String>,
    /// The narrowest that would let it pass. Empty if none would.
    pub allowances: Vec<Terms>,
}

impl Stop {
    pub fn save(&self, action_id: &str) -> Result<()> {
        Draft::private(&folder()?.join(action_id), &serde_json::to_vec(self)?)?.commit_unsynced()?;
        // Ids are random, so one stop in 256 sweeps up, for callers whose sessions never end.
        if action_id.starts_with("00") {
            sweep();
        }
        Ok(())
    }

    pub fn find(action_id: &str) -> Option<Self> {
        sweep();
        // An id comes from a store, which a clone can bring, so it is never made into a path.
        let entry = entries().find(|entry| entry.file_name() == action_id)?;
        serde_json::from_slice(&small_file::read(entry.path()).ok()?).ok()
    }
}

/// Deletes those that have had their day.
pub fn sweep() {
    for entry in entries() {
        let made = entry.metadata().and_then(|file| file.modified());
        if made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > KEPT)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

fn entries() -> impl Iterator<Item = DirEntry> {
    folder().into_iter().flat_map(fs::read_dir).flatten().flatten()
}

fn folder() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("stops"))
}
