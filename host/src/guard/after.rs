//! After a call: scan what it returned, and learn it if it was allowed.

use anyhow::{Context, Result, anyhow};
use rusqlite::Connection;
use serde_json::Value;

use super::judge::Judge;
use super::{Asking, Guard, Keyed, Observed, Request, usable};
use crate::base::entity::EntityId;
use crate::base::error::describe;
use crate::base::key::Mark;
use crate::base::stamp::Stamp;
use crate::base::wit::actions::Observation;
use crate::base::wit::decisions::{Consequences, Ending, Exposure, Output, Pending, Scan};
use crate::state::copy::{self, News};
use crate::state::markers;
use crate::state::seals::decisions::Outcome;
use crate::state::seals::{self, Anchor, Head};
use crate::state::store::calls::{self, CallKey};
use crate::state::store::decisions::{self};
use crate::state::store::taint::{self, Stage};
use crate::state::store::{Store, baselines};

impl Guard {
    /// Reports that a call has run. It teaches the baseline only if it passed or a person approved
    /// it, and if it did not fail and returned no secret. An error means that the output is unchecked.
    pub fn observe(&mut self, request: Request, output: &Value, failed: bool) -> Result<Observed> {
        let keyed = self.keyed_end(request)?;
        let (pending, unrecorded) = match self.pending(&keyed) {
            Some(pending) => (pending, None),
            // Settings that the Python release wrote announce some tools only afterwards.
            None => self.decide_keyed(&keyed, None, Stamp::now()).map(|ruling| (ruling.pending, ruling.warning))?,
        };
        let scan = self.scan(&keyed, &pending, output, failed)?;
        let is_marked = self.mark(&keyed, &scan);
        // Until the store has it, a marker stands for plain outside text.
        let may_wait = scan.exposure.is_none() && scan.addresses.is_empty() && (is_marked || !scan.untrusted);
        let recorded = match self.defer_end(&keyed, failed, may_wait, scan.untrusted) {
            Ok(true) => Ok(false),
            _ => self.record_end(&keyed, &scan, failed),
        };
        let is_repeat = recorded.as_ref().is_ok_and(|is_repeat| *is_repeat);
        let recorded = recorded.and_then(|_| unrecorded.map_or(Ok(()), |warning| Err(anyhow!(warning))));
        Ok(Observed { is_repeat, ..Observed::of(&scan, recorded.context("this call's end is not on record"))? })
    }

    /// Scans what a call returned on its way, such as a task's status. The call stays open.
    pub(crate) fn scan_partial_output(&mut self, request: Request, output: &Value) -> Result<Observed> {
        let keyed = self.keyed_end(request)?;
        let pending = self.pending(&keyed).unwrap_or_default();
        let scan = self.scan(&keyed, &pending, output, false)?;
        self.mark(&keyed, &scan);
        let scopes = self.judge.scopes(keyed.scope());
        let record = |store: &mut Store| store.write(|db| taint::record_output(db, &scopes, &scan, Stamp::now()));
        Observed::of(&scan, usable(&mut self.store).and_then(record).context("this output is not on record"))
    }

    fn keyed_end<'a>(&mut self, request: Request<'a>) -> Result<Keyed<'a>> {
        self.reopen_if_broken()?;
        self.keyed(Request { asking: Asking::Nobody, is_follow_up: false, ..request })
    }

    /// What was kept of the call when it was decided, if it was.
    fn pending(&self, keyed: &Keyed) -> Option<Pending> {
        let stored = || Some(calls::find(self.store.as_ref().ok()?.connection(), &keyed.key).ok()??.pending);
        self.backlog.as_ref().and_then(|backlog| backlog.pending(&keyed.key)).or_else(stored)
    }

    fn scan(&mut self, keyed: &Keyed, pending: &Pending, output: &Value, failed: bool) -> Result<Scan> {
        let withholding = keyed.request.oversight.withholding;
        let output = Output { text: serde_json::to_string(output)?, failed, withholding, is_recorded: false };
        self.judge.sandbox.scan_output(pending, &output)
    }

    /// Says whether it could. The store's own record follows, and its failure is the one that is reported.
    fn mark(&self, keyed: &Keyed, scan: &Scan) -> bool {
        keyed.session.as_ref().is_some_and(|session| markers::leave(&self.judge.repository, session, scan).is_ok())
    }

    /// Returns whether another hook had recorded it.
    fn record_end(&mut self, keyed: &Keyed, scan: &Scan, failed: bool) -> Result<bool> {
        let mut is_repeat = false;
        self.write_ends(Stamp::now(), |judge, db, anchor, now| {
            // Only an output that is withheld gets an answer that could be given twice.
            is_repeat = scan.redacted.is_some()
                && calls::find(db, &keyed.key)?.is_some_and(|call| call.has_ended && keyed.key.repeats(&call));
            taint::record_output(db, &judge.scopes(keyed.scope()), scan, now)?;
            judge.end_call(db, anchor, &keyed.key, (failed, scan.exposure), Some(keyed), now)
        })?;
        if !scan.secrets.is_empty() {
            // Without its fingerprint, sending the secret after a `git clean` would only be asked about.
            copy::update(self.repository(), News::Anything).ok();
        }
        Ok(is_repeat)
    }

    /// Runs `work` in one transaction, which also stores what was learned in memory.
    pub(super) fn write_ends(
        &mut self,
        now: Stamp,
        work: impl FnOnce(&mut Judge, &Connection, &Anchor, Stamp) -> Result<Option<Head>>,
    ) -> Result<()> {
        let (judge, store) = (&mut self.judge, usable(&mut self.store)?);
        let anchor = judge.anchor(store.connection(), now);
        let written = store.write(|db| {
            let head = work(judge, db, &anchor, now)?;
            judge.resident.iter_mut().try_for_each(|resident| resident.save(&mut judge.sandbox, db, now))?;
            Ok(head)
        });
        if let (Err(_), Some(resident)) = (&written, &mut judge.resident) {
            resident.distrust_baselines();
        }
        self.anchor_if_due(written?)
    }
}

impl Observed {
    fn of(scan: &Scan, recorded: Result<()>) -> Result<Self> {
        let redacted = scan.redacted.as_deref().map(serde_json::from_str).transpose()?;
        let has_shown_secret = scan.exposure == Some(Exposure::Shown);
        Ok(Self { redacted, has_shown_secret, is_repeat: false, warning: recorded.err().map(|error| describe(&error)) })
    }
}

impl Judge {
    /// `keyed` is None for a call that passed, and that was learned in memory if it is to be.
    pub(super) fn end_call(
        &mut self,
        db: &Connection,
        anchor: &Anchor,
        key: &CallKey,
        (failed, exposure): (bool, Option<Exposure>),
        keyed: Option<&Keyed>,
        now: Stamp,
    ) -> Result<Option<Head>> {
        let Some(call) = calls::find(db, key)?.filter(|call| !call.has_ended) else {
            return Ok(None);
        };
        let Some(Consequences { clears, lesson, outcome }) =
            self.sandbox.settle(&call.pending, Ending { standing: call.state, failed, exposure })?
        else {
            return Ok(None);
        };
        calls::end(db, call.id, key, now)?;
        if let Some(keyed) = keyed.filter(|_| clears) {
            taint::advance_clearances(db, keyed.scope(), key.action, Stage::Ran)?;
        }
        let Some(row) = call.decision.map(|id| decisions::get(db, id)).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_counted = lesson.as_ref().is_some_and(|lesson| !lesson.only_shapes);
        if let (Some(lesson), Some(entity), Some(_)) = (lesson, &row.entity, keyed) {
            self.teach(db, lesson, entity, now)?;
        }
        if let Some(entity) = row.entity.as_ref().filter(|_| is_counted) {
            let id = row.call_fp.as_deref().and_then(Mark::of_fingerprint);
            let unnamed = keyed.map(|keyed| keyed.request).filter(|request| request.id.is_none());
            let series = unnamed.and_then(|request| Some(request.call.mark_in(request.session?, &self.key)));
            let numbered = series.map(|series| calls::next_untaught(db, entity, series)).transpose()?;
            calls::mark_taught(db, entity, &Vec::from_iter(id.into_iter().chain(numbered)), None)?;
        }
        let Some(ended) = outcome else {
            return Ok(None);
        };
        let outcome = Outcome {
            auth_result: Some(&ended.auth_result),
            auth_path: row.auth_path.as_deref(),
            human_confirmed: ended.human_confirmed,
            elevation_id: None,
        };
        seals::decisions::set_outcome(db, &mut self.sandbox, anchor, row.id, outcome).map(Some)
    }

    fn teach(&mut self, db: &Connection, observation: Observation, entity: &EntityId, now: Stamp) -> Result<()> {
        if let Some(resident) = &mut self.resident {
            return resident.learn(&mut self.sandbox, db, entity, &observation);
        }
        let role = &observation.role.clone();
        let stored = baselines::load_for_action(db, entity, &self.sandbox.feature_keys(&observation)?)?;
        let changes = self.sandbox.with_memory(|sandbox, memory| {
            sandbox.load(memory, role, &stored)?;
            let batch = sandbox.pack(&[observation])?;
            sandbox.observe(memory, &batch)?;
            sandbox.take_changes(memory, role)
        })?;
        baselines::save(db, entity, role, &changes, now)
    }
}
