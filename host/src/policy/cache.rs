//! The last policy that a hook resolved in a worktree, since even the default takes a tenth of a hook to work out.
//!
//! An entry is used only if its MAC, under the user's key, covers the very sources that were just read. So a stale,
//! damaged, moved or forged one is a miss, and deleting one costs only time.

use std::path::PathBuf;

use anyhow::{Context, Result};
use blake3::{Hash, Hasher};

use crate::base::key::Key;
use crate::base::wit::policies::{Approval, File, LayerFile, Resolved, Sources};
use crate::os::whole_file::Draft;
use crate::os::{self, small_file};
use crate::state::Repository;

const LARGEST_MIB: u64 = 16;

/// The place of the entry for some sources.
pub struct Slot {
    path: PathBuf,
    /// It has taken in the sources.
    mac: Hasher,
}

impl Slot {
    pub fn of(repository: &Repository, key: &Key, sources: &Sources) -> Option<Self> {
        let mut mac = Hasher::new_keyed(key.mac("resolved policy", &[]).as_bytes().try_into().ok()?);
        take_in(&mut mac, sources);
        Some(Self { path: os::user_dir().ok()?.join("resolved").join(os::path_id(repository.worktree())), mac })
    }

    fn mac_of(&self, entry: &[u8]) -> Hash {
        self.mac.clone().update(entry).finalize()
    }

    /// `now` is in Unix seconds.
    pub fn read(&self, now: f64) -> Option<Resolved> {
        let bytes = small_file::read_up_to(&self.path, LARGEST_MIB).ok()?;
        let (entry, _) = bytes.split_last_chunk().filter(|(entry, mac)| self.mac_of(entry) == **mac)?;
        postcard::from_bytes(entry).ok().filter(|resolved: &Resolved| resolved.valid_until.is_none_or(|end| now < end))
    }

    pub fn write(&self, resolved: &Resolved) -> Result<()> {
        let mut bytes = postcard::to_allocvec(resolved)?;
        bytes.extend(self.mac_of(&bytes).as_bytes());
        os::create_private_dir(self.path.parent().context("the cache has no folder")?)?;
        Ok(Draft::private(&self.path, &bytes)?.commit_unsynced()?)
    }
}

/// No pattern here has a `..`, so that a new field cannot be left out.
fn take_in(mac: &mut Hasher, sources: &Sources) {
    let Sources {
        engine,
        now: _,
        document,
        role,
        layers,
        pin_file,
        pins,
        user_pins,
        trusts_user_pins,
        approvals,
        ledger_fault,
    } = sources;
    let mut put = |kind: u8, bytes: &[u8]| _ = mac.update(&[kind]).update(&bytes.len().to_le_bytes()).update(bytes);
    put(0, &[layers.len(), approvals.len()].map(usize::to_le_bytes).concat());
    put(0, engine.as_bytes());
    put(0, pins.as_bytes());
    put((*trusts_user_pins).into(), user_pins.as_bytes());
    put(ledger_fault.is_some().into(), ledger_fault.as_deref().unwrap_or_default().as_bytes());
    for Approval { rule, state, trusted } in approvals {
        put(0, rule.as_bytes());
        put((*trusted).into(), state.as_bytes());
    }
    let mut files = vec![document, role, pin_file];
    for LayerFile { layer, path, content, is_administered, branch, main_lines } in layers {
        put(*layer as u8, path.as_bytes());
        put(branch.is_some().into(), branch.as_deref().unwrap_or_default().as_bytes());
        put((*is_administered).into(), &main_lines.len().to_le_bytes());
        files.extend([content].into_iter().chain(main_lines));
    }
    for file in files {
        match file {
            File::Absent => put(0, &[]),
            File::Unreadable(cause) => put(1, cause.as_bytes()),
            File::Content(bytes) => put(2, bytes),
        }
    }
}
