//! The policy in force, changes to it, and the record of both.

pub mod allowances;
mod cache;
pub mod change;
mod checkouts;
mod files;
pub mod history;
mod layers;
pub mod proposal;
mod reseal;

use std::path::PathBuf;

use anyhow::Result;
pub use layers::user_file;
pub use reseal::reseal;
use rusqlite::Connection;

use crate::base::error::{UserError, describe};
use crate::base::key::Key;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Approval, Concern, Overruling, Pinning, Resolved, Sources};
pub use crate::base::wit::policies::{Class, Difference, Edit, File, LayerSummary, Overview, Threshold, Tone, Weight};
pub use crate::base::wit::settings::{Access, Allowance, Enforcement, Layer, Policy, Role};
pub use crate::base::wit::verdicts::Mode;
use crate::base::wit::verdicts::Weights;
use crate::sandbox::{ENGINE, Sandbox};
use crate::state::Repository;
use crate::state::catalogue::{self, Origin};
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::{self, Anchor, Turn};
use crate::state::store::Store;
use crate::state::{DOCUMENT, PIN, ROLE};

pub struct InForce {
    /// The settings, their version, its snapshot, and any warnings.
    pub resolved: Resolved,
    /// What decisions are sealed against.
    pub anchor: Anchor,
    pub sources: Sources,
    at: Stamp,
    has_unanchored_rows: bool,
    /// Where to keep `resolved` for the next hook.
    vacancy: Option<cache::Slot>,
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
    InForce::under(anchor, sandbox, repository, store, at, false)
}

/// Like [`in_force`], but quicker where there are layers. Whatever shows or checks the policy works it out afresh.
pub fn for_live_call(
    sandbox: &mut Sandbox,
    repository: &Repository,
    store: Option<&Connection>,
    at: Stamp,
) -> Result<InForce> {
    let anchor = Anchor::load(repository, sandbox.key());
    InForce::under(anchor, sandbox, repository, store, at, true)
}

/// The policy in force now, for a caller that has no sandbox of its own.
pub fn current(repository: &Repository) -> Result<Resolved> {
    Ok(in_force(&mut sandbox()?, repository, None, Stamp::now())?.resolved)
}

/// The policy of a repository that sets nothing but its mode.
pub fn default_for(mode: Mode) -> Result<Resolved> {
    let document = File::Content(format!("mode: {}", mode.name()).into());
    let approvals = vec![Approval { rule: "mode".to_owned(), state: mode.name().to_owned(), trusted: true }];
    Sandbox::new(None)?.resolve(&Sources { document, approvals, ..default_sources() })
}

fn default_sources() -> Sources {
    Sources {
        engine: ENGINE.to_owned(),
        now: Stamp::now().unix_seconds(),
        document: File::Absent,
        role: File::Absent,
        layers: Vec::new(),
        pin_file: File::Absent,
        pins: String::new(),
        user_pins: String::new(),
        trusts_user_pins: false,
        approvals: Vec::new(),
        ledger_fault: None,
    }
}

/// The files that a policy is read from, beside the ledger and the anchor.
pub fn watched_files(repository: &Repository) -> Vec<PathBuf> {
    let in_state = [DOCUMENT, ROLE, PIN].map(|name| repository.state_dir().join(name));
    in_state.into_iter().chain(checkouts::watched_files(repository)).chain(layers::watched_files()).collect()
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
        uses_cache: bool,
    ) -> Result<Self> {
        let (approvals, ledger_fault) = match ledger::approvals(repository, store, &anchor) {
            Ok(approvals) => (approvals, None),
            Err(error) => (ledger::Approvals::anchored(&anchor), Some(describe(&error))),
        };
        let (user_pins, trusts_user_pins) = layers::pins(anchor.key());
        let mut sources = Sources {
            engine: ENGINE.to_owned(),
            now: at.unix_seconds(),
            document: files::read(&repository.policy_file(DOCUMENT)),
            role: files::read(&repository.policy_file(ROLE)),
            layers: layers::read()
                .into_iter()
                .chain(checkouts::read(repository, !anchor.body.pins.is_empty()))
                .collect(),
            pin_file: files::read(&repository.policy_file(PIN)),
            pins: anchor.body.pins.clone(),
            user_pins,
            trusts_user_pins,
            approvals: approvals.list,
            ledger_fault,
        };
        let has_unanchored_rows = approvals.has_unanchored_rows;
        let slot = anchor.key().filter(|_| uses_cache).and_then(|key| cache::Slot::of(repository, key, &sources));
        let (mut resolved, mut vacancy) = match slot.as_ref().and_then(|slot| slot.read(sources.now)) {
            Some(resolved) => (resolved, None),
            None => (sandbox.resolve(&sources)?, slot),
        };
        // Only a role can have elevations. One that cannot be read grants nothing.
        if resolved.policy.role.is_some()
            && let Ok(carried) = allowances::of_elevations(sandbox, repository, store, &anchor, &sources, at)
            && !carried.is_empty()
        {
            sources.approvals.splice(..0, carried);
            (resolved, vacancy) = (sandbox.resolve(&sources)?, None);
        }
        Ok(Self { resolved, anchor, sources, at, has_unanchored_rows, vacancy })
    }

    /// The policy as it is while nobody else can save one.
    fn during(turn: &mut Turn, at: Stamp) -> Result<Self> {
        Self::under(turn.anchor.clone(), turn.sandbox, turn.repository, None, at, false)
    }

    pub fn is_damaged(&self) -> bool {
        self.resolved.warnings.iter().any(|warning| warning.concern == Concern::Damaged)
    }

    pub fn overview(&self, sandbox: &mut Sandbox) -> Result<Overview> {
        sandbox.survey(&self.sources)
    }

    /// What this policy would be in another mode, had that been approved.
    pub fn with_mode(&self, sandbox: &mut Sandbox, mode: Mode) -> Result<Resolved> {
        self.as_if(sandbox, self.sources.clone(), Edit::Mode(mode))
    }

    /// The policy of `sources` once an edit of the repository's own has been approved and saved.
    fn as_if(&self, sandbox: &mut Sandbox, mut sources: Sources, edit: Edit) -> Result<Resolved> {
        let plan = sandbox.propose(&sources, &[edit])?.map_err(|overruling| self.refusal(&overruling))?;
        let saved = |text: Option<String>, before| text.map_or(before, |text| File::Content(text.into()));
        sources.document = saved(plan.document, sources.document);
        sources.pin_file = saved(plan.pin_file, sources.pin_file);
        sources.pins = plan.pins.unwrap_or(sources.pins);
        let approvals =
            plan.steps.into_iter().map(|step| Approval { rule: step.rule, state: step.after, trusted: true });
        sources.approvals.extend(approvals);
        sandbox.resolve(&sources)
    }

    fn refusal(&self, Overruling { layer, why, .. }: &Overruling) -> UserError {
        let path = self.sources.layers.iter().find(|file| file.layer == *layer).map_or("its file", |file| &file.path);
        UserError::new(format!("refused ({why}); unchanged")).hint(match layer {
            Layer::Organisation => format!("no password lowers it; an administrator changes {path}"),
            Layer::User => format!("change {path}, then run `doberman policy-file --user --accept`"),
            _ => format!("change {path}, then run `doberman policy-file --accept`"),
        })
    }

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
    fn pin(&self, turn: &mut Turn) -> Result<()> {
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

fn keep_pins(turn: &mut Turn, pins: String) -> Result<()> {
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

pub fn built_in_roles() -> Result<Vec<Role>> {
    Sandbox::new(None)?.built_in_roles()
}
