//! Observations packed for the way from classifying to folding. Each role and key
//! is spelled once, so that the fold, which cannot run in parallel, looks up little.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry as Place;
use serde::{Deserialize, Serialize};

use super::Classes;
use crate::Map;
use crate::learn::classify::Features;
use crate::learn::shapes::{Kind, Shape};
use crate::model::action::Observation;
use crate::types::exported::traces::RoleRows;
use crate::types::names::Named;

/// Roles are numbered from 0 and keys from 1, each in the order of their entries.
#[derive(Serialize, Deserialize)]
pub enum Entry<'a> {
    Role(&'a str),
    Key { role: u32, key: &'a str },
    Row(Row),
    Shape { role: u32, kind: Kind, text: &'a str },
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub lines_since_last: u32,
    pub role: u32,
    classes: u16,
    /// 0 stands for none.
    pub keys: [u32; 3],
    pub volume: u64,
}

#[derive(Default)]
pub struct BatchWriter {
    bytes: Vec<u8>,
    /// Each role's number, and its count of rows.
    roles: Map<String, (u32, u32)>,
    keys: HashTable<WrittenKey>,
    last_line: u32,
}

struct WrittenKey {
    hash: u64,
    number: u32,
    role: u32,
    /// Where the text stands in the batch.
    text: std::ops::Range<usize>,
}

impl BatchWriter {
    pub fn push(&mut self, line: u32, features: &Features) {
        let role = self.role(features.role, 1);
        self.push_shapes(role, features.shapes);
        let row = Row {
            lines_since_last: line - std::mem::replace(&mut self.last_line, line),
            role,
            classes: pack_classes(Classes::of(&features.algebra)),
            keys: features.open_keys().map(|key| key.map_or(0, |key| self.number(role, key))),
            volume: features.volume,
        };
        write(&mut self.bytes, &Entry::Row(row));
    }

    pub fn push_observation(&mut self, line: u32, observation: &Observation) {
        if !observation.only_shapes {
            self.push(line, &observation.into());
        } else if !observation.shapes.is_empty() {
            let role = self.role(&observation.role, 0);
            self.push_shapes(role, &observation.shapes);
        }
    }

    /// The roles in order of first appearance, and the batch.
    pub fn finish(self) -> (Vec<RoleRows>, Vec<u8>) {
        let mut roles: Vec<_> = self.roles.into_iter().collect();
        roles.sort_by_key(|&(_, (number, _))| number);
        (roles.into_iter().map(|(role, (_, rows))| RoleRows { role, rows }).collect(), self.bytes)
    }

    /// The number of a role that has `more` rows now.
    fn role(&mut self, name: &str, more: u32) -> u32 {
        let next = self.roles.len() as u32;
        let &mut (role, ref mut rows) = self.roles.entry_ref(name).or_insert((next, 0));
        *rows += more;
        if role == next {
            write(&mut self.bytes, &Entry::Role(name));
        }
        role
    }

    fn push_shapes(&mut self, role: u32, shapes: &[Shape]) {
        for Shape { kind, text } in shapes {
            write(&mut self.bytes, &Entry::Shape { role, kind: *kind, text });
        }
    }

    fn number(&mut self, role: u32, key: &str) -> u32 {
        let Self { bytes, keys, .. } = self;
        let hash = FixedState::default().hash_one((role, key));
        let number = keys.len() as u32 + 1;
        let is_same = |written: &WrittenKey| written.role == role && bytes[written.text.clone()] == *key.as_bytes();
        match keys.entry(hash, is_same, |written| written.hash) {
            Place::Occupied(written) => written.get().number,
            Place::Vacant(place) => {
                write(bytes, &Entry::Key { role, key });
                place.insert(WrittenKey { hash, number, role, text: bytes.len() - key.len()..bytes.len() });
                number
            }
        }
    }
}

pub fn pack(observations: &[Observation]) -> Vec<u8> {
    let mut writer = BatchWriter::default();
    for (line, observation) in (1..).zip(observations) {
        writer.push_observation(line, observation);
    }
    writer.bytes
}

/// A row takes a byte or more for its tag, and for each of its seven numbers.
pub fn most_rows(batch: &[u8]) -> u64 {
    batch.len() as u64 / 8
}

pub fn entries(mut batch: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    std::iter::from_fn(move || {
        (!batch.is_empty()).then(|| {
            let (entry, rest) = postcard::take_from_bytes(batch).expect("a batch comes from this build of the guest");
            batch = rest;
            entry
        })
    })
}

impl Row {
    pub fn classes(&self) -> Classes {
        fn field<T: Named>(bits: u16) -> T {
            T::ALL[usize::from(bits & 7)]
        }
        Classes {
            capability: field(self.classes),
            target: field(self.classes >> 3),
            destination: field(self.classes >> 6),
            blast: field(self.classes >> 9),
            unclassified: self.classes >> 12 == 1,
        }
    }
}

fn pack_classes(classes: Classes) -> u16 {
    classes.capability as u16
        | (classes.target as u16) << 3
        | (classes.destination as u16) << 6
        | (classes.blast as u16) << 9
        | u16::from(classes.unclassified) << 12
}

fn write(bytes: &mut Vec<u8>, entry: &Entry) {
    postcard::serialize_with_flavor(entry, Append(bytes)).expect("a vector takes any entry");
}

/// Most fields are a byte or two, and in the sandbox a copy is a call to the host.
struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            [first, second] => self.0.extend([first, second]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
