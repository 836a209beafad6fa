//! Grants that let a role reach outside its scope for a while.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use crate::base::stamp::Stamp;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Elevation {
    pub id: String,
    pub scope_glob: String,
    pub expires_at: String,
    pub single_use: bool,
    #[serde(skip)]
    pub task: Option<String>,
}

/// Oldest first.
pub fn live(db: &Connection, now: Stamp) -> Result<Vec<Elevation>> {
    let mut query = db.prepare_cached(
        "SELECT id, scope_glob, expires_at, single_use, task_id FROM elevations
         WHERE NOT revoked AND NOT (single_use AND used) ORDER BY granted_at",
    )?;
    let rows = query.query_map([], |row| {
        let (id, scope_glob, expires_at, single_use, task) = row.try_into()?;
        Ok(Elevation { id, scope_glob, expires_at, single_use, task })
    })?;
    let mut elevations: Vec<Elevation> = rows.collect::<Result<_, _>>()?;
    elevations.retain(|elevation| elevation.expires_at.parse().is_ok_and(|end: Stamp| end > now));
    Ok(elevations)
}

/// Returns the grant's id.
pub fn grant(db: &Connection, glob: &str, task: &str, now: Stamp, until: Stamp) -> Result<String> {
    let id = super::random_id()?;
    db.execute(
        "INSERT INTO elevations (id, scope_glob, task_id, granted_at, expires_at) VALUES (?, ?, ?, ?, ?)",
        [&id, glob, task, &now.to_string(), &until.to_string()],
    )?;
    Ok(id)
}

/// Returns whether there was such a grant.
pub fn revoke(db: &Connection, id: &str) -> Result<bool> {
    Ok(db.execute("UPDATE elevations SET revoked = 1 WHERE id = ?", [id])? > 0)
}
