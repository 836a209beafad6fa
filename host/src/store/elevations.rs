//! Grants that let a role reach outside its scope for a while.

use anyhow::Result;
use rusqlite::Connection;

use crate::stamp::Stamp;

/// Single-use grants belong to the Python release's proxy, which spends them, so they are left out.
pub fn live_globs(db: &Connection, now: Stamp) -> Result<Vec<String>> {
    let mut query =
        db.prepare_cached("SELECT scope_glob, expires_at FROM elevations WHERE revoked = 0 AND single_use = 0")?;
    let grants: Vec<(String, String)> = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let is_live = |expires_at: &str| expires_at.parse::<Stamp>().is_ok_and(|expiry| now < expiry);
    Ok(grants.into_iter().filter(|(_, expires_at)| is_live(expires_at)).map(|(glob, _)| glob).collect())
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
