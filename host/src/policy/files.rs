//! Reading and replacing the policy's files.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::bulk::text_of;
use crate::platform;
use crate::repository::Repository;
use crate::sandbox::wit::policies::File;

/// Every hook parses these files.
const LARGEST: u64 = 1 << 20;

pub fn read(path: &Path) -> File {
    match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => File::Absent,
        found => found
            .and_then(|found| content(path, found))
            .map_or_else(|error| File::Unreadable(error.to_string()), File::Content),
    }
}

fn content(path: &Path, found: fs::Metadata) -> io::Result<Vec<u8>> {
    let metadata = if found.is_symlink() { fs::metadata(path)? } else { found };
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > LARGEST {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    let mut text = Vec::new();
    text_of(&fs::read(path)?[..]).read_to_end(&mut text)?;
    Ok(text)
}

/// New content for a file in the state folder, written beside it.
pub struct Staged {
    temporary: PathBuf,
    path: PathBuf,
}

impl Staged {
    pub fn new(repository: &Repository, name: &str, content: impl AsRef<[u8]>) -> Result<Self> {
        let staged = Self { path: repository.writable(name)?, temporary: repository.writable(&format!("{name}.tmp"))? };
        let write = || {
            let mut file = fs::File::create(&staged.temporary)?;
            file.write_all(content.as_ref())?;
            file.sync_all()
        };
        write().with_context(|| format!("could not write {}", staged.temporary.display()))?;
        Ok(staged)
    }

    pub fn commit(self) -> Result<()> {
        fs::rename(&self.temporary, &self.path).with_context(|| format!("could not save {}", self.path.display()))?;
        Ok(self.path.parent().into_iter().try_for_each(platform::sync_dir)?)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // It is gone already if it was committed.
        fs::remove_file(&self.temporary).ok();
    }
}
