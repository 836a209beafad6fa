//! Recording the ends of ordinary calls in batches, off the path of any call.
//!
//! A decision is always on record before its call runs, and taint before the next is judged. Only the
//! outcome and the lesson of a call that passed and returned nothing of note can wait here.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::{Guard, Keyed, Ruling};
use crate::base::entity::EntityId;
use crate::base::key::Mark;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{Ending, Pending, Standing};
use crate::state::store::calls::CallKey;
use crate::state::store::taint::{self, Kind};

/// Calls beyond these are recorded at once.
const MOST_CALLS: usize = 1024;

#[derive(Default)]
pub(super) struct Backlog {
    /// The calls that passed and still run, by id.
    running: HashMap<Mark, (EntityId, Pending)>,
    ended: Vec<Ended>,
}

struct Ended {
    key: CallKey,
    failed: bool,
    /// The call's session, if its output was outside text.
    tainted: Option<String>,
}

impl Backlog {
    /// Under a new key, what is kept of the running calls names no entity.
    pub fn only_ended(self) -> Self {
        Self { ended: self.ended, ..Self::default() }
    }

    pub fn passed(&mut self, key: &CallKey, ruling: &Ruling) {
        if let Some(id) = key.call.filter(|_| self.running.len() < MOST_CALLS) {
            self.running.insert(id, (ruling.entity.clone(), ruling.pending.clone()));
        }
    }

    pub fn pending(&self, key: &CallKey) -> Option<Pending> {
        self.running.get(&key.call?).map(|(_, pending)| pending.clone())
    }
}

impl Guard {
    /// From now on, the caller must call [`Self::clear_backlog`] soon after each [`Self::observe`].
    pub(crate) fn keep_backlog(&mut self) {
        self.backlog = Some(Backlog::default());
    }

    /// Learns the call in memory, and returns true, if its end can wait.
    pub(super) fn defer_end(
        &mut self,
        keyed: &Keyed,
        failed: bool,
        may_wait: bool,
        is_outside_text: bool,
    ) -> Result<bool> {
        let (Some(backlog), Some(resident), Ok(store)) = (&mut self.backlog, &mut self.judge.resident, &self.store)
        else {
            return Ok(false);
        };
        let running = keyed.key.call.and_then(|id| backlog.running.remove(&id));
        let Some((entity, pending)) = running.filter(|_| may_wait && backlog.ended.len() < MOST_CALLS) else {
            return Ok(false);
        };
        let settled =
            self.judge.sandbox.settle(&pending, Ending { standing: Standing::Passed, failed, exposure: None })?;
        if let Some(observation) = settled.and_then(|settled| settled.lesson) {
            resident.learn(&mut self.judge.sandbox, store.connection(), &entity, &observation)?;
        }
        let tainted = is_outside_text.then(|| keyed.scope().to_owned());
        backlog.ended.push(Ended { key: keyed.key, failed, tainted });
        Ok(true)
    }

    pub(crate) fn clear_backlog(&mut self) -> Result<()> {
        let ended = self.backlog.as_mut().map(|backlog| std::mem::take(&mut backlog.ended)).unwrap_or_default();
        if ended.is_empty() {
            return Ok(());
        }
        self.write_ends(Stamp::now(), |judge, db, anchor, now| {
            let mut head = None;
            for Ended { key, failed, tainted } in &ended {
                tainted.iter().try_for_each(|session| taint::record_kind(db, session, Kind::OutsideText, now))?;
                head = judge.end_call(db, anchor, key, (*failed, None), None, now)?.or(head);
            }
            Ok(head)
        })
        .context("the ends of some calls are not on record")
    }
}
