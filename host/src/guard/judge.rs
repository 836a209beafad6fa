//! Judging a call: the guest decides, and this reads the rows that it asks for. Nothing is written.

use anyhow::Result;
use rusqlite::Connection;

use super::call::{Call, place};
use super::resident::Resident;
use crate::error::describe;
use crate::key::{Key, Mark};
use crate::plugins::{Plugins, Remark};
use crate::policy::{self, InForce};
use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::sandbox::wit::actions::{ActionType, Observation};
use crate::sandbox::wit::baselines::{Stored, Surprise};
use crate::sandbox::wit::decisions::{self, Assessment, Decision, Finding, History, Place};
use crate::sandbox::wit::policies::Resolved;
use crate::sandbox::wit::settings::Policy;
use crate::sandbox::wit::verdicts::{Risk, Verdict};
use crate::seals::Anchor;
use crate::stamp::Stamp;
use crate::store::taint::{self, Scopes};
use crate::store::{EntityId, Store, baselines, calls, decisions as log, elevations, has_table};

pub struct Judgement {
    pub assessment: Assessment,
    pub decision: Decision,
    /// [`check`] gives it exactly. A live call works out only as much as can change its verdict,
    /// so that of one which passed may be too high, or missing.
    pub surprise: Option<Surprise>,
    pub entity: EntityId,
    /// The very snapshot that decided.
    pub policy: Resolved,
    pub remarks: Vec<Remark>,
}

/// How a policy stands on the record.
pub(super) struct Standing {
    /// What decisions are sealed against.
    pub anchor: Anchor,
    /// Why its version could not be recorded. The catalogue only observes, so that changes no verdict.
    pub unversioned: Option<anyhow::Error>,
}

/// What is known of a call beside its arguments.
pub(super) struct Circumstances<'a> {
    /// None if there is no store yet.
    pub db: Option<&'a Connection>,
    pub scopes: Scopes,
    pub session: Option<&'a str>,
    pub action: Mark,
    pub now: Stamp,
    pub always_scores: bool,
    pub is_changed_tool: bool,
    /// Why some state cannot be read. Such a call never passes.
    pub fault: Option<String>,
}

pub(super) struct Judge {
    pub repository: Repository,
    pub sandbox: Sandbox,
    pub key: Key,
    pub place: Place,
    pub resident: Option<Resident>,
    plugins: Plugins,
}

/// Judges a call as the first of a new session. It runs nothing and records nothing.
pub fn check(repository: &Repository, call: &Call) -> Result<Judgement> {
    let mut judge = Judge::new(repository.clone(), Key::load_or_draft()?)?;
    let (call, now) = (call.for_guest()?, Stamp::now());
    let mut run = |db: Option<&Connection>| {
        let policy = judge.policy(db, now)?.resolved;
        judge.judge(&call, policy, Circumstances { db, now, always_scores: true, ..judge.fresh(&call) })
    };
    Store::read(repository, |db| run(Some(db)))?.map_or_else(|| run(None), Ok)
}

/// Judges a call under a given policy, with nothing learned and nothing seen.
pub fn check_under(policy: Resolved, repository: &Repository, call: &Call) -> Result<Judgement> {
    let mut judge = Judge::new(repository.clone(), Key::draft()?)?;
    let call = call.for_guest()?;
    judge.judge(&call, policy, judge.fresh(&call))
}

/// A call's effects, with the findings of these plugins and of no other rule.
pub fn try_plugins(
    plugins: &Plugins,
    policy: &Policy,
    repository: &Repository,
    call: &Call,
) -> Result<(Assessment, Vec<Remark>)> {
    let (call, place) = (call.for_guest()?, place(repository));
    let mut assessment = Sandbox::new(Some(&Key::draft()?))?.assess(&call, &place, policy, &[], true)?;
    assessment.findings.clear();
    let remarks = plugins.judge(&call, &place, policy, &mut assessment);
    Ok((assessment, remarks))
}

/// An approval quiets step-ups of its own action type, while no recent one went unapproved.
pub(crate) fn is_budget_spent(step_ups: &[(Option<ActionType>, bool)], action_type: ActionType) -> bool {
    step_ups.iter().all(|&(_, approved)| approved) && step_ups.iter().any(|&(kind, _)| kind == Some(action_type))
}

impl Judge {
    pub fn new(repository: Repository, key: Key) -> Result<Self> {
        let (place, sandbox) = (place(&repository), Sandbox::new(Some(&key))?);
        Ok(Self { place, sandbox, repository, key, resident: None, plugins: Plugins::default() })
    }

    pub fn policy(&mut self, db: Option<&Connection>, now: Stamp) -> Result<InForce> {
        policy::in_force(&mut self.sandbox, &self.repository, db, now)
    }

    /// The policy for a live call, whose version goes on record. Call it outside any transaction.
    pub fn live_policy(&mut self, db: Option<&Connection>, now: Stamp) -> Result<(Resolved, Standing)> {
        let origins = self.resident.as_ref().zip(db).and_then(|(resident, db)| resident.origins(db));
        let kept =
            self.resident.as_ref().zip(origins.as_ref()).and_then(|(resident, origins)| resident.policy(origins, now));
        if let Some((resolved, anchor)) = kept {
            return Ok((resolved.clone(), Standing { anchor: anchor.clone(), unversioned: None }));
        }
        let mut in_force = self.policy(db, now)?;
        let unversioned = db.and_then(|_| in_force.observe(&mut self.sandbox, &self.repository).err());
        if let (Some(resident), Some(origins), None) = (&mut self.resident, origins, &unversioned) {
            resident.keep(&mut self.sandbox, &in_force, origins, now)?;
        }
        Ok((in_force.resolved, Standing { anchor: in_force.anchor, unversioned }))
    }

    pub fn anchor(&self, db: &Connection, now: Stamp) -> Anchor {
        let kept = self.resident.as_ref().and_then(|resident| resident.policy(&resident.origins(db)?, now));
        kept.map_or_else(|| Anchor::load(&self.repository, Some(&self.key)), |(_, anchor)| anchor.clone())
    }

    /// Those of the first call of a new session, with nothing stored.
    fn fresh(&self, call: &decisions::Call) -> Circumstances<'static> {
        let (scopes, action, now) = (self.scopes("check"), self.action(call), Stamp::now());
        Circumstances {
            db: None,
            scopes,
            session: None,
            action,
            now,
            always_scores: false,
            is_changed_tool: false,
            fault: None,
        }
    }

    pub fn scopes(&self, session: &str) -> Scopes {
        let root = self.key.fingerprint(self.repository.root_text().as_bytes());
        Scopes { session: session.to_owned(), repository: format!("repo:{}", root.as_str()) }
    }

    /// The same before and after a call, which may itself have changed the folder.
    pub fn action(&self, call: &decisions::Call) -> Mark {
        self.key.mark(&["action", &call.tool, &call.arguments])
    }

    pub fn judge(&mut self, call: &decisions::Call, policy: Resolved, known: Circumstances) -> Result<Judgement> {
        let mut fault = known.fault.clone();
        let mut note = |error: anyhow::Error| fault = Some(describe(&error));
        let settings = &policy.policy;
        let elevations = known.db.filter(|_| settings.role.is_some()).map(|db| elevations::live_globs(db, known.now));
        let elevations = elevations.and_then(|globs| globs.map_err(&mut note).ok()).unwrap_or_default();
        self.plugins.follow(settings);
        let mut assessment = self.sandbox.assess(call, &self.place, settings, &elevations, !self.plugins.is_empty())?;
        let remarks = self.plugins.judge(call, &self.place, settings, &mut assessment);
        if known.is_changed_tool {
            assessment.findings.extend(self.sandbox.changed_tool(settings.mode)?);
        }
        let entity = self.sandbox.entity_id(&assessment.observation.role, &self.repository)?;

        let unread = History { taint: None, surprise: None, quieted: false };
        let history = self.history(&assessment, settings, &entity, &known).map_err(note).unwrap_or(unread);
        assessment.findings.extend(fault.as_deref().map(unreadable_state));
        let decision = self.decide(&assessment, settings, history.clone(), &entity, &known)?;
        Ok(Judgement { assessment, decision, surprise: history.surprise, entity, policy, remarks })
    }

    /// The prompt budget is read only for a call that it could let through.
    fn decide(
        &mut self,
        assessment: &Assessment,
        policy: &Policy,
        history: History,
        entity: &EntityId,
        known: &Circumstances,
    ) -> Result<Decision> {
        let decision = self.sandbox.decide(assessment, policy, &history)?;
        let is_quieted = |db| -> Result<bool> {
            Ok(is_budget_spent(&log::recent_step_ups(db, entity)?, assessment.action_type)
                && !(has_table(db, "calls")? && calls::stands_refused(db, known.action)?))
        };
        // A budget that cannot be read is not spent.
        if decision.verdict == Verdict::Auth
            && !decision.objective
            && known.db.is_some_and(|db| is_quieted(db).unwrap_or(false))
        {
            return self.sandbox.decide(assessment, policy, &History { quieted: true, ..history });
        }
        Ok(decision)
    }

    fn history(
        &mut self,
        assessment: &Assessment,
        policy: &Policy,
        entity: &EntityId,
        known: &Circumstances,
    ) -> Result<History> {
        let taint = assessment.egress.as_ref().map(|egress| match known.db {
            Some(db) => taint::read(db, &known.scopes, egress, known.now),
            None => Ok(taint::NONE),
        });
        let taint = match (taint.transpose()?, known.session) {
            (Some(taint), Some(session)) => Some(super::markers::add_to(taint, session)?),
            (taint, _) => taint,
        };
        let mut history = History { taint, surprise: None, quieted: false };
        if !(assessment.needs_surprise || known.always_scores) {
            return Ok(history);
        }
        let observation = &assessment.observation;
        let Some(db) = known.db else {
            return Ok(History { surprise: Some(self.surprise(None, observation)?), ..history });
        };
        if let Some(resident) = &mut self.resident {
            let surprise = resident.surprise(&mut self.sandbox, db, entity, observation)?;
            return Ok(History { surprise: Some(surprise), ..history });
        }
        // The score history is most of a baseline, and can only lower a score. A warm entity needs no
        // peers. So a call that passes without either would pass with them.
        let stored = baselines::load_for_action(db, entity, &self.sandbox.feature_keys(observation)?)?;
        history.surprise = Some(self.surprise(Some(&stored), observation)?);
        let is_warm = history.surprise.as_ref().is_some_and(|ceiling| ceiling.warm);
        if known.always_scores
            || !is_warm
            || self.sandbox.decide(assessment, policy, &history)?.verdict != Verdict::Pass
        {
            let peers = if is_warm { Vec::new() } else { baselines::peers(db, entity, &observation.role)? };
            let stored = Stored { history: baselines::history(db, entity)?, peers, ..stored };
            history.surprise = Some(self.surprise(Some(&stored), observation)?);
        }
        Ok(history)
    }

    fn surprise(&mut self, stored: Option<&Stored>, observation: &Observation) -> Result<Surprise> {
        self.sandbox.with_memory(|sandbox, memory| {
            stored.iter().try_for_each(|stored| sandbox.load(memory, &observation.role, stored))?;
            sandbox.surprise(memory, observation)
        })
    }
}

fn unreadable_state(cause: &str) -> Finding {
    Finding {
        rule: "unreadable-state".to_owned(),
        verdict: Verdict::Auth,
        risk: Risk::High,
        code: "rule_error".to_owned(),
        why: format!("Doberman could not use its own state ({cause})."),
        instead: "The user should run `doberman doctor` in their own terminal.".to_owned(),
    }
}
