//! Copying a whole database, so that it appears complete or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::store;
use crate::os::{self, FileState};

/// What SQLite keeps beside a database.
const SIDES: [&str; 3] = ["-wal", "-journal", "-shm"];
const MOST_TRIES: u32 = 200;

/// Copies a database whose locks cannot be relied on. It takes the bytes, again if a writer may have torn them.
/// This process must not have the source open for writing, since closing a file drops its locks.
pub fn snapshot(source: &Path, target: &Path) -> Result<()> {
    for _ in 0..MOST_TRIES {
        let (draft, before) = (fresh_draft(target)?, marks(source));
        for side in ["", SIDES[0], SIDES[1]] {
            match os::open_without_waiting(&beside(source, side)) {
                Err(error) if error.kind() == ErrorKind::NotFound && !side.is_empty() => {}
                file => drop(io::copy(&mut file?, &mut os::create_private_file(&beside(&draft, side))?)?),
            }
        }
        if marks(source) == before {
            // Leaving the write-ahead mode folds that log, or a killed writer's journal, into the one file.
            store::open_for_writing(&draft)?.pragma_update(None, "journal_mode", "DELETE")?;
            return put_in_place(&draft, target);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    bail!("it is written too often")
}

/// Copies a database under its locks. An earlier `target` stays beside the new one.
pub fn vacuum(source: &Path, target: &Path) -> Result<()> {
    let source = store::open_for_writing(source)?;
    // The draft is synced once, when it is whole.
    source.pragma_update(None, "synchronous", "OFF")?;
    let draft = fresh_draft(target)?;
    os::create_private_file(&draft)?;
    source.execute("VACUUM INTO CAST(? AS TEXT)", [draft.as_os_str().as_encoded_bytes()])?;
    if target.exists() {
        fs::rename(target, beside(target, "-replaced"))?;
    }
    put_in_place(&draft, target)
}

/// While these stay the same, a writer has at most appended to the write-ahead log.
fn marks(database: &Path) -> (Option<FileState>, [Vec<u8>; 2]) {
    let header = |(side, length)| {
        let mut bytes = Vec::new();
        let file = os::open_without_waiting(&beside(database, side));
        file.and_then(|file| file.take(length).read_to_end(&mut bytes)).ok();
        bytes
    };
    (FileState::of(database), [("", 100), (SIDES[0], 32)].map(header))
}

/// Its name is always the same, so that the next writer clears away what a killed one has left.
fn fresh_draft(target: &Path) -> io::Result<PathBuf> {
    let draft = beside(target, "-new");
    remove(&draft, &[&[""], SIDES.as_slice()].concat()).map(|()| draft)
}

fn put_in_place(draft: &Path, target: &Path) -> Result<()> {
    File::options().write(true).open(draft)?.sync_all()?;
    remove(draft, &SIDES)?;
    remove(target, &SIDES)?;
    fs::rename(draft, target)?;
    Ok(os::sync_dir(target.parent().context("it has no folder")?)?)
}

fn remove(database: &Path, sides: &[&str]) -> io::Result<()> {
    sides.iter().try_for_each(|side| match fs::remove_file(beside(database, side)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    })
}

fn beside(database: &Path, side: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(side);
    name.into()
}
