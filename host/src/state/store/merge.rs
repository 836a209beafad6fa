//! Adding one entity's rows to another's.

use anyhow::Result;
use rusqlite::Connection;

use super::baselines::{self, CombineVolumes, VOLUME_KEY};
use super::{seeds, shapes};
use crate::base::entity::EntityId;
use crate::base::wit::baselines::Volume;

/// Afterwards `from` is gone. `into` keeps its place in the chain of transitions, if it has one.
pub fn entities(db: &Connection, from: &EntityId, into: &EntityId, role: &str, combine: CombineVolumes) -> Result<()> {
    let volumes = (baselines::volume(db, into)?, baselines::volume(db, from)?);
    let ids = [from.as_str(), into.as_str()];
    db.execute(
        "INSERT INTO baseline_counts SELECT ?2, feature_key, ?3, count, mean, m2, ewma_var, first_seen, last_seen, last_touched
         FROM baseline_counts WHERE entity_id = ?1 ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [from.as_str(), into.as_str(), role],
    )?;
    for statement in [
        "INSERT INTO baseline_transitions SELECT ?2, from_state, to_state, count, last_touched
         FROM baseline_transitions WHERE entity_id = ?1 ON CONFLICT DO UPDATE SET count = count + excluded.count",
        "INSERT INTO preference_feedback SELECT ?2, dimension, approvals, denials, updated_at, last_touched
         FROM preference_feedback WHERE entity_id = ?1
         ON CONFLICT DO UPDATE SET approvals = approvals + excluded.approvals, denials = denials + excluded.denials",
        "UPDATE OR IGNORE baseline_state SET entity_id = ?2 WHERE entity_id = ?1",
        "UPDATE score_history SET entity_id = ?2 WHERE entity_id = ?1",
    ] {
        db.execute(statement, ids)?;
    }
    shapes::merge(db, from, into)?;
    // No undo may unmark these calls: the seeds that taught them go with `from`.
    db.execute(
        "UPDATE OR IGNORE taught_calls SET entity = ?2, seed_id = NULL, shaped_by = 0 * shaped_by WHERE entity = ?1",
        [from.digits(), into.digits()],
    )?;
    if let (Some(own), other @ Some(_)) = volumes {
        set_volume(db, into, combine(own, other, None)?)?;
    }
    baselines::forget(db, from).map(drop)
}

/// Takes a seed's counts and scores out of an entity, and keeps what it has learned besides.
pub(super) fn subtract(
    db: &Connection,
    entity: &EntityId,
    added: &seeds::Added,
    combine: CombineVolumes,
) -> Result<()> {
    let id = entity.as_str();
    let mut count =
        db.prepare("UPDATE baseline_counts SET count = count - ? WHERE entity_id = ? AND feature_key = ?")?;
    added.counts.iter().try_for_each(|(key, more)| count.execute((more, id, key)).map(drop))?;
    let mut transition = db.prepare(
        "UPDATE baseline_transitions SET count = count - ? WHERE entity_id = ? AND from_state = ? AND to_state = ?",
    )?;
    added.transitions.iter().try_for_each(|(from, to, more)| transition.execute((more, id, from, to)).map(drop))?;
    if let Some(now) = baselines::volume(db, entity)? {
        let [before, after] =
            added.volumes.map(|volume| volume.map(|(count, mean, m2)| Volume { count, mean, m2, ewma_var: 0.0 }));
        set_volume(db, entity, combine(now, before, after)?)?;
    }
    for table in ["baseline_counts", "baseline_transitions"] {
        db.execute(&format!("DELETE FROM {table} WHERE entity_id = ? AND count <= 0"), [id])?;
    }
    Ok(())
}

fn set_volume(db: &Connection, entity: &EntityId, volume: Option<Volume>) -> Result<()> {
    let key = (entity.as_str(), VOLUME_KEY);
    match volume {
        None => db.execute("DELETE FROM baseline_counts WHERE entity_id = ? AND feature_key = ?", key)?,
        Some(Volume { count, mean, m2, ewma_var }) => db.execute(
            "UPDATE baseline_counts SET count = ?, mean = ?, m2 = ?, ewma_var = ? WHERE entity_id = ? AND feature_key = ?",
            (i64::try_from(count)?, mean, m2, ewma_var, key.0, key.1),
        )?,
    };
    Ok(())
}
