//! After a call: scan what it returned, and learn it if it was allowed.

use anyhow::{Context, Result};
use rusqlite::Connection;
use serde_json::Value;

use super::judge::Judge;
use super::{Asking, Guard, Observed, Prepared, Request, usable};
use crate::error::describe;
use crate::key::Mark;
use crate::sandbox::wit::decisions::Scan;
use crate::seals::decisions::Outcome;
use crate::seals::{self, Anchor, Head};
use crate::stamp::Stamp;
use crate::store::calls::{self, State};
use crate::store::decisions::{self, Logged};
use crate::store::{Store, baselines, taint};

/// How a call ended, as the log spells it.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Released,
    Failed,
    Withheld,
}

impl Guard {
    /// Reports that a call has run. It teaches the baseline only if it passed or a person approved
    /// it, and if it did not fail and returned no secret. An error means that the output is unchecked.
    pub fn observe(&mut self, request: Request, output: &Value, failed: bool) -> Result<Observed> {
        let (prepared, scan) = self.scan(request, output)?;
        let ending = match scan.redacted {
            Some(_) => Ending::Withheld,
            None if failed => Ending::Failed,
            None => Ending::Released,
        };
        let recorded = self.record_end(&prepared, &scan, ending);
        if let (Err(_), Some(resident)) = (&recorded, &mut self.judge.resident) {
            resident.distrust_baselines();
        }
        Observed::of(&scan, recorded.context("this call's end is not on record"))
    }

    /// Scans what a call returned on its way, such as a task's status. The call stays open.
    pub(crate) fn screen(&mut self, request: Request, output: &Value) -> Result<Observed> {
        let (prepared, scan) = self.scan(request, output)?;
        let scopes = self.judge.scopes(prepared.scope());
        let record = |store: &mut Store| store.write(|db| taint::record_output(db, &scopes, &scan, Stamp::now()));
        Observed::of(&scan, usable(&mut self.store).and_then(record).context("this output is not on record"))
    }

    fn scan<'a>(&mut self, request: Request<'a>, output: &Value) -> Result<(Prepared<'a>, Scan)> {
        self.revive()?;
        let prepared = self.prepare(Request { asking: Asking::Nobody, is_follow_up: false, ..request })?;
        let scan = self.judge.sandbox.scan_output(&prepared.call, &serde_json::to_string(output)?)?;
        Ok((prepared, scan))
    }

    fn record_end(&mut self, prepared: &Prepared, scan: &Scan, ending: Ending) -> Result<()> {
        let now = Stamp::now();
        // Settings that the Python release wrote announce some tools only afterwards.
        let is_unannounced = calls::ended(usable(&mut self.store)?.connection(), &prepared.key)?.is_none();
        let undecided = is_unannounced.then(|| self.decide_prepared(prepared, now).err()).flatten();

        let Self { judge, store, .. } = self;
        let anchor = judge.anchor(usable(store)?.connection(), now);
        let head = usable(store)?.write(|db| {
            let earlier = calls::ended(db, &prepared.key)?;
            taint::record_output(db, &judge.scopes(prepared.scope()), scan, now)?;
            let Some(call) = earlier.filter(|call| !call.has_ended) else {
                return Ok(None);
            };
            calls::end(db, call.id, now)?;
            let Some(row) = call.decision.map(|id| decisions::get(db, id)).transpose()?.flatten() else {
                return Ok(None);
            };
            if ending == Ending::Released && matches!(call.state, State::Passed | State::Asked | State::Approved) {
                judge.teach(db, prepared, &row, now)?;
            }
            judge.seal_ending(db, &anchor, prepared, &row, call.state, ending)
        })?;
        self.settle(head)?;
        undecided.map_or(Ok(()), Err)
    }
}

impl Observed {
    fn of(scan: &Scan, recorded: Result<()>) -> Result<Self> {
        let redacted = scan.redacted.as_deref().map(serde_json::from_str).transpose()?;
        Ok(Self { redacted, warning: recorded.err().map(|error| describe(&error)) })
    }
}

impl Judge {
    /// Under the role that the call was decided for.
    fn teach(&mut self, db: &Connection, prepared: &Prepared, row: &Logged, now: Stamp) -> Result<()> {
        let (Some(role), Some(entity)) = (&row.role, &row.entity) else {
            return Ok(());
        };
        let observation = self.sandbox.classify(&prepared.call, &self.place, role)?;
        if let Some(resident) = &mut self.resident {
            resident.teach(&mut self.sandbox, db, entity, role, &observation, now)?;
        } else {
            let stored = baselines::load_for_action(db, entity, &self.sandbox.feature_keys(&observation)?)?;
            let changes = self.sandbox.with_memory(|sandbox, memory| {
                sandbox.load(memory, role, &stored)?;
                let batch = sandbox.pack(&[observation])?;
                sandbox.observe(memory, &batch)?;
                sandbox.take_changes(memory, role)
            })?;
            baselines::save(db, entity, role, &changes, now)?;
        }
        row.call_fp
            .as_deref()
            .and_then(Mark::of_fingerprint)
            .map(|call| calls::mark_taught(db, entity, &[call], None))
            .transpose()?;
        Ok(())
    }

    fn seal_ending(
        &mut self,
        db: &Connection,
        anchor: &Anchor,
        prepared: &Prepared,
        row: &Logged,
        state: State,
        ending: Ending,
    ) -> Result<Option<Head>> {
        let ended = match ending {
            Ending::Released => "executed",
            Ending::Failed => "error",
            Ending::Withheld => "blocked",
        };
        let (auth_result, auth_path, human_confirmed) = match state {
            State::Passed => (ended, row.auth_path.as_deref(), None),
            // The host asked, and the call ran, so the answer was yes.
            State::Asked => ("soft_confirm", Some(prepared.challenge_path()), Some(true)),
            // It ran all the same, which an auditor must be able to see.
            State::Refused => ("executed", row.auth_path.as_deref(), Some(false)),
            State::Approved | State::Softened => return Ok(None),
        };
        let outcome = Outcome { auth_result: Some(auth_result), auth_path, human_confirmed, elevation_id: None };
        seals::decisions::set_outcome(db, &mut self.sandbox, anchor, row.id, outcome).map(Some)
    }
}
