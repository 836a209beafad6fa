//! A repository's anchor: a small file in the user's folder, under the user's key.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Chain, Head};
use crate::base::key::Key;
use crate::os::{self, path_id, path_text, small_file, whole_file};
use crate::state::Repository;
use crate::state::view::Lineage;

/// It holds the globs of several policy files, each of up to 1 MiB.
const LARGEST_MIB: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnchorState {
    /// Nothing was sealed at this path by this user: the repository is new, or came from elsewhere.
    Missing,
    /// The key that it was made under is gone.
    OtherKey,
    Damaged,
    Valid,
}

#[derive(Clone)]
pub struct Anchor {
    pub(super) key: Option<Key>,
    pub state: AnchorState,
    pub(crate) body: Body,
    /// It is missing, but no link is older than this process.
    pub(crate) is_first: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    pub root: String,
    pub key_id: String,
    /// How often it has been saved along with a view. It is 0 until the migration.
    #[serde(default)]
    pub turn: u64,
    pub lineage: Option<Lineage>,
    /// The checkout could not be written, so the newest rows are in the per-user copy alone.
    #[serde(default)]
    pub is_on_copy: bool,
    /// Each chain's newest durable link: its number, and its hash in hex.
    heads: [(u64, String); 3],
    /// The approved value of each setting, from the ledger's rows up to `ledger_row`.
    pub approved: Vec<(String, String)>,
    pub ledger_row: i64,
    /// The role, the team's globs and the settings that were tightened by hand, in the guest's own JSON.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pins: String,
    /// The newest version in the catalogue, and that file's size and time just after it was recorded.
    pub recorded: Option<(String, String)>,
    /// Decisions that are older may be pruned with no gate.
    pub retention_days: Option<u64>,
}

impl Anchor {
    pub fn path(root: &Path) -> Result<PathBuf> {
        Ok(folder()?.join(path_id(root)))
    }

    /// One small read. A key that is only a draft counts as none.
    pub fn load(repository: &Repository, key: Option<&Key>) -> Self {
        let location = repository.location();
        location.with_lent_pins(Self::at(&location.anchor_root, key))
    }

    pub(crate) fn at(root: &Path, key: Option<&Key>) -> Self {
        Self::try_at(root, key).unwrap_or_else(|_| Self::of(key, AnchorState::Damaged, Body::default()))
    }

    /// Those of all of this user's repositories.
    pub(crate) fn all(key: Option<&Key>) -> impl Iterator<Item = Self> {
        let files = folder().into_iter().flat_map(fs::read_dir).flatten().flatten();
        files.filter_map(move |file| {
            let text = small_file::read_text(file.path()).ok()?;
            let body: Body = serde_json::from_str(text.lines().next()?).ok()?;
            Some(Self::at(Path::new(&body.root), key))
        })
    }

    /// It fails if the system could not read the file just now, which says nothing about the file.
    pub(super) fn try_at(root: &Path, key: Option<&Key>) -> io::Result<Self> {
        let key = key.filter(|key| key.is_saved());
        let empty = |state| Self::of(key, state, Body::default());
        Ok(match Self::path(root).map(|path| small_file::read_up_to(path, LARGEST_MIB)) {
            Ok(Ok(bytes)) => open(&bytes, root, key)
                .map_or_else(|| empty(AnchorState::Damaged), |(state, body)| Self::of(key, state, body)),
            Ok(Err(error)) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => empty(AnchorState::Missing),
                ErrorKind::PermissionDenied | ErrorKind::Other => empty(AnchorState::Damaged),
                _ => return Err(error),
            },
            Err(_) => empty(AnchorState::Missing),
        })
    }

    fn of(key: Option<&Key>, state: AnchorState, body: Body) -> Self {
        Self { key: key.filter(|key| key.is_saved()).cloned(), state, body, is_first: false }
    }

    /// The key that opened it, if that is saved.
    pub(crate) fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// The link that a chain must hold. Only a valid anchor names one.
    pub fn head(&self, chain: Chain) -> Option<Head> {
        let (seq, hash) = &self.body.heads[chain as usize];
        (self.state == AnchorState::Valid).then(|| Head { seq: *seq, hash: hex::decode(hash).unwrap_or_default() })
    }

    pub fn retention_days(&self) -> Option<u64> {
        self.body.retention_days.filter(|_| self.state == AnchorState::Valid)
    }

    /// Whether it is being made for links that another anchor held, which must be put on record.
    pub(crate) fn comes_late(&self, ledger: &Head) -> bool {
        match self.state {
            AnchorState::Valid => false,
            AnchorState::Missing if self.is_first => false,
            AnchorState::Missing => ledger.seq > 0 || self.body.heads.iter().any(|&(seq, _)| seq > 0),
            AnchorState::OtherKey | AnchorState::Damaged => true,
        }
    }

    pub(crate) fn set_head(&mut self, chain: Chain, head: &Head) {
        self.body.heads[chain as usize] = (head.seq, hex::encode(&head.hash));
    }

    /// Shows that this user made a link, which its hash cannot: anyone can compute that.
    pub(crate) fn link_mac(&self, head: &Head) -> Option<String> {
        Some(self.key.as_ref()?.mac("link", &head.hash))
    }

    pub(super) fn save(&mut self, repository: &Repository) -> Result<()> {
        let key = self.key.as_ref().context("there is no key")?;
        (self.body.root, self.body.key_id) = (path_text(repository.root()), key.id());
        let (json, path) = (serde_json::to_string(&self.body)?, Self::path(repository.root())?);
        whole_file::replace(&path, format!("{json}\n{}\n", key.mac("anchor", json.as_bytes())).as_bytes())
            .with_context(|| format!("could not write the anchor {}", path.display()))?;
        self.state = AnchorState::Valid;
        Ok(())
    }
}

fn folder() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("anchors"))
}

fn open(bytes: &[u8], root: &Path, key: Option<&Key>) -> Option<(AnchorState, Body)> {
    let (json, signed) = str::from_utf8(bytes).ok()?.split_once('\n')?;
    let body: Body = serde_json::from_str(json).ok()?;
    let state = match key {
        Some(key) if signed.trim() == key.mac("anchor", json.as_bytes()) && body.root == path_text(root) => {
            AnchorState::Valid
        }
        Some(key) if body.key_id == key.id() => AnchorState::Damaged,
        _ => AnchorState::OtherKey,
    };
    Some((state, body))
}
