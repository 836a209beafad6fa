//! The elevations that `tune` granted up to 0.1.1. Nothing adds to them; those that are live count as allowances.

use anyhow::Result;
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use crate::base::stamp::Stamp;
use crate::base::terms::Terms;
use crate::state::ledger;
use crate::state::seals::Anchor;

pub struct Elevation {
    pub id: String,
    pub terms: Terms,
    pub end: Stamp,
    class: String,
}

/// Names `tune`'s proposal for a type of action on a class of paths.
pub fn proposal_id(action_type: &str, class: &str) -> String {
    hex::encode(&Sha256::digest(format!("{action_type}|{class}|role_out_of_scope"))[..5])
}

pub fn live(db: &Connection, now: Stamp) -> Result<Vec<Elevation>> {
    let mut query = db.prepare_cached(
        "SELECT id, scope_glob, expires_at, task_id FROM elevations WHERE NOT revoked AND NOT single_use AND task_id LIKE 'tune:%'",
    )?;
    let rows: Vec<(String, String, String, String)> =
        query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let read = |(id, class, end, task): (String, String, String, String)| {
        // A row has no column for the type of action, but its task names it.
        let mut types = ["file_read", "file_write", "file_delete"].into_iter();
        let action_type = types.find(|action_type| task.ends_with(&proposal_id(action_type, &class)))?;
        let end = end.parse().ok().filter(|end: &Stamp| *end > now.plus(jiff::SignedDuration::from_secs(1)))?;
        Some(Elevation { id, terms: Terms::of_class(action_type, &class)?, end, class })
    };
    Ok(rows.into_iter().filter_map(read).collect())
}

/// Only those that passed this user's gate, since a clone can bring a store.
pub fn approved(db: &Connection, anchor: &Anchor, now: Stamp) -> Result<Vec<Elevation>> {
    let mut approved = Vec::new();
    for elevation in live(db, now)? {
        if ledger::has_approved(db, anchor, &format!("standing_elevation:{}", elevation.class))? {
            approved.push(elevation);
        }
    }
    Ok(approved)
}

pub fn revoke(db: &Connection, id: &str) -> Result<()> {
    db.execute("UPDATE elevations SET revoked = 1 WHERE id = ?", [id])?;
    Ok(())
}
