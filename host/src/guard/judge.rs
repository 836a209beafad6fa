//! Judging calls in one repository, under the policy in force. No decision is written.

use anyhow::Result;
use rusqlite::Connection;

use super::case::{Case, Ruled};
use super::records::{LiveRecords, Setting};
use super::resident::Resident;
use crate::agents::place;
use crate::base::call::Call;
use crate::base::entity::EntityId;
use crate::base::key::{Key, Mark};
use crate::base::stamp::Stamp;
use crate::base::wit::baselines::Surprise;
use crate::base::wit::decisions::{self, Assessment, Decision, Place};
use crate::base::wit::policies::Resolved;
use crate::base::wit::settings::Policy;
use crate::plugins::{Plugins, Remark};
use crate::policy::{self, InForce};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::seals::Anchor;
use crate::state::store::Store;
use crate::state::store::taint::Scopes;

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
pub(super) struct PolicyRecord {
    /// What decisions are sealed against.
    pub anchor: Anchor,
    /// Why its version could not be recorded. The catalogue only observes, so that changes no verdict.
    pub unversioned: Option<anyhow::Error>,
}

/// What is known of a call beside its arguments. [`Case`] explains the last three.
pub(super) struct Circumstances<'a> {
    pub setting: Setting<'a>,
    pub always_scores: bool,
    pub is_changed_tool: bool,
    pub is_destructive_tool: bool,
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
        let InForce { resolved, anchor, .. } = judge.policy(db, now)?;
        let known = judge.first_of_session(&call, db.zip(Some(&anchor)));
        judge.judge(&call, resolved, Circumstances { always_scores: true, ..known })
    };
    Store::read(repository, |db| run(Some(db)))?.map_or_else(|| run(None), Ok)
}

/// Judges a call under a given policy, with nothing learned and nothing seen.
pub fn check_under(policy: Resolved, repository: &Repository, call: &Call) -> Result<Judgement> {
    let mut judge = Judge::new(repository.clone(), Key::draft()?)?;
    let call = call.for_guest()?;
    judge.judge(&call, policy, judge.first_of_session(&call, None))
}

/// A call's effects, with the findings of these plugins and of no other rule.
pub fn try_plugins(
    plugins: &Plugins,
    policy: &Policy,
    repository: &Repository,
    call: &Call,
) -> Result<(Assessment, Vec<Remark>)> {
    let (call, place) = (call.for_guest()?, place(repository));
    let mut sandbox = Sandbox::new(Some(&Key::draft()?))?;
    let mut assessment = sandbox.assess(&call, &place, policy, &[], true)?;
    assessment.findings.clear();
    let remarks = plugins.judge(&mut sandbox, &call, &place, policy, &mut assessment)?;
    Ok((assessment, remarks))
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
    pub fn live_policy(&mut self, db: Option<&Connection>, now: Stamp) -> Result<(Resolved, PolicyRecord)> {
        let origins = self.resident.as_ref().zip(db).and_then(|(resident, db)| resident.origins(db));
        let kept =
            self.resident.as_ref().zip(origins.as_ref()).and_then(|(resident, origins)| resident.policy(origins, now));
        if let Some((resolved, anchor)) = kept {
            return Ok((resolved.clone(), PolicyRecord { anchor: anchor.clone(), unversioned: None }));
        }
        let mut in_force = self.policy(db, now)?;
        let unversioned = db.and_then(|_| in_force.record_version(&mut self.sandbox, &self.repository).err());
        if let (Some(resident), Some(origins), None) = (&mut self.resident, origins, &unversioned) {
            resident.keep(&mut self.sandbox, &in_force, origins, now)?;
        }
        Ok((in_force.resolved, PolicyRecord { anchor: in_force.anchor, unversioned }))
    }

    pub fn anchor(&self, db: &Connection, now: Stamp) -> Anchor {
        let kept = self.resident.as_ref().and_then(|resident| resident.policy(&resident.origins(db)?, now));
        kept.map_or_else(|| Anchor::load(&self.repository, Some(&self.key)), |(_, anchor)| anchor.clone())
    }

    fn first_of_session<'a>(
        &self,
        call: &decisions::Call,
        store: Option<(&'a Connection, &'a Anchor)>,
    ) -> Circumstances<'a> {
        let setting = Setting {
            store,
            session: None,
            scopes: self.scopes("check"),
            action: self.action(call),
            now: Stamp::now(),
        };
        Circumstances { setting, always_scores: false, is_changed_tool: false, is_destructive_tool: false, fault: None }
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
        let Self { repository, sandbox, place, resident, plugins, .. } = self;
        let Circumstances { setting, always_scores, is_changed_tool, is_destructive_tool, fault } = known;
        plugins.follow(&policy.policy);
        let case = Case {
            call,
            place,
            policy: &policy.policy,
            plugins,
            always_scores,
            is_changed_tool,
            is_destructive_tool,
            fault,
        };
        let Ruled { assessment, decision, surprise, remarks } =
            case.decide(sandbox, &mut LiveRecords { setting, repository, resident: resident.as_mut() })?;
        let entity = sandbox.entity_id(&assessment.observation.role, &repository.root_text())?;
        Ok(Judgement { assessment, decision, surprise, entity, policy, remarks })
    }
}
