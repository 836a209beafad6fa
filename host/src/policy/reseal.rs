//! Accepting a damaged history, through the gate.

use anyhow::{Context, Result};

use crate::base::wit::policies::{Class, Step};
use crate::gate::{self, Prompt};
use crate::policy;
use crate::state::ledger::{self, Attempt};
use crate::state::seals::{Anchor, Turn};
use crate::state::store::Store;
use crate::state::{Repository, catalogue, reseal};

const REASON: &str = "doberman audit reseal";

/// Approvals stay as they are, except those whose rows are all gone: the gate shows these, and they are dropped.
pub fn reseal(repository: &Repository, problems: usize, prompt: &mut dyn Prompt) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let unreadable = "a database that cannot be read must be moved away before a reseal";
    catalogue::read(repository, |_| Ok(())).context(unreadable)?;
    let approved = Store::read(repository, reseal::approved_rows).context(unreadable)?.unwrap_or_default();
    let step =
        |rule: &str, before: &str, after: &str| Step { rule: rule.into(), before: before.into(), after: after.into() };
    let mut steps = vec![step("audit.reseal", &format!("{problems} problem(s)"), "accepted")];
    let floors = Anchor::load(repository, sandbox.key()).body.approved;
    let lost = floors.iter().filter(|(rule, _)| !approved.iter().any(|(_, (found, _))| found == rule));
    steps.extend(lost.map(|(rule, state)| step(rule, state, "(absent)")));
    steps.sort_by(|one, other| one.rule.cmp(&other.rule));
    let method = gate::approve(repository, &mut sandbox, &steps, REASON, prompt)?;

    let mut turn = Turn::take(repository, &mut sandbox)?;
    ledger::anchor(&mut turn)?;
    turn.anchor.body.approved.retain(|(rule, _)| steps.iter().all(|step| step.rule != *rule));
    reseal::restart_chains(&mut turn)?;
    ledger::append(&mut turn, Attempt { steps, class: Class::Weaken, reason: REASON.to_owned(), method }).map(drop)
}
