//! Putting the policy in force on record, and making it the floor.

use anyhow::Result;
use rusqlite::Connection;

use super::{InForce, checkouts, files, in_force, layers, sandbox};
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Pinning, Resolved};
use crate::sandbox::Sandbox;
use crate::state::catalogue::{self, Origin};
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::{self, Turn};
use crate::state::store::Store;
use crate::state::{PIN, Repository};

impl InForce {
    /// Records the version as `observed`, and pins what has become stricter. While both are
    /// as they should be, that costs one `stat`. Call it outside any transaction.
    ///
    /// A failure must change no verdict.
    pub fn record_version(&mut self, sandbox: &mut Sandbox, repository: &Repository) -> Result<()> {
        if self.is_on_record(repository) {
            // Without it the next hook is only slower.
            _ = self.vacancy.take().map(|slot| slot.write(&self.resolved));
            return Ok(());
        }
        let mut turn = Turn::take(repository, sandbox)?;
        let recorded = self.record(&mut turn);
        self.anchor = turn.anchor.clone();
        recorded
    }

    /// Like [`Self::record_version`], and then seals and anchors all that the store holds, as no hook can afford to.
    pub fn record_and_seal(
        &mut self,
        sandbox: &mut Sandbox,
        repository: &Repository,
        store: Option<&Connection>,
    ) -> Result<()> {
        let observed = self.record_version(sandbox, repository);
        observed.and(seals::catch_up(repository, sandbox, &self.anchor, store))
    }

    fn is_on_record(&self, repository: &Repository) -> bool {
        !self.has_unanchored_rows
            && self.resolved.pin.is_none()
            && catalogue::is_newest(repository, &self.anchor, &self.resolved.version)
    }

    fn record(&self, turn: &mut Turn) -> Result<()> {
        // Another process may have recorded it, or saved a newer one, while this one waited.
        let present = Self::during(turn, Stamp::now())?;
        let settled = if present.has_unanchored_rows { ledger::anchor(turn) } else { Ok(()) };
        let pinned = present.pin(turn);
        let is_outdated = present.resolved.version != self.resolved.version;
        // A decision may be about to name this version, so it must be stored.
        if is_outdated && !catalogue::has(turn.repository, &self.resolved.version)? {
            catalogue::record(turn, &self.resolved, Origin::Observed, self.at)?;
        }
        catalogue::record(turn, &present.resolved, Origin::Observed, if is_outdated { present.at } else { self.at })?;
        pinned.and(settled)
    }

    /// Makes what is in force the floor. `self` was read during `turn`.
    pub(super) fn pin(&self, turn: &mut Turn) -> Result<()> {
        if self.resolved.pin.is_none() {
            return Ok(());
        }
        let mut sources = self.sources.clone();
        checkouts::add_main_lines(turn.repository, &mut sources.layers);
        let Some(Pinning { pins, user_pins, pin_file, lapses }) = turn.sandbox.resolve(&sources)?.pin else {
            return Ok(());
        };
        if !lapses.is_empty() {
            let reason = "the branch that alone had these settings was left".to_owned();
            ledger::append(turn, Attempt { steps: lapses, class: Class::Weaken, reason, method: Method::Logged })?;
        }
        keep_pins(turn, pins)?;
        user_pins.as_deref().map(layers::keep_pins).transpose()?;
        pin_file.iter().try_for_each(|text| files::Staged::new(turn.repository, PIN, text)?.commit())
    }
}

pub(super) fn keep_pins(turn: &mut Turn, pins: String) -> Result<()> {
    turn.anchor.body.pins = pins;
    turn.save()
}

/// Anchors all that is on record, and brings the per-user copy up to date. Call it as a session starts or ends.
/// It leaves a repository that has no record as it is.
pub fn save_record(repository: &Repository) -> Result<()> {
    if Store::reader(repository)?.is_none() {
        return Ok(());
    }
    repository.settle()?;
    let (mut sandbox, store) = (sandbox()?, Store::reader(repository)?);
    let mut in_force = in_force(&mut sandbox, repository, store.as_ref(), Stamp::now())?;
    in_force.record_and_seal(&mut sandbox, repository, store.as_ref())
}

/// The policy in force, and whether its version and the chains' ends could be put on record.
pub fn observe(repository: &Repository) -> Result<(Resolved, Result<()>)> {
    let mut sandbox = sandbox()?;
    // A failure comes up again when the version is recorded.
    repository.settle().ok();
    let store = Store::reader(repository).ok().flatten();
    let mut in_force = in_force(&mut sandbox, repository, store.as_ref(), Stamp::now())?;
    let recorded = in_force.record_and_seal(&mut sandbox, repository, store.as_ref());
    Ok((in_force.resolved, recorded))
}
