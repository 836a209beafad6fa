//! Finding this user's databases. Once they are in place, that takes two small reads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;

use super::plan::{self, Arrival, Source};
use super::seals::{Anchor, AnchorState, Chain};
use super::view::{Lineage, Slot, View};
use super::{PIN, Repository, copy, store};
use crate::base::key::Key;
use crate::os::{self, path_text};

#[derive(Clone, Copy, PartialEq)]
pub enum Database {
    Store,
    Catalogue,
}

#[derive(Clone)]
pub struct Location {
    pub(super) folder: PathBuf,
    pub(super) view_id: String,
    pub(crate) view: View,
    /// The per-user copy, while it stands in for a checkout that cannot be written.
    pub(super) stand_in: Option<PathBuf>,
    /// The root whose anchor vouches for the record. After a move, that is the old one until the first write.
    pub(crate) anchor_root: PathBuf,
    /// What an anchor with no pins starts with: those that this folder had elsewhere, or under an earlier release.
    pub(super) lent_pins: String,
    /// What the first writer has to do.
    pub(super) arrival: Option<Arrival>,
}

impl Database {
    pub(super) const ALL: [Self; 2] = [Self::Store, Self::Catalogue];

    pub(super) fn chains(self) -> &'static [Chain] {
        match self {
            Self::Store => &[Chain::Ledger, Chain::Decisions],
            Self::Catalogue => &[Chain::Timeline],
        }
    }

    pub(crate) fn name(self, slot: Slot) -> String {
        let stem = ["doberman", "policies"][self as usize];
        match slot {
            Slot::Main => format!("{stem}.db"),
            Slot::Other(number) => format!("{stem}.{number:08x}.db"),
        }
    }

    pub(super) fn in_copy(self, copy: &Path) -> PathBuf {
        copy.join(self.name(Slot::Main))
    }
}

impl Location {
    pub(crate) fn find(repository: &Repository, key: Option<&Key>) -> Self {
        let (root, folder) = (repository.root(), repository.state_dir());
        // A writer saves the view first, so one that is read after the anchor cannot seem to lag.
        let anchor = Anchor::at(root, key);
        let disk = Disk::of(repository);
        let mut view = View {
            key_id: key.map(Key::id).unwrap_or_default(),
            root: path_text(root),
            is_remote: disk.is_remote,
            ..View::default()
        };
        let view_id = key.map(|key| View::id(key, &view.root, view.is_remote)).unwrap_or_default();
        let found = View::read(&folder, &view_id);
        let stand_in = disk.is_read_only.then(|| copy::folder(root).ok()).flatten();

        let turn = if anchor.state == AnchorState::Valid { anchor.body.turn } else { 0 };
        let is_settled = match (&found, &stand_in, &anchor.body.lineage) {
            (Some(Ok(found)), None, _) if found.turn >= turn => {
                view = found.clone();
                true
            }
            (_, Some(_), Some(lineage)) if turn > 0 && anchor.body.is_on_copy => {
                view.lineage = lineage.clone();
                true
            }
            _ => false,
        };
        let (anchor_root, lent_pins) = (root.to_owned(), String::new());
        let location = Self { folder, view_id, view, stand_in, anchor_root, lent_pins, arrival: None };
        if is_settled { location } else { plan::make(location, key, anchor, found) }
    }

    /// `anchor` was read from [`Self::anchor_root`].
    pub(crate) fn with_lent_pins(&self, mut anchor: Anchor) -> Anchor {
        if anchor.body.pins.is_empty() {
            anchor.body.pins.clone_from(&self.lent_pins);
        }
        anchor
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.view.lineage
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.arrival.is_none()
    }

    pub(crate) fn is_on_copy(&self) -> bool {
        self.stand_in.is_some()
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.stand_in.as_deref().map_or(Some(self.view.is_remote), os::is_remote).unwrap_or(false)
    }

    fn awaits_claim(&self) -> bool {
        !self.is_on_copy() && self.arrival.as_ref().is_some_and(|arrival| arrival.claim.is_some())
    }

    /// Whether rows may still lack a seal.
    pub(crate) fn is_unmigrated(&self) -> bool {
        self.arrival.as_ref().is_some_and(|arrival| arrival.is_unmigrated)
    }

    /// Whether `.doberman/` was deleted or put back from a backup, and nothing has been written since.
    pub(crate) fn awaits_restoration(&self, chain: Chain) -> bool {
        let database = if chain == Chain::Timeline { Database::Catalogue } else { Database::Store };
        self.arrival.as_ref().is_some_and(|arrival| arrival.is_restored[database as usize])
    }

    /// Where a database is written.
    pub fn path(&self, database: Database) -> PathBuf {
        match &self.stand_in {
            Some(copy) => database.in_copy(copy),
            None => self.folder.join(database.name(self.lineage().slot)),
        }
    }

    /// Like [`Self::path`], once that is safe to write. It creates the folder.
    pub(crate) fn writable(&self, repository: &Repository, database: Database) -> Result<PathBuf> {
        match &self.stand_in {
            Some(copy) => Ok(os::create_private_dir(copy).map(|()| database.in_copy(copy))?),
            None => repository.writable(&database.name(self.lineage().slot)),
        }
    }

    /// Opens a database wherever it is now, if it exists, so that it cannot be changed.
    pub(crate) fn read(&self, database: Database) -> Result<Option<Connection>> {
        match self.arrival.as_ref().map(|arrival| &arrival.sources[database as usize]) {
            Some(Source::Copy(path)) => store::open_for_reading(path),
            Some(Source::Foreign(path)) => store::peek(path),
            // Until it is claimed, another view may take it, whose journal this one would roll back.
            Some(Source::InPlace) if self.awaits_claim() => store::peek(&self.path(database)),
            Some(Source::InPlace) | None => store::open_for_reading(&self.path(database)),
        }
    }

    /// The checkout's file of that name, or else the copy's while that stands in for a lost one.
    pub(crate) fn policy_file(&self, name: &str) -> PathBuf {
        let pin = (name == PIN).then(|| self.pin_in_copy()).flatten().filter(|pin| pin.exists());
        let own = pin.unwrap_or_else(|| self.folder.join(name));
        let copy = self.arrival.as_ref().and_then(|arrival| arrival.files.as_ref()).or(self.stand_in.as_ref());
        copy.filter(|_| own.symlink_metadata().is_err()).map_or(own, |copy| copy.join(name))
    }

    /// Hooks move the team's pin, so it goes with the databases while the checkout cannot be written.
    pub(crate) fn pin_in_copy(&self) -> Option<PathBuf> {
        self.stand_in.as_ref().map(|copy| copy.join(PIN))
    }

    /// The stores in which other keys, or other views of the folder, have logged calls.
    pub(crate) fn other_stores(&self) -> Vec<String> {
        let mut views = View::all(&self.folder);
        views.retain(|view| view.has_calls && view.lineage.slot != self.lineage().slot);
        let mut names: Vec<String> = views.iter().map(|view| Database::Store.name(view.lineage.slot)).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Call it just before the anchor is saved, with that anchor.
    pub(crate) fn leave_view(&mut self, repository: &Repository, anchor: &mut Anchor) {
        let view = View { turn: self.view.turn.max(anchor.body.turn).saturating_add(1), ..self.view.clone() };
        // An anchor that ran ahead of the view would make the folder look like a backup.
        if self.is_on_copy() || view.write(repository, &self.view_id).is_ok() {
            anchor.body.turn = view.turn;
            self.view = view;
        }
        (anchor.body.lineage, anchor.body.is_on_copy) = (Some(self.lineage().clone()), self.is_on_copy());
    }
}

struct Disk {
    is_remote: bool,
    is_read_only: bool,
}

impl Disk {
    fn of(repository: &Repository) -> Self {
        let (root, folder) = (repository.root(), repository.state_dir());
        let is_read_only = match os::may_write(&folder) {
            Some(true) => false,
            // A state folder that its owner alone has made read-only is not worked around.
            Some(false) => os::may_write(root) == Some(false) || !os::is_own(&folder),
            None => os::may_write(root) == Some(false),
        };
        let is_remote = os::is_remote(&folder).or_else(|| os::is_remote(root)).unwrap_or(false);
        Self { is_remote, is_read_only }
    }
}
