//! Before a call: decide it, and put that on record.

use anyhow::Result;
use rusqlite::Connection;

use super::judge::{Judge, PolicyRecord};
use super::{Asking, CHANNEL_OF_PROXY, Guard, Keyed, Next, Request, Ruling};
use crate::agents::sessions;
use crate::base::call::call_fingerprint;
use crate::base::error::describe;
use crate::base::key::{Fingerprint, Key};
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{Decision, Standing, Tier};
use crate::base::wit::settings::Enforcement;
use crate::base::wit::verdicts::Verdict;
use crate::state::seals::decisions::Outcome;
use crate::state::seals::{self, Anchor, Head};
use crate::state::store::approvals::{self, Question};
use crate::state::store::calls::{self, NewCall};
use crate::state::store::decisions::{self, NewRow, REDEEMED};
use crate::state::store::taint::{self, Stage};
use crate::state::store::{self, Store};
use crate::state::tally;

impl Guard {
    /// Decides a call, and writes its row. An error means that the call must not run.
    pub fn decide(&mut self, request: Request) -> Result<Ruling> {
        self.reopen_if_replaced()?;
        let keyed = self.keyed(request)?;
        self.decide_keyed(&keyed, Some(&store::random_id()?), Stamp::now())
    }

    pub(super) fn judge_keyed(
        &mut self,
        keyed: &Keyed,
        keep_as: Option<&str>,
        now: Stamp,
    ) -> Result<(Ruling, PolicyRecord)> {
        let session = self.session.clone().or_else(|| sessions::begin(keyed.request.session?).ok());
        self.judge.sandbox.set_session(session);
        let db = self.store.as_ref().ok().map(Store::connection);
        let (policy, record) = self.judge.live_policy(db, now)?;
        let _view = db.map(Connection::unchecked_transaction).transpose()?;
        Ok((self.judge.judge(keyed, policy, db.zip(Some(&record.anchor)), keep_as, now)?, record))
    }

    pub(super) fn decide_keyed(&mut self, keyed: &Keyed, keep_as: Option<&str>, now: Stamp) -> Result<Ruling> {
        let (mut ruling, PolicyRecord { anchor, unversioned }) = self.judge_keyed(keyed, keep_as, now)?;
        let Self { judge, store, .. } = self;
        let mut recorder = Recorder { judge, anchor: &anchor, keyed, ruling: &mut ruling, now };
        let failure = match store.as_mut().ok().map(|store| store.write(|db| recorder.record(db))) {
            None => None,
            Some(Err(error)) => Some(error.context("this decision is not on record")),
            Some(Ok((next, head))) => {
                ruling.next = next;
                if let (Verdict::Pass, Some(backlog)) = (ruling.decision.verdict, &mut self.backlog) {
                    backlog.passed(&keyed.key, &ruling);
                }
                // The device's totals are only for show.
                head.as_ref().map(|_| tally::count(ruling.decision.verdict));
                self.anchor_if_due(head).err()
            }
        };
        match (ruling.kept.take(), &ruling.next) {
            (Some(kept), Next::Refuse { .. }) => kept.discard(),
            (Some(kept), _) => kept.file_under(&ruling.action_id),
            (None, _) => {}
        }
        // This only helps a person to answer, so its failure changes nothing else.
        ruling.is_allowable = ruling.next != Next::Run
            && failure.is_none()
            && self.store.is_ok()
            && self.judge.keep_stop(keyed, &ruling).unwrap_or(false);
        let failure = failure.or(unversioned.map(|error| error.context("the policy version is not on record")));
        Ok(Ruling { warning: failure.map(|error| describe(&error)), ..ruling })
    }
}

impl Next {
    pub(super) fn unapproved(standing: Standing) -> Self {
        match standing {
            Standing::Asked => Self::Ask,
            Standing::Refused => Self::Refuse { code: None },
            Standing::Passed | Standing::Softened | Standing::Approved => Self::Run,
        }
    }
}

fn stage_of(state: Standing) -> Option<Stage> {
    match state {
        Standing::Asked => Some(Stage::Asked),
        Standing::Approved => Some(Stage::Approved),
        Standing::Passed | Standing::Softened | Standing::Refused => None,
    }
}

/// Puts a ruling into the store.
struct Recorder<'a> {
    judge: &'a mut Judge,
    anchor: &'a Anchor,
    keyed: &'a Keyed<'a>,
    ruling: &'a mut Ruling,
    now: Stamp,
}

impl Recorder<'_> {
    /// Returns the new end of the log's chain, if a row was written.
    fn record(&mut self, db: &Connection) -> Result<(Next, Option<Head>)> {
        let (Keyed { request, key, .. }, standing) = (self.keyed, self.keyed.standing(&self.ruling.decision));
        let may_repeat = request.id.is_some() || request.fired_at.is_some() || request.is_follow_up;
        let earlier = if may_repeat { calls::just_announced(db, key, self.now)? } else { None };
        let uses_code = self.ruling.decision.acted == Verdict::Auth && request.asking == Asking::Code;
        // Each hook that one approved call fires must let it through.
        let grant = uses_code
            .then(|| self.judge.key.mark(&["grant", self.subject().as_str(), request.turn.unwrap_or_default()]));
        if grant.is_some()
            && earlier.as_ref().is_some_and(|earlier| earlier.state == Standing::Approved && earlier.grant == grant)
        {
            self.adopt_id(db, earlier.and_then(|earlier| earlier.decision))?;
            return Ok((Next::Run, None));
        }
        // A question that ran out of time has left a code too.
        let may_redeem = uses_code || (standing == Standing::Asked && request.channel == CHANNEL_OF_PROXY);
        let approval = if may_redeem { approvals::redeem(db, &self.subject(), self.now)? } else { None };
        let state = if approval.is_some() { Standing::Approved } else { standing };

        let (decision, head) = match earlier.filter(|earlier| earlier.state == state && state != Standing::Approved) {
            Some(same) => {
                self.adopt_id(db, same.decision.filter(|_| state != Standing::Passed || self.ruling.kept.is_some()))?;
                self.ruling.is_repeat = key.repeats(&same);
                (same.decision, None)
            }
            None => {
                let (decision, head) = self.write_row(db, state, approval)?.unzip();
                calls::add(
                    db,
                    key,
                    NewCall { decision, channel: request.channel, state, grant, pending: &self.ruling.pending },
                    self.now,
                )?;
                if let Some(egress) = self.ruling.assessment.egress.as_ref().filter(|_| state != Standing::Refused) {
                    taint::record_egress(db, self.keyed.scope(), egress, self.now)?;
                }
                if let Some(stage) = stage_of(state) {
                    let clearances = &self.ruling.decision.clearances;
                    taint::record_clearances(db, self.keyed.scope(), key.action, clearances, stage, self.now)?;
                }
                (decision, head)
            }
        };
        let next = match (state, decision) {
            (Standing::Approved, _) => Next::Run,
            (Standing::Refused, Some(decision)) if uses_code => Next::Refuse {
                code: Some(approvals::request(
                    db,
                    &self.subject(),
                    decision,
                    &self.keyed.question(self.ruling),
                    self.now,
                )?),
            },
            _ => Next::unapproved(standing),
        };
        Ok((next, head))
    }

    /// The refusal and the copy of each hook that one call fires must name the one row that there is.
    fn adopt_id(&mut self, db: &Connection, row: Option<i64>) -> Result<()> {
        if let Some(row) = row.map(|row| decisions::get(db, row)).transpose()?.flatten() {
            self.ruling.action_id = row.action_id;
        }
        Ok(())
    }

    fn write_row(&mut self, db: &Connection, state: Standing, approval: Option<String>) -> Result<Option<(i64, Head)>> {
        let Ruling { assessment, decision, entity, policy, .. } = &*self.ruling;
        let redeemed = approval.map(|method| method + REDEEMED);
        let challenge = self.keyed.challenge_path();
        let unless_proxied = |path| if self.keyed.request.channel == CHANNEL_OF_PROXY { "none" } else { path };
        let (auth_result, auth_path) = match state {
            Standing::Passed => (None, "none"),
            Standing::Softened if policy.policy.enforcement == Enforcement::Off => return Ok(None),
            Standing::Softened => (Some("executed"), unless_proxied("host_hook_monitor")),
            Standing::Refused if decision.acted == Verdict::Block => {
                (Some("blocked"), unless_proxied("host_hook_objective"))
            }
            Standing::Refused if self.keyed.request.asking == Asking::Nobody => (Some("autodeny"), challenge),
            Standing::Refused => (Some("denied"), challenge),
            Standing::Asked | Standing::Approved => (redeemed.as_deref(), challenge),
        };
        let human_confirmed = auth_result.map(|_| state == Standing::Approved);
        let row = NewRow {
            at: self.now,
            action_id: &self.ruling.action_id,
            assessment,
            decision,
            feature_keys: &self.judge.sandbox.feature_keys(&assessment.observation)?,
            entity,
            session: self.keyed.session.as_deref(),
            call: &call_fingerprint(&self.judge.key, self.keyed.request.id.unwrap_or(&self.ruling.action_id)),
            policy_version: &policy.version,
            agent: self.keyed.request.channel,
            evidence: &self.ruling.basis,
            outcome: Outcome { auth_result, auth_path: Some(auth_path), human_confirmed, elevation_id: None },
        };
        let id = decisions::insert(db, &row)?;
        Ok(Some((id, seals::decisions::seal(db, &mut self.judge.sandbox, self.anchor, id)?)))
    }

    fn subject(&self) -> Fingerprint {
        self.keyed.subject(&self.judge.key, self.ruling)
    }
}

impl Keyed<'_> {
    /// Before any approval is counted.
    pub(super) fn standing(&self, decision: &Decision) -> Standing {
        match (decision.acted, self.request.asking) {
            (Verdict::Pass, _) if decision.verdict == Verdict::Pass => Standing::Passed,
            (Verdict::Pass, _) => Standing::Softened,
            (Verdict::Auth, Asking::Caller) => Standing::Asked,
            _ => Standing::Refused,
        }
    }

    /// An approval holds for the exact action, in its session, and for the objective reasons that were shown.
    pub(super) fn subject(&self, key: &Key, ruling: &Ruling) -> Fingerprint {
        let Ruling { assessment, decision, .. } = ruling;
        let rules = decision.findings.iter().filter(|_| decision.objective).map(|finding| finding.rule.as_str());
        let parts: Vec<&str> = ["approval", &assessment.identity, self.scope()].into_iter().chain(rules).collect();
        key.fingerprint(parts.join("\n").as_bytes())
    }

    pub(super) fn question(&self, ruling: &Ruling) -> Question {
        let Ruling { assessment, decision, policy, .. } = ruling;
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
