//! What a copy holds. Its file has two lines of JSON, so that a listing reads only the first.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::stamp::Stamp;
use crate::os::{self, small_file};
use crate::state::Repository;

const DAYS_KEPT: i64 = 14;
/// Room for the most entries, each with the longest path.
const LARGEST_MIB: u64 = 512;

pub struct Copy {
    pub origin: Origin,
    /// Sorted by path, so a folder comes just before what it holds.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    #[serde(with = "stamp")]
    pub kept_at: Stamp,
    #[serde(with = "path")]
    pub(super) root: PathBuf,
    #[serde(with = "path")]
    pub(super) worktree: PathBuf,
    /// It is what the restoring of this other copy replaced, and no call's.
    pub replaced_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Absolute, and with no symlink above it when it was kept.
    #[serde(with = "path")]
    pub path: PathBuf,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    File {
        mode: u32,
        bytes: u64,
        /// The hex BLAKE3 hash of each piece.
        pieces: Vec<String>,
    },
    Symlink(#[serde(with = "path")] PathBuf),
    Folder {
        mode: u32,
    },
    /// A folder above what was kept. It is made again if it is gone, and otherwise left alone.
    Parent {
        mode: u32,
    },
}

pub fn folder(vault: &Path) -> PathBuf {
    vault.join("actions")
}

/// Those that are damaged, or go meanwhile, are left out.
pub fn origins(vault: &Path) -> io::Result<Vec<(String, Origin)>> {
    let read = |path: PathBuf| {
        let (file, _) = os::entries::open_regular(&path).ok()?;
        let line = BufReader::new(file.take(1 << 20)).lines().next()?.ok()?;
        let action_id = path.file_name()?.to_str().filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        Some((action_id.to_owned(), serde_json::from_str(&line).ok()?))
    };
    match fs::read_dir(folder(vault)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        files => files?.filter_map(|file| file.map(|file| read(file.path())).transpose()).collect(),
    }
}

impl Copy {
    /// Damage is [`ErrorKind::InvalidData`].
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        let bytes = small_file::read_up_to(path, LARGEST_MIB)?;
        let parse = || {
            let (origin, entries) = bytes.split_at(memchr::memchr(b'\n', &bytes)?);
            Some(Self { origin: serde_json::from_slice(origin).ok()?, entries: serde_json::from_slice(entries).ok()? })
        };
        parse().filter(Self::is_sound).ok_or_else(|| io::Error::new(ErrorKind::InvalidData, "it is damaged"))
    }

    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        Ok([serde_json::to_vec(&self.origin)?, serde_json::to_vec(&self.entries)?].join(&b'\n'))
    }

    pub(super) fn moved(mut self, from: &Path, to: &Path) -> Self {
        let Origin { root, worktree, .. } = &mut self.origin;
        for path in self.entries.iter_mut().map(|entry| &mut entry.path).chain([root, worktree]) {
            if let Ok(inner) = path.strip_prefix(from) {
                *path = to.components().chain(inner.components()).collect();
            }
        }
        self.entries.sort_by(|one, other| one.path.cmp(&other.path));
        self.entries.dedup_by(|later, first| later.path == first.path);
        self
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().flat_map(|entry| match &entry.content {
            Content::File { pieces, .. } => pieces.as_slice(),
            _ => &[],
        })
    }

    /// Whether restoring it can write only where it says, and through no symlink of its own.
    fn is_sound(&self) -> bool {
        let is_plain = |path: &Path| path.is_absolute() && path.components().all(|it| it != Component::ParentDir);
        let may_follow = |before: &Entry, entry: &Entry| {
            before.path < entry.path && (before.content.is_folder() || !entry.path.starts_with(&before.path))
        };
        self.entries.iter().all(|entry| is_plain(&entry.path))
            && self.entries.is_sorted_by(may_follow)
            && self.pieces().all(|piece| blake3::Hash::from_hex(piece).is_ok())
    }
}

impl Origin {
    pub(super) fn of(repository: &Repository, kept_at: Stamp) -> Self {
        let (root, worktree) = (repository.root().to_owned(), repository.worktree().to_owned());
        Self { kept_at, root, worktree, replaced_by: None }
    }

    pub fn worktree(&self) -> &Path {
        &self.worktree
    }

    /// Calls outside any repository share one root, and are told apart by their folder.
    pub fn is_in(&self, repository: &Repository) -> bool {
        self.worktree == repository.worktree() || self.root == repository.root()
    }

    pub fn expires_at(&self) -> Stamp {
        self.kept_at.plus(jiff::SignedDuration::from_hours(24 * DAYS_KEPT))
    }
}

impl Content {
    pub(super) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Parent { .. })
    }
}

/// Text where a path is that, and otherwise the system's own units.
mod path {
    use super::{Deserialize, Deserializer, OsString, Path, PathBuf, Serialize, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Units(OsString),
    }

    pub fn serialize<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(out),
            None => path.as_os_str().serialize(out),
        }
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<PathBuf, D::Error> {
        Ok(match Stored::deserialize(input)? {
            Stored::Text(text) => text.into(),
            Stored::Units(units) => units.into(),
        })
    }
}

mod stamp {
    use super::{Deserialize, Deserializer, Serializer, Stamp};

    pub fn serialize<S: Serializer>(stamp: &Stamp, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(stamp)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Stamp, D::Error> {
        String::deserialize(input)?.parse().map_err(|_| serde::de::Error::custom("not a time"))
    }
}
