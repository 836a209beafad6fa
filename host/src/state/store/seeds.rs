//! The record of each seed, with what it takes to undo it.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, params, params_from_iter};
use serde::{Deserialize, Serialize};

use super::baselines::{self, CombineVolumes};
use super::{merge, shapes};
use crate::base::entity::EntityId;
use crate::base::key::Fingerprint;
use crate::base::names::TOTAL_KEY;
use crate::base::stamp::Stamp;
use crate::base::wit::baselines::{Changes, Stored, Volume};

/// The tables that a seed writes, and their columns but for `entity_id`.
const WRITTEN: [(&str, &str); 4] = [
    ("baseline_counts", "feature_key, role, count, mean, m2, ewma_var, first_seen, last_seen, last_touched"),
    ("baseline_transitions", "from_state, to_state, count, last_touched"),
    ("baseline_state", "last_state, prev_state, last_touched"),
    ("score_history", "id, ts, kind, value, last_touched"),
];

/// How many seeds can be undone in a row. The record of each holds a copy of its baselines.
const UNDOABLE: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SeedId(pub(super) i64);

pub struct Seed {
    pub id: SeedId,
    pub stamp: String,
    pub entities: Vec<SeededEntity>,
}

pub struct SeededEntity {
    pub entity: EntityId,
    pub seeded: i64,
    /// Its total without the seed.
    pub total_left: i64,
    pub has_changed_since: bool,
}

impl Seed {
    pub fn has_changed_since(&self) -> bool {
        self.entities.iter().any(|entity| entity.has_changed_since)
    }
}

/// What a seed added to an entity.
#[derive(Serialize, Deserialize)]
pub struct Added {
    pub(super) counts: Vec<(String, i64)>,
    pub(super) transitions: Vec<(String, String, i64)>,
    /// Count, mean and `m2`, before the seed and after it.
    pub(super) volumes: [Option<(u64, f64, f64)>; 2],
    /// The record of an earlier release has none.
    #[serde(default)]
    shapes: Vec<(String, i64)>,
}

impl Added {
    pub fn by(changes: &Changes, before: &Stored) -> Self {
        let counts: HashMap<_, _> = before.counts.iter().map(|row| (&row.key, row.count)).collect();
        let transitions: HashMap<_, _> =
            before.transitions.iter().map(|row| ((&row.from_state, &row.to_state), row.count)).collect();
        let more = |after: u64, before: Option<&u64>| (after - before.unwrap_or(&0)).cast_signed();
        Self {
            counts: changes.counts.iter().map(|row| (row.key.clone(), more(row.count, counts.get(&row.key)))).collect(),
            transitions: (changes.transitions.iter())
                .map(|row| {
                    (
                        row.from_state.clone(),
                        row.to_state.clone(),
                        more(row.count, transitions.get(&(&row.from_state, &row.to_state))),
                    )
                })
                .collect(),
            shapes: changes.shapes.iter().map(|row| (row.shape.text.clone(), row.count.cast_signed())).collect(),
            volumes: [before.volume, changes.volume]
                .map(|volume| volume.map(|Volume { count, mean, m2, .. }| (count, mean, m2))),
        }
    }
}

/// An entity's rows by table.
#[derive(Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Vec<Vec<Cell>>>);

#[derive(Serialize, Deserialize)]
#[serde(untagged, remote = "Value")]
enum Untagged {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Cell(#[serde(with = "Untagged")] Value);

/// The stamp of the latest seed of this very file.
pub fn earlier_seed(db: &Connection, file: &Fingerprint) -> Result<Option<String>> {
    let latest = "SELECT ts FROM seeds WHERE file_fingerprint = ? ORDER BY id DESC";
    Ok(db.query_row(latest, [file.as_str()], |row| row.get(0)).optional()?)
}

/// Call this before the seed writes any row.
pub fn begin(db: &Connection, file: &Fingerprint, rows: u64, now: Stamp) -> Result<SeedId> {
    db.execute(
        "INSERT INTO seeds (ts, seeded, file_fingerprint, history_sequence)
         VALUES (?, ?, ?, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'score_history'), 0))",
        params![now.to_string(), i64::try_from(rows)?, file.as_str()],
    )?;
    let seed = SeedId(db.last_insert_rowid());
    // The rest of an old record stays, to tell that its file was seeded before.
    db.execute(
        "UPDATE seed_entities SET rows_before = '', added = '' WHERE octet_length(added) > 0
         AND seed_id <= (SELECT id FROM seeds ORDER BY id DESC LIMIT 1 OFFSET ?)",
        [UNDOABLE],
    )?;
    Ok(seed)
}

pub fn snapshot(db: &Connection, entity: &EntityId) -> Result<Snapshot> {
    let mut tables = BTreeMap::new();
    for (table, columns) in WRITTEN {
        let mut query =
            db.prepare_cached(&format!("SELECT {columns} FROM {table} WHERE entity_id = ? ORDER BY rowid"))?;
        let width = query.column_count();
        let rows =
            query.query_map([entity.as_str()], |row| (0..width).map(|column| row.get(column).map(Cell)).collect())?;
        tables.insert(table.to_owned(), rows.collect::<Result<_, _>>()?);
    }
    Ok(Snapshot(tables))
}

/// Call this once the entity's changes are saved.
pub fn record(
    db: &Connection,
    seed: SeedId,
    entity: &EntityId,
    before: &Snapshot,
    added: &Added,
    changes: &Changes,
) -> Result<()> {
    db.prepare_cached(
        "INSERT INTO seed_entities (seed_id, entity_id, seeded, total, rows_before, added, digest_after, history_end)
         VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM score_history))",
    )?
    .execute(params![
        seed.0,
        entity.as_str(),
        i64::try_from(changes.observed)?,
        i64::try_from(changes.total)?,
        serde_json::to_string(before)?,
        serde_json::to_string(added)?,
        digest(db, entity)?,
    ])?;
    Ok(())
}

pub fn latest(db: &Connection) -> Result<Option<Seed>> {
    let undoable = "SELECT id, ts FROM seeds WHERE id = (SELECT max(id) FROM seeds)
         AND NOT EXISTS (SELECT 1 FROM seed_entities WHERE seed_id = id AND added = '')";
    let newest = db.query_row(undoable, [], |row| row.try_into()).optional()?;
    let Some((id, stamp)) = newest else {
        return Ok(None);
    };
    let mut query =
        db.prepare("SELECT entity_id, seeded, digest_after FROM seed_entities WHERE seed_id = ? ORDER BY rowid")?;
    let mut entities = Vec::new();
    for row in query.query_map([id], |row| <(String, i64, String)>::try_from(row))? {
        let (entity, seeded, digest_after) = row?;
        let entity = EntityId(entity);
        let has_changed_since = digest(db, &entity)? != digest_after;
        let total = baselines::counts(db, &entity)?.iter().find(|row| row.key == TOTAL_KEY).map_or(0, |row| row.count);
        entities.push(SeededEntity {
            entity,
            seeded,
            total_left: (total.cast_signed() - seeded).max(0),
            has_changed_since,
        });
    }
    Ok(Some(Seed { id: SeedId(id), stamp, entities }))
}

/// Undoes a seed, and drops its record. An entity that has not changed since is put back exactly.
pub fn take_back(db: &Connection, seed: &Seed, combine: CombineVolumes) -> Result<()> {
    let damaged = "the seed's record is damaged";
    for SeededEntity { entity, has_changed_since, .. } in &seed.entities {
        let id = entity.as_str();
        let (before, added, history_end): (String, String, i64) = db.query_row(
            "DELETE FROM seed_entities WHERE seed_id = ? AND entity_id = ? RETURNING rows_before, added, history_end",
            (seed.id.0, id),
            |row| row.try_into(),
        )?;
        let Snapshot(mut tables) = serde_json::from_str(&before).context(damaged)?;
        for (table, columns) in WRITTEN {
            match (has_changed_since, table) {
                (false, _) => db.execute(&format!("DELETE FROM {table} WHERE entity_id = ?"), [id])?,
                // The scores that the seed pushed out come back. The next observation trims them again.
                (true, "score_history") => {
                    db.execute("DELETE FROM score_history WHERE entity_id = ? AND id <= ?", (id, history_end))?
                }
                (true, _) => continue,
            };
            let places = ", ?".repeat(columns.split(',').count());
            let mut insert =
                db.prepare_cached(&format!("INSERT INTO {table} (entity_id, {columns}) VALUES (?{places})"))?;
            for row in tables.remove(table).context(damaged)? {
                let cells = row.into_iter().map(|cell| cell.0);
                insert.execute(params_from_iter([Value::Text(id.to_owned())].into_iter().chain(cells)))?;
            }
        }
        let added: Added = serde_json::from_str(&added).context(damaged)?;
        if *has_changed_since {
            merge::subtract(db, entity, &added, combine)?;
        }
        shapes::subtract(db, entity, &added.shapes)?;
        db.execute("DELETE FROM taught_calls WHERE entity = ? AND seed_id = ?", (entity.digits(), seed.id.0))?;
        db.execute(
            "UPDATE taught_calls SET shaped_by = NULL WHERE entity = ? AND shaped_by = ?",
            (entity.digits(), seed.id.0),
        )?;
    }
    // An older seed's record may still hold rows with ids up to the earlier sequence.
    db.execute(
        "UPDATE sqlite_sequence SET seq = max((SELECT history_sequence FROM seeds WHERE id = ?), (SELECT coalesce(max(id), 0) FROM score_history))
         WHERE name = 'score_history'",
        [seed.id.0],
    )?;
    db.execute("DELETE FROM seeds WHERE id = ?", [seed.id.0])?;
    Ok(())
}

/// Drops an entity from every record, so that no undo brings it back.
pub fn forget(db: &Connection, entity: &EntityId) -> Result<()> {
    // Naming the seeds lets the key be used.
    db.execute(
        "DELETE FROM seed_entities WHERE seed_id IN (SELECT id FROM seeds) AND entity_id = ?",
        [entity.as_str()],
    )?;
    db.execute("DELETE FROM taught_calls WHERE entity = ?", [entity.digits()])?;
    db.execute("DELETE FROM seeds WHERE NOT EXISTS (SELECT 1 FROM seed_entities WHERE seed_id = id)", [])?;
    Ok(())
}

/// Changes with whatever is learned or forgotten: each of those alters a count, or adds history.
fn digest(db: &Connection, entity: &EntityId) -> Result<String> {
    let summary: String = db
        .prepare_cached(
            "SELECT (SELECT json_group_array(json_array(feature_key, count)) FROM
                        (SELECT feature_key, count FROM baseline_counts WHERE entity_id = ?1 ORDER BY feature_key))
                 || (SELECT coalesce(max(id), 0) FROM score_history WHERE entity_id = ?1)",
        )?
        .query_row([entity.as_str()], |row| row.get(0))?;
    Ok(blake3::hash(summary.as_bytes()).to_hex().to_string())
}
