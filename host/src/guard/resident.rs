//! What a long-lived guard keeps in memory, and how it notices that another process has made that stale.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::Connection;

use crate::base::entity::EntityId;
use crate::base::stamp::Stamp;
use crate::base::wit::actions::Observation;
use crate::base::wit::baselines::Surprise;
use crate::base::wit::policies::Resolved;
use crate::os::FileState;
use crate::policy::{self, InForce};
use crate::sandbox::{Sandbox, Watched};
use crate::state::seals::Anchor;
use crate::state::store::{self, baselines};
use crate::state::{Database, Repository};

/// Two edits this close together can leave a file with the same times.
const SETTLING_SECONDS: f64 = 2.0;

pub(super) struct Resident {
    /// The anchor and the catalogue, then the policy's own files.
    files: Vec<PathBuf>,
    policy: Option<KeptPolicy>,
    baselines: HashMap<EntityId, KeptBaseline>,
}

struct KeptBaseline {
    watched: Watched,
    role: String,
    /// The store's count of others' commits when it was loaded.
    exact_at: Option<i64>,
    is_unsaved: bool,
}

/// All that a policy is read from.
#[derive(PartialEq)]
pub(super) struct Origins {
    files: Vec<Option<FileState>>,
    commits_by_others: i64,
}

struct KeptPolicy {
    resolved: Resolved,
    anchor: Anchor,
    origins: Origins,
}

impl Resident {
    pub fn new(repository: &Repository) -> Result<Self> {
        let mut files = vec![Anchor::path(repository.root())?, repository.location().path(Database::Catalogue)];
        files.extend(policy::watched_files(repository));
        Ok(Self { files, policy: None, baselines: HashMap::new() })
    }

    /// Take them before reading the policy, so that an edit in between is noticed the next time.
    pub fn origins(&self, db: &Connection) -> Option<Origins> {
        let files = self.files.iter().map(|file| FileState::of(file)).collect();
        Some(Origins { files, commits_by_others: store::commits_by_others(db).ok()? })
    }

    pub fn policy(&self, origins: &Origins, now: Stamp) -> Option<(&Resolved, &Anchor)> {
        let kept = self.policy.as_ref().filter(|kept| kept.origins == *origins)?;
        kept.resolved.valid_until.is_none_or(|end| now.unix_seconds() < end).then_some((&kept.resolved, &kept.anchor))
    }

    pub fn keep(&mut self, in_force: &InForce, origins: Origins, now: Stamp) {
        let is_settled = |file: &FileState| (now.unix_seconds() - file.changed_at()).abs() > SETTLING_SECONDS;
        self.policy = None;
        // Damage may pass without a file changing, as when the ledger was locked.
        if origins.files[2..].iter().flatten().all(is_settled) && !in_force.is_damaged() {
            let (resolved, anchor) = (in_force.resolved.clone(), in_force.anchor.clone());
            self.policy = Some(KeptPolicy { resolved, anchor, origins });
        }
    }

    pub fn surprise(
        &mut self,
        sandbox: &mut Sandbox,
        db: &Connection,
        entity: &EntityId,
        observation: &Observation,
    ) -> Result<Surprise> {
        self.baseline(sandbox, db, entity, &observation.role)?.watched.surprise(sandbox, observation)
    }

    /// In memory only, until [`Self::save`].
    pub fn learn(
        &mut self,
        sandbox: &mut Sandbox,
        db: &Connection,
        entity: &EntityId,
        observation: &Observation,
    ) -> Result<()> {
        let baseline = self.baseline(sandbox, db, entity, &observation.role)?;
        baseline.is_unsaved = true;
        baseline.watched.observe(sandbox, observation)
    }

    /// Under the write lock, so no count of another writer is overwritten. Unless the
    /// transaction commits, call [`Self::distrust_baselines`].
    pub fn save(&mut self, sandbox: &mut Sandbox, db: &Connection, now: Stamp) -> Result<()> {
        for (entity, baseline) in self.baselines.iter_mut().filter(|(_, baseline)| baseline.is_unsaved) {
            baseline.catch_up(sandbox, db, entity)?;
            baseline.is_unsaved = false;
            baselines::save_lesson(db, entity, &baseline.role, &baseline.watched.take_lesson(sandbox)?, now)?;
        }
        Ok(())
    }

    pub fn distrust_baselines(&mut self) {
        self.baselines.values_mut().for_each(|baseline| baseline.exact_at = None);
    }

    fn baseline(
        &mut self,
        sandbox: &mut Sandbox,
        db: &Connection,
        entity: &EntityId,
        role: &str,
    ) -> Result<&mut KeptBaseline> {
        let baseline = match self.baselines.entry(entity.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(KeptBaseline {
                watched: Watched::new(sandbox)?,
                role: role.to_owned(),
                exact_at: None,
                is_unsaved: false,
            }),
        };
        baseline.catch_up(sandbox, db, entity)?;
        Ok(baseline)
    }
}

impl KeptBaseline {
    fn catch_up(&mut self, sandbox: &mut Sandbox, db: &Connection, entity: &EntityId) -> Result<()> {
        let commits = Some(store::commits_by_others(db)?);
        if self.exact_at != commits {
            self.watched.load(
                sandbox,
                &baselines::load_for_scoring(db, entity, &self.role)?,
                &baselines::monitor(db, entity)?,
            )?;
            self.exact_at = commits;
        }
        Ok(())
    }
}
