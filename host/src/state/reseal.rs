//! Starting every chain again, over the rows as they are.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::Connection;

use super::catalogue;
use super::ledger::UNTRUSTED;
use super::seals::{Chain, Turn, Writer, rows};
use crate::sandbox::Sandbox;

/// Only the ledger's rows that the anchor holds as approved are sealed as trusted.
pub fn restart_chains(turn: &mut Turn) -> Result<()> {
    let mut store = turn.store()?;
    let Turn { repository, sandbox, anchor, .. } = turn;
    let mut restart = |db: &Connection, chain, trusted: Option<BTreeSet<i64>>| -> Result<_> {
        let mut writer = Writer::restart(db, sandbox, anchor, chain)?;
        writer.seal_rest(|id| ("resealed", trusted.as_ref().filter(|ids| !ids.contains(&id)).map(|_| UNTRUSTED)))?;
        if chain != Chain::Decisions {
            db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [chain.table()])?;
            db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (chain.table(), writer.tail.last_row.max(0)))?;
        }
        Ok(writer.tail)
    };
    let timeline = catalogue::write(repository, |db| {
        restart(db, Chain::Timeline, None).and_then(|tail| tidy_versions(db).map(|()| tail))
    })?;
    let [ledger, decisions] = store.write(|db| {
        // A row that was edited or forged must not come to look approved.
        let standing = approved_rows(db)?.into_iter().filter(|(_, approval)| anchor.body.approved.contains(approval));
        Ok([
            restart(db, Chain::Ledger, Some(standing.map(|(id, _)| id).collect()))?,
            restart(db, Chain::Decisions, None)?,
        ])
    })?;
    anchor.body.ledger_row = ledger.last_row.max(0);
    anchor.body.recorded = None;
    [timeline, ledger, decisions].iter().for_each(|tail| anchor.set_head(tail.chain, &tail.head));
    turn.save()
}

/// The id, the rule and the state of each approved row.
pub fn approved_rows(db: &Connection) -> Result<Vec<(i64, (String, String))>> {
    let mut query = db.prepare("SELECT id, rule_id, to_state FROM policy_changes WHERE approved IS 1")?;
    let text = |row: &rusqlite::Row, column| rows::text(row, column).unwrap_or_default();
    Ok(query.query_map([], |row| Ok((row.get(0)?, (text(row, 1), text(row, 2)))))?.collect::<Result<_, _>>()?)
}

/// No seal covers a version, whose id does that. One that is not what it claims, or was never in force, is dropped.
fn tidy_versions(db: &Connection) -> Result<()> {
    let mut sandbox = Sandbox::new(None)?;
    let mut query = db.prepare("SELECT rowid, version, canonical FROM policy_versions")?;
    let versions = query.query_map([], |row| Ok((row.get(0)?, rows::text(row, 1), rows::text(row, 2))))?;
    for (row, version, canonical) in versions.collect::<Result<Vec<(i64, _, _)>, _>>()? {
        if !sandbox.is_version(&version.unwrap_or_default(), &canonical.unwrap_or_default())? {
            db.execute("DELETE FROM policy_versions WHERE rowid = ?", [row])?;
        }
    }
    db.execute("DELETE FROM policy_versions WHERE version NOT IN (SELECT version FROM policy_observations)", [])?;
    Ok(())
}
