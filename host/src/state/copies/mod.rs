//! Copies of what calls were about to destroy, in `kept/` of the user's folder.
//!
//! A copy is a manifest, named by its call's action id, that lists pieces of content by their hashes. The
//! manifest is written last and removed first, so a kill leaves a copy whole or absent.

mod manifest;
mod restore;
mod survey;
#[cfg(all(test, unix))]
mod tests;
mod unfinished;
mod vault;

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::{Context, Result};
pub use manifest::{Content, Copy, Entry, Origin};
pub use restore::{Effect, Restoration};
pub use unfinished::Unfinished;
use vault::{Limits, Vault};

use crate::base::stamp::Stamp;
use crate::os;
use crate::state::Repository;

/// A copy that is safe. It stays if this is dropped.
pub struct Kept {
    /// None if there was nothing to lose.
    manifest: Option<PathBuf>,
}

/// Why no copy was kept.
#[derive(Debug)]
pub enum Unkept {
    TooLarge,
    /// The disk is full, or the cap is reached by copies that are too young to go.
    NoRoom,
    Failed(io::Error),
}

/// Copies files, symlinks and whole folders, all or none. The paths are absolute, and their last components are not
/// followed. What is missing, or holds no content, as a pipe, is skipped. It replaces a copy of the same id.
pub fn keep(repository: &Repository, action_id: &str, paths: &[PathBuf]) -> Result<Kept, Unkept> {
    let folder = folder().map_err(io::Error::other)?;
    keep_in(&folder, Limits::USUAL, action_id, Origin::of(repository, Stamp::now()), paths)
}

fn keep_in(folder: &Path, limits: Limits, action_id: &str, origin: Origin, paths: &[PathBuf]) -> Result<Kept, Unkept> {
    let found = survey::below(paths, origin.worktree(), folder, limits)?;
    if found.is_empty() {
        return Ok(Kept { manifest: None });
    }
    let mut vault = Vault::open(folder, limits, origin.kept_at)?;
    vault.expire_if_due()?;
    Ok(Kept { manifest: Some(vault.add(action_id, origin, found)?) })
}

/// Removes expired copies, at most once a day.
pub fn expire() -> Result<()> {
    let folder = folder()?;
    if folder.is_dir() {
        Vault::open(&folder, Limits::USUAL, Stamp::now())?.expire_if_due()?;
    }
    Ok(())
}

/// Has the copies of a checkout that was moved name their files where those now belong.
pub fn follow_move(old_root: &Path, new_root: &Path) -> Result<()> {
    let folder = folder()?;
    for (action_id, _) in manifest::origins(&folder)?.iter().filter(|(_, origin)| origin.root == old_root) {
        let mut vault = Vault::open(&folder, Limits::USUAL, Stamp::now())?;
        let path = manifest::folder(&folder).join(action_id);
        vault.write(&path, &Copy::read(&path)?.moved(old_root, new_root).to_bytes()?)?;
    }
    Ok(())
}

/// The copies of every repository, newest first, each with its action id.
pub fn list() -> Result<Vec<(String, Origin)>> {
    let folder = folder()?;
    let mut copies = manifest::origins(&folder).with_context(|| format!("could not read {}", folder.display()))?;
    let now = Stamp::now();
    copies.retain(|(_, origin)| origin.expires_at() > now);
    copies.sort_by_key(|(_, origin)| std::cmp::Reverse(origin.kept_at));
    Ok(copies)
}

/// The restores that were killed, and may be half done.
pub fn unfinished() -> Result<Vec<Unfinished>> {
    let folder = folder()?;
    if unfinished::all(&folder).is_empty() {
        return Ok(Vec::new());
    }
    // One that is still running holds the lock.
    let _lock = Vault::open(&folder, Limits::USUAL, Stamp::now())?;
    Ok(unfinished::all(&folder))
}

pub fn read(action_id: &str) -> Result<Copy> {
    Copy::read(&manifest::folder(&folder()?).join(action_id))
        .with_context(|| format!("could not read the copy {action_id}"))
}

fn folder() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("kept"))
}

impl Kept {
    /// Gives it the id that the log shows, which is another if a second hook of the same call wrote the row.
    /// If that hook kept something else, both copies stay.
    pub fn file_under(self, action_id: &str) {
        let Some(own) = self.manifest.filter(|own| !own.ends_with(action_id)) else { return };
        // A sweep that met it under neither name would remove its pieces.
        let Some(Ok(_lock)) = own.ancestors().nth(2).map(|folder| Vault::open(folder, Limits::USUAL, Stamp::now()))
        else {
            return;
        };
        let logged = own.with_file_name(action_id);
        let entries = |path| Copy::read(path).ok().map(|copy| copy.entries);
        if os::entries::rename_to_new(&own, &logged).is_err()
            && entries(&logged).is_some_and(|theirs| Some(theirs) == entries(&own))
        {
            fs::remove_file(own).ok();
        }
    }

    /// For a call that was refused after all. The next sweep removes its content.
    pub fn discard(self) {
        self.manifest.map(fs::remove_file);
    }
}

impl From<io::Error> for Unkept {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::NoRoom,
            _ => Self::Failed(error),
        }
    }
}

/// It names no path.
impl fmt::Display for Unkept {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge => formatter.write_str("it is too large"),
            Self::NoRoom => formatter.write_str("there is no room"),
            Self::Failed(error) => error.kind().fmt(formatter),
        }
    }
}

impl std::error::Error for Unkept {}
