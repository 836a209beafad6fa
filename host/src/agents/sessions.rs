//! Which repository a session belongs to. The first answer is kept, so that no `cd`, submodule
//! or `git init` moves a session to another policy, or away from its taint.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::hooks::Origin;
use crate::base::call::Call;
use crate::base::git;
use crate::os::whole_file::Draft;
use crate::os::{self, resolve, small_file};
use crate::sandbox::Session;
use crate::state::Repository;

/// Agents keep sessions for 30 days by default.
const KEPT: Duration = Duration::from_hours(90 * 24);

#[derive(Serialize, Deserialize)]
struct Pin {
    folder: PathBuf,
    is_repository: bool,
}

/// The repository around a session's start, if there is one.
pub fn around(origin: &Origin) -> Result<Option<Repository>> {
    Repository::around(origin.project.as_ref().unwrap_or(&origin.cwd))
}

/// Its pin, which [`repository_of`] writes, tells when it began.
pub fn session_of(origin: &Origin) -> Result<Option<Session>> {
    let project = origin.project.as_deref().unwrap_or(Path::new(""));
    let path = |session: &String| note_path(&[session.as_bytes(), project.as_os_str().as_encoded_bytes()]);
    Ok(origin.session.as_ref().map(path).transpose()?.map(Session))
}

/// A session that no hook announces begins with its first call.
pub fn begin(session: &str) -> Result<Session> {
    let path = note_path(&[b"began", session.as_bytes()])?;
    if !path.exists() {
        write_note(&path, &[])?;
    }
    Ok(Session(path))
}

pub fn repository_of(origin: &Origin) -> Result<Repository> {
    let find = || -> Result<Pin> {
        Ok(match around(origin)? {
            Some(repository) => Pin { folder: repository.worktree().to_owned(), is_repository: true },
            None => Pin { folder: resolve(origin.project.as_ref().unwrap_or(&origin.cwd))?, is_repository: false },
        })
    };
    let Some(Session(path)) = session_of(origin)? else {
        return find()?.repository();
    };
    if let Some(pin) = read(&path).filter(|pin| pin.folder.is_dir()) {
        return pin.repository();
    }
    let pin = find()?;
    // Without a pin the root is found again next time, which is no reason to stop this call.
    write(&path, &pin).ok();
    pin.repository()
}

/// A session may enter or reach into another worktree of its repository. Paths there start at that one's top.
pub fn worktree_for(call: &Call, session: Repository) -> Repository {
    let file = call.arguments.get("path").and_then(|path| path.as_str()).filter(|_| call.tool.starts_with("fs_"));
    let place = file.map_or_else(|| call.cwd.clone(), |file| call.cwd.join(file));
    let mut below_own = place.ancestors().take_while(|folder| *folder != session.worktree());
    let other = below_own.any(git::is_top).then(|| Repository::around(&place).ok().flatten());
    other.flatten().filter(|other| other.root() == session.root()).unwrap_or(session)
}

/// Lists a repository among [`repositories`], for a session that no hook announces.
pub fn remember(repository: &Repository) -> Result<()> {
    let (worktree, outside) = (repository.worktree().to_owned(), Repository::outside(PathBuf::new())?);
    write(
        &note_path(&[worktree.as_os_str().as_encoded_bytes()])?,
        &Pin { folder: worktree, is_repository: repository.root() != outside.root() },
    )
}

/// The repositories in which sessions have begun.
pub fn repositories() -> Result<Vec<Repository>> {
    let pins = fs::read_dir(os::sessions_dir()?).into_iter().flatten().filter_map(|entry| read(&entry.ok()?.path()));
    let mut repositories = pins.map(Pin::repository).collect::<Result<Vec<_>>>()?;
    repositories.sort_by(|a, b| a.root().cmp(b.root()));
    repositories.dedup_by(|a, b| a.root() == b.root());
    Ok(repositories)
}

impl Pin {
    fn repository(self) -> Result<Repository> {
        if self.is_repository { Ok(Repository::at(self.folder)) } else { Repository::outside(self.folder) }
    }
}

fn read(path: &Path) -> Option<Pin> {
    serde_json::from_slice(&small_file::read(path).ok()?).ok()
}

fn write(path: &Path, pin: &Pin) -> Result<()> {
    write_note(path, &serde_json::to_vec(pin)?)
}

/// Where something small about a session is kept for a while.
pub fn note_path(subject: &[&[u8]]) -> Result<PathBuf> {
    Ok(os::sessions_dir()?.join(hex::encode(&Sha256::digest(subject.join(&0))[..16])))
}

pub fn write_note(path: &Path, bytes: &[u8]) -> Result<()> {
    Draft::private(path, bytes)?.commit_unsynced()?;
    // Names are hashes, so one new session in 256 sweeps up.
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"00")) {
        for entry in fs::read_dir(os::sessions_dir()?)?.flatten() {
            if entry
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|made| made.elapsed().is_ok_and(|age| age > KEPT))
            {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
    Ok(())
}
