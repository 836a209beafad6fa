//! Folding spooled actions into baselines that a sandbox holds. Only one thread can do it, so a long seed starts
//! while the rest is still being read, and starts over if a stored baseline has changed meanwhile.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::Connection;

use crate::base::bulk::Spool;
use crate::base::entity::EntityId;
use crate::base::key::Key;
use crate::base::wit::baselines::{Changes, Stored, Surprise};
use crate::sandbox::{Memory, Sandbox};
use crate::state::Repository;
use crate::state::store::{self, Store, baselines};

/// The guest need not score a row that enough others are known to follow, so a head start stays this many batches behind.
const LAG: usize = 40;
/// It takes this many at once.
const STRIDE: usize = 8;

pub(super) struct Fold {
    sandbox: Sandbox,
    memory: Memory,
    root: String,
    /// Each role's entity, and how many of its rows the guest was told to expect.
    roles: HashMap<String, (EntityId, u64)>,
    /// In order of first appearance, each with one role: Unicode forms of a name share an entity.
    entities: Vec<(EntityId, String)>,
    loaded: HashSet<EntityId>,
    /// The digests of the baselines that were loaded with no lock held.
    assumed: Vec<(EntityId, blake3::Hash)>,
    batches: usize,
}

/// A fold that follows a growing spool.
#[derive(Default)]
pub(super) struct HeadStart {
    pub fold: Option<Fold>,
    has_failed: bool,
}

impl HeadStart {
    /// A failure only loses the lead. What is left then meets the same cause, and tells of it.
    pub fn follow(&mut self, spool: &mut Spool, key: &Key, repository: &Repository) {
        if self.has_failed || spool.batches() < self.fold.as_ref().map_or(0, |fold| fold.batches) + LAG + STRIDE {
            return;
        }
        let fold = self.fold.take().map_or_else(|| Fold::new(key, repository), Ok);
        self.fold = fold.and_then(|mut fold| fold.run_ahead(spool, repository).map(|()| fold)).ok();
        self.has_failed = self.fold.is_none();
    }
}

impl Fold {
    pub fn new(key: &Key, repository: &Repository) -> Result<Self> {
        let mut sandbox = Sandbox::new(Some(key))?;
        Ok(Self {
            memory: sandbox.new_memory()?,
            sandbox,
            root: repository.root_text(),
            roles: HashMap::new(),
            entities: Vec::new(),
            loaded: HashSet::new(),
            assumed: Vec::new(),
            batches: 0,
        })
    }

    /// Whether `db` still holds the baselines that this started from.
    pub fn holds_for(&self, db: &Connection) -> Result<bool> {
        for (entity, assumed) in &self.assumed {
            if digest(&baselines::load_for_learning(db, entity)?)? != *assumed {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Folds what is left, and visits each entity with its role and all that it has learned.
    pub fn finish(
        mut self,
        spool: &mut Spool,
        db: &Connection,
        mut visit: impl FnMut(EntityId, String, Changes) -> Result<()>,
    ) -> Result<()> {
        self.load_new_roles(spool, |entity, _| baselines::load_for_learning(db, entity))?;
        self.observe(spool, spool.batches())?;
        self.entities.into_iter().try_for_each(|(entity, role)| {
            let changes = self.sandbox.take_changes(self.memory, &role)?;
            visit(entity, role, changes)
        })
    }

    /// Visits each row's line, entity and surprise. It learns nothing.
    pub fn score(
        mut self,
        spool: &mut Spool,
        repository: &Repository,
        mut visit: impl FnMut(u64, &EntityId, &Surprise) -> Result<()>,
    ) -> Result<()> {
        read(repository, |db| {
            self.load_new_roles(spool, |entity, role| baselines::load_for_scoring(db, entity, role))
        })?;
        spool.each_batch(0..spool.batches(), |batch, lines_before| {
            let rows = self.sandbox.score(self.memory, batch)?;
            rows.iter()
                .try_for_each(|row| visit(lines_before + u64::from(row.line), &self.roles[&row.role].0, &row.surprise))
        })
    }

    fn run_ahead(&mut self, spool: &mut Spool, repository: &Repository) -> Result<()> {
        if spool.roles().len() > self.roles.len() {
            let mut assumed = Vec::new();
            read(repository, |db| {
                self.load_new_roles(spool, |entity, _| {
                    let stored = baselines::load_for_learning(db, entity)?;
                    assumed.push((entity.clone(), digest(&stored)?));
                    Ok(stored)
                })
            })?;
            self.assumed.extend(assumed);
        }
        self.observe(spool, spool.batches() - LAG)
    }

    fn load_new_roles(&mut self, spool: &Spool, mut read: impl FnMut(&EntityId, &str) -> Result<Stored>) -> Result<()> {
        for role in &spool.roles()[self.roles.len()..] {
            let entity = self.sandbox.entity_id(role, &self.root)?;
            if self.loaded.insert(entity.clone()) {
                self.sandbox.load(self.memory, role, &read(&entity, role)?)?;
                self.entities.push((entity.clone(), role.clone()));
            }
            self.roles.insert(role.clone(), (entity, 0));
        }
        Ok(())
    }

    fn observe(&mut self, spool: &mut Spool, end: usize) -> Result<()> {
        for (role, (_, expected)) in &mut self.roles {
            let rows = spool.rows_of(role);
            self.sandbox.expect(self.memory, role, rows - std::mem::replace(expected, rows))?;
        }
        let start = std::mem::replace(&mut self.batches, end);
        spool.each_batch(start..end, |batch, _| self.sandbox.observe(self.memory, batch))
    }
}

/// Runs `work` on one view of the store, which is empty if there is none yet.
pub(super) fn read<T>(repository: &Repository, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
    Store::read(repository, &mut work)?.map_or_else(|| work(&store::scratch()?), Ok)
}

fn digest(stored: &Stored) -> Result<blake3::Hash> {
    Ok(blake3::hash(&serde_json::to_vec(stored)?))
}
