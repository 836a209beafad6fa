//! Storing what spooled actions teach, under one short lock.

use std::fmt;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::fold::{self, Fold};
use crate::base::bulk::Spool;
use crate::base::entity::EntityId;
use crate::base::key::{Fingerprint, Key, Mark};
use crate::base::stamp::Stamp;
use crate::base::wit::actions::ShapeKind;
use crate::base::wit::baselines::Changes;
use crate::os;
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

/// Actions that are ready to be learned.
pub(super) struct PendingSeed<'a> {
    pub spool: Spool,
    pub started: Option<Fold>,
    pub key: &'a Key,
    pub repository: &'a Repository,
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

impl PendingSeed<'_> {
    /// Observes every action under one stamp, in one transaction, and records that as a seed of `source`.
    pub fn teach(mut self, source: &Fingerprint, marks: &Marks, now: Stamp) -> Result<Seeded> {
        let mut store = Store::open(self.repository)?;
        // Seeds queue here for as long as it takes; SQLite's own lock gives up after seconds.
        let _turn = os::lock_dir(&self.repository.state_dir())?;
        store.write(|db| {
            let seeded_before = seeds::earlier_seed(db, source)?;
            let seed = seeds::begin(db, source, self.spool.rows(), now)?;
            let entities = self.fold(db, |entity, role, changes| {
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
    pub fn preview(mut self, source: &Fingerprint) -> Result<Seeded> {
        fold::read(self.repository, |db| {
            Ok(Seeded { entities: self.fold(db, |_, _, _| Ok(()))?, seeded_before: seeds::earlier_seed(db, source)? })
        })
    }

    fn fold(
        &mut self,
        db: &Connection,
        save: impl Fn(&EntityId, &str, &Changes) -> Result<()>,
    ) -> Result<Vec<SeededEntity>> {
        let fold = match self.started.take() {
            Some(started) if started.holds_for(db)? => started,
            _ => Fold::new(self.key, self.repository)?,
        };
        let mut entities = Vec::new();
        fold.finish(&mut self.spool, db, |entity, role, changes| {
            save(&entity, &role, &changes)?;
            let Changes { observed: seeded, total, warm, shapes, .. } = changes;
            let shapes = shapes.into_iter().map(|row| row.shape);
            let consequential = shapes.filter(|it| it.kind == ShapeKind::Consequential).map(|it| it.text).collect();
            entities.push(SeededEntity { entity, role, seeded, total, warm, consequential });
            Ok(())
        })?;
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
