//! Before a call: decide it, and put that on record.

use anyhow::Result;
use rusqlite::Connection;

use super::judge::{Circumstances, Judge, Judgement, PolicyRecord};
use super::records::Setting;
use super::{Asking, CHANNEL_OF_PROXY, Guard, Next, Prepared, Request, Ruling};
use crate::base::call::call_fingerprint;
use crate::base::error::describe;
use crate::base::key::{Fingerprint, Key};
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::Tier;
use crate::base::wit::settings::Enforcement;
use crate::base::wit::verdicts::Verdict;
use crate::state::seals::decisions::Outcome;
use crate::state::seals::{self, Anchor, Head};
use crate::state::store::approvals::{self, Question};
use crate::state::store::calls::{self, State};
use crate::state::store::decisions::{self, NewRow, REDEEMED};
use crate::state::store::taint::{self, Stage};
use crate::state::store::{self, Store};
use crate::state::tally;

impl Guard {
    /// Decides a call, and writes its row. An error means that the call must not run.
    pub fn decide(&mut self, request: Request) -> Result<Ruling> {
        self.reopen_if_replaced()?;
        let prepared = self.prepare(request)?;
        self.decide_prepared(&prepared, Stamp::now())
    }

    pub(super) fn judge_prepared(&mut self, prepared: &Prepared, now: Stamp) -> Result<(Judgement, PolicyRecord)> {
        let Self { judge, store, .. } = self;
        let db = store.as_ref().ok().map(Store::connection);
        let (policy, record) = judge.live_policy(db, now)?;
        let known = Circumstances {
            setting: Setting {
                store: db.zip(Some(&record.anchor)),
                session: prepared.session.as_deref(),
                scopes: judge.scopes(prepared.scope()),
                action: prepared.key.action,
                now,
            },
            always_scores: false,
            is_changed_tool: prepared.request.is_changed_tool,
            is_destructive_tool: prepared.request.is_destructive_tool,
            fault: store.as_ref().err().cloned(),
        };
        let _view = db.map(Connection::unchecked_transaction).transpose()?;
        Ok((judge.judge(&prepared.call, policy, known)?, record))
    }

    pub(super) fn decide_prepared(&mut self, prepared: &Prepared, now: Stamp) -> Result<Ruling> {
        let (judgement, PolicyRecord { anchor, unversioned }) = self.judge_prepared(prepared, now)?;
        let Self { judge, store, .. } = self;
        let action_id = store::random_id()?;
        let mut entry =
            Entry { judge, anchor: &anchor, prepared, judgement: &judgement, action_id, is_repeat: false, now };
        let unrecorded = entry.without_approval();
        let recorded = store.as_mut().ok().map(|store| store.write(|db| entry.record(db)));
        let Entry { action_id, is_repeat, .. } = entry;
        let (next, failure) = match recorded {
            None => (unrecorded, None),
            Some(Err(error)) => (unrecorded, Some(error.context("this decision is not on record"))),
            Some(Ok((next, head))) => {
                if let (Verdict::Pass, Some(backlog)) = (judgement.decision.verdict, &mut self.backlog) {
                    backlog.passed(&prepared.key, &judgement);
                }
                // The device's totals are only for show.
                head.as_ref().map(|_| tally::count(judgement.decision.verdict));
                (next, self.anchor_if_due(head).err())
            }
        };
        let failure = failure.or(unversioned.map(|error| error.context("the policy version is not on record")));
        Ok(Ruling { next, judgement, action_id, is_repeat, warning: failure.map(|error| describe(&error)) })
    }
}

fn stage_of(state: State) -> Option<Stage> {
    match state {
        State::Asked => Some(Stage::Asked),
        State::Approved => Some(Stage::Approved),
        State::Passed | State::Softened | State::Refused => None,
    }
}

/// A decision on its way into the store.
struct Entry<'a> {
    judge: &'a mut Judge,
    anchor: &'a Anchor,
    prepared: &'a Prepared<'a>,
    judgement: &'a Judgement,
    action_id: String,
    is_repeat: bool,
    now: Stamp,
}

impl Entry<'_> {
    /// Returns the new end of the log's chain, if a row was written.
    fn record(&mut self, db: &Connection) -> Result<(Next, Option<Head>)> {
        let Prepared { request, key, .. } = self.prepared;
        let may_repeat = request.id.is_some() || request.fired_at.is_some() || request.is_follow_up;
        let earlier = if may_repeat { calls::just_announced(db, key, self.now)? } else { None };
        let uses_code = self.judgement.decision.acted == Verdict::Auth && request.asking == Asking::Code;
        // Each hook that one approved call fires must let it through.
        let grant = uses_code
            .then(|| self.judge.key.mark(&["grant", self.subject().as_str(), request.turn.unwrap_or_default()]));
        if grant.is_some()
            && earlier.as_ref().is_some_and(|earlier| earlier.state == State::Approved && earlier.grant == grant)
        {
            return Ok((Next::Run, None));
        }
        // A question that ran out of time has left a code too.
        let may_redeem = uses_code || (self.state() == State::Asked && request.channel == CHANNEL_OF_PROXY);
        let approval = if may_redeem { approvals::redeem(db, &self.subject(), self.now)? } else { None };
        let state = if approval.is_some() { State::Approved } else { self.state() };

        let (decision, head) = match earlier.filter(|earlier| earlier.state == state && state != State::Approved) {
            Some(same) => {
                // Each hook's refusal must name the one row that there is.
                if let Some(row) = same.decision.filter(|_| state != State::Passed) {
                    self.action_id = decisions::get(db, row)?.map_or(self.action_id.clone(), |row| row.action_id);
                }
                self.is_repeat = key.repeats(&same);
                (same.decision, None)
            }
            None => {
                let (decision, head) = self.write_row(db, state, approval)?.unzip();
                calls::add(db, key, decision, request.channel, state, grant, self.now)?;
                if let Some(egress) = self.judgement.assessment.egress.as_ref().filter(|_| state != State::Refused) {
                    taint::record_egress(db, self.prepared.scope(), egress, self.now)?;
                }
                if let Some(stage) = stage_of(state) {
                    let clearances = &self.judgement.decision.clearances;
                    taint::record_clearances(db, self.prepared.scope(), key.action, clearances, stage, self.now)?;
                }
                (decision, head)
            }
        };
        let next = match (state, decision) {
            (State::Approved, _) => Next::Run,
            (State::Refused, Some(decision)) if uses_code => Next::Refuse {
                code: Some(approvals::request(
                    db,
                    &self.subject(),
                    decision,
                    &self.prepared.question(self.judgement),
                    self.now,
                )?),
            },
            _ => self.without_approval(),
        };
        Ok((next, head))
    }

    fn state(&self) -> State {
        let decision = &self.judgement.decision;
        match (decision.acted, self.prepared.request.asking) {
            (Verdict::Pass, _) if decision.verdict == Verdict::Pass => State::Passed,
            (Verdict::Pass, _) => State::Softened,
            (Verdict::Auth, Asking::Caller) => State::Asked,
            _ => State::Refused,
        }
    }

    fn without_approval(&self) -> Next {
        match self.state() {
            State::Asked => Next::Ask,
            State::Refused => Next::Refuse { code: None },
            _ => Next::Run,
        }
    }

    fn write_row(&mut self, db: &Connection, state: State, approval: Option<String>) -> Result<Option<(i64, Head)>> {
        let Judgement { assessment, decision, entity, policy, .. } = self.judgement;
        let redeemed = approval.map(|method| method + REDEEMED);
        let challenge = self.prepared.challenge_path();
        let unless_proxied = |path| if self.prepared.request.channel == CHANNEL_OF_PROXY { "none" } else { path };
        let (auth_result, auth_path) = match state {
            State::Passed => (None, "none"),
            State::Softened if policy.policy.enforcement == Enforcement::Off => return Ok(None),
            State::Softened => (Some("executed"), unless_proxied("host_hook_monitor")),
            State::Refused if decision.acted == Verdict::Block => {
                (Some("blocked"), unless_proxied("host_hook_objective"))
            }
            State::Refused if self.prepared.request.asking == Asking::Nobody => (Some("autodeny"), challenge),
            State::Refused => (Some("denied"), challenge),
            State::Asked | State::Approved => (redeemed.as_deref(), challenge),
        };
        let human_confirmed = auth_result.map(|_| state == State::Approved);
        let row = NewRow {
            at: self.now,
            action_id: &self.action_id,
            assessment,
            decision,
            feature_keys: &self.judge.sandbox.feature_keys(&assessment.observation)?,
            entity,
            session: self.prepared.session.as_deref(),
            call: &call_fingerprint(&self.judge.key, self.prepared.request.id.unwrap_or(&self.action_id)),
            policy_version: &policy.version,
            outcome: Outcome { auth_result, auth_path: Some(auth_path), human_confirmed, elevation_id: None },
        };
        let id = decisions::insert(db, &row)?;
        Ok(Some((id, seals::decisions::seal(db, &mut self.judge.sandbox, self.anchor, id)?)))
    }

    fn subject(&self) -> Fingerprint {
        self.prepared.subject(&self.judge.key, self.judgement)
    }
}

impl Prepared<'_> {
    /// An approval holds for the exact action, in its session, and for the objective reasons that were shown.
    pub(super) fn subject(&self, key: &Key, judgement: &Judgement) -> Fingerprint {
        let Judgement { assessment, decision, .. } = judgement;
        let rules = decision.findings.iter().filter(|_| decision.objective).map(|finding| finding.rule.as_str());
        let parts: Vec<&str> = ["approval", &assessment.identity, self.scope()].into_iter().chain(rules).collect();
        key.fingerprint(parts.join("\n").as_bytes())
    }

    pub(super) fn question(&self, judgement: &Judgement) -> Question {
        let Judgement { assessment, decision, policy, .. } = judgement;
        let observation = assessment.observation.clone();
        Question {
            channel: self.request.channel.to_owned(),
            action_type: assessment.action_type.name().to_owned(),
            keys: [observation.tool_key].into_iter().chain(observation.target_key).collect(),
            risk: decision.risk.name().to_owned(),
            reasons: decision.findings.iter().map(|finding| (finding.code.clone(), finding.why.clone())).collect(),
            wants_factor: matches!(decision.tier, Tier::TwoFactor | Tier::RoleElevation),
            remembered_for: if decision.may_remember { policy.policy.approval_memory_seconds } else { 0 },
            identity: assessment.identity.clone(),
        }
    }
}
