//! Notes of the restores that have begun and not ended, by which one that was killed is told of.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::vault;
use crate::os::{entries, small_file, whole_file};

/// A restore: which copy, and the folder of `--to`.
pub struct Unfinished {
    pub action_id: String,
    pub to: Option<PathBuf>,
}

impl Unfinished {
    /// Returns false if an earlier run has left the note.
    pub(super) fn note(&self, vault: &Path) -> io::Result<bool> {
        let path = self.path(vault);
        if path.exists() { Ok(false) } else { whole_file::create(&path, self.text().as_bytes()) }
    }

    pub(super) fn forget(&self, vault: &Path) {
        fs::remove_file(self.path(vault)).ok();
    }

    fn text(&self) -> String {
        self.to.as_deref().and_then(entries::as_text).unwrap_or_default()
    }

    fn path(&self, vault: &Path) -> PathBuf {
        folder(vault).join(format!("{}.{:.16}", self.action_id, vault::name_of(self.text().as_bytes())))
    }
}

pub fn all(vault: &Path) -> Vec<Unfinished> {
    let read = |note: fs::DirEntry| {
        let action_id = note.file_name().to_str()?.split_once('.')?.0.to_owned();
        let text = String::from_utf8(small_file::read(note.path()).ok()?).ok()?;
        Some(Unfinished { action_id, to: (!text.is_empty()).then(|| entries::from_text(&text)) })
    };
    fs::read_dir(folder(vault)).into_iter().flatten().flatten().filter_map(read).collect()
}

fn folder(vault: &Path) -> PathBuf {
    vault.join("unfinished")
}
