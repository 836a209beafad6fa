//! The decision log as a stream of events, oldest first, from a position that outlasts what happens to the store.
//!
//! It follows the chain of seals and not the rows: ids are given out again after a restoration, and an outcome
//! changes its row, but a link is only ever added, under the write lock, and its hash names all before it.

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Connection, Row};
use serde::Deserialize;

use super::seals::{Anchor, rows};
use super::store::Store;
use super::store::decisions::{self, Logged};
use super::{Database, Repository};
use crate::base::key::Key;
use crate::base::stamp::Stamp;
use crate::os::FileState;

const PAGE_LINKS: usize = 256;
/// Hooks that wait for the store commit out of the order of their times, but by less than this.
/// A longer step back is the clock's.
const LONGEST_INVERSION_MICROS: i64 = 600_000_000;

/// All that has been read of one log.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    /// The number of the last link, or 0.
    pub seq: i64,
    /// The first bytes of its hash.
    pub hash: u32,
    /// The id of the last decision. It places the position among links that were made afresh for old rows.
    pub row: i64,
    /// The latest time of any event, in Unix microseconds. It places the position once its link is lost.
    pub newest: i64,
}

pub struct Event {
    pub kind: Kind,
    /// In Unix microseconds. An outcome has no time of its own, and takes that of what came before.
    pub at: i64,
    /// The hash of its link, in hex. Empty for a row of an earlier release that is yet to be sealed.
    pub link: String,
}

pub enum Kind {
    /// With the outcome that it had when it was sealed.
    Decision(Logged),
    /// The same, with a later outcome.
    Outcome(Logged),
    Gap(Gap),
}

pub enum Gap {
    Pruned { decisions: i64 },
    Restored,
    Break,
    Resealed,
}

/// A position, and the event that leads to it, if its link tells of one.
pub type Step = (Position, Option<Event>);

struct Link {
    seq: i64,
    hash: Vec<u8>,
    kind: String,
    row_id: Option<i64>,
    note: Note,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Note {
    at: Option<String>,
    auth_path: Option<String>,
    auth_result: Option<String>,
    human_confirmed: Option<i64>,
    /// The first and the last id of each run that was pruned.
    rows: Vec<(i64, i64)>,
}

/// The next steps, from one view of the store. There are none at the log's end.
pub fn page(repository: &Repository, after: Position) -> Result<Vec<Step>> {
    let read = |db: &Connection| {
        let mut position = after;
        links_after(db, after)?.into_iter().map(|link| position.pass(db, link).map(|event| (position, event))).collect()
    };
    Ok(Store::read(repository, read)?.unwrap_or_default())
}

/// Every repository that this user has a record of, also one whose folder is gone.
pub fn repositories() -> Result<Vec<Repository>> {
    let key = Key::load()?;
    let mut roots: Vec<String> = Anchor::all(key.as_ref()).map(|anchor| anchor.body.root).collect();
    roots.retain(|root| !root.is_empty());
    roots.sort();
    roots.dedup();
    Ok(roots.into_iter().map(|root| Repository::at(PathBuf::from(root))).collect())
}

/// It changes with nearly every commit, and costs far less than a page.
pub fn files_state(repository: &Repository) -> [Option<FileState>; 2] {
    let store = repository.location().path(Database::Store);
    [FileState::of(&store), FileState::of(&store.with_extension("db-wal"))]
}

fn links_after(db: &Connection, after: Position) -> Result<Vec<Link>> {
    let (query, last) = if db.prepare("SELECT 1 FROM decision_seals")?.exists([])? {
        (format!("{LINKS} WHERE seq > ? ORDER BY seq"), last_read(db, after)?)
    } else {
        let note =
            "json_object('auth_path', auth_path, 'auth_result', auth_result, 'human_confirmed', human_confirmed)";
        (format!("SELECT 0, NULL, 'adopted', id, {note} FROM decisions WHERE id > ? ORDER BY id"), after.row)
    };
    let mut query = db.prepare(&query)?;
    Ok(query.query_map([last], Link::read)?.take(PAGE_LINKS).collect::<Result<_, _>>()?)
}

const LINKS: &str = "SELECT seq, hash, kind, row_id, note FROM decision_seals";

/// The number of the last link that has been read. A restoration or a power cut takes the end off the chain,
/// and what is written then gets the same numbers, but later times.
fn last_read(db: &Connection, after: Position) -> Result<i64> {
    let mut query = db.prepare(&format!("{LINKS} WHERE seq <= ? ORDER BY seq DESC"))?;
    let mut last = after.seq;
    for link in query.query_map([after.seq], Link::read)? {
        let link = link?;
        if (link.seq, link.short_hash()) == (after.seq, after.hash) {
            break;
        }
        match link.time(link.row(db)?.as_ref()) {
            Some(at) if at > after.newest => last = link.seq - 1,
            Some(_) => break,
            None => {}
        }
    }
    Ok(last)
}

impl Position {
    fn pass(&mut self, db: &Connection, link: Link) -> Result<Option<Event>> {
        (self.seq, self.hash) = (link.seq, link.short_hash());
        let row = link.row(db)?;
        let at = link.time(row.as_ref());
        let was_read = |row: &Logged| row.id <= self.row && at.is_none_or(|at| at <= self.newest);
        let kind = match (link.kind.as_str(), row) {
            ("adopted" | "resealed", Some(row)) if was_read(&row) => return Ok(None),
            ("sealed" | "adopted" | "resealed", Some(row)) => {
                self.row = row.id;
                Kind::Decision(row)
            }
            ("outcome", Some(row)) => Kind::Outcome(row),
            ("pruned", _) => {
                let runs = link.note.rows.iter().map(|(first, last)| last.saturating_sub(*first).saturating_add(1));
                Kind::Gap(Gap::Pruned { decisions: runs.fold(0, i64::saturating_add) })
            }
            ("restored", _) => Kind::Gap(Gap::Restored),
            ("break", _) => Kind::Gap(Gap::Break),
            ("epoch", _) => Kind::Gap(Gap::Resealed),
            _ => return Ok(None),
        };
        // The rows that follow a reseal are older than it.
        if let Some(at) = at.filter(|_| link.kind != "epoch")
            && !(self.newest.saturating_sub(LONGEST_INVERSION_MICROS)..self.newest).contains(&at)
        {
            self.newest = at;
        }
        Ok(Some(Event { kind, at: at.unwrap_or(self.newest), link: hex::encode(link.hash) }))
    }
}

impl Link {
    fn read(link: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            seq: link.get(0)?,
            hash: rows::bytes(link, 1).to_vec(),
            kind: rows::text(link, 2).unwrap_or_default(),
            row_id: link.get(3).ok(),
            note: rows::text(link, 4).and_then(|note| serde_json::from_str(&note).ok()).unwrap_or_default(),
        })
    }

    fn short_hash(&self) -> u32 {
        self.hash.first_chunk().copied().map_or(0, u32::from_be_bytes)
    }

    /// Its decision as it was then, unless that has been pruned.
    fn row(&self, db: &Connection) -> Result<Option<Logged>> {
        let Note { auth_path, auth_result, human_confirmed, .. } = &self.note;
        let row = self.row_id.map(|id| decisions::get(db, id)).transpose()?.flatten();
        let (auth_path, auth_result) = (auth_path.clone(), auth_result.clone());
        Ok(row.map(|row| Logged { auth_path, auth_result, human_confirmed: *human_confirmed, ..row }))
    }

    fn time(&self, row: Option<&Logged>) -> Option<i64> {
        let text = row.filter(|_| self.kind != "outcome").map(|row| &row.ts).or(self.note.at.as_ref())?;
        Some(text.parse::<Stamp>().ok()?.timestamp().as_microsecond())
    }
}
