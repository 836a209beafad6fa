//! The shapes that each entity has run.

use anyhow::{Context, Result};
use rusqlite::{Connection, params};

use crate::base::entity::EntityId;
use crate::base::names::Named;
use crate::base::wit::actions::{Shape, ShapeKind};
use crate::base::wit::baselines::ShapeCount;

/// Of two kinds that one text has had, the later in rank is kept.
const ADD: &str = "INSERT INTO shapes VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET count = count + excluded.count, kind = max(kind, excluded.kind)";

pub fn is_familiar(db: &Connection, entity: &EntityId, text: &str) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM shapes WHERE entity = ? AND shape = ?")?.exists([entity.digits(), text])?)
}

/// The most frequent first.
pub fn list(db: &Connection, entity: &EntityId) -> Result<Vec<ShapeCount>> {
    let mut query = db.prepare("SELECT kind, shape, count FROM shapes WHERE entity = ? ORDER BY count DESC, shape")?;
    let read = |row: rusqlite::Result<(u8, String, i64)>| {
        let (rank, text, count) = row?;
        let kind = *ShapeKind::ALL.get(usize::from(rank)).context("a stored shape is of no known kind")?;
        Ok(ShapeCount { shape: Shape { kind, text }, count: count.unsigned_abs() })
    };
    query.query_map([entity.digits()], |row| row.try_into())?.map(read).collect()
}

pub(super) fn add(db: &Connection, entity: &EntityId, shapes: &[ShapeCount]) -> Result<()> {
    // Most calls have none, and a hook then compiles no statement.
    if shapes.is_empty() {
        return Ok(());
    }
    let mut add = db.prepare_cached(ADD)?;
    for ShapeCount { shape, count } in shapes {
        add.execute(params![entity.digits(), shape.text, shape.kind as u8, i64::try_from(*count)?])?;
    }
    Ok(())
}

pub(super) fn subtract(db: &Connection, entity: &EntityId, added: &[(String, i64)]) -> Result<()> {
    let mut less = db.prepare("UPDATE shapes SET count = count - ? WHERE entity = ? AND shape = ?")?;
    added.iter().try_for_each(|(text, count)| less.execute((count, entity.digits(), text)).map(drop))?;
    db.execute("DELETE FROM shapes WHERE entity = ? AND count <= 0", [entity.digits()])?;
    Ok(())
}

/// Adds those of `from` to those of `into`.
pub(super) fn merge(db: &Connection, from: &EntityId, into: &EntityId) -> Result<()> {
    add(db, into, &list(db, from)?)
}

pub fn remove(db: &Connection, entity: &EntityId, text: &str) -> Result<()> {
    Ok(db.execute("DELETE FROM shapes WHERE entity = ? AND shape = ?", [entity.digits(), text]).map(drop)?)
}
