//! The five memory tables.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{seeds, shapes};
use crate::base::entity::EntityId;
use crate::base::names::{OVERFLOW_KEY, TOTAL_KEY};
use crate::base::stamp::Stamp;
use crate::base::wit::baselines::{
    Chain, Changes, Component, Count, History, Lesson, Monitor, NoteKind, Stored, Transition, Volume,
};

pub const TABLES: [&str; 5] =
    ["baseline_counts", "baseline_transitions", "baseline_state", "score_history", "preference_feedback"];

pub(super) const VOLUME_KEY: &str = "num:volume";
/// Each statement reads and writes the table's row in `sqlite_sequence`, which costs as much as its own row.
const HISTORY_ROWS_AT_ONCE: usize = 32;
/// Trimming walks all that is kept, and the guest reads only the newest values. So single actions trim only this often.
const TRIMMED_EVERY: u64 = 32;
const COMPONENTS: [Component; 4] = [Component::Novelty, Component::Hst, Component::Surprisal, Component::VolumeZ];
const COUNT_ROW: &str = "SELECT count, mean, m2, ewma_var FROM baseline_counts WHERE entity_id = ? AND feature_key = ?";

/// The guest's way to add and remove observations: base, added, removed.
pub type CombineVolumes<'a> = &'a mut dyn FnMut(Volume, Option<Volume>, Option<Volume>) -> Result<Option<Volume>>;

/// The `kind` of a component's rows in `score_history`.
pub fn kind(component: Component) -> &'static str {
    match component {
        Component::Novelty => "novelty",
        Component::Hst => "hst",
        Component::Surprisal => "surprisal",
        Component::VolumeZ => "volume_z",
    }
}

fn note_kind(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::Belief => "belief",
        NoteKind::Flag => "martingale_flag",
        NoteKind::Clear => "martingale_clear",
        NoteKind::Review => "martingale_review",
    }
}

/// What learning needs. It reads no history and no peers, which only scores depend on.
pub fn load_for_learning(db: &Connection, entity: &EntityId) -> Result<Stored> {
    let mut query =
        db.prepare_cached("SELECT from_state, to_state, count FROM baseline_transitions WHERE entity_id = ?")?;
    let transitions = query.query_map([entity.as_str()], transition_row)?.collect::<Result<_, _>>()?;
    Ok(Stored { counts: counts(db, entity)?, transitions, ..load_single_rows(db, entity)? })
}

pub fn load_for_scoring(db: &Connection, entity: &EntityId, role: &str) -> Result<Stored> {
    Ok(Stored { history: history(db, entity)?, peers: peers(db, entity, role)?, ..load_for_learning(db, entity)? })
}

/// Like [`load_for_learning`], but only the rows that one action with these feature keys touches.
pub fn load_for_action(db: &Connection, entity: &EntityId, keys: &[String]) -> Result<Stored> {
    let (id, mut stored) = (entity.as_str(), load_single_rows(db, entity)?);
    for key in keys.iter().map(String::as_str).chain([TOTAL_KEY, OVERFLOW_KEY]) {
        let found = db.prepare_cached(COUNT_ROW)?.query_row([id, key], |row| count_at(row, 0)).optional()?;
        stored.counts.extend(found.map(|count| Count { key: key.to_owned(), count }));
    }
    let rows: u32 = db
        .prepare_cached("SELECT count(*) FROM baseline_counts WHERE entity_id = ?")?
        .query_row([id], |row| row.get(0))?;
    stored.counts_left_out = rows.saturating_sub(stored.counts.len() as u32 + u32::from(stored.volume.is_some()));

    let mut query = db.prepare_cached(
        "SELECT from_state, to_state, count FROM baseline_transitions WHERE entity_id = ? AND from_state = ?",
    )?;
    if let Chain { last: Some(last), previous } = &stored.chain {
        for from in [Some(format!("1:{last}")), previous.as_ref().map(|previous| format!("2:{previous}>{last}"))]
            .iter()
            .flatten()
        {
            stored.transitions.extend(query.query_map([id, from], transition_row)?.collect::<Result<Vec<_>, _>>()?);
        }
    }
    Ok(stored)
}

pub(super) fn volume(db: &Connection, entity: &EntityId) -> Result<Option<Volume>> {
    let volume =
        |row: &Row| Ok(Volume { count: count_at(row, 0)?, mean: row.get(1)?, m2: row.get(2)?, ewma_var: row.get(3)? });
    Ok(db.prepare_cached(COUNT_ROW)?.query_row([entity.as_str(), VOLUME_KEY], volume).optional()?)
}

fn load_single_rows(db: &Connection, entity: &EntityId) -> Result<Stored> {
    let (last, previous) = db
        .prepare_cached("SELECT last_state, prev_state FROM baseline_state WHERE entity_id = ?")?
        .query_row([entity.as_str()], |row| row.try_into())
        .optional()?
        .unwrap_or_default();
    Ok(Stored {
        counts: Vec::new(),
        counts_left_out: 0,
        volume: volume(db, entity)?,
        transitions: Vec::new(),
        chain: Chain { last, previous },
        history: History { novelty: Vec::new(), hst: Vec::new(), surprisal: Vec::new(), volume_z: Vec::new() },
        peers: Vec::new(),
    })
}

pub fn history(db: &Connection, entity: &EntityId) -> Result<History> {
    let values = |component| values_of(db, entity, kind(component));
    Ok(History {
        novelty: values(Component::Novelty)?,
        hst: values(Component::Hst)?,
        surprisal: values(Component::Surprisal)?,
        volume_z: values(Component::VolumeZ)?,
    })
}

pub fn monitor(db: &Connection, entity: &EntityId) -> Result<Monitor> {
    let mut newest = db.prepare_cached("SELECT max(id) FROM score_history WHERE entity_id = ? AND kind = ?")?;
    let mut newest = |kind| newest.query_row([entity.as_str(), note_kind(kind)], |row| row.get::<_, Option<i64>>(0));
    let is_flagged = newest(NoteKind::Flag)? > newest(NoteKind::Clear)?;
    Ok(Monitor { beliefs: values_of(db, entity, note_kind(NoteKind::Belief))?, is_flagged })
}

fn values_of(db: &Connection, entity: &EntityId, kind: &str) -> Result<Vec<f64>> {
    let mut query =
        db.prepare_cached("SELECT value FROM score_history WHERE entity_id = ? AND kind = ? ORDER BY id")?;
    Ok(query.query_map([entity.as_str(), kind], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// The summed counts of the other entities that have this role.
pub fn peers(db: &Connection, entity: &EntityId, role: &str) -> Result<Vec<Count>> {
    let mut query = db.prepare_cached(
        "SELECT feature_key, sum(count) FROM baseline_counts WHERE role = ? AND entity_id != ? GROUP BY feature_key",
    )?;
    Ok(query.query_map([role, entity.as_str()], count_row)?.collect::<Result<_, _>>()?)
}

/// Every row of an entity but `num:volume`.
pub fn counts(db: &Connection, entity: &EntityId) -> Result<Vec<Count>> {
    let mut query =
        db.prepare_cached("SELECT feature_key, count FROM baseline_counts WHERE entity_id = ? AND feature_key != ?")?;
    Ok(query.query_map([entity.as_str(), VOLUME_KEY], count_row)?.collect::<Result<_, _>>()?)
}

pub fn save(db: &Connection, entity: &EntityId, role: &str, changes: &Changes, now: Stamp) -> Result<()> {
    let (id, now) = (entity.as_str(), now.to_string());
    let mut count = db.prepare_cached(
        "INSERT INTO baseline_counts (entity_id, feature_key, role, count, mean, m2, ewma_var, first_seen, last_seen, last_touched)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?8)
         ON CONFLICT DO UPDATE SET count = ?4, mean = ?5, m2 = ?6, ewma_var = ?7, last_seen = ?8, last_touched = ?8",
    )?;
    for row in &changes.counts {
        count.execute(params![id, row.key, role, i64::try_from(row.count)?, 0.0, 0.0, 0.0, now])?;
    }
    if let Some(row) = changes.volume {
        count.execute(params![id, VOLUME_KEY, role, i64::try_from(row.count)?, row.mean, row.m2, row.ewma_var, now])?;
    }

    let mut transition = db.prepare_cached(
        "INSERT INTO baseline_transitions (entity_id, from_state, to_state, count, last_touched) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET count = ?4, last_touched = ?5",
    )?;
    for row in &changes.transitions {
        transition.execute(params![id, row.from_state, row.to_state, i64::try_from(row.count)?, now])?;
    }
    db.prepare_cached(
        "INSERT INTO baseline_state (entity_id, last_state, prev_state, last_touched) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET last_state = ?2, prev_state = ?3, last_touched = ?4",
    )?
    .execute(params![id, changes.chain.last, changes.chain.previous, now])?;

    shapes::add(db, entity, &changes.shapes)?;

    let scores = changes.history.iter().map(|score| (kind(score.component), score.value));
    append_history(db, entity, scores, &now)?;
    if changes.observed > 1 || changes.total.is_multiple_of(TRIMMED_EVERY) {
        trim_history(db, entity, COMPONENTS.map(kind), changes.history_limit)?;
    }
    Ok(())
}

/// Like [`save`], with the monitor's rows and any refresh.
pub fn save_lesson(db: &Connection, entity: &EntityId, role: &str, lesson: &Lesson, now: Stamp) -> Result<()> {
    save(db, entity, role, &lesson.changes, now)?;
    let notes = lesson.notes.iter().map(|note| (note_kind(note.kind), note.value));
    append_history(db, entity, notes.clone(), &now.to_string())?;
    trim_history(db, entity, BTreeSet::from_iter(notes.map(|(kind, _)| kind)), lesson.changes.history_limit)?;
    let Some(refresh) = &lesson.refresh else {
        return Ok(());
    };
    for table in ["baseline_transitions", "baseline_state", "score_history"] {
        db.execute(&format!("DELETE FROM {table} WHERE entity_id = ?"), [entity.as_str()])?;
    }
    let mut update = db.prepare(
        "UPDATE baseline_counts SET count = ?, m2 = ?, ewma_var = ? WHERE entity_id = ? AND feature_key = ?",
    )?;
    let counts = refresh.counts.iter().map(|row| (row.key.as_str(), row.count, 0.0, 0.0));
    for (key, count, m2, ewma_var) in
        counts.chain(refresh.volume.map(|row| (VOLUME_KEY, row.count, row.m2, row.ewma_var)))
    {
        update.execute(params![i64::try_from(count)?, m2, ewma_var, entity.as_str(), key])?;
    }
    Ok(())
}

/// Each value comes with its kind.
fn append_history<'a>(
    db: &Connection,
    entity: &EntityId,
    values: impl Iterator<Item = (&'a str, f64)>,
    now: &str,
) -> Result<()> {
    let values: Vec<_> = values.collect();
    let (blocks, singles) = values.as_chunks::<HISTORY_ROWS_AT_ONCE>();
    insert_history(db, entity, blocks, now)?;
    insert_history(db, entity, singles.as_chunks::<1>().0, now)
}

/// Keeps the newest `limit` values of each kind.
fn trim_history<'a>(
    db: &Connection,
    entity: &EntityId,
    kinds: impl IntoIterator<Item = &'a str>,
    limit: u32,
) -> Result<()> {
    let mut trim = db.prepare_cached(
        "DELETE FROM score_history WHERE entity_id = ?1 AND kind = ?2 AND id <=
         (SELECT id FROM score_history WHERE entity_id = ?1 AND kind = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)",
    )?;
    for kind in kinds {
        trim.execute(params![entity.as_str(), kind, limit])?;
    }
    Ok(())
}

fn insert_history<const ROWS: usize>(
    db: &Connection,
    entity: &EntityId,
    blocks: &[[(&str, f64); ROWS]],
    now: &str,
) -> Result<()> {
    if blocks.is_empty() {
        return Ok(());
    }
    let mut insert = db.prepare_cached(&format!(
        "INSERT INTO score_history (entity_id, ts, kind, value, last_touched) VALUES {}",
        ["(?1, ?2, ?, ?, ?2)"; ROWS].join(", ")
    ))?;
    insert.raw_bind_parameter(1, entity.as_str())?;
    insert.raw_bind_parameter(2, now)?;
    for block in blocks {
        for (row, (kind, value)) in block.iter().enumerate() {
            insert.raw_bind_parameter(3 + 2 * row, kind)?;
            insert.raw_bind_parameter(4 + 2 * row, value)?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}

pub struct Listed {
    pub entity: EntityId,
    pub role: Option<String>,
    pub last_seen: Option<String>,
    pub total: u64,
}

/// The entities that have observed an action, oldest first.
pub fn list(db: &Connection) -> Result<Vec<Listed>> {
    let mut query = db
        .prepare("SELECT rowid, role, last_seen, count FROM baseline_counts WHERE entity_id = ? AND feature_key = ?")?;
    let mut by_age = BTreeMap::<i64, Listed>::new();
    for entity in entities(db)? {
        let read = |row: &Row| {
            let (role, last_seen, total) = (row.get(1)?, row.get(2)?, count_at(row, 3)?);
            Ok((row.get(0)?, Listed { entity: entity.clone(), role, last_seen, total }))
        };
        by_age.extend(query.query_row([entity.as_str(), TOTAL_KEY], read).optional()?);
    }
    Ok(by_age.into_values().collect())
}

/// Every entity that has a row in a memory table.
pub fn entities(db: &Connection) -> Result<Vec<EntityId>> {
    let mut entities = BTreeSet::new();
    for table in TABLES {
        // One step through the index per entity, where `DISTINCT` might read every row.
        let mut next = db.prepare(&format!("SELECT min(entity_id) FROM {table} WHERE entity_id > ?"))?;
        let mut last = String::new();
        while let Some(entity) = next.query_row([&last], |row| row.get::<_, Option<String>>(0))? {
            entities.insert(EntityId(entity.clone()));
            last = entity;
        }
    }
    Ok(entities.into_iter().collect())
}

/// Whether an entity was last touched before `cutoff`. One with no stamp, or an unreadable one, was not.
pub fn is_stale(db: &Connection, entity: &EntityId, cutoff: Stamp) -> Result<bool> {
    let mut has_stamp = false;
    for table in TABLES {
        let mut stamps = db.prepare_cached(&format!(
            "SELECT DISTINCT CAST(last_touched AS TEXT) FROM {table} WHERE entity_id = ? AND last_touched IS NOT NULL"
        ))?;
        for stamp in stamps.query_map([entity.as_str()], |row| row.get::<_, String>(0))? {
            if !stamp?.parse::<Stamp>().is_ok_and(|stamp| stamp < cutoff) {
                return Ok(false);
            }
            has_stamp = true;
        }
    }
    Ok(has_stamp)
}

/// Deletes all that is known of an entity, and returns its number of rows in the memory tables.
pub fn forget(db: &Connection, entity: &EntityId) -> Result<usize> {
    seeds::forget(db, entity)?;
    let delete =
        |table| db.prepare_cached(&format!("DELETE FROM {table} WHERE entity_id = ?"))?.execute([entity.as_str()]);
    db.execute("DELETE FROM shapes WHERE entity = ?", [entity.digits()])?;
    Ok(TABLES.into_iter().map(delete).sum::<Result<_, _>>()?)
}

/// Like [`forget`] for every entity, and much quicker.
pub fn forget_all(db: &Connection) -> Result<usize> {
    db.execute_batch("DELETE FROM seeds; DELETE FROM seed_entities; DELETE FROM taught_calls; DELETE FROM shapes")?;
    Ok(TABLES.into_iter().map(|table| db.execute(&format!("DELETE FROM {table}"), [])).sum::<Result<_, _>>()?)
}

fn transition_row(row: &Row) -> rusqlite::Result<Transition> {
    Ok(Transition { from_state: row.get(0)?, to_state: row.get(1)?, count: count_at(row, 2)? })
}

fn count_row(row: &Row) -> rusqlite::Result<Count> {
    Ok(Count { key: row.get(0)?, count: count_at(row, 1)? })
}

fn count_at(row: &Row, column: usize) -> rusqlite::Result<u64> {
    Ok(row.get::<_, i64>(column)?.max(0).unsigned_abs())
}
