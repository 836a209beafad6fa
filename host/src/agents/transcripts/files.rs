//! Which files to read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::agents;
use crate::agents::opencode::database;
use crate::agents::settings::children;

#[derive(Clone)]
pub struct Files(pub(super) Vec<Entry>);

#[derive(Clone)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub origin: Origin,
    /// Its id, where the file is a database of sessions.
    session: Option<String>,
    bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The user named it, so it must be of a known format.
    Named,
    InNamedFolder,
    /// It counts only if its session began in this repository.
    Discovered,
}

impl Files {
    /// The named files, and the `.jsonl` and `.jsonl.zst` files and OpenCode's databases below the named folders.
    pub fn named(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Self(Vec::new());
        for path in paths {
            let metadata = path.metadata().with_context(|| format!("could not read '{}'", path.display()))?;
            if metadata.is_dir() {
                files.add_folder(path, Origin::InNamedFolder)?;
            } else {
                files.add_file(path.clone(), Origin::Named)?;
            }
        }
        Ok(files)
    }

    /// Every session that the agents keep for this user.
    pub fn discover() -> Result<Self> {
        let mut files = Self(Vec::new());
        for (agent, format) in agents::ALL.iter().filter_map(|agent| Some((agent, agent.transcripts()?))) {
            let home = agent.sessions_folder().context("there is no home folder")?;
            for path in children(&home).into_iter().filter(|path| database::is_database(path)) {
                // One of another layout is of no known format, like any other such file that is found.
                files.add_file(path, Origin::Discovered).ok();
            }
            for folder in format.folders().iter().map(|name| home.join(name)).filter(|folder| folder.is_dir()) {
                files.add_folder(&folder, Origin::Discovered)?;
            }
        }
        Ok(files)
    }

    /// Their size on disk.
    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|entry| entry.bytes).sum()
    }

    /// Those that can be read again, the most recently written first.
    pub fn newest_first(&self) -> Self {
        let written = |entry: &Entry| entry.path.metadata().ok().filter(|it| it.is_file())?.modified().ok();
        let mut dated: Vec<_> = self.0.iter().filter_map(|entry| Some((written(entry)?, entry.clone()))).collect();
        dated.sort_by_key(|(written, _)| *written);
        Self(dated.into_iter().rev().map(|(_, entry)| entry).collect())
    }

    pub fn holds(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|path| {
            self.0.iter().any(|entry| dunce::canonicalize(&entry.path).is_ok_and(|read| read == path))
        })
    }

    fn add_folder(&mut self, folder: &Path, origin: Origin) -> Result<()> {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().as_encoded_bytes();
            let is_lines = name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst");
            if (is_lines || database::is_database(entry.path())) && entry.path().is_file() {
                self.add_file(entry.into_path(), origin)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, origin: Origin) -> Result<()> {
        let bytes = path.metadata()?.len();
        if !database::is_database(&path) {
            self.0.push(Entry { path, origin, session: None, bytes });
            return Ok(());
        }
        let sessions = database::sessions(&path).with_context(|| format!("could not read '{}'", path.display()))?;
        let bytes = bytes / sessions.len().max(1) as u64;
        self.0.extend(sessions.into_iter().map(|id| Entry { path: path.clone(), origin, session: Some(id), bytes }));
        Ok(())
    }
}

impl Entry {
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &self.session {
            Some(id) => Box::new(database::Lines::open(&self.path, id)?),
            None => Box::new(File::open(&self.path)?),
        })
    }

    pub fn is_compressed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "zst")
    }
}
