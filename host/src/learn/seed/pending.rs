//! Folding spooled actions into their baselines, under one short lock.

use std::collections::{HashMap, HashSet};
use std::fmt;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::base::bulk::Spool;
use crate::base::entity::EntityId;
use crate::base::key::{Fingerprint, Key, Mark};
use crate::base::stamp::Stamp;
use crate::base::wit::actions::ShapeKind;
use crate::base::wit::baselines::{Changes, Stored, Surprise};
use crate::os;
use crate::sandbox::{Memory, Sandbox};
use crate::state::Repository;
use crate::state::store::{Store, baselines, calls, seeds};

/// What a seed taught, or would teach.
#[derive(Default)]
pub struct Seeded {
    /// In order of first appearance.
    pub entities: Vec<SeededEntity>,
    /// When the same file was last seeded here.
    pub seeded_before: Option<String>,
}

/// The baseline of one role.
pub struct SeededEntity {
    pub entity: EntityId,
    pub role: String,
    /// The observations that this seed added.
    pub seeded: u64,
    pub total: u64,
    /// It has seen enough to be scored by its own history alone.
    pub warm: bool,
    /// The consequential shapes among what this seed taught.
    pub consequential: Vec<String>,
}

/// The ids behind imported actions, each list in sorted order.
#[derive(Default)]
pub(crate) struct Marks {
    /// Calls with their arguments.
    pub calls: Vec<Mark>,
    /// Rows of a log, which teach no shapes.
    pub logged: Vec<Mark>,
    /// Calls that were counted before, and now teach their shapes.
    pub counted: Vec<Mark>,
}

/// Actions that are ready to be learned, and the baselines of their roles in a sandbox.
pub(crate) struct PendingSeed {
    spool: Spool,
    sandbox: Sandbox,
    memory: Memory,
    ids: HashMap<String, EntityId>,
    /// One role per entity: Unicode forms of a name share theirs.
    roles: Vec<String>,
}

/// Another process has taught some of a seed's calls since they were read.
#[derive(Debug)]
pub(crate) struct Overtaken;

impl Seeded {
    pub fn rows(&self) -> u64 {
        self.entities.iter().map(|entity| entity.seeded).sum()
    }
}

impl Marks {
    pub fn len(&self) -> usize {
        self.calls.len() + self.logged.len() + self.counted.len()
    }
}

impl PendingSeed {
    pub fn new(spool: Spool, key: &Key, repository: &Repository) -> Result<Self> {
        let mut sandbox = Sandbox::new(Some(key))?;
        let (mut ids, mut roles, mut seen) = (HashMap::new(), Vec::new(), HashSet::new());
        for role in spool.roles() {
            let entity = sandbox.entity_id(role, &repository.root_text())?;
            if seen.insert(entity.clone()) {
                roles.push(role.clone());
            }
            ids.insert(role.clone(), entity);
        }
        Ok(Self { spool, memory: sandbox.new_memory()?, sandbox, ids, roles })
    }

    /// Observes every action under one stamp, in one transaction, and records that as a seed of `source`.
    pub fn teach(mut self, repository: &Repository, source: &Fingerprint, marks: &Marks, now: Stamp) -> Result<Seeded> {
        let mut store = Store::open(repository)?;
        // Seeds queue here for as long as it takes; SQLite's own lock gives up after seconds.
        let _turn = os::lock_dir(&repository.state_dir())?;
        store.write(|db| {
            let seeded_before = seeds::earlier_seed(db, source)?;
            let seed = seeds::begin(db, source, self.spool.rows(), now)?;
            self.load(|entity, _| baselines::load_for_learning(db, entity))?;
            let entities = self.fold(|entity, role, changes| {
                let marked = calls::mark_taught(db, entity, &marks.calls, Some(seed))?
                    + calls::mark_counted(db, entity, &marks.logged, seed)?
                    + calls::mark_shaped(db, entity, &marks.counted, seed)?;
                ensure!(marked == marks.len(), Overtaken);
                save(db, seed, entity, role, changes, now)
            })?;
            Ok(Seeded { entities, seeded_before })
        })
    }

    /// What [`Self::teach`] would report. It writes nothing.
    pub fn preview(mut self, repository: &Repository, source: &Fingerprint) -> Result<Seeded> {
        let seeded_before = Store::read(repository, |db| {
            self.load(|entity, _| baselines::load_for_learning(db, entity))?;
            seeds::earlier_seed(db, source)
        })?;
        Ok(Seeded { entities: self.fold(|_, _, _| Ok(()))?, seeded_before: seeded_before.flatten() })
    }

    pub fn score(
        mut self,
        repository: &Repository,
        mut visit: impl FnMut(u64, &EntityId, &Surprise) -> Result<()>,
    ) -> Result<()> {
        Store::read(repository, |db| self.load(|entity, role| baselines::load_for_scoring(db, entity, role)))?;
        self.spool.each_batch(|batch, lines_before| {
            let rows = self.sandbox.score(self.memory, batch)?;
            rows.iter()
                .try_for_each(|row| visit(lines_before + u64::from(row.line), &self.ids[&row.role], &row.surprise))
        })
    }

    fn load(&mut self, read: impl Fn(&EntityId, &str) -> Result<Stored>) -> Result<()> {
        self.roles.iter().try_for_each(|role| self.sandbox.load(self.memory, role, &read(&self.ids[role], role)?))
    }

    fn fold(&mut self, save: impl Fn(&EntityId, &str, &Changes) -> Result<()>) -> Result<Vec<SeededEntity>> {
        for role in self.spool.roles() {
            self.sandbox.expect(self.memory, role, self.spool.rows_of(role))?;
        }
        self.spool.each_batch(|batch, _| self.sandbox.observe(self.memory, batch))?;
        let mut entities = Vec::new();
        for role in &self.roles {
            let (entity, changes) = (self.ids[role].clone(), self.sandbox.take_changes(self.memory, role)?);
            save(&entity, role, &changes)?;
            let Changes { observed: seeded, total, warm, shapes, .. } = changes;
            let shapes = shapes.into_iter().map(|row| row.shape);
            let consequential = shapes.filter(|it| it.kind == ShapeKind::Consequential).map(|it| it.text).collect();
            entities.push(SeededEntity { entity, role: role.clone(), seeded, total, warm, consequential });
        }
        Ok(entities)
    }
}

fn save(
    db: &Connection,
    seed: seeds::SeedId,
    entity: &EntityId,
    role: &str,
    changes: &Changes,
    now: Stamp,
) -> Result<()> {
    let before = seeds::snapshot(db, entity)?;
    let added = seeds::Added::by(changes, &baselines::load_for_learning(db, entity)?);
    baselines::save(db, entity, role, changes, now)?;
    seeds::record(db, seed, entity, &before, &added, changes)
}

impl fmt::Display for Overtaken {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("another process taught some of the same calls meanwhile")
    }
}

impl std::error::Error for Overtaken {}
