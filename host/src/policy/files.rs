//! Reading and replacing the policy's files.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::bulk::text_of;
use crate::base::wit::policies::File;
use crate::os::whole_file::{Access, Draft};
use crate::os::{self, small_file};
use crate::state::Repository;

pub fn read(path: &Path) -> File {
    // A link that leads nowhere is no absent file.
    match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => File::Absent,
        found => {
            found.and_then(|_| content(path)).map_or_else(|error| File::Unreadable(error.to_string()), File::Content)
        }
    }
}

fn content(path: &Path) -> io::Result<Vec<u8>> {
    as_utf8(&small_file::read(path)?)
}

pub fn as_utf8(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(bytes.len());
    text_of(bytes).read_to_end(&mut text)?;
    Ok(text)
}

/// New content for one of the files.
pub struct Staged(Draft);

impl Staged {
    pub fn new(repository: &Repository, name: &str, content: impl AsRef<[u8]>) -> Result<Self> {
        Self::at(&repository.writable(name)?, content.as_ref())
    }

    /// A symlink stays, as a collection of dotfiles would have it.
    pub fn of_user(content: &str) -> Result<Self> {
        let path = super::layers::user_file()?;
        path.parent().map(os::create_private_dir).transpose()?;
        Self::at(&os::resolve(&path).unwrap_or(path), content.as_bytes())
    }

    fn at(path: &Path, content: &[u8]) -> Result<Self> {
        let draft = Draft::holding(path, Access::Usual, content);
        draft.map(Self).with_context(|| format!("could not write {}", path.display()))
    }

    pub fn commit(self) -> Result<()> {
        let failure = format!("could not save {}", self.0.target().display());
        self.0.commit().context(failure)
    }
}
