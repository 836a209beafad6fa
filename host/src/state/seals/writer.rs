//! Appending to a chain, inside the transaction that writes its rows.

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};

use super::rows::{self, Columns};
use super::tail::Tail;
use super::{Anchor, Chain, Head};
use crate::base::stamp::Stamp;
use crate::base::wit::seals::Entry;
use crate::sandbox::Sandbox;
use crate::state::store;

/// How many rows cross into the sandbox at once.
const CHUNK: usize = 1024;

pub struct Writer<'a> {
    db: &'a Connection,
    sandbox: &'a mut Sandbox,
    anchor: &'a Anchor,
    pub tail: Tail,
}

impl<'a> Writer<'a> {
    /// If the chain does not go on from its anchor, that is recorded first.
    pub fn open(db: &'a Connection, sandbox: &'a mut Sandbox, anchor: &'a Anchor, chain: Chain) -> Result<Self> {
        let mut writer = Self::at_tail(db, sandbox, anchor, chain)?;
        if let Some(cause) = writer.tail.unrecorded_break(db, anchor)? {
            writer.record_break(cause)?;
        }
        Ok(writer)
    }

    /// Drops every link, and starts again with one that says so.
    pub fn restart(db: &'a Connection, sandbox: &'a mut Sandbox, anchor: &'a Anchor, chain: Chain) -> Result<Self> {
        let mut writer = Self::at_tail(db, sandbox, anchor, chain)?;
        db.execute(&format!("DELETE FROM {}", chain.seals()), [])?;
        let replaces = anchor.head(chain).map(|head| hex::encode(head.hash));
        let ended_at = hex::encode(std::mem::take(&mut writer.tail.head.hash));
        writer.skip_past_anchor();
        writer.tail.last_row = i64::MIN;
        writer.note("epoch", json!({ "ended_at": ended_at, "replaces": replaces }))?;
        Ok(writer)
    }

    pub fn at_tail(db: &'a Connection, sandbox: &'a mut Sandbox, anchor: &'a Anchor, chain: Chain) -> Result<Self> {
        let tail = Tail::read(db, chain)?;
        if tail.lacks_table {
            db.execute_batch(store::SEALS)?;
        }
        Ok(Self { db, sandbox, anchor, tail })
    }

    /// Numbers never go back, so that the anchor only ever moves forward.
    fn skip_past_anchor(&mut self) {
        let anchored = self.anchor.head(self.tail.chain).map_or(0, |head| head.seq);
        self.tail.head.seq = self.tail.head.seq.max(anchored);
    }

    pub fn record_break(&mut self, cause: &str) -> Result<()> {
        self.skip_past_anchor();
        self.note("break", json!({ "cause": cause }))
    }

    pub fn links_behind_anchor(&self) -> u64 {
        self.anchor.head(self.tail.chain).map_or(0, |head| head.seq.saturating_sub(self.tail.head.seq))
    }

    /// Says that the chain came back only this far, and how many anchored links are lost.
    pub fn record_restoration(&mut self) -> Result<()> {
        let newest = format!("SELECT ts FROM {} ORDER BY id DESC", self.tail.chain.table());
        let up_to = self.db.query_row(&newest, [], |row| Ok(rows::text(row, 0))).optional()?.flatten();
        let lost = self.links_behind_anchor();
        self.skip_past_anchor();
        self.note("restored", json!({ "lost": lost, "up_to": up_to }))
    }

    /// Appends a dated link that seals no row.
    pub fn note(&mut self, kind: &str, mut note: Value) -> Result<()> {
        note["at"] = Stamp::now().to_string().into();
        note.sort_all_objects();
        self.append(&[Entry { kind: kind.to_owned(), row_id: None, row: None, note: Some(note.to_string()) }])
    }

    /// Seals the rows from `first_own` on. Any before it that lack a seal stay so, as evidence.
    pub fn seal_from(&mut self, first_own: i64) -> Result<()> {
        self.tail.last_row = first_own - 1;
        self.seal_rest(|_| ("sealed", None))
    }

    /// Seals every row after the last sealed one. `label` gives a link's kind, and any note, by row id.
    pub fn seal_rest(&mut self, label: impl Fn(i64) -> (&'static str, Option<&'static str>)) -> Result<()> {
        loop {
            let mut entries = self.entries(self.tail.last_row, CHUNK)?;
            for entry in &mut entries {
                self.tail.last_row = entry.row_id.unwrap_or(i64::MAX);
                let (kind, note) = label(self.tail.last_row);
                entry.kind = kind.to_owned();
                entry.note = entry.note.take().or(note.map(str::to_owned));
            }
            self.append(&entries)?;
            if entries.len() < CHUNK {
                return Ok(());
            }
        }
    }

    /// Seals the outcome that a decision has now.
    pub fn seal_outcome(&mut self, id: i64) -> Result<()> {
        let entry = self.entries(id - 1, 1)?.pop().context("the decision is gone")?;
        self.append(&[Entry { kind: "outcome".to_owned(), row: None, ..entry }])
    }

    /// The rows after an id, as entries that still lack their kind.
    fn entries(&self, after: i64, most: usize) -> Result<Vec<Entry>> {
        let chain = self.tail.chain;
        let mut query =
            self.db.prepare_cached(&format!("SELECT id, * FROM {} WHERE id > ? ORDER BY id", chain.table()))?;
        let (fixed, outcome) = Columns::of(chain, &query, 1);
        let entries = query.query_map([after], |row| {
            Ok(Entry { kind: String::new(), row_id: row.get(0)?, row: fixed.json(row), note: outcome.json(row) })
        })?;
        Ok(entries.take(most).collect::<Result<_, _>>()?)
    }

    fn append(&mut self, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let Tail { chain, head, .. } = &mut self.tail;
        let mut insert =
            self.db.prepare_cached(&format!("INSERT INTO {} VALUES (?, ?, ?, ?, ?, ?, ?)", chain.seals()))?;
        for (entry, link) in entries.iter().zip(self.sandbox.extend(*chain, head, entries)?) {
            *head = Head { seq: head.seq + 1, hash: link.hash };
            let mac = self.anchor.link_mac(head).context("there is no key to seal with")?;
            let seq = i64::try_from(head.seq)?;
            insert.execute((seq, &entry.kind, entry.row_id, link.digest, &entry.note, &head.hash, mac))?;
        }
        Ok(())
    }
}
