//! The chain over the decision log. What takes a `db` runs inside the caller's write
//! transaction, syncs nothing, and needs an `anchor` that was loaded with a saved key.

use anyhow::Result;
use rusqlite::Connection;
use serde_json::json;

use super::tail::holds;
use super::{Anchor, Chain, Head, Turn, Writer};
use crate::sandbox::Sandbox;
use crate::state::store::Store;
use crate::state::{Repository, copy};

/// Keeps the lines of an export short.
const RANGES_PER_LINK: usize = 1000;

/// The columns of a decision that are filled in later.
#[derive(Clone, Copy, Default)]
pub struct Outcome<'a> {
    pub auth_result: Option<&'a str>,
    pub auth_path: Option<&'a str>,
    pub human_confirmed: Option<bool>,
    pub elevation_id: Option<&'a str>,
}

/// Seals the rows just inserted, from `id` on.
pub fn seal(db: &Connection, sandbox: &mut Sandbox, anchor: &Anchor, id: i64) -> Result<Head> {
    let mut writer = Writer::open(db, sandbox, anchor, Chain::Decisions)?;
    writer.seal_from(id)?;
    Ok(writer.tail.head)
}

/// Sets all four columns of a decision's outcome, and seals them. A decision that is gone is left alone.
pub fn set_outcome(db: &Connection, sandbox: &mut Sandbox, anchor: &Anchor, id: i64, outcome: Outcome) -> Result<Head> {
    let mut writer = Writer::open(db, sandbox, anchor, Chain::Decisions)?;
    let Outcome { auth_result, auth_path, human_confirmed, elevation_id } = outcome;
    let update =
        "UPDATE decisions SET auth_result = ?, auth_path = ?, human_confirmed = ?, elevation_id = ? WHERE id = ?";
    if db.prepare_cached(update)?.execute((auth_result, auth_path, human_confirmed, elevation_id, id))? > 0 {
        writer.seal_outcome(id)?;
    }
    Ok(writer.tail.head)
}

/// Deletes decisions, and records that. Their links, and so their hashes, stay.
pub fn prune(db: &Connection, sandbox: &mut Sandbox, anchor: &Anchor, ids: &[i64]) -> Result<Head> {
    let mut writer = Writer::open(db, sandbox, anchor, Chain::Decisions)?;
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    let mut delete = db.prepare("DELETE FROM decisions WHERE id = ?")?;
    let mut ranges: Vec<(i64, i64)> = Vec::new();
    for id in ids {
        // A row that was already gone must stay unaccounted for.
        if delete.execute([id])? > 0 {
            match ranges.last_mut().filter(|(_, last)| last + 1 == id) {
                Some((_, last)) => *last = id,
                None => ranges.push((id, id)),
            }
        }
    }
    ranges.chunks(RANGES_PER_LINK).try_for_each(|rows| writer.note("pruned", json!({ "rows": rows })))?;
    Ok(writer.tail.head)
}

/// Moves the anchor up to `head`, which must be durable by now, and now and then saves the per-user copy.
/// Call it outside any transaction.
pub fn anchor(repository: &Repository, sandbox: &mut Sandbox, head: &Head) -> Result<()> {
    let mut turn = Turn::take(repository, sandbox)?;
    turn.saves_copy = head.seq == 1 || copy::is_due(repository, &turn.location);
    // The caller's store may have been deleted under it, and restored without that link.
    let is_there = Store::read(repository, |db| Ok(holds(db, Chain::Decisions, head)))? == Some(true);
    if is_there { advance(&mut turn, head) } else { Ok(()) }
}

fn advance(turn: &mut Turn, head: &Head) -> Result<()> {
    if turn.anchor.head(Chain::Decisions).is_some_and(|anchored| anchored.seq >= head.seq) {
        return Ok(());
    }
    turn.anchor.set_head(Chain::Decisions, head);
    turn.save()
}

/// Records any break, and anchors the chain if all of it can be made durable.
pub(crate) fn anchor_all(turn: &mut Turn) -> Result<()> {
    let mut store = turn.store()?;
    let head = store.write(|db| Ok(Writer::open(db, turn.sandbox, &turn.anchor, Chain::Decisions)?.tail.head))?;
    // Hooks commit to the write-ahead log without a sync. Without such a log, both counts are -1.
    let (is_busy, logged, copied): (bool, i64, i64) =
        store.connection().query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.try_into())?;
    if !is_busy && logged == copied { advance(turn, &head) } else { Ok(()) }
}
