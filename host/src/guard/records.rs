//! What a live call is judged against: the repository's store.

use anyhow::Result;
use rusqlite::Connection;

use super::case::Records;
use super::elevation;
use super::resident::Resident;
use crate::base::key::Mark;
use crate::base::names::{TOTAL_KEY, WARM_AT};
use crate::base::stamp::Stamp;
use crate::base::wit::actions::{ActionType, Observation};
use crate::base::wit::baselines::{Stored, Surprise};
use crate::base::wit::decisions::{Assessment, EarlierStepUp, Egress, Taint};
use crate::sandbox::Sandbox;
use crate::state::seals::Anchor;
use crate::state::store::taint::{self, Scopes};
use crate::state::store::{baselines, calls, decisions};
use crate::state::{Repository, markers};

/// Where and when a call is made.
pub(super) struct Setting<'a> {
    /// With the anchor that vouches for its ledger. None if there is no store yet.
    pub store: Option<(&'a Connection, &'a Anchor)>,
    pub session: Option<&'a str>,
    pub scopes: Scopes,
    pub action: Mark,
    pub now: Stamp,
}

pub(super) struct LiveRecords<'a> {
    pub setting: Setting<'a>,
    pub repository: &'a Repository,
    pub resident: Option<&'a mut Resident>,
}

impl<'a> LiveRecords<'a> {
    fn db(&self) -> Option<&'a Connection> {
        self.setting.store.map(|(db, _)| db)
    }
}

impl Records for LiveRecords<'_> {
    fn elevations(&mut self, action_type: ActionType) -> Result<Vec<String>> {
        let Setting { store, now, .. } = self.setting;
        store.map_or(Ok(Vec::new()), |(db, anchor)| elevation::globs_for(db, anchor, action_type, now))
    }

    fn taint(&mut self, egress: &Egress) -> Result<Taint> {
        let Setting { scopes, session, action, now, .. } = &self.setting;
        let stored = self.db().map_or(Ok(taint::NONE), |db| taint::read(db, scopes, egress, *action, *now))?;
        match session {
            Some(session) => markers::add_to(stored, session),
            None => Ok(stored),
        }
    }

    /// The score history is most of a baseline, and can only lower a score. A warm entity needs no peers.
    fn surprise_ceiling(&mut self, sandbox: &mut Sandbox, observation: &Observation) -> Result<Option<Surprise>> {
        let Some(db) = self.db().filter(|_| self.resident.is_none()) else {
            return Ok(None);
        };
        let entity = sandbox.entity_id(&observation.role, &self.repository.root_text())?;
        let stored = baselines::load_for_action(db, &entity, &sandbox.feature_keys(observation)?)?;
        Ok(Some(score(sandbox, Some(&stored), observation)?).filter(|ceiling| ceiling.warm))
    }

    fn surprise(&mut self, sandbox: &mut Sandbox, observation: &Observation) -> Result<Surprise> {
        let Some(db) = self.db() else {
            return score(sandbox, None, observation);
        };
        let entity = sandbox.entity_id(&observation.role, &self.repository.root_text())?;
        if let Some(resident) = &mut self.resident {
            return resident.surprise(sandbox, db, &entity, observation);
        }
        let stored = baselines::load_for_action(db, &entity, &sandbox.feature_keys(observation)?)?;
        let is_warm = stored.counts.iter().any(|row| row.key == TOTAL_KEY && row.count >= WARM_AT);
        let peers = if is_warm { Vec::new() } else { baselines::peers(db, &entity, &observation.role)? };
        score(sandbox, Some(&Stored { history: baselines::history(db, &entity)?, peers, ..stored }), observation)
    }

    fn prompts(&mut self, sandbox: &mut Sandbox, assessment: &Assessment) -> Result<(Vec<EarlierStepUp>, bool)> {
        let Some(db) = self.db() else {
            return Ok((Vec::new(), false));
        };
        let entity = sandbox.entity_id(&assessment.observation.role, &self.repository.root_text())?;
        let stands_refused = calls::stands_refused(db, self.setting.action)?;
        Ok((decisions::recent_step_ups(db, &entity)?, stands_refused))
    }
}

fn score(sandbox: &mut Sandbox, stored: Option<&Stored>, observation: &Observation) -> Result<Surprise> {
    sandbox.with_memory(|sandbox, memory| {
        stored.iter().try_for_each(|stored| sandbox.load(memory, &observation.role, stored))?;
        sandbox.surprise(memory, observation)
    })
}
