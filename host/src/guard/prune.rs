//! Shortening the decision log.

use anyhow::Result;

use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Step};
use crate::gate::{self, Factor, Prompt};
use crate::policy;
use crate::state::Repository;
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::{self, Anchor, Turn};
use crate::state::store::Store;
use crate::state::store::decisions::{self, Prunable};

const REASON: &str = "doberman decision-log-prune";

/// Which resolved decisions go: those that are too old, then all but the newest of the rest.
#[derive(Clone, Copy)]
pub struct Limits {
    pub days: Option<u64>,
    pub rows: Option<u64>,
}

impl Limits {
    pub fn find(self, repository: &Repository) -> Result<Prunable> {
        let now = Stamp::now();
        let cutoff = self.days.map(|days| now.days_before(days));
        Ok(Store::read(repository, |db| decisions::prunable(db, cutoff, self.rows, now))?.unwrap_or_default())
    }

    /// Deletes them, and keeps their hashes in the chain. Where a factor is enrolled that passes the gate,
    /// which makes `days` the retention period. What is older than that goes with no gate from then on.
    pub fn prune(self, repository: &Repository, prompt: &mut dyn Prompt) -> Result<Prunable> {
        let (found, mut sandbox) = (self.find(repository)?, policy::sandbox()?);
        let ids = [found.too_old.as_slice(), &found.too_many].concat();
        let approved = Anchor::load(repository, sandbox.key()).retention_days();
        let has_factor = Factor::strongest().is_some();
        let retention = self.days.filter(|&days| has_factor && approved.is_none_or(|approved| days < approved));
        let is_retained = |newest| approved.is_none_or(|days| newest >= Stamp::now().days_before(days));

        let step = |rule: &str, before, after| Step { rule: rule.to_owned(), before, after };
        let before = approved.map_or_else(|| "(absent)".to_owned(), |days| days.to_string());
        let mut steps = Vec::from_iter(retention.map(|days| step("log.retention_days", before, days.to_string())));
        steps.extend(found.newest.map(|_| step("log.prune", format!("{} row(s)", ids.len()), "deleted".to_owned())));
        if steps.is_empty() {
            return Ok(found);
        }
        let (class, method) = match retention.is_some() || found.newest.is_some_and(is_retained) {
            true if has_factor => (Class::Weaken, gate::approve(repository, &mut sandbox, &steps, REASON, prompt)?),
            true => (Class::Neutral, Method::Logged),
            false => (Class::Neutral, Method::Auto),
        };

        let mut turn = Turn::take(repository, &mut sandbox)?;
        let (anchor, mut sealer) = (turn.anchor.clone(), policy::sandbox()?);
        turn.anchor.body.retention_days = retention.or(anchor.retention_days());
        ledger::append_after(&mut turn, |db| {
            seals::decisions::prune(db, &mut sealer, &anchor, &ids)?;
            Ok(Some(Attempt { steps, class, reason: REASON.to_owned(), method }))
        })?;
        seals::decisions::anchor_all(&mut turn)?;
        Ok(found)
    }
}
