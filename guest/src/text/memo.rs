//! A bounded cache of a pure function of text.

use std::convert::Infallible;

use hashbrown::hash_map::EntryRef;

use crate::Map;

/// Small enough to stay in the processor's cache when nothing recurs.
const CAPACITY_BYTES: usize = 512 * 1024;
const BYTES_PER_ENTRY: usize = 96;

pub struct Memo<T> {
    values: Map<String, T>,
    bytes: usize,
}

impl<T> Memo<T> {
    pub fn get(&mut self, text: &str, make: impl FnOnce() -> T) -> &T {
        let Ok(value) = self.try_get::<Infallible>(text, || Ok(make()));
        value
    }

    pub fn try_get<E>(&mut self, text: &str, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        if self.bytes > CAPACITY_BYTES {
            self.values.clear();
            self.bytes = 0;
        }
        Ok(match self.values.entry_ref(text) {
            EntryRef::Occupied(known) => known.into_mut(),
            EntryRef::Vacant(place) => {
                self.bytes += text.len() + BYTES_PER_ENTRY;
                place.insert(make()?)
            }
        })
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { values: Map::default(), bytes: 0 }
    }
}
