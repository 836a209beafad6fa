//! Both databases as the lines of an export, which is also how they are verified in place.

use std::io::Write;

use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Row};
use serde_json::json;
use serde_json::value::RawValue;

use crate::base::error::describe;
use crate::base::names::Named;
use crate::sandbox::Feed;
use crate::state::seals::rows::{self, Columns};
use crate::state::seals::tail::{FORGED, Tail};
use crate::state::seals::{Anchor, AnchorState, Chain, ROW_KINDS};
use crate::state::{Repository, catalogue};

/// How many bytes cross into the sandbox at once.
const CHUNK: usize = 256 << 10;
/// Nearly every note is one of a few outcomes.
const REMEMBERED_NOTES: usize = 8;
const NOTE: &str = r#","note":"#;
const ROW: &str = r#","row":"#;
const OUTCOME: &str = r#","outcome":"#;

/// What the lines cannot show, because it takes this user's key or is not in a row.
#[derive(Default)]
pub struct Local {
    pub problems: Vec<String>,
    pub unchecked: Vec<String>,
    pub gaps: Vec<String>,
}

/// Hands the lines to `sink` in chunks, and keeps none. `store` is what opening that for reading gave.
pub fn write(repository: &Repository, store: Result<Option<Connection>>, anchor: &Anchor, sink: Feed) -> Result<Local> {
    let location = repository.location();
    let mut lines = Lines {
        anchor,
        sink,
        is_migrated: !location.is_unmigrated(),
        out: Vec::new(),
        whole_notes: Vec::new(),
        local: Local::default(),
    };
    let read = catalogue::read(repository, |db| lines.versions(db).and_then(|()| lines.chain(db, Chain::Timeline)));
    let has_catalogue = lines.unless_damaged(catalogue::FILE, read)?;
    let both_chains = |mut db: Connection| {
        let view = db.transaction()?;
        lines.chain(&view, Chain::Ledger).and_then(|()| lines.chain(&view, Chain::Decisions))
    };
    let read = store.and_then(|db| db.map(both_chains).transpose());
    let has_store = lines.unless_damaged(crate::state::store::FILE, read)?;
    (lines.sink)(lines.out)?;

    let mut local = lines.local;
    let elsewhere = |name| format!("decisions: those made under another key, or through another mount, are in {name}");
    local.gaps.extend(location.other_stores().into_iter().map(elsewhere));
    let gap = |why| format!("whether a chain was cut off or rebuilt: {why}");
    match anchor.state {
        AnchorState::Damaged => local.problems.push("anchor: it was altered, or cannot be read".to_owned()),
        AnchorState::OtherKey => local.unchecked.push(gap("the key of this repository's anchor is gone")),
        AnchorState::Missing if has_catalogue || has_store => {
            local.unchecked.push(gap("this user has no anchor for this folder"))
        }
        AnchorState::Missing | AnchorState::Valid => {}
    }
    Ok(local)
}

struct Lines<'a> {
    anchor: &'a Anchor,
    sink: Feed<'a>,
    is_migrated: bool,
    out: Vec<u8>,
    whole_notes: Vec<String>,
    local: Local,
}

impl Lines<'_> {
    /// Whether the database is there. Damage is a finding, but a lock or a failing disk is an error.
    fn unless_damaged(&mut self, file: &str, read: Result<Option<()>>) -> Result<bool> {
        let is_damage = |error: &rusqlite::Error| {
            let code = error.sqlite_error_code();
            code.is_none_or(|code| {
                matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            })
        };
        match read {
            Err(error) if error.downcast_ref().is_some_and(is_damage) => {
                let cause = error
                    .downcast::<rusqlite::Error>()
                    .map_or_else(|error| describe(&error), |error| error.to_string());
                self.local.problems.push(format!("{file} is damaged: {cause}"));
                Ok(true)
            }
            read => Ok(read?.is_some()),
        }
    }

    fn put(&mut self, parts: &[&str]) {
        parts.iter().for_each(|part| self.out.extend_from_slice(part.as_bytes()));
    }

    fn end_line(&mut self, ending: &str) -> Result<()> {
        self.put(&[ending, "\n"]);
        if self.out.len() >= CHUNK {
            // Small writes to memory that another core has read cost far more than one copy does.
            (self.sink)(self.out.clone())?;
            self.out.clear();
        }
        Ok(())
    }

    fn put_hex(&mut self, bytes: &[u8]) {
        let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
        self.out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
    }

    /// A note that is not one JSON object on one line is quoted, or it could pass for the rest of the line.
    fn put_note(&mut self, link: &Row, position: usize) {
        let stored = link.get_ref_unwrap(position);
        if let Some(known) = self.whole_notes.iter().find(|known| stored == ValueRef::Text(known.as_bytes())) {
            return [NOTE, known].iter().for_each(|part| self.out.extend_from_slice(part.as_bytes()));
        }
        let Some(note) = rows::text(link, position) else { return };
        let is_one_line = note.starts_with('{') && note.ends_with('}') && !note.contains('\n');
        if !is_one_line || serde_json::from_str::<&RawValue>(&note).is_err() {
            return self.put(&[NOTE, &json!(note).to_string()]);
        }
        self.put(&[NOTE, &note]);
        self.whole_notes.truncate(REMEMBERED_NOTES - 1);
        self.whole_notes.insert(0, note);
    }

    fn versions(&mut self, db: &Connection) -> Result<()> {
        let mut query = db.prepare("SELECT version, first_seen, canonical FROM policy_versions ORDER BY version")?;
        let mut versions = query.query([])?;
        while let Some(row) = versions.next()? {
            let [id, first_seen, canonical] = [0, 1, 2].map(|column| rows::text(row, column));
            self.end_line(
                &json!({ "version": { "id": id, "first_seen": first_seen, "canonical": canonical } }).to_string(),
            )?;
        }
        Ok(())
    }

    fn chain(&mut self, db: &Connection, chain: Chain) -> Result<()> {
        let (name, table, tail) = (chain.name(), chain.table(), Tail::read(db, chain)?);
        if tail.is_forged(self.anchor) {
            self.local.problems.push(format!("{name}: {FORGED}"));
        }
        let sealed = if tail.lacks_table { 0 } else { self.links(db, chain)? };
        // Looking each row up among the links is slow, and needless if the counts agree.
        let older = format!("SELECT count(*) FROM {table} WHERE id <= ? OR id IS NULL");
        let count_older = || db.query_row(&older, [tail.last_row], |row| row.get::<_, i64>(0));
        let unsealed = if most_rows(db, table) == Some(sealed) || count_older()? == sealed {
            format!("id > {}", tail.last_row)
        } else if tail.lacks_table {
            "1".to_owned()
        } else {
            let seals = chain.seals();
            format!(
                "id IS NULL OR id NOT IN (SELECT row_id FROM {seals} WHERE kind IN {ROW_KINDS} AND row_id NOT NULL)"
            )
        };
        let mut query = db.prepare(&format!("SELECT id, * FROM {table} WHERE {unsealed} ORDER BY id"))?;
        let (fixed, outcome) = Columns::of(chain, &query, 1);
        let mut found = query.query([])?;
        let mut is_told = !self.is_migrated;
        while let Some(row) = found.next()? {
            let id: i64 = row.get(0)?;
            // The lines alone cannot show that the migration is over.
            if id > tail.last_row && !std::mem::replace(&mut is_told, true) {
                self.local.problems.push(format!("{name}: row {id} has no seal"));
            }
            write!(self.out, r#"{{"unsealed":{{"chain":"{name}","row_id":{id}"#)?;
            fixed.write(row, ROW, &mut self.out);
            outcome.write(row, OUTCOME, &mut self.out);
            self.end_line("}}")?;
        }
        let given_out = "SELECT coalesce(max(CAST(seq AS INTEGER)), 0) FROM sqlite_sequence WHERE name = ?";
        let sequence: i64 = db.query_row(given_out, [table], |row| row.get(0))?;
        self.end_line(&json!({ "end": { "chain": name, "sequence": sequence } }).to_string())
    }

    /// Returns how many of the links seal a row that is there.
    fn links(&mut self, db: &Connection, chain: Chain) -> Result<i64> {
        let mut query = db.prepare(&format!(
            "SELECT s.seq, s.kind, s.row_id, s.digest, s.note, s.hash, s.kind IN {ROW_KINDS} AND t.id IS NOT NULL, t.*
             FROM {} s LEFT JOIN {} t ON t.id = s.row_id ORDER BY s.seq",
            chain.seals(),
            chain.table()
        ))?;
        let (fixed, outcome) = Columns::of(chain, &query, 7);
        let (mut links, mut sealed) = (query.query([])?, 0);
        while let Some(link) = links.next()? {
            self.put(&[r#"{"link":{"chain":""#, chain.name()]);
            for (column, key) in [r#"","seq":"#, r#","kind":"#, r#","row_id":"#].into_iter().enumerate() {
                self.put(&[key]);
                rows::write_value(&mut self.out, link.get_ref_unwrap(column));
            }
            self.put(&[r#","digest":""#]);
            self.put_hex(rows::bytes(link, 3));
            self.put(&["\""]);
            self.put_note(link, 4);
            self.put(&[r#","hash":""#]);
            self.put_hex(rows::bytes(link, 5));
            self.put(&["\""]);
            if link.get(6).unwrap_or(false) {
                sealed += 1;
                fixed.write(link, ROW, &mut self.out);
            }
            outcome.write(link, OUTCOME, &mut self.out);
            self.end_line("}}")?;
        }
        Ok(sealed)
    }
}

/// How many rows fit between the ends of a table, which unlike a count reads next to nothing.
/// The view that stands for a table of an older layout has no such ends.
fn most_rows(db: &Connection, table: &str) -> Option<i64> {
    let room = format!("SELECT (SELECT max(rowid) FROM {table}) - (SELECT min(rowid) FROM {table}) + 1");
    db.query_row(&room, [], |row| row.get(0)).ok()
}
