//! The evidence for a live call, from the repository's store and its plugins.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;

use super::Keyed;
use super::resident::Resident;
use crate::base::names::{TOTAL_KEY, WARM_AT};
use crate::base::stamp::Stamp;
use crate::base::wit::actions::{Observation, Shape};
use crate::base::wit::baselines::{Stored, Surprise};
use crate::base::wit::decisions::{Assessment, Egress, Evidence, Keeping, Need, Place, Prompts, Taint};
use crate::os::entries;
use crate::plugins::{Plugins, Remark};
use crate::policy::Policy;
use crate::sandbox::Sandbox;
use crate::state::copies::{self, Kept, Unkept};
use crate::state::seals::Anchor;
use crate::state::store::taint::{self, Scopes};
use crate::state::store::{baselines, calls, decisions, shapes};
use crate::state::{Repository, markers};

pub(super) struct Records<'a> {
    /// With the anchor that vouches for its ledger. None if there is no store yet.
    pub store: Option<(&'a Connection, &'a Anchor)>,
    pub keyed: &'a Keyed<'a>,
    pub scopes: Scopes,
    pub now: Stamp,
    pub repository: &'a Repository,
    pub resident: Option<&'a mut Resident>,
    pub plugins: &'a Plugins,
    pub place: &'a Place,
    pub policy: &'a Policy,
    pub remarks: Vec<Remark>,
    /// The action id of a call that is about to run. For any other, nothing is kept.
    pub keep_as: Option<&'a str>,
    pub kept: Option<Kept>,
}

impl<'a> Records<'a> {
    pub fn supply(&mut self, sandbox: &mut Sandbox, need: Need) -> Result<Evidence> {
        Ok(match need {
            Need::Clearances => Evidence::Clearances(self.clearances()?),
            Need::Plugins(assessment) => {
                self.plugins.judge(&self.keyed.for_guest.call, self.place, self.policy, &assessment, &mut self.remarks)
            }
            Need::Taint(egress) => Evidence::Taint(self.taint(&egress)?),
            Need::NewShapes(shapes) => Evidence::NewShapes(self.new_shapes(sandbox, shapes)?),
            Need::SurpriseCeiling(observation) => {
                Evidence::SurpriseCeiling(self.surprise_ceiling(sandbox, &observation)?)
            }
            Need::Surprise(observation) => Evidence::Surprise(self.surprise(sandbox, &observation)?),
            Need::Prompts(assessment) => Evidence::Prompts(self.prompts(sandbox, &assessment)?),
            Need::Keep(keeping) => Evidence::Keep(self.keep(sandbox, keeping).map_err(|unkept| unkept.to_string())),
        })
    }

    fn keep(&mut self, sandbox: &Sandbox, Keeping { copied, changed }: Keeping) -> Result<(), Unkept> {
        let Some(action_id) = self.keep_as else { return Ok(()) };
        if let Some(session) = sandbox.session() {
            // Without a note the file counts as the session's, and is still copied before it goes.
            changed.iter().for_each(|path| _ = session.note_before_change(Path::new(path)));
        }
        if !copied.is_empty() {
            let paths: Vec<PathBuf> = copied.iter().map(|path| entries::from_text(path)).collect();
            self.kept = Some(copies::keep(self.repository, action_id, &paths)?);
        }
        Ok(())
    }

    fn db(&self) -> Option<&'a Connection> {
        self.store.map(|(db, _)| db)
    }

    /// Calls that name no session may come from any, so they share no approval.
    fn clearances(&self) -> Result<Vec<String>> {
        let read = |(db, session): (_, &String)| taint::clearances(db, session, self.keyed.key.action, self.now);
        self.db().zip(self.keyed.session.as_ref()).map_or(Ok(Vec::new()), read)
    }

    fn taint(&self, egress: &Egress) -> Result<Taint> {
        let read = |db| taint::read(db, &self.scopes, egress, self.now);
        let stored = self.db().map_or(Ok(taint::NONE), read)?;
        match &self.keyed.session {
            Some(session) => markers::add_to(stored, session),
            None => Ok(stored),
        }
    }

    fn new_shapes(&self, sandbox: &mut Sandbox, shapes: Vec<Shape>) -> Result<Vec<Shape>> {
        let Some(db) = self.db() else {
            return Ok(shapes);
        };
        let entity = sandbox.entity_id(self.policy.role_name(), &self.repository.root_text())?;
        let keep = |shape: Shape| Ok((!shapes::is_familiar(db, &entity, &shape.text)?).then_some(shape));
        shapes.into_iter().map(keep).filter_map(Result::transpose).collect()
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

    fn prompts(&mut self, sandbox: &mut Sandbox, assessment: &Assessment) -> Result<Prompts> {
        let Some(db) = self.db() else {
            return Ok(Prompts { recent: Vec::new(), stands_refused: false });
        };
        let entity = sandbox.entity_id(&assessment.observation.role, &self.repository.root_text())?;
        let stands_refused = calls::stands_refused(db, self.keyed.key.action)?;
        Ok(Prompts { recent: decisions::recent_step_ups(db, &entity)?, stands_refused })
    }
}

fn score(sandbox: &mut Sandbox, stored: Option<&Stored>, observation: &Observation) -> Result<Surprise> {
    sandbox.with_memory(|sandbox, memory| {
        stored.iter().try_for_each(|stored| sandbox.load(memory, &observation.role, stored))?;
        sandbox.surprise(memory, observation)
    })
}
