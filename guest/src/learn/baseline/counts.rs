//! How often each feature key was seen.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Classes, Count, Step};
use crate::model::action::{BlastRadius, Capability, DestinationClass, TargetClass};
use crate::types::names::{Named, OVERFLOW_KEY, TOTAL_KEY};

/// With this many rows, an entity lets no new key in.
pub const MOST_ROWS: usize = 256;

/// How often a key must be seen to be familiar, and how often if it marks a risk.
pub const FAMILIAR_AT: u64 = 3;
const RISK_FAMILIAR_AT: u64 = 10;

/// A key's place in its [`Counts`]. The keys of fixed sets have fixed places.
pub type KeyId = usize;

const TOTAL: KeyId = 0;
const OVERFLOW: KeyId = 1;
const CAPABILITIES: KeyId = 2;
const TARGETS: KeyId = CAPABILITIES + Capability::ALL.len();
const DESTINATIONS: KeyId = TARGETS + TargetClass::ALL.len();
const BLASTS: KeyId = DESTINATIONS + DestinationClass::ALL.len();
const OPEN_KEYS: KeyId = BLASTS + BlastRadius::ALL.len();

pub struct Counts {
    slots: Vec<Slot>,
    /// Every slot's key, end to end. Most keys of a large file never earn a row, so
    /// they must be cheap to add and to drop.
    keys: String,
    ids: HashTable<KeyId>,
    /// The slots up to the last one that has a row.
    kept: usize,
    /// The entity's rows in `baseline_counts`, less `num:volume`.
    rows: usize,
    has_volume_row: bool,
}

#[derive(Clone, Copy)]
struct Slot {
    key_end: usize,
    count: u64,
    familiar_at: u64,
    /// A refresh leaves rows whose count is 0.
    has_row: bool,
    changed: bool,
}

impl Counts {
    pub fn load(stored: Vec<Count>, left_out: usize, has_volume_row: bool) -> Self {
        let mut counts = Self { has_volume_row, rows: left_out, ..Self::default() };
        for Count { key, count } in stored {
            let id = counts.id(&key);
            counts.add_row(id);
            counts.slots[id].count = count;
        }
        counts
    }

    /// Good until the next [`Self::forget_unlearned`].
    pub fn id(&mut self, key: &str) -> KeyId {
        let Self { slots, keys, ids, .. } = self;
        let hash = |key: &str| FixedState::default().hash_one(key);
        match ids.entry(hash(key), |&id| key_of(slots, keys, id) == key, |&id| hash(key_of(slots, keys, id))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                keys.push_str(key);
                let familiar_at = familiar_at(key);
                slots.push(Slot { key_end: keys.len(), count: 0, familiar_at, has_row: false, changed: false });
                *place.insert(slots.len() - 1).get()
            }
        }
    }

    /// The same, if the key is only to be counted. One that can no longer get a row needs no place of its own.
    pub fn id_for_counting(&mut self, key: &str) -> KeyId {
        if self.is_full() { self.find(key).unwrap_or(OVERFLOW) } else { self.id(key) }
    }

    fn find(&self, key: &str) -> Option<KeyId> {
        self.ids.find(FixedState::default().hash_one(key), |&id| self.key(id) == key).copied()
    }

    /// Drops the keys that were looked up but not let in, so that memory stays bounded.
    pub fn forget_unlearned(&mut self) {
        let Self { slots, keys, ids, kept, .. } = self;
        // Among many roles, each gets a few keys from a batch, and sweeping its whole table would cost more.
        if slots.len() - *kept > ids.capacity() / 16 {
            ids.retain(|id| id < kept);
        } else {
            for dropped in *kept..slots.len() {
                let hash = FixedState::default().hash_one(key_of(slots, keys, dropped));
                if let Ok(entry) = ids.find_entry(hash, |&id| id == dropped) {
                    entry.remove();
                }
            }
        }
        slots.truncate(*kept);
        keys.truncate(slots[*kept - 1].key_end);
    }

    pub fn key(&self, id: KeyId) -> &str {
        key_of(&self.slots, &self.keys, id)
    }

    pub fn count_of(&self, key: &str) -> u64 {
        self.find(key).map_or(0, |id| self.slots[id].count)
    }

    pub fn total(&self) -> u64 {
        self.slots[TOTAL].count
    }

    /// The novelty of the step's least familiar key, and that key unless all are familiar.
    pub fn novelty(&self, step: &Step) -> (f64, Option<KeyId>) {
        let mut highest = (0.0, None);
        step.each_key(|id| {
            let value = novelty(self.slots[id].count, self.slots[id].familiar_at);
            if value > highest.0 {
                highest = (value, Some(id));
            }
        });
        highest
    }

    /// Whether one of the step's keys was never seen. Once there is no room, a path class may have been.
    pub fn has_new_key(&self, step: &Step) -> bool {
        let mut has_new = false;
        step.each_key(|id| {
            has_new |= self.slots[id].count == 0 && !(self.is_full() && self.key(id).starts_with("path_class:"));
        });
        has_new
    }

    fn is_full(&self) -> bool {
        self.rows + usize::from(self.has_volume_row) >= MOST_ROWS
    }

    pub fn observe(&mut self, step: &Step) {
        let is_full = self.is_full();
        self.add(TOTAL);
        step.each_key(|id| self.add(if is_full && !self.slots[id].has_row { OVERFLOW } else { id }));
        self.has_volume_row = true;
    }

    pub fn halve(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.has_row) {
            slot.count /= 2;
            slot.changed = true;
        }
    }

    /// Sorted by key, so that the stored bytes do not depend on how a file was cut into batches.
    pub fn take_changes(&mut self) -> Vec<Count> {
        let mut changes = Vec::new();
        for id in 0..self.kept {
            if std::mem::take(&mut self.slots[id].changed) {
                changes.push(Count { key: self.key(id).to_owned(), count: self.slots[id].count });
            }
        }
        changes.sort_by(|a, b| a.key.cmp(&b.key));
        changes
    }

    fn add(&mut self, id: KeyId) {
        if !self.slots[id].has_row {
            self.add_row(id);
        }
        let slot = &mut self.slots[id];
        slot.count += 1;
        slot.changed = true;
    }

    fn add_row(&mut self, id: KeyId) {
        self.slots[id].has_row = true;
        self.rows += 1;
        self.kept = self.kept.max(id + 1);
    }
}

impl Default for Counts {
    fn default() -> Self {
        let mut counts = Self {
            slots: Vec::new(),
            keys: String::new(),
            ids: HashTable::new(),
            kept: OPEN_KEYS,
            rows: 0,
            has_volume_row: false,
        };
        for id in 0..OPEN_KEYS {
            counts.id(&class_key(id));
        }
        counts
    }
}

impl Step {
    pub fn each_key(&self, mut visit: impl FnMut(KeyId)) {
        for id in class_ids(self.classes) {
            visit(id);
        }
        for id in self.keys.into_iter().flatten() {
            visit(id);
        }
    }
}

pub fn novelty(count: u64, familiar_at: u64) -> f64 {
    if count >= familiar_at { 0.0 } else { 1.0 - count as f64 / familiar_at as f64 }
}

pub fn class_ids(classes: Classes) -> [KeyId; 4] {
    [
        CAPABILITIES + classes.capability as usize,
        TARGETS + classes.target as usize,
        DESTINATIONS + classes.destination as usize,
        BLASTS + classes.blast as usize,
    ]
}

/// The key at one of the fixed places.
pub fn class_key(id: KeyId) -> String {
    match id {
        TOTAL => TOTAL_KEY.to_owned(),
        OVERFLOW => OVERFLOW_KEY.to_owned(),
        CAPABILITIES..TARGETS => ["capability:", Capability::ALL[id - CAPABILITIES].name()].concat(),
        TARGETS..DESTINATIONS => ["target:", TargetClass::ALL[id - TARGETS].name()].concat(),
        DESTINATIONS..BLASTS => ["dest:", DestinationClass::ALL[id - DESTINATIONS].name()].concat(),
        _ => ["blast:", BlastRadius::ALL[id - BLASTS].name()].concat(),
    }
}

fn familiar_at(key: &str) -> u64 {
    match key {
        "capability:delete"
        | "capability:grant"
        | "capability:execute"
        | "target:sensitive"
        | "target:secret"
        | "dest:known_external"
        | "dest:unknown_external"
        | "blast:many"
        | "blast:mass" => RISK_FAMILIAR_AT,
        _ if key.starts_with("destination:") => RISK_FAMILIAR_AT,
        _ => FAMILIAR_AT,
    }
}

fn key_of<'a>(slots: &[Slot], keys: &'a str, id: KeyId) -> &'a str {
    &keys[id.checked_sub(1).map_or(0, |before| slots[before].key_end)..slots[id].key_end]
}
