//! Which files to read.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::agents;

#[derive(Clone)]
pub struct Files(pub(super) Vec<Entry>);

#[derive(Clone)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub origin: Origin,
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
    /// The named files, and the `.jsonl` and `.jsonl.zst` files below the named folders.
    pub fn named(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Self(Vec::new());
        for path in paths {
            let metadata = path.metadata().with_context(|| format!("could not read '{}'", path.display()))?;
            if metadata.is_dir() {
                files.add_folder(path, Origin::InNamedFolder)?;
            } else {
                files.0.push(Entry { path: path.clone(), origin: Origin::Named, bytes: metadata.len() });
            }
        }
        Ok(files)
    }

    /// Every session that the agents keep for this user.
    pub fn discover() -> Result<Self> {
        let mut files = Self(Vec::new());
        for (agent, format) in agents::ALL.iter().filter_map(|agent| Some((agent, agent.transcripts()?))) {
            let home = agent.user_folder().context("there is no home folder")?;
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
            if (name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst")) && entry.path().is_file() {
                self.0.push(Entry { bytes: entry.path().metadata()?.len(), path: entry.into_path(), origin });
            }
        }
        Ok(())
    }
}

impl Entry {
    pub fn open(&self) -> std::io::Result<File> {
        File::open(&self.path)
    }

    pub fn is_compressed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "zst")
    }
}
