//! `.doberman/policies.db`: each version once, and the timeline of when each was in force.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::seals::{Anchor, AnchorState, Chain, Turn, Writer, rows};
use super::store::{self, has_table};
use super::{Database, Repository};
use crate::base::error::UserError;
use crate::base::names::ENGINE_PREFIX;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::Resolved;
use crate::sandbox::Sandbox;

pub const FILE: &str = "policies.db";
const LAYOUT: &str = include_str!("catalogue.sql");
const PREFIX: &str = "pv1:";
const SHORTEST_PREFIX: usize = 8;
const ENGINE_OF: &str = "CASE WHEN json_valid(canonical) THEN json_extract(canonical, '$.engine') END";

#[derive(Clone, Copy)]
pub enum Origin {
    Observed,
    /// A save, with the `ts` of the ledger rows that it wrote.
    Change(Option<Stamp>),
}

pub struct Version {
    pub id: String,
    pub canonical: String,
}

pub struct Listed {
    pub version: String,
    pub first_seen: String,
    pub engine: Option<String>,
    pub schema: Option<i64>,
    /// The time and the origin of the version's newest observation.
    pub in_force_since: Option<String>,
    pub origin: Option<String>,
}

pub struct Observation {
    pub ts: String,
    pub version: String,
    pub origin: String,
    pub ledger_ts: Option<String>,
}

fn path(repository: &Repository) -> PathBuf {
    repository.location().path(Database::Catalogue)
}

/// Runs `work` on one consistent view. It creates nothing, and gives `None` if there is no catalogue.
pub fn read<T>(repository: &Repository, work: impl FnOnce(&Connection) -> Result<T>) -> Result<Option<T>> {
    let path = path(repository);
    let Some(mut connection) = repository.location().read(Database::Catalogue)? else {
        return Ok(None);
    };
    let view = connection.transaction()?;
    let run = || if exists(&view)? { work(&view).map(Some) } else { Ok(None) };
    run().map_err(|error| if error.is::<rusqlite::Error>() { error.context(path.display().to_string()) } else { error })
}

fn exists(db: &Connection) -> Result<bool> {
    if has_table(db, "schema_version")? {
        let is_newer = db.prepare("SELECT 1 FROM schema_version WHERE version > 1")?.exists([])?;
        ensure!(!is_newer, "a newer release of Doberman wrote {FILE}; upgrade");
    }
    Ok(db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?)
}

/// Runs `work` under the write lock, and commits all of it or none. Call it during a [`Turn`].
pub(crate) fn write<T>(repository: &Repository, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let path = repository.location().writable(repository, Database::Catalogue)?;
    let run = || -> Result<T> {
        let mut connection = store::open_for_writing(&path)?;
        // A reseal drops versions that observations still name.
        connection.pragma_update(None, "foreign_keys", false)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        exists(&transaction)?;
        transaction.execute_batch(LAYOUT)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    };
    run().with_context(|| path.display().to_string())
}

/// Changes whenever anyone writes the file.
fn file_state(repository: &Repository) -> Option<String> {
    let metadata = fs::metadata(path(repository)).ok()?;
    let modified = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {}", metadata.len(), modified.as_nanos()))
}

/// Whether `version` was the last to be recorded, and the file has not been written since.
pub fn is_newest(repository: &Repository, anchor: &Anchor, version: &str) -> bool {
    let recorded = anchor.body.recorded.as_ref().filter(|_| anchor.state == AnchorState::Valid);
    recorded.is_some_and(|(newest, state)| newest == version && file_state(repository).as_ref() == Some(state))
}

pub fn has(repository: &Repository, version: &str) -> Result<bool> {
    Ok(read(repository, |db| is_stored(db, version))?.unwrap_or(false))
}

fn is_stored(db: &Connection, version: &str) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM policy_versions WHERE version = ?")?.exists([version])?)
}

/// Stores a version, and observes it unless it is the newest already.
pub fn record(turn: &mut Turn, resolved: &Resolved, origin: Origin, seen_at: Stamp) -> Result<()> {
    let Resolved { version, canonical, .. } = resolved;
    if is_newest(turn.repository, &turn.anchor, version) {
        return Ok(());
    }
    let head = write(turn.repository, |db| {
        let mut writer = Writer::open(db, turn.sandbox, &turn.anchor, Chain::Timeline)?;
        let newest = newest(db)?;
        let was_overtaken = newest.as_ref().is_some_and(|newest| newest.ts.parse().is_ok_and(|ts: Stamp| ts > seen_at));
        let ts = if was_overtaken { Stamp::now() } else { seen_at }.to_string();
        if !is_stored(db, version)? {
            db.execute(
                "INSERT INTO policy_versions (version, canonical, first_seen) VALUES (?1, ?2,
                 coalesce((SELECT ts FROM policy_observations WHERE version = ?1 ORDER BY id), ?3))",
                (version, canonical, &ts),
            )?;
        }
        if newest.is_none_or(|newest| newest.version != *version) {
            let (origin, ledger_ts) = match origin {
                Origin::Observed => ("observed", None),
                Origin::Change(ledger_ts) => ("change", ledger_ts.map(|ts| ts.to_string())),
            };
            db.execute(
                "INSERT INTO policy_observations (ts, version, origin, ledger_ts) VALUES (?, ?, ?, ?)",
                (&ts, version, origin, ledger_ts),
            )?;
            writer.seal_from(db.last_insert_rowid())?;
        }
        Ok(writer.tail.head)
    })?;
    turn.anchor.set_head(Chain::Timeline, &head);
    turn.anchor.body.recorded = file_state(turn.repository).map(|state| (version.clone(), state));
    turn.save()
}

fn observation(row: &rusqlite::Row) -> rusqlite::Result<Observation> {
    let [ts, version, origin] = [0, 1, 2].map(|column| rows::text(row, column).unwrap_or_default());
    Ok(Observation { ts, version, origin, ledger_ts: rows::text(row, 3) })
}

pub fn newest(db: &Connection) -> Result<Option<Observation>> {
    let query = "SELECT ts, version, origin, ledger_ts FROM policy_observations ORDER BY id DESC";
    Ok(db.query_row(query, [], observation).optional()?)
}

/// Oldest first.
pub fn timeline(db: &Connection) -> Result<Vec<Observation>> {
    let mut query = db.prepare("SELECT ts, version, origin, ledger_ts FROM policy_observations ORDER BY id")?;
    Ok(query.query_map([], observation)?.collect::<Result<_, _>>()?)
}

/// The latest observation at or before a time. Of two at one instant, the later row counts.
pub fn at(db: &Connection, time: Stamp) -> Result<Option<Observation>> {
    let dated = timeline(db)?.into_iter().filter_map(|seen| Some((seen.ts.parse::<Stamp>().ok()?, seen)));
    Ok(dated.filter(|(ts, _)| *ts <= time).max_by_key(|(ts, _)| *ts).map(|(_, seen)| seen))
}

/// By `first_seen`, newest first.
pub fn list(db: &Connection) -> Result<Vec<Listed>> {
    let mut query = db.prepare(&format!(
        "SELECT version, first_seen, {ENGINE_OF},
                CASE WHEN json_valid(canonical) THEN json_extract(canonical, '$.schema') END, ts, origin
         FROM policy_versions
         LEFT JOIN (SELECT version, ts, origin, max(id) FROM policy_observations GROUP BY version) USING (version)
         ORDER BY version"
    ))?;
    let listed = query.query_map([], |row| {
        Ok(Listed {
            version: rows::text(row, 0).unwrap_or_default(),
            first_seen: rows::text(row, 1).unwrap_or_default(),
            engine: rows::text(row, 2),
            schema: row.get(3).ok(),
            in_force_since: rows::text(row, 4),
            origin: rows::text(row, 5),
        })
    })?;
    let mut listed: Vec<Listed> = listed.collect::<Result<_, _>>()?;
    listed.sort_by_cached_key(|listed| std::cmp::Reverse(listed.first_seen.parse::<Stamp>().ok()));
    Ok(listed)
}

/// The one version whose id starts with `prefix`. Content that has another id is an error.
pub fn find(repository: &Repository, sandbox: &mut Sandbox, prefix: &str) -> Result<Version> {
    let lower = prefix.trim().to_ascii_lowercase();
    let digits = lower.strip_prefix(PREFIX).unwrap_or(&lower);
    ensure!(
        (SHORTEST_PREFIX..=64).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
        UserError::usage(format!(
            "a version is given as {SHORTEST_PREFIX} to 64 hex digits, with or without `{PREFIX}`"
        ))
    );
    let found = read(repository, |db| {
        let mut query = db.prepare("SELECT version, canonical FROM policy_versions WHERE version GLOB ?")?;
        let found = query.query_map([format!("{PREFIX}{digits}*")], |row| {
            Ok(Version { id: row.get(0)?, canonical: rows::text(row, 1).unwrap_or_default() })
        })?;
        Ok(found.collect::<Result<Vec<_>, _>>()?)
    })?;
    let [version] = <[Version; 1]>::try_from(found.unwrap_or_default()).map_err(|found| match found.len() {
        0 => UserError::new("no policy version has that id")
            .hint("run `doberman policy-versions` to list the recorded ones"),
        count => UserError::new(format!("that prefix fits {count} versions")).hint("give more characters of the id"),
    })?;
    ensure!(
        sandbox.is_version(&version.id, &version.canonical)?,
        UserError::new(format!("the stored content no longer hashes to {}", version.id))
            .hint("run `doberman policy-versions --verify` to see what else was altered")
    );
    Ok(version)
}

/// The id of the policy on disk, as the release that recorded the newest version would give it.
pub fn comparable_id(sandbox: &mut Sandbox, resolved: &Resolved, recorded_engine: Option<&str>) -> Result<String> {
    match recorded_engine.filter(|engine| !engine.starts_with(ENGINE_PREFIX)) {
        Some(engine) => sandbox.version_under(&resolved.canonical, engine),
        None => Ok(resolved.version.clone()),
    }
}

/// Whether there is a timeline, and the policy on disk is not the one at its end.
pub fn has_drifted(turn: &mut Turn, resolved: &Resolved) -> Result<bool> {
    let drifted = read(turn.repository, |db| {
        let Some(newest) = newest(db)? else {
            return Ok(false);
        };
        let query = format!("SELECT {ENGINE_OF} FROM policy_versions WHERE version = ?");
        let engine = db.query_row(&query, [&newest.version], |row| Ok(rows::text(row, 0))).optional()?.flatten();
        Ok(comparable_id(turn.sandbox, resolved, engine.as_deref())? != newest.version)
    })?;
    Ok(drifted.unwrap_or(false))
}
