//! Putting a user's databases in place, and on record what was lost on the way.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::plan::{Arrival, Source};
use super::seals::{Anchor, Chain, Turn, Writer};
use super::view::{OWNER, View};
use super::{Database, Location, Repository, catalogue, copies, copy, migration, store, transfer};
use crate::base::key::Key;
use crate::os::{path_text, whole_file};
use crate::sandbox::Sandbox;

impl Repository {
    /// Makes sure that this user's databases are where they are written. Call it outside any [`Turn`].
    pub(crate) fn settle(&self) -> Result<Arc<Location>> {
        self.settle_for(&Key::load_or_create()?, false)
    }

    /// With `has_calls`, other keys' verifications will tell that calls were logged in these databases.
    pub(crate) fn settle_for(&self, key: &Key, has_calls: bool) -> Result<Arc<Location>> {
        let location = self.locate(Some(key));
        if location.is_settled() && (!has_calls || location.view.has_calls || location.is_on_copy()) {
            return Ok(location);
        }
        location.writable(self, Database::Store)?;
        let mut sandbox = Sandbox::new(None)?;
        match Turn::take_for(self, &mut sandbox, has_calls) {
            Ok(turn) => Ok(Arc::new(turn.location.clone())),
            // A user's folder that cannot be written is no reason to leave calls unlogged.
            Err(_) if location.needs_no_move() => Ok(location),
            Err(error) => Err(error),
        }
    }
}

impl Location {
    fn unmigrated(&self) -> Self {
        let (sources, is_restored) = ([Source::InPlace, Source::InPlace], [false; 2]);
        let arrival = Arrival { sources, is_restored, files: None, claim: None, is_unmigrated: true };
        Self { arrival: Some(arrival), ..self.clone() }
    }

    fn needs_no_move(&self) -> bool {
        self.arrival.as_ref().is_none_or(|Arrival { sources, is_restored, is_unmigrated, .. }| {
            let is_old = *is_unmigrated && self.path(Database::Store).exists();
            sources.iter().all(|source| *source == Source::InPlace) && !is_restored.contains(&true) && !is_old
        })
    }
}

/// Finds the databases, and claims the main ones if they are free.
pub(crate) fn locate(repository: &Repository, key: &Key) -> Result<Location> {
    let location = repository.locate(Some(key));
    let claim = location.arrival.as_ref().and_then(|arrival| arrival.claim.as_ref());
    let Some(family) = claim.filter(|_| !location.is_on_copy()) else {
        return Ok(Arc::unwrap_or_clone(location));
    };
    let path = repository.writable(OWNER)?;
    whole_file::create(&path, family.as_bytes()).with_context(|| path.display().to_string())?;
    Ok(Arc::unwrap_or_clone(repository.locate(Some(key))))
}

/// Each step can be run again, and the view that ends it all is saved with the anchor afterwards.
pub(crate) fn arrive(turn: &mut Turn) -> Result<()> {
    let Some(Arrival { sources, is_restored, files, is_unmigrated, .. }) = turn.location.arrival.take() else {
        return Ok(());
    };
    let repository = turn.repository;
    if let Some(files) = files.filter(|_| !turn.location.is_on_copy()) {
        copy::restore_files(&files, repository)?;
    }
    for (database, source) in Database::ALL.into_iter().zip(sources) {
        if let Source::Copy(path) | Source::Foreign(path) = source {
            let target = turn.location.writable(repository, database)?;
            transfer::snapshot(&path, &target).with_context(|| format!("could not copy {}", path.display()))?;
        }
    }
    turn.location.anchor_root = repository.root().to_owned();
    if is_unmigrated {
        repository.set_location(turn.location.unmigrated());
        migration::run(turn)?;
    }
    repository.set_location(turn.location.clone());
    if is_restored[Database::Catalogue as usize] {
        catalogue::write(repository, |db| note_restoration(turn, db, Chain::Timeline))?;
    }
    if is_restored[Database::Store as usize] {
        turn.store()?.write(|db| {
            // A code that was used since the copy was made must not work again.
            store::approvals::clear(db)?;
            note_restoration(turn, db, Chain::Ledger).and_then(|()| note_restoration(turn, db, Chain::Decisions))
        })?;
    }
    Ok(())
}

/// Only the log can have lost what the anchor never knew of, so only there is a restoration always noted.
fn note_restoration(turn: &mut Turn, db: &Connection, chain: Chain) -> Result<()> {
    let mut writer = Writer::at_tail(db, turn.sandbox, &turn.anchor, chain)?;
    if writer.links_behind_anchor() == 0 && chain != Chain::Decisions {
        return Ok(());
    }
    writer.record_restoration()?;
    let last_row = writer.tail.last_row;
    if chain == Chain::Ledger {
        turn.anchor.body.ledger_row = last_row;
    }
    Ok(())
}

/// Once the anchor has followed a move, drops what vouched for the old path. A folder that came back there would be
/// rolled back to it, and another project would inherit it. What cannot be dropped is left.
pub(crate) fn retire(turn: &Turn, key: &Key, old_root: &Path) {
    let Location { folder, view, .. } = &turn.location;
    // Through another mount, a path that is still in use can seem to be gone.
    if view.is_remote || old_root.try_exists().unwrap_or(true) {
        return;
    }
    View::remove(folder, &View::id(key, &path_text(old_root), false)).ok();
    copies::follow_move(old_root, turn.repository.root()).ok();
    if let (Ok(anchor), Ok(old), Ok(new)) =
        (Anchor::path(old_root), copy::folder(old_root), copy::folder(turn.repository.root()))
    {
        fs::rename(old, new).ok();
        fs::remove_file(anchor).ok();
    }
}
