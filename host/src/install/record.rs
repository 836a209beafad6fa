//! Which settings files this user installed hooks into, so that their removal is noticed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::platform;

/// By settings file: how its hooks name Doberman.
pub type Record = BTreeMap<PathBuf, String>;

pub fn read() -> Result<Record> {
    let path = path()?;
    match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Record::new()),
        bytes => serde_json::from_slice(&bytes?).with_context(|| format!("could not read {}", path.display())),
    }
}

pub fn set(settings: &Path, program: Option<&str>) -> Result<()> {
    let folder = platform::user_dir()?;
    platform::create_private_dir(&folder)?;
    let _turn = platform::lock_dir(&folder)?;
    // Installing again is the way to mend a damaged record.
    let mut record = read().unwrap_or_default();
    match program {
        Some(program) => record.insert(settings.to_owned(), program.to_owned()),
        None => record.remove(settings),
    };
    let mut file = tempfile::NamedTempFile::new_in(&folder)?;
    serde_json::to_writer_pretty(&mut file, &record)?;
    file.persist(path()?)?;
    Ok(())
}

fn path() -> Result<PathBuf> {
    Ok(platform::user_dir()?.join("installed-hooks.json"))
}
