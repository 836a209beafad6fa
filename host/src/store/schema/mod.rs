//! The store's layout: the Python release's, plus our own tables and nullable columns.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::has_table;

/// The Python release creates nothing in a store that claims this `schema_version`.
const SHARED_VERSION: i64 = 17;
/// Our additions, in `PRAGMA user_version`.
const OWN_VERSION: i64 = 2;

/// It can be run again, to put back a table that someone has dropped.
pub const SEALS: &str = include_str!("seals.sql");
const LAYOUT: [&str; 4] = [include_str!("shared.sql"), include_str!("seeds.sql"), include_str!("hooks.sql"), SEALS];

/// Whether there are tables to read. A newer layout is an error.
pub fn exists(db: &Connection) -> Result<bool> {
    Ok(versions(db)?.0.is_some())
}

pub fn is_up_to_date(db: &Connection) -> Result<bool> {
    Ok(versions(db)? == (Some(SHARED_VERSION), OWN_VERSION))
}

/// Must run under the write lock.
pub fn bring_up_to_date(db: &Connection) -> Result<()> {
    if is_up_to_date(db)? {
        return Ok(());
    }
    if db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
        migrate(db)?;
    } else {
        create(db)?;
    }
    db.execute_batch(&format!(
        "DELETE FROM schema_version; INSERT INTO schema_version VALUES ({SHARED_VERSION}); PRAGMA user_version = {OWN_VERSION}"
    ))?;
    Ok(())
}

fn versions(db: &Connection) -> Result<(Option<i64>, i64)> {
    let own = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let shared = match has_table(db, "schema_version")? {
        true => db.query_row("SELECT max(version) FROM schema_version", [], |row| row.get(0))?,
        false => None,
    };
    ensure!(own <= OWN_VERSION && shared <= Some(SHARED_VERSION), "a newer release of Doberman wrote it; upgrade");
    Ok((shared, own))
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
    let wanted = Connection::open_in_memory()?;
    create(&wanted)?;
    let mut objects =
        wanted.prepare("SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid")?;
    for object in objects.query_map([], |row| <(String, String)>::try_from(row))? {
        let (name, definition) = object?;
        if db.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([&name])? {
            add_missing_columns(db, &wanted, &name)?;
        } else {
            db.execute_batch(&definition)?;
        }
    }
    // The oldest releases stored destinations in clear.
    db.execute_batch(
        "DELETE FROM baseline_counts WHERE feature_key GLOB 'destination:*' AND feature_key NOT GLOB 'destination:hmac:*'",
    )?;
    Ok(())
}

fn add_missing_columns(db: &Connection, wanted: &Connection, table: &str) -> Result<()> {
    let mut columns = wanted
        .prepare_cached("SELECT name, type || coalesce(' DEFAULT ' || dflt_value, '') FROM pragma_table_info(?)")?;
    for column in columns.query_map([table], |row| <(String, String)>::try_from(row))? {
        let (name, definition) = column?;
        if db.column_exists(None, table, name.as_str())? {
            continue;
        }
        db.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {name} {definition}"))?;
        for source in ["last_seen", "ts", "updated_at"] {
            if name == "last_touched" && db.column_exists(None, table, source)? {
                db.execute_batch(&format!("UPDATE {table} SET last_touched = {source}"))?;
            }
        }
    }
    Ok(())
}
