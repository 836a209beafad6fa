//! The tables of `data/programs`, and the one matcher that reads a command line by them.

mod line;
mod matcher;
mod schema;
pub(crate) mod vocabulary;

pub use line::Line;
pub use matcher::Reading;
pub use schema::{Handler, Role, Row, Table, Trait};

use crate::model::operation::{Resource, Verb};

/// Where a name lies in `NAMES`, and where its table starts in `TABLES`.
struct Entry {
    name_start: u16,
    name_end: u16,
    table_start: u32,
}

// `NAMES`, `TABLES`, and `INDEX` in the order of the names. They hold no pointers, and are decoded a table at a time.
include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// What the tables add to the data that is copied at every start.
pub const SIZE: usize = NAMES.len() + TABLES.len() + size_of_val(INDEX);

/// Each table's file, a command line, and the operations that it must give.
#[cfg(not(target_family = "wasm"))]
pub const EXAMPLES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/program_examples.rs"));

impl Table<'static> {
    pub fn of(program: &str) -> Option<Self> {
        let name = |entry: &Entry| &NAMES[usize::from(entry.name_start)..usize::from(entry.name_end)];
        // No other name lies between `mkfs*` and those that it stands for.
        let stem = |entry: &Entry| name(entry).strip_suffix(b"*").unwrap_or(name(entry));
        let entry = INDEX[..INDEX.partition_point(|entry| stem(entry) <= program.as_bytes())].last()?;
        let fits = match name(entry) {
            [start @ .., b'*'] => program.as_bytes().starts_with(start),
            whole => whole == program.as_bytes(),
        };
        fits.then(|| postcard::from_bytes(&TABLES[entry.table_start as usize..]).ok())?
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}
