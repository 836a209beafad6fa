//! Judging calls in one repository, under the policy in force. No decision is written.

use anyhow::Result;
use rusqlite::Connection;

use super::records::Records;
use super::resident::Resident;
use super::{Keyed, Next, Request, Ruling};
use crate::agents;
use crate::base::call::Call;
use crate::base::key::Key;
use crate::base::names::PLUGIN_RULE;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{self, Place};
use crate::base::wit::policies::Resolved;
use crate::plugins::Plugins;
use crate::policy::{self, InForce};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::seals::Anchor;
use crate::state::store::taint::Scopes;
use crate::state::store::{self, Store};

/// How a policy stands on the record.
pub(super) struct PolicyRecord {
    /// What decisions are sealed against.
    pub anchor: Anchor,
    /// Why its version could not be recorded. The catalogue only observes, so that changes no verdict.
    pub unversioned: Option<anyhow::Error>,
}

pub(super) struct Judge {
    pub repository: Repository,
    pub sandbox: Sandbox,
    pub key: Key,
    pub resident: Option<Resident>,
    /// Found when a call is first judged, since the end of a call does not need it.
    pub place: Option<Place>,
    plugins: Plugins,
}

/// Judges a call as the first of a new session. It runs nothing and records nothing.
pub fn check(repository: &Repository, call: &Call) -> Result<Ruling> {
    let mut judge = Judge::new(repository.clone(), Key::load_or_draft()?)?;
    let mut run = |db: Option<&Connection>| {
        let InForce { resolved, anchor, .. } = judge.policy(db, Stamp::now())?;
        judge.try_out(call, resolved, db.zip(Some(&anchor)))
    };
    Store::read(repository, |db| run(Some(db)))?.map_or_else(|| run(None), Ok)
}

/// Judges a call under a given policy, with nothing learned and nothing seen.
pub fn check_under(policy: Resolved, repository: &Repository, call: &Call) -> Result<Ruling> {
    Judge::new(repository.clone(), Key::draft()?)?.try_out(call, policy, None)
}

/// Like [`check_under`] for many calls, and the same whoever the user is.
pub fn rehearsal(policy: Resolved, repository: &Repository) -> Result<impl FnMut(&Call) -> Result<Ruling>> {
    let place = Place { home: "/home/example".to_owned(), ..agents::place(repository) };
    let mut judge = Judge { place: Some(place), ..Judge::new(repository.clone(), Key::draft()?)? };
    Ok(move |call: &Call| judge.try_out(call, policy.clone(), None))
}

/// A ruling with the findings of these plugins, and of no other rule.
pub fn try_plugins(plugins: Plugins, mut policy: Resolved, repository: &Repository, call: &Call) -> Result<Ruling> {
    policy.policy.plugins = plugins.listed();
    let mut ruling = Judge { plugins, ..Judge::new(repository.clone(), Key::draft()?)? }.try_out(call, policy, None)?;
    ruling.decision.findings.retain(|finding| finding.rule.starts_with(PLUGIN_RULE));
    Ok(ruling)
}

impl Judge {
    pub fn new(repository: Repository, key: Key) -> Result<Self> {
        let sandbox = Sandbox::new(Some(&key))?;
        Ok(Self { sandbox, repository, key, resident: None, place: None, plugins: Plugins::default() })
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
        let mut in_force = policy::for_live_call(&mut self.sandbox, &self.repository, db, now)?;
        let unversioned = db.and_then(|_| in_force.record_version(&mut self.sandbox, &self.repository).err());
        if let (Some(resident), Some(origins), None) = (&mut self.resident, origins, &unversioned) {
            resident.keep(&in_force, origins, now);
        }
        Ok((in_force.resolved, PolicyRecord { anchor: in_force.anchor, unversioned }))
    }

    pub fn anchor(&self, db: &Connection, now: Stamp) -> Anchor {
        let kept = self.resident.as_ref().and_then(|resident| resident.policy(&resident.origins(db)?, now));
        kept.map_or_else(|| Anchor::load(&self.repository, Some(&self.key)), |(_, anchor)| anchor.clone())
    }

    pub fn scopes(&self, session: &str) -> Scopes {
        let root = self.key.fingerprint(self.repository.root_text().as_bytes());
        Scopes { session: session.to_owned(), repository: format!("repo:{}", root.as_str()) }
    }

    fn try_out(&mut self, call: &Call, policy: Resolved, store: Option<(&Connection, &Anchor)>) -> Result<Ruling> {
        let session = store::random_id()?;
        let mut keyed = Keyed::new(Request::new(call, &session, "check"), &self.key)?;
        keyed.for_guest.explains = true;
        self.judge(&keyed, policy, store, None, Stamp::now())
    }

    /// `store` comes with the anchor that vouches for its ledger. The ruling is as it stands with no approval.
    /// For a call that is about to run, `keep_as` is its action id, under which what it destroys is kept.
    pub fn judge(
        &mut self,
        keyed: &Keyed,
        policy: Resolved,
        store: Option<(&Connection, &Anchor)>,
        keep_as: Option<&str>,
        now: Stamp,
    ) -> Result<Ruling> {
        let scopes = self.scopes(keyed.scope());
        let Self { repository, sandbox, place, resident, plugins, .. } = self;
        let place = place.get_or_insert_with(|| agents::place(repository));
        plugins.follow(&policy.policy);
        let mut records = Records {
            store,
            keyed,
            scopes,
            now,
            repository,
            resident: resident.as_mut(),
            plugins,
            place,
            policy: &policy.policy,
            remarks: Vec::new(),
            keep_as,
            kept: None,
        };
        let decisions::Ruling { assessment, decision, masked, basis, surprise, pending } =
            sandbox.rule(&keyed.for_guest, place, &policy.policy, |sandbox, need| records.supply(sandbox, need))?;
        let Records { remarks, kept, .. } = records;
        Ok(Ruling {
            next: Next::unapproved(keyed.standing(&decision)),
            action_id: keep_as.map_or_else(store::random_id, |id| Ok(id.to_owned()))?,
            warning: None,
            is_repeat: false,
            is_allowable: false,
            entity: sandbox.entity_id(&assessment.observation.role, &repository.root_text())?,
            assessment,
            decision,
            masked,
            surprise,
            policy,
            basis,
            pending,
            remarks,
            kept,
        })
    }
}
