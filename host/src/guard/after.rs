//! After a call: scan what it returned, and learn it if it was allowed.

use anyhow::{Context, Result, anyhow};
use rusqlite::Connection;
use serde_json::Value;

use super::judge::Judge;
use super::{Asking, Guard, Observed, Prepared, Request, usable};
use crate::base::entity::EntityId;
use crate::base::error::describe;
use crate::base::key::Mark;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{Exposure, Scan};
use crate::state::copy::{self, News};
use crate::state::markers;
use crate::state::seals::decisions::Outcome;
use crate::state::seals::{self, Anchor, Head};
use crate::state::store::calls::{self, CallKey, Earlier, State};
use crate::state::store::decisions::{self, Logged};
use crate::state::store::taint::{self, Stage};
use crate::state::store::{Store, baselines};

/// How a call ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Released,
    Failed,
    /// Its output held a secret, which the model does not get.
    Withheld,
    /// It ran to its end, and the model gets a secret in its output.
    Leaked,
}

impl Guard {
    /// Reports that a call has run. It teaches the baseline only if it passed or a person approved
    /// it, and if it did not fail and returned no secret. An error means that the output is unchecked.
    pub fn observe(&mut self, request: Request, output: &Value, failed: bool) -> Result<Observed> {
        let (prepared, scan) = self.scan(request, output, failed)?;
        let is_marked = self.mark(&prepared, &scan);
        let ending = match scan.exposure {
            Some(Exposure::Withheld) => Ending::Withheld,
            _ if failed => Ending::Failed,
            Some(Exposure::Shown) => Ending::Leaked,
            None => Ending::Released,
        };
        // Until the store has it, a marker stands for plain outside text.
        let may_wait = scan.exposure.is_none() && scan.addresses.is_empty() && (is_marked || !scan.untrusted);
        let recorded = match self.defer_end(&prepared, ending, may_wait, scan.untrusted) {
            Ok(true) => Ok(false),
            _ => self.record_end(&prepared, &scan, ending),
        };
        let is_repeat = recorded.as_ref().is_ok_and(|is_repeat| *is_repeat);
        Ok(Observed {
            is_repeat,
            ..Observed::of(&scan, recorded.map(drop).context("this call's end is not on record"))?
        })
    }

    /// Scans what a call returned on its way, such as a task's status. The call stays open.
    pub(crate) fn scan_partial_output(&mut self, request: Request, output: &Value) -> Result<Observed> {
        let (prepared, scan) = self.scan(request, output, false)?;
        self.mark(&prepared, &scan);
        let scopes = self.judge.scopes(prepared.scope());
        let record = |store: &mut Store| store.write(|db| taint::record_output(db, &scopes, &scan, Stamp::now()));
        Observed::of(&scan, usable(&mut self.store).and_then(record).context("this output is not on record"))
    }

    fn scan<'a>(&mut self, request: Request<'a>, output: &Value, failed: bool) -> Result<(Prepared<'a>, Scan)> {
        self.reopen_if_broken()?;
        let prepared = self.prepare(Request { asking: Asking::Nobody, is_follow_up: false, ..request })?;
        let scan = self.judge.sandbox.scan_output(&prepared.call, &serde_json::to_string(output)?, failed)?;
        Ok((prepared, scan))
    }

    /// Says whether it could. The store's own record follows, and its failure is the one that is reported.
    fn mark(&self, prepared: &Prepared, scan: &Scan) -> bool {
        prepared.session.as_ref().is_some_and(|session| markers::leave(&self.judge.repository, session, scan).is_ok())
    }

    /// Returns whether another hook had recorded it.
    fn record_end(&mut self, prepared: &Prepared, scan: &Scan, ending: Ending) -> Result<bool> {
        let now = Stamp::now();
        // Settings that the Python release wrote announce some tools only afterwards.
        let is_unannounced = calls::find(usable(&mut self.store)?.connection(), &prepared.key)?.is_none();
        let decided = is_unannounced.then(|| self.decide_prepared(prepared, now));

        let mut is_repeat = false;
        self.write_ends(now, |judge, db, anchor, now| {
            // Only an output that is withheld gets an answer that could be given twice.
            is_repeat = ending == Ending::Withheld
                && calls::find(db, &prepared.key)?.is_some_and(|call| call.has_ended && prepared.key.repeats(&call));
            taint::record_output(db, &judge.scopes(prepared.scope()), scan, now)?;
            judge.end_call(db, anchor, &prepared.key, ending, Some(prepared), now)
        })?;
        if !scan.secrets.is_empty() {
            // Without its fingerprint, sending the secret after a `git clean` would only be asked about.
            copy::update(self.repository(), News::Anything).ok();
        }
        decided.transpose()?.and_then(|ruling| ruling.warning).map_or(Ok(is_repeat), |warning| Err(anyhow!(warning)))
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
    /// `prepared` is None for a call that passed, and that was learned in memory if it is to be.
    pub(super) fn end_call(
        &mut self,
        db: &Connection,
        anchor: &Anchor,
        key: &CallKey,
        ending: Ending,
        prepared: Option<&Prepared>,
        now: Stamp,
    ) -> Result<Option<Head>> {
        // A host may report a call that we refused as one that failed.
        let has_run = |call: &Earlier| (call.state, ending) != (State::Refused, Ending::Failed);
        let Some(call) = calls::find(db, key)?.filter(|call| !call.has_ended && has_run(call)) else {
            return Ok(None);
        };
        calls::end(db, call.id, key, now)?;
        if let (State::Asked | State::Approved, Some(prepared)) = (call.state, prepared) {
            taint::advance_clearances(db, prepared.scope(), key.action, Stage::Ran)?;
        }
        let Some(row) = call.decision.map(|id| decisions::get(db, id)).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_allowed = matches!(call.state, State::Passed | State::Asked | State::Approved);
        if let (Ending::Released, true, Some(role), Some(entity)) = (ending, is_allowed, &row.role, &row.entity) {
            prepared.into_iter().try_for_each(|prepared| self.teach(db, prepared, role, entity, now))?;
            let id = row.call_fp.as_deref().and_then(Mark::of_fingerprint);
            let unnamed = prepared.map(|prepared| prepared.request).filter(|request| request.id.is_none());
            let series = unnamed.and_then(|request| Some(request.call.mark_in(request.session?, &self.key)));
            let numbered = series.map(|series| calls::next_untaught(db, entity, series)).transpose()?;
            calls::mark_taught(db, entity, &Vec::from_iter(id.into_iter().chain(numbered)), None)?;
        }
        self.seal_ending(db, anchor, &row, call.state, ending)
    }

    /// Under the role that the call was decided for.
    fn teach(&mut self, db: &Connection, prepared: &Prepared, role: &str, entity: &EntityId, now: Stamp) -> Result<()> {
        let observation = self.sandbox.classify(&prepared.call, &self.place, role)?;
        if let Some(resident) = &mut self.resident {
            return resident.learn(&mut self.sandbox, db, entity, &observation);
        }
        let stored = baselines::load_for_action(db, entity, &self.sandbox.feature_keys(&observation)?)?;
        let changes = self.sandbox.with_memory(|sandbox, memory| {
            sandbox.load(memory, role, &stored)?;
            let batch = sandbox.pack(&[observation])?;
            sandbox.observe(memory, &batch)?;
            sandbox.take_changes(memory, role)
        })?;
        baselines::save(db, entity, role, &changes, now)
    }

    fn seal_ending(
        &mut self,
        db: &Connection,
        anchor: &Anchor,
        row: &Logged,
        state: State,
        ending: Ending,
    ) -> Result<Option<Head>> {
        let ended = match ending {
            Ending::Released | Ending::Leaked => "executed",
            Ending::Failed => "error",
            Ending::Withheld => "blocked",
        };
        let (auth_result, human_confirmed) = match state {
            State::Passed => (ended, None),
            // The host asked, and the call ran, so the answer was yes.
            State::Asked if matches!(ending, Ending::Released | Ending::Leaked) => ("soft_confirm", Some(true)),
            State::Asked => (ended, Some(true)),
            // It ran all the same, which an auditor must be able to see.
            State::Refused => ("executed", Some(false)),
            State::Approved | State::Softened => return Ok(None),
        };
        let auth_path = row.auth_path.as_deref();
        let outcome = Outcome { auth_result: Some(auth_result), auth_path, human_confirmed, elevation_id: None };
        seals::decisions::set_outcome(db, &mut self.sandbox, anchor, row.id, outcome).map(Some)
    }
}
