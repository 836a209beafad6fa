//! The per-user copy of `.doberman/`.
//!
//! Sealed rows are copied once, as their links appear, so the work follows the new rows and a later edit in the
//! checkout never reaches the copy.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};

use super::seals::rows::OUTCOME;
use super::seals::tail::Tail;
use super::seals::{Anchor, Chain};
use super::store::{self, baselines};
use super::{DOCUMENT, Database, Location, PIN, ROLE, Repository, migration, project, transfer};
use crate::base::key::Key;
use crate::os::whole_file::{self, Draft};
use crate::os::{self, path_id, small_file};

const FILES: [&str; 3] = [DOCUMENT, ROLE, PIN];
/// Holds the anchor's count of saves when the copy was last brought up to date.
const STAMP: &str = "turn";
/// Hooks move the anchor every dozen calls or so. They also save once the copy is this far behind, or this old.
const MOST_TURNS_BEHIND: u64 = 32;
const LONGEST_WAIT: Duration = Duration::from_mins(1);
/// Hooks only add to these. They are copied whole after a seed, an undo or a reset.
const BULK_TABLES: [&str; 2] = ["taught_calls", "seed_entities"];

/// What may have changed in the store since the copy was made.
#[derive(Clone, Copy, PartialEq)]
pub enum News {
    /// Nothing, unless a chain has grown.
    Sealed,
    Anything,
}

pub fn folder(root: &Path) -> Result<PathBuf> {
    Ok(os::user_dir()?.join("copies").join(path_id(root)))
}

/// The path that this very folder had when it was last saved. After a move and a deletion, nothing else tells.
pub(super) fn last_root(root: &Path) -> Option<PathBuf> {
    small_file::read_text(signpost(root)?).ok().map(PathBuf::from)
}

fn signpost(root: &Path) -> Option<PathBuf> {
    Some(Anchor::path(root).ok()?.with_file_name(format!("{}.root", os::folder_identity(root)?)))
}

/// Whether `root` had a policy of its own when it was last saved.
pub fn has_policy(root: &Path) -> bool {
    folder(root).is_ok_and(|copy| [DOCUMENT, ROLE].iter().any(|name| copy.join(name).exists()))
}

/// Records that live in the user's folder already need none.
fn is_needed(repository: &Repository, location: &Location) -> bool {
    let is_outside = || Repository::outside(PathBuf::new()).is_ok_and(|outside| outside.root() == repository.root());
    !location.is_on_copy() && !is_outside()
}

/// By how many saves of the anchor the copy lags, and for how long it has not been saved.
fn lag(repository: &Repository, location: &Location) -> Option<(u64, Duration)> {
    if !is_needed(repository, location) {
        return Some((0, Duration::ZERO));
    }
    let stamp = folder(repository.root()).ok()?.join(STAMP);
    let turn: u64 = small_file::read_text(&stamp).ok()?.parse().ok()?;
    Some((location.view.turn.abs_diff(turn), fs::metadata(stamp).ok()?.modified().ok()?.elapsed().ok()?))
}

pub fn is_current(repository: &Repository, location: &Location) -> bool {
    lag(repository, location).is_some_and(|(turns, _)| turns == 0)
}

pub fn is_due(repository: &Repository, location: &Location) -> bool {
    lag(repository, location).is_none_or(|(turns, age)| turns >= MOST_TURNS_BEHIND || age >= LONGEST_WAIT)
}

pub fn update(repository: &Repository, news: News) -> Result<()> {
    // A folder that has just been deleted, or put back, must not pass its losses on.
    let location = repository.locate(Key::load()?.as_ref());
    if !location.is_settled() || !is_needed(repository, &location) {
        return Ok(());
    }
    let copy = folder(repository.root())?;
    let run = || -> Result<()> {
        let _lock = os::lock_private_dir(&copy)?;
        FILES.iter().try_for_each(|name| mirror(&location.folder.join(name), &copy.join(name)))?;
        project::remember(repository.root(), &copy)?;
        let save = |database: Database| {
            let (source, target) = (location.path(database), database.in_copy(&copy));
            if !source.exists() || (target.exists() && extend(&source, &target, database, news).unwrap_or(false)) {
                return Ok(());
            }
            transfer::vacuum(&source, &target)
        };
        // One that is damaged must not keep the other from being saved.
        save(Database::Catalogue).and(save(Database::Store))?;
        let root = repository.root();
        if let Some(signpost) = signpost(root).filter(|_| last_root(root).as_deref() != Some(root)) {
            Draft::private(&signpost, location.view.root.as_bytes())?.commit_unsynced()?;
        }
        Ok(Draft::private(&copy.join(STAMP), location.view.turn.to_string().as_bytes())?.commit_unsynced()?)
    };
    run().with_context(|| format!("could not save the copy in {}", copy.display()))
}

/// A file that cannot be read leaves the copy as it was.
fn mirror(source: &Path, target: &Path) -> Result<()> {
    match (small_file::read(source), small_file::read(target).ok()) {
        (Ok(text), copied) if copied.as_ref() != Some(&text) => whole_file::replace(target, &text)?,
        (Err(_), Some(_)) if source.symlink_metadata().is_err() => fs::remove_file(target)?,
        _ => {}
    }
    Ok(())
}

/// A file that the checkout has, from git or a backup, is the user's and stays. Floors hold what it lowers.
pub(super) fn restore_files(copy: &Path, repository: &Repository) -> Result<()> {
    for name in FILES.into_iter().filter(|name| repository.state_dir().join(name).symlink_metadata().is_err()) {
        if let Ok(text) = small_file::read(copy.join(name)) {
            whole_file::create(&repository.writable(name)?, &text)?;
        }
    }
    Ok(())
}

/// Returns false if the source does not go on from the copy, as after a reseal or a new layout.
fn extend(source: &Path, target: &Path, database: Database, news: News) -> Result<bool> {
    let mut db = store::open_for_writing(source)?;
    db.execute("ATTACH CAST(? AS TEXT) AS copy", [target.as_os_str().as_encoded_bytes()])?;
    db.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA copy.synchronous = NORMAL")?;
    // It reads one view of the source, and takes no write lock there.
    let db = db.transaction()?;
    if differs(&db, "SELECT sql FROM {}.sqlite_schema")? {
        return Ok(false);
    }
    let mut ends = Vec::new();
    for &chain in database.chains() {
        let newest = format!("SELECT seq, hash FROM copy.{} ORDER BY seq DESC", chain.seals());
        let (seq, hash): (i64, Vec<u8>) =
            db.query_row(&newest, [], |row| row.try_into()).optional()?.unwrap_or_default();
        let same = format!("SELECT 1 FROM main.{} WHERE seq = ? AND hash = ?", chain.seals());
        if seq > 0 && !db.prepare(&same)?.exists((seq, hash))? {
            return Ok(false);
        }
        ends.push((chain, seq, Tail::read(&db, chain)?.head.seq > seq.unsigned_abs()));
    }
    if !ends.iter().any(|&(.., has_grown)| has_grown) && (news == News::Sealed || database == Database::Catalogue) {
        return Ok(true);
    }
    if database == Database::Store {
        copy_unsealed(&db)?;
    }
    ends.into_iter().try_for_each(|(chain, seq, _)| copy_chain(&db, chain, seq))?;
    replace_table(&db, "sqlite_sequence")?;
    db.commit()?;
    Ok(true)
}

/// Copies the links that follow number `after`, and does to the rows what they tell of.
fn copy_chain(db: &Connection, chain: Chain, after: i64) -> Result<()> {
    let (table, seals) = (chain.table(), chain.seals());
    let links = format!("FROM main.{seals} WHERE seq > {after}");
    let sealed = format!("FROM main.{table} WHERE id IN (SELECT row_id {links} AND kind != 'outcome')");
    db.execute_batch(&format!(
        "INSERT OR REPLACE INTO copy.{table} SELECT * {sealed}; INSERT INTO copy.{seals} SELECT * {links}"
    ))?;
    let outcome = OUTCOME.join(", ");
    Ok(db.execute_batch(&match chain {
        Chain::Timeline => format!(
            "INSERT OR IGNORE INTO copy.policy_versions SELECT * FROM main.policy_versions WHERE version IN (SELECT version {sealed})"
        ),
        Chain::Ledger => String::new(),
        Chain::Decisions => format!(
            "UPDATE copy.decisions AS old SET ({outcome}) = (SELECT {outcome} FROM main.decisions WHERE id = old.id)
                 WHERE id IN (SELECT row_id {links} AND kind = 'outcome');
             INSERT OR IGNORE INTO copy.taught_calls SELECT mark.* FROM main.decisions CROSS JOIN main.taught_calls AS mark
                 ON entity = substr(entity_id, 6, 16) AND call = unhex(substr(call_fp, 6, 32)) WHERE id IN (SELECT row_id {links});
             DELETE FROM copy.decisions WHERE id IN (
                 SELECT gone.id FROM (SELECT note {links} AND kind = 'pruned') CROSS JOIN json_each(note, '$.rows') AS run
                 CROSS JOIN copy.decisions AS gone ON gone.id BETWEEN run.value ->> 0 AND run.value ->> 1)"
        ),
    })?)
}

/// Each baseline that has changed, and the working tables. Neither grows with the log.
fn copy_unsealed(db: &Connection) -> Result<()> {
    let summary = "SELECT entity_id, count(*), total(count), max(last_touched) FROM {}.baseline_counts GROUP BY 1";
    let [ours, copied] = ["main", "copy"].map(|schema| summary.replace("{}", schema));
    let changed = texts(
        db,
        &format!("SELECT entity_id FROM ({ours} EXCEPT {copied}) UNION SELECT entity_id FROM ({copied} EXCEPT {ours})"),
    )?;
    let is_bulk = differs(db, "SELECT * FROM {}.seeds")?
        || db
            .prepare("SELECT entity_id FROM copy.baseline_counts EXCEPT SELECT entity_id FROM main.baseline_counts")?
            .exists([])?;
    for table in baselines::TABLES {
        let columns = texts(db, &format!("SELECT name FROM pragma_table_info('{table}', 'main')"))?.join(", ");
        // Hooks never rewrite a score, and scores are most of a baseline.
        let not_in = |schema| match table {
            "score_history" if !is_bulk => {
                format!("AND id NOT IN (SELECT id FROM {schema}.{table} WHERE entity_id = ?1)")
            }
            _ => String::new(),
        };
        let mut delete = db.prepare(&format!("DELETE FROM copy.{table} WHERE entity_id = ?1 {}", not_in("main")))?;
        // Baselines are listed in the order of their rows.
        let mut insert = db.prepare(&format!(
            "INSERT OR REPLACE INTO copy.{table} (rowid, {columns}) SELECT rowid, * FROM main.{table} WHERE entity_id = ?1 {}",
            not_in("copy")
        ))?;
        changed.iter().try_for_each(|entity| delete.execute([entity]).and(insert.execute([entity])).map(drop))?;
    }
    db.execute_batch(
        "DELETE FROM copy.shapes AS old WHERE NOT EXISTS (SELECT 1 FROM main.shapes WHERE entity = old.entity AND shape = old.shape);
         INSERT OR REPLACE INTO copy.shapes SELECT * FROM main.shapes EXCEPT SELECT * FROM copy.shapes",
    )?;
    let chains = Database::Store.chains().iter().flat_map(|chain| [chain.table(), chain.seals()]);
    let skipped: Vec<&str> = (chains.chain(baselines::TABLES).chain(["shapes"]).chain(migration::RETIRED_TABLES))
        .chain(BULK_TABLES.into_iter().filter(|_| !is_bulk))
        .collect();
    let tables = texts(db, "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")?;
    tables.iter().filter(|table| !skipped.contains(&table.as_str())).try_for_each(|table| replace_table(db, table))
}

fn replace_table(db: &Connection, table: &str) -> Result<()> {
    let table = format!("\"{}\"", table.replace('"', "\"\""));
    Ok(db.execute_batch(&format!("DELETE FROM copy.{table}; INSERT INTO copy.{table} SELECT * FROM main.{table}"))?)
}

/// Whether a query, with `{}` for its database, gives other rows in the copy.
fn differs(db: &Connection, query: &str) -> Result<bool> {
    let [ours, copied] = ["main", "copy"].map(|schema| query.replace("{}", schema));
    let either = format!("SELECT * FROM ({ours} EXCEPT {copied}) UNION ALL SELECT * FROM ({copied} EXCEPT {ours})");
    Ok(db.prepare(&either)?.exists([])?)
}

fn texts(db: &Connection, query: &str) -> Result<Vec<String>> {
    Ok(db.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}
