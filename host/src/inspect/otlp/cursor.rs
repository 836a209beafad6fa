//! How far each repository's log has been read, as text that a reader hands back.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::state::Repository;
use crate::state::feed::Position;

/// The attribute that holds it.
pub const ATTRIBUTE: &str = "doberman.cursor";
const PREFIX: &str = "dc1";
const END: &str = "z";

#[derive(Clone, Default)]
pub struct Cursor(BTreeMap<LogId, Position>);

/// Hashes of the path where a log began, and of the one that it has now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogId {
    origin: u32,
    root: u32,
}

impl LogId {
    pub fn of(repository: &Repository) -> Self {
        let hash = |bytes: &[u8]| Sha256::digest(bytes).first_chunk().copied().map_or(0, u32::from_be_bytes);
        let root = repository.root().as_os_str().as_encoded_bytes();
        Self { origin: hash(repository.root_text().as_bytes()), root: hash(root) }
    }
}

impl Cursor {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A checkout that was moved or copied goes on from where it had got to under its last path.
    pub fn position(&self, log: LogId) -> Option<Position> {
        let kin = self.0.iter().filter(|(other, _)| other.origin == log.origin).map(|(_, position)| position);
        self.0.get(&log).or_else(|| kin.max_by_key(|position| position.newest)).copied()
    }

    pub fn set(&mut self, log: LogId, position: Position) {
        self.0.insert(log, position);
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(PREFIX)?;
        self.0.iter().try_for_each(|(LogId { origin, root }, Position { seq, hash, row, newest })| {
            write!(formatter, "-{origin:x}.{root:x}.{seq:x}.{hash:x}.{row:x}.{newest:x}")
        })?;
        // Without an end, one that was cut short could still be read.
        formatter.write_str(END)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    /// It also takes a whole line of the output, and no text at all for the start.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let parsed = match text.chars().next() {
            None => Some(Self::default()),
            Some('{') => in_line(text).as_deref().and_then(parse),
            Some(_) => parse(text),
        };
        parsed.ok_or("give the `doberman.cursor` of a record, or its whole line")
    }
}

fn in_line(line: &str) -> Option<String> {
    let line: serde_json::Value = serde_json::from_str(line).ok()?;
    let attributes = line.pointer("/resourceLogs/0/scopeLogs/0/logRecords/0/attributes")?.as_array()?;
    Some(attributes.iter().find(|it| it["key"] == ATTRIBUTE)?["value"]["stringValue"].as_str()?.to_owned())
}

fn parse(text: &str) -> Option<Cursor> {
    let log = |text: &str| {
        let numbers: Vec<u64> = text.split('.').map(|it| u64::from_str_radix(it, 16).ok()).collect::<Option<_>>()?;
        let [origin, root, seq, hash, row, newest] = numbers.try_into().ok()?;
        let [seq, row, newest] = [seq, row, newest].map(u64::cast_signed);
        let id = LogId { origin: origin.try_into().ok()?, root: root.try_into().ok()? };
        Some((id, Position { seq, hash: hash.try_into().ok()?, row, newest }))
    };
    let logs = text.strip_prefix(PREFIX)?.strip_prefix('-')?.strip_suffix(END)?;
    logs.split('-').map(log).collect::<Option<_>>().map(Cursor)
}
