//! Which settings files this user installed hooks into, so that their removal is noticed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os::{self, small_file, whole_file};

/// By settings file: how its hooks name Doberman.
#[derive(Default)]
pub struct Record(BTreeMap<String, String>);

/// Keeps other installers waiting until it is dropped.
pub fn lock() -> Result<File> {
    os::lock_private_dir(&os::user_dir()?)
}

impl Record {
    pub fn read() -> Result<Self> {
        let path = path()?;
        let read = || match small_file::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => anyhow::Ok(Self::default()),
            bytes => Ok(Self(serde_json::from_slice(&bytes?)?)),
        };
        read().with_context(|| format!("could not read {}", path.display()))
    }

    pub fn program(&self, settings: &Path) -> Option<&str> {
        self.0.get(&*settings.to_string_lossy()).map(String::as_str)
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(Path::new)
    }

    /// Saves one entry, under [`lock`].
    pub fn set(&mut self, settings: &Path, program: Option<&str>) -> Result<()> {
        let (path, settings) = (path()?, settings.to_string_lossy().into_owned());
        match program {
            Some(program) => self.0.insert(settings, program.to_owned()),
            None => self.0.remove(&settings),
        };
        whole_file::replace(&path, &serde_json::to_vec_pretty(&self.0)?)
            .with_context(|| format!("could not write {}", path.display()))
    }
}

fn path() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("installed-hooks.json"))
}
