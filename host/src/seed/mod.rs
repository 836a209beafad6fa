//! Warming baselines from a trace file, and scoring one against them.

mod chunks;
mod ordered;
mod refusal;
mod spool;
mod traces;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
pub use refusal::Refusal;
use rusqlite::Connection;
pub use traces::Traces;

use crate::platform;
use crate::repository::Repository;
use crate::sandbox::wit::baselines::{Changes, Stored, Surprise};
use crate::sandbox::{Memory, Sandbox};
use crate::stamp::Stamp;
use crate::store::{EntityId, Store, baselines, seeds};

/// What a seed taught, or would teach.
#[derive(Default)]
pub struct Seeded {
    /// In order of first appearance.
    pub entities: Vec<SeededEntity>,
    /// When the same file was last seeded here.
    pub seeded_before: Option<String>,
}

pub struct SeededEntity {
    pub entity: EntityId,
    pub role: String,
    pub seeded: u64,
    pub total: u64,
    pub warm: bool,
}

impl Seeded {
    pub fn rows(&self) -> u64 {
        self.entities.iter().map(|entity| entity.seeded).sum()
    }
}

impl Traces {
    /// Observes every row, under one stamp and in one transaction. No rows create nothing.
    pub fn seed(self, repository: &Repository, now: Stamp) -> Result<Seeded> {
        if self.rows() == 0 {
            return Ok(Seeded::default());
        }
        let mut traces = self.save_key()?;
        let file = traces.fingerprint();
        let mut loaded = Loaded::new(&traces, repository)?;
        let mut store = Store::open(repository)?;
        // Seeds queue here for as long as it takes; SQLite's own lock gives up after seconds.
        let _turn = platform::lock_dir(&repository.state_dir())?;
        store.write(|db| {
            let seeded_before = seeds::earlier_seed(db, &file)?;
            let seed = seeds::begin(db, &file, traces.rows(), now)?;
            loaded.load(|entity, _| baselines::load_for_learning(db, entity))?;
            let entities =
                loaded.fold(&mut traces, |entity, role, changes| save(db, seed, entity, role, changes, now))?;
            Ok(Seeded { entities, seeded_before })
        })
    }

    /// What [`Self::seed`] would report. It writes nothing.
    pub fn preview(mut self, repository: &Repository) -> Result<Seeded> {
        let mut loaded = Loaded::new(&self, repository)?;
        let seeded_before = Store::read(repository, |db| {
            loaded.load(|entity, _| baselines::load_for_learning(db, entity))?;
            seeds::earlier_seed(db, &self.fingerprint())
        })?;
        Ok(Seeded { entities: loaded.fold(&mut self, |_, _, _| Ok(()))?, seeded_before: seeded_before.flatten() })
    }

    /// Visits each row's line, entity and surprise, all against the baselines as they stand.
    pub fn score(
        mut self,
        repository: &Repository,
        mut visit: impl FnMut(u64, &EntityId, &Surprise) -> Result<()>,
    ) -> Result<()> {
        let mut loaded = Loaded::new(&self, repository)?;
        Store::read(repository, |db| loaded.load(|entity, role| baselines::load_for_scoring(db, entity, role)))?;
        self.spool.each_batch(|batch, lines_before| {
            let rows = loaded.sandbox.score(loaded.memory, batch)?;
            rows.iter()
                .try_for_each(|row| visit(lines_before + u64::from(row.line), &loaded.ids[&row.role], &row.surprise))
        })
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
    baselines::save(db, entity, role, changes, now)?;
    seeds::record(db, seed, entity, &before, changes)
}

/// The baselines of a file's roles, in a sandbox.
struct Loaded {
    sandbox: Sandbox,
    memory: Memory,
    ids: HashMap<String, EntityId>,
    /// One role per entity: Unicode forms of a name share theirs.
    roles: Vec<String>,
}

impl Loaded {
    fn new(traces: &Traces, repository: &Repository) -> Result<Self> {
        let mut sandbox = Sandbox::new(Some(&traces.key))?;
        let (mut ids, mut roles, mut seen) = (HashMap::new(), Vec::new(), HashSet::new());
        for role in traces.spool.roles() {
            let entity = sandbox.entity_id(role, repository)?;
            if seen.insert(entity.clone()) {
                roles.push(role.clone());
            }
            ids.insert(role.clone(), entity);
        }
        Ok(Self { memory: sandbox.new_memory()?, sandbox, ids, roles })
    }

    fn load(&mut self, read: impl Fn(&EntityId, &str) -> Result<Stored>) -> Result<()> {
        self.roles.iter().try_for_each(|role| self.sandbox.load(self.memory, role, &read(&self.ids[role], role)?))
    }

    fn fold(
        &mut self,
        traces: &mut Traces,
        save: impl Fn(&EntityId, &str, &Changes) -> Result<()>,
    ) -> Result<Vec<SeededEntity>> {
        for role in traces.spool.roles() {
            self.sandbox.expect(self.memory, role, traces.spool.rows_of(role))?;
        }
        traces.spool.each_batch(|batch, _| self.sandbox.observe(self.memory, batch))?;
        let mut entities = Vec::new();
        for role in &self.roles {
            let (entity, changes) = (self.ids[role].clone(), self.sandbox.take_changes(self.memory, role)?);
            save(&entity, role, &changes)?;
            entities.push(SeededEntity {
                entity,
                role: role.clone(),
                seeded: changes.observed,
                total: changes.total,
                warm: changes.warm,
            });
        }
        Ok(entities)
    }
}
