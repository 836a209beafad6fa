//! The pinned definitions of MCP tools. A row's `tool_name` is `SERVER/NAME`, so one server cannot
//! move another's pins, and migrated rows, which have no server, are left alone.

use anyhow::Result;
use rusqlite::Connection;

use crate::base::stamp::Stamp;

pub struct Pin {
    pub server: String,
    pub tool: String,
    pub pinned: String,
    /// The fingerprint that was listed last, while it differs.
    pub seen: Option<String>,
    pub changed_at: Option<String>,
}

/// Pins a new tool, or notes how a known one is listed now. Returns whether it differs from its pin.
pub fn see(db: &Connection, server: &str, tool: &str, fingerprint: &str, now: Stamp) -> Result<bool> {
    let mut upsert = db.prepare_cached(
        "INSERT INTO tool_pins (tool_name, pinned_fp, pinned_at) VALUES (?1 || '/' || ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET last_seen_fp = nullif(?3, pinned_fp),
         changed_at = CASE ?3 WHEN pinned_fp THEN NULL WHEN last_seen_fp THEN changed_at ELSE ?4 END
         RETURNING last_seen_fp IS NOT NULL",
    )?;
    Ok(upsert.query_row([server, tool, fingerprint, &now.to_string()], |row| row.get(0))?)
}

pub fn has_changed(db: &Connection, server: &str, tool: &str) -> Result<bool> {
    let changed = "SELECT 1 FROM tool_pins WHERE tool_name = ? || '/' || ? AND last_seen_fp != pinned_fp";
    Ok(db.prepare_cached(changed)?.exists([server, tool])?)
}

pub fn list(db: &Connection) -> Result<Vec<Pin>> {
    let mut query = db.prepare("SELECT tool_name, pinned_fp, last_seen_fp, changed_at FROM tool_pins ORDER BY 1")?;
    let mut pins = Vec::new();
    for row in query.query_map([], |row| <(String, _, _, _)>::try_from(row))? {
        let (name, pinned, seen, changed_at) = row?;
        if let Some((server, tool)) = name.split_once('/') {
            pins.push(Pin { server: server.to_owned(), tool: tool.to_owned(), pinned, seen, changed_at });
        }
    }
    Ok(pins)
}

/// Moves a pin to what it had seen, and makes the tool unfamiliar. Returns false if it has changed again.
pub fn accept(db: &Connection, pin: &Pin, now: Stamp) -> Result<bool> {
    let moved = db.execute(
        "UPDATE tool_pins SET pinned_fp = last_seen_fp, last_seen_fp = NULL, changed_at = NULL, pinned_at = ?
         WHERE tool_name = ? || '/' || ? AND last_seen_fp = ?",
        (now.to_string(), &pin.server, &pin.tool, &pin.seen),
    )?;
    db.execute("DELETE FROM baseline_counts WHERE feature_key = 'tool:' || ?", [&pin.tool])?;
    Ok(moved > 0)
}
