//! The policy in force, changes to it, and the record of both.

pub mod allowances;
mod cache;
pub mod change;
mod checkouts;
mod files;
pub mod history;
mod layers;
pub mod proposal;
mod reading;
mod record;
mod reseal;

use std::path::PathBuf;

use anyhow::Result;
pub use layers::user_file;
use reading::Reading;
pub use record::{observe, save_record};
pub use reseal::reseal;
use rusqlite::Connection;

use crate::base::error::UserError;
use crate::base::key::Key;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Approval, Concern, Overruling, Sources};
pub use crate::base::wit::policies::{
    Class, Difference, Edit, File, LayerSummary, Overview, Resolved, Threshold, Tone, Weight,
};
pub use crate::base::wit::settings::{Access, Allowance, Enforcement, Layer, Policy, Role};
pub use crate::base::wit::verdicts::Mode;
use crate::base::wit::verdicts::Weights;
use crate::sandbox::{ENGINE, Sandbox};
use crate::state::seals::{Anchor, Turn};
use crate::state::{DOCUMENT, PIN, ROLE, Repository};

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
    Sandbox::new(Key::if_usable().as_ref())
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
    Reading::take(Anchor::load(repository, sandbox.key()), repository, store, at).resolve(sandbox, None)
}

/// Like [`in_force`], but quicker. Whatever shows or checks the policy works it out afresh.
pub fn for_live_call(
    sandbox: &mut Sandbox,
    repository: &Repository,
    store: Option<&Connection>,
    at: Stamp,
) -> Result<InForce> {
    let reading = Reading::take(Anchor::load(repository, sandbox.key()), repository, store, at);
    let slot = reading.cache_slot();
    reading.resolve(sandbox, slot)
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
    /// The policy as it is while nobody else can save one.
    fn during(turn: &mut Turn, at: Stamp) -> Result<Self> {
        Reading::take(turn.anchor.clone(), turn.repository, None, at).resolve(turn.sandbox, None)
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
}

pub fn built_in_roles() -> Result<Vec<Role>> {
    Sandbox::new(None)?.built_in_roles()
}
