//! The store's layout, and how an older one becomes it.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::has_table;
use crate::state::migration::RETIRED_TABLES;

/// In `PRAGMA user_version`. The Python release left 0 there, and 0.1 left 1.
const VERSION: i64 = 3;
/// The Python release's own count, in its table `schema_version`.
const LAST_PYTHON_VERSION: i64 = 17;

/// It can be run again, to put back a table that someone has dropped.
pub const SEALS: &str = include_str!("seals.sql");
const LAYOUT: [&str; 4] = [include_str!("records.sql"), include_str!("seeds.sql"), include_str!("hooks.sql"), SEALS];

/// A newer layout is an error.
pub fn is_up_to_date(db: &Connection) -> Result<bool> {
    let version = version(db)?;
    let is_newer = version > VERSION
        || (version == 0
            && has_table(db, "schema_version")?
            && db.prepare("SELECT 1 FROM schema_version WHERE version > ?")?.exists([LAST_PYTHON_VERSION])?);
    ensure!(!is_newer, "a newer release of Doberman wrote it; upgrade");
    Ok(version == VERSION)
}

/// Whether it may hold rows that were never sealed.
pub fn is_from_earlier_release(db: &Connection) -> Result<bool> {
    Ok(version(db)? < 2)
}

/// Returns whether there are tables to read. What an older layout lacks then reads as empty, and the file stays as it is.
pub fn present(db: &Connection) -> Result<bool> {
    if is_up_to_date(db)? {
        return Ok(true);
    }
    if is_empty(db)? {
        return Ok(false);
    }
    db.execute_batch("PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY")?;
    let wanted = wanted()?;
    for (table, definition) in objects(&wanted, "table")? {
        if !has_table(db, &table)? {
            db.execute_batch(&definition.replacen("CREATE", "CREATE TEMP", 1))?;
            continue;
        }
        let nulls: String =
            missing_columns(db, &wanted, &table)?.iter().map(|(name, _)| format!(", NULL AS {name}")).collect();
        if !nulls.is_empty() {
            let needs_rowid =
                !definition.ends_with("WITHOUT ROWID") && !db.column_exists(None, table.as_str(), "id")?;
            let rowid = if needs_rowid { ", rowid AS rowid" } else { "" };
            db.execute_batch(&format!("CREATE TEMP VIEW {table} AS SELECT *{nulls}{rowid} FROM main.{table}"))?;
        }
    }
    db.pragma_update(None, "query_only", true)?;
    Ok(true)
}

/// Must run under the write lock.
pub fn bring_up_to_date(db: &Connection) -> Result<()> {
    if is_up_to_date(db)? {
        return Ok(());
    }
    if is_empty(db)? {
        create(db)?
    } else {
        migrate(db)?
    }
    Ok(db.pragma_update(None, "user_version", VERSION)?)
}

fn version(db: &Connection) -> Result<i64> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn is_empty(db: &Connection) -> Result<bool> {
    Ok(!db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?)
}

fn wanted() -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    create(&db).map(|()| db)
}

/// The name and the definition of each table or index.
fn objects(db: &Connection, kind: &str) -> Result<Vec<(String, String)>> {
    let mut query = db.prepare("SELECT name, sql FROM sqlite_schema WHERE type = ? AND name NOT LIKE 'sqlite%'")?;
    Ok(query.query_map([kind], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

fn create(db: &Connection) -> Result<()> {
    Ok(LAYOUT.iter().try_for_each(|part| db.execute_batch(part))?)
}

/// Every older layout lacks only tables, indexes and nullable columns, which are added.
fn migrate(db: &Connection) -> Result<()> {
    if has_table(db, "baseline_counts")? && !db.column_exists(None, "baseline_counts", "entity_id")? {
        // Counts from before there were entities belong to none, but are still the user's.
        db.execute_batch("ALTER TABLE baseline_counts RENAME TO baseline_counts_without_entity")?;
    }
    let wanted = wanted()?;
    for (name, definition) in [objects(&wanted, "table")?, objects(&wanted, "index")?].concat() {
        if db.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([&name])? {
            add_missing_columns(db, &wanted, &name)?;
        } else {
            db.execute_batch(&definition)?;
        }
    }
    // Release 0.1 made these for the Python release's sake, and every hook would parse them.
    for table in RETIRED_TABLES {
        let is_unused =
            || anyhow::Ok(table == "schema_version" || !db.prepare(&format!("SELECT 1 FROM {table}"))?.exists([])?);
        if version(db)? == 1 && has_table(db, table)? && is_unused()? {
            db.execute_batch(&format!("DROP TABLE {table}"))?;
        }
    }
    // The Python release's reset and prune left the marks of what they forgot.
    db.execute_batch(
        "DELETE FROM taught_calls WHERE entity NOT IN (SELECT substr(entity_id, 6, 16) FROM baseline_counts)",
    )?;
    // The oldest releases stored destinations in clear.
    db.execute_batch(
        "DELETE FROM baseline_counts WHERE feature_key GLOB 'destination:*' AND feature_key NOT GLOB 'destination:hmac:*'",
    )?;
    Ok(())
}

/// Each with its definition.
fn missing_columns(db: &Connection, wanted: &Connection, table: &str) -> Result<Vec<(String, String)>> {
    let mut columns = wanted
        .prepare_cached("SELECT name, type || coalesce(' DEFAULT ' || dflt_value, '') FROM pragma_table_info(?)")?;
    let mut missing = Vec::new();
    for column in columns.query_map([table], |row| <(String, String)>::try_from(row))? {
        let (name, definition) = column?;
        if !db.column_exists(None, table, name.as_str())? {
            missing.push((name, definition));
        }
    }
    Ok(missing)
}

fn add_missing_columns(db: &Connection, wanted: &Connection, table: &str) -> Result<()> {
    for (name, definition) in missing_columns(db, wanted, table)? {
        db.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {name} {definition}"))?;
        for source in ["last_seen", "ts", "updated_at"] {
            if name == "last_touched" && db.column_exists(None, table, source)? {
                db.execute_batch(&format!("UPDATE {table} SET last_touched = {source}"))?;
            }
        }
    }
    Ok(())
}
