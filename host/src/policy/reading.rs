//! From the files, the ledger and the anchor to the policy in force.

use anyhow::Result;
use rusqlite::Connection;

use super::{InForce, allowances, cache, checkouts, files, layers};
use crate::base::error::describe;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::Sources;
use crate::sandbox::{ENGINE, Sandbox};
use crate::state::seals::Anchor;
use crate::state::{DOCUMENT, PIN, ROLE, Repository, ledger};

/// All that a repository's policy is made of, as it was found at one time.
pub struct Reading<'a> {
    repository: &'a Repository,
    store: Option<&'a Connection>,
    anchor: Anchor,
    sources: Sources,
    at: Stamp,
    has_unanchored_rows: bool,
}

impl<'a> Reading<'a> {
    pub fn take(anchor: Anchor, repository: &'a Repository, store: Option<&'a Connection>, at: Stamp) -> Self {
        let (approvals, ledger_fault) = match ledger::approvals(repository, store, &anchor) {
            Ok(approvals) => (approvals, None),
            Err(error) => (ledger::Approvals::anchored(&anchor), Some(describe(&error))),
        };
        let (user_pins, trusts_user_pins) = layers::pins(anchor.key());
        let sources = Sources {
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
        Self { repository, store, anchor, sources, at, has_unanchored_rows: approvals.has_unanchored_rows }
    }

    pub fn cache_slot(&self) -> Option<cache::Slot> {
        cache::Slot::of(self.repository, self.anchor.key()?, &self.sources)
    }

    /// The sandbox is asked only if `slot` does not hold the answer.
    pub fn resolve(self, sandbox: &mut Sandbox, slot: Option<cache::Slot>) -> Result<InForce> {
        let Self { repository, store, anchor, mut sources, at, has_unanchored_rows } = self;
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
        Ok(InForce { resolved, anchor, sources, at, has_unanchored_rows, vacancy })
    }
}
