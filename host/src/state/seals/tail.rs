//! The end of a chain, and what can be told from it without reading the rest.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::{Anchor, Chain, Head, ROW_KINDS, rows};
use crate::state::store::has_table;

pub struct Tail {
    pub chain: Chain,
    pub head: Head,
    mac: Option<String>,
    /// The id of the newest row that is sealed.
    pub last_row: i64,
    /// The database is yet to be migrated, or the table was dropped.
    pub lacks_table: bool,
}

impl Tail {
    pub fn empty(chain: Chain) -> Self {
        Self { chain, head: Head::EMPTY, mac: None, last_row: 0, lacks_table: false }
    }

    pub fn read(db: &Connection, chain: Chain) -> Result<Self> {
        let (seals, mut tail) = (chain.seals(), Self::empty(chain));
        let newest_first = format!("SELECT seq, hash, mac, kind IN {ROW_KINDS}, row_id FROM {seals} ORDER BY seq DESC");
        let mut query = match db.prepare_cached(&newest_first) {
            Err(_) if !has_table(db, seals)? => return Ok(Self { lacks_table: true, ..tail }),
            prepared => prepared?,
        };
        let mut links = query.query([])?;
        while let Some(link) = links.next()? {
            if tail.head.seq == 0 {
                tail.head =
                    Head { seq: link.get::<_, i64>(0)?.max(0).unsigned_abs(), hash: rows::bytes(link, 1).to_vec() };
                tail.mac = rows::text(link, 2);
            }
            if let (Ok(true), Ok(id)) = (link.get(3), link.get(4)) {
                tail.last_row = id;
                break;
            }
        }
        Ok(tail)
    }

    pub fn is_made_by(&self, anchor: &Anchor) -> bool {
        self.mac.is_some() && self.mac == anchor.link_mac(&self.head)
    }

    /// The newest link vouches for all before it, unless it is neither anchored nor made under the user's key.
    pub fn is_forged(&self, anchor: &Anchor) -> bool {
        self.head.seq > 0 && anchor.head(self.chain).is_some_and(|head| head != self.head) && !self.is_made_by(anchor)
    }

    /// Why the chain does not go on from its anchor, unless it does or that is on record.
    pub fn unrecorded_break(&self, db: &Connection, anchor: &Anchor) -> Result<Option<&'static str>> {
        let Some(anchored) = anchor.head(self.chain).filter(|head| *head != self.head) else {
            return Ok(None);
        };
        if anchored.seq > 0 && (self.lacks_table || !self.accounts_for(db, &anchored)?) {
            return Ok(Some("the chain was cut off or replaced"));
        }
        Ok(self.is_forged(anchor).then_some(FORGED))
    }

    fn accounts_for(&self, db: &Connection, anchored: &Head) -> Result<bool> {
        let (seals, seq) = (self.chain.seals(), i64::try_from(anchored.seq)?);
        if has_link(db, self.chain, anchored)? {
            return Ok(true);
        }
        let explained = format!(
            "SELECT 1 FROM {seals} WHERE seq > ?1 AND (kind IN ('break', 'restored') OR (kind = 'epoch' AND instr(note, ?2)))"
        );
        Ok(db.prepare(&explained)?.exists((seq, hex::encode(&anchored.hash)))?)
    }

    /// The number of the first link that records a break.
    pub fn first_break(&self, db: &Connection) -> Result<Option<i64>> {
        if self.lacks_table {
            return Ok(None);
        }
        let query = format!("SELECT seq FROM {} WHERE kind = 'break' ORDER BY seq", self.chain.seals());
        Ok(db.query_row(&query, [], |row| row.get(0)).optional()?)
    }
}

/// Whether a chain has that very link. One that cannot be read does not.
pub fn holds(db: &Connection, chain: Chain, link: &Head) -> bool {
    has_link(db, chain, link).unwrap_or(false)
}

fn has_link(db: &Connection, chain: Chain, link: &Head) -> Result<bool> {
    let mut query = db.prepare_cached(&format!("SELECT 1 FROM {} WHERE seq = ? AND hash = ?", chain.seals()))?;
    Ok(query.exists((i64::try_from(link.seq)?, &link.hash))?)
}

pub const FORGED: &str = "its newest link was not made under this user's key";
