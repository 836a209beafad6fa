//! A *view* is one key looking at a checkout under one path. A small file in `.doberman/` says which databases are
//! its own, and how recent the folder is.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Repository;
use crate::base::key::Key;
use crate::os::small_file;
use crate::os::whole_file::{Access, Draft};

/// The names end as those of SQLite's own side files do, which git is told to ignore.
const PREFIX: &str = "doberman.db-view-";
/// Whoever creates this file gets the databases with the plain names.
pub const OWNER: &str = "doberman.db-owner";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct View {
    pub key_id: String,
    pub root: String,
    pub is_remote: bool,
    pub lineage: Lineage,
    /// The anchor's count of saves, as of the last one. In a folder from a backup, it lags behind the anchor's.
    pub turn: u64,
    pub has_calls: bool,
}

/// What a record keeps wherever it goes. The anchor has it too, for when `.doberman/` is gone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lineage {
    /// The root that entities and taint are named after, which is where the record began.
    pub origin: String,
    pub slot: Slot,
}

/// Which pair of databases in `.doberman/`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    #[default]
    Main,
    Other(u32),
}

impl View {
    /// A file that a power cut has emptied still shows that the folder was not deleted.
    pub fn read(folder: &Path, id: &str) -> Option<Result<Self, serde_json::Error>> {
        Some(serde_json::from_slice(&small_file::read(folder.join(format!("{PREFIX}{id}"))).ok()?))
    }

    pub fn all(folder: &Path) -> Vec<Self> {
        let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| Self::read(folder, name.to_str()?.strip_prefix(PREFIX)?)?.ok()).collect()
    }

    pub fn id(key: &Key, root: &str, is_remote: bool) -> String {
        key.mac("view", format!("{is_remote} {root}").as_bytes())[..16].to_owned()
    }

    pub fn remove(folder: &Path, id: &str) -> std::io::Result<()> {
        fs::remove_file(folder.join(format!("{PREFIX}{id}")))
    }

    pub fn write(&self, repository: &Repository, id: &str) -> Result<()> {
        let path = repository.writable(&format!("{PREFIX}{id}"))?;
        Ok(Draft::holding(&path, Access::Owner, &serde_json::to_vec(self)?)?.commit_unsynced()?)
    }
}
