//! The policy in force, changes to it, and the record of both.

pub mod catalogue;
pub mod change;
mod files;
pub mod history;
pub mod ledger;

use anyhow::Result;
use rusqlite::Connection;

use self::catalogue::Origin;
use crate::error::describe;
use crate::key::Key;
use crate::names::Named;
use crate::repository::Repository;
use crate::sandbox::wit::policies::{Concern, File, Overview, Resolved, Sources, Weight};
use crate::sandbox::wit::verdicts::{Mode, Weights};
use crate::sandbox::{ENGINE, Sandbox};
use crate::seals::{self, Anchor, Turn};
use crate::stamp::Stamp;

pub const DOCUMENT: &str = "policies.yaml";
pub const ROLE: &str = "role.yaml";
pub const PIN: &str = "policy_file_pin.json";
/// In the repository's root, unlike the others.
pub const TEAM_FILE: &str = "doberman.policy.yaml";

pub struct InForce {
    /// The settings, their version, its snapshot, and any warnings.
    pub resolved: Resolved,
    /// What decisions are sealed against.
    pub anchor: Anchor,
    pub sources: Sources,
    at: Stamp,
    has_unanchored_rows: bool,
}

/// A sandbox for a command that only reads: it has the user's key if that is usable, and makes none.
pub fn sandbox() -> Result<Sandbox> {
    Sandbox::new(Key::load().ok().flatten().as_ref())
}

/// The policy of a repository at a time. It writes nothing, and damage shows as a stricter
/// policy with warnings, never as an error.
///
/// The sandbox's key opens the anchor. Without a `store`, this opens one to read.
pub fn in_force(
    sandbox: &mut Sandbox,
    repository: &Repository,
    store: Option<&Connection>,
    at: Stamp,
) -> Result<InForce> {
    let anchor = Anchor::load(repository, sandbox.key());
    InForce::under(anchor, sandbox, repository, store, at)
}

/// The policy in force now, for a caller that has no sandbox of its own.
pub fn current(repository: &Repository) -> Result<Resolved> {
    Ok(in_force(&mut sandbox()?, repository, None, Stamp::now())?.resolved)
}

/// The policy of a repository that sets nothing but its mode.
pub fn default_for(mode: Mode) -> Result<Resolved> {
    Sandbox::new(None)?.resolve(&Sources {
        engine: ENGINE.to_owned(),
        now: 0.0,
        document: File::Content(format!("mode: {}", mode.name()).into()),
        role: File::Absent,
        team: File::Absent,
        pin: File::Absent,
        approvals: Vec::new(),
        ledger_fault: None,
    })
}

impl Repository {
    /// The `pv1:` id of the policy in force. It writes nothing.
    pub fn policy_version(&self) -> Result<String> {
        Ok(current(self)?.version)
    }
}

impl Weights {
    pub fn each(self) -> [(Weight, f64); 4] {
        [
            (Weight::Confidentiality, self.confidentiality),
            (Weight::Reversibility, self.reversibility),
            (Weight::InterruptionTolerance, self.interruption_tolerance),
            (Weight::BlastRadius, self.blast_radius),
        ]
    }
}

impl InForce {
    fn under(
        anchor: Anchor,
        sandbox: &mut Sandbox,
        repository: &Repository,
        store: Option<&Connection>,
        at: Stamp,
    ) -> Result<Self> {
        let (approvals, ledger_fault) = match ledger::approvals(repository, store, &anchor) {
            Ok(approvals) => (approvals, None),
            Err(error) => (ledger::Approvals::anchored(&anchor), Some(describe(&error))),
        };
        let state = repository.state_dir();
        let sources = Sources {
            engine: ENGINE.to_owned(),
            now: at.unix_seconds(),
            document: files::read(&state.join(DOCUMENT)),
            role: files::read(&state.join(ROLE)),
            team: files::read(&repository.root().join(TEAM_FILE)),
            pin: files::read(&state.join(PIN)),
            approvals: approvals.list,
            ledger_fault,
        };
        let has_unanchored_rows = approvals.has_unanchored_rows;
        Ok(Self { resolved: sandbox.resolve(&sources)?, anchor, sources, at, has_unanchored_rows })
    }

    /// The policy as it is while nobody else can save one.
    fn during(turn: &mut Turn, at: Stamp) -> Result<Self> {
        Self::under(turn.anchor.clone(), turn.sandbox, turn.repository, None, at)
    }

    pub fn is_damaged(&self) -> bool {
        self.resolved.warnings.iter().any(|warning| warning.concern == Concern::Damaged)
    }

    pub fn overview(&self, sandbox: &mut Sandbox) -> Result<Overview> {
        sandbox.survey(&self.sources)
    }

    /// Records the version as `observed`, and moves the pin up to the team's file. While both are
    /// as they should be, that costs one `stat`. Call it outside any transaction.
    ///
    /// A failure must change no verdict.
    pub fn record_version(&mut self, sandbox: &mut Sandbox, repository: &Repository) -> Result<()> {
        if self.is_on_record(repository) {
            return Ok(());
        }
        let mut turn = Turn::take(repository, sandbox)?;
        let recorded = self.record(&mut turn);
        self.anchor = turn.anchor;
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
        let pinned =
            present.resolved.pin.iter().try_for_each(|pin| files::Staged::new(turn.repository, PIN, pin)?.commit());
        let settled = if present.has_unanchored_rows { ledger::adopt_and_anchor(turn) } else { Ok(()) };
        let is_outdated = present.resolved.version != self.resolved.version;
        // A decision may be about to name this version, so it must be stored.
        if is_outdated && !catalogue::has(turn.repository, &self.resolved.version)? {
            catalogue::record(turn, &self.resolved, Origin::Observed, self.at)?;
        }
        catalogue::record(turn, &present.resolved, Origin::Observed, if is_outdated { present.at } else { self.at })?;
        pinned.and(settled)
    }
}
