//! Writing a file so that it appears whole or not at all.
//!
//! Where the system allows, the content has no name until it is complete, so a killed writer leaves
//! no copy of a key or a token behind.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::FileState;
use crate::os;

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    /// Whoever the umask lets.
    Usual,
}

/// The next content of a file. Dropping it changes nothing.
pub struct Draft {
    file: File,
    /// Where a file cannot do without a name.
    temporary: Option<TempPath>,
    target: PathBuf,
}

/// Creates or replaces a private file, and its folders.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::private(path, bytes)?.commit()
}

/// Creates a private file, and its folders. Returns false if it exists already.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let mut draft = Draft::private(path, bytes)?;
    draft.file.sync_all()?;
    let named = match draft.temporary.take() {
        Some(temporary) => temporary.persist_noclobber(path).map_err(|lost| lost.error),
        None => os::name_file(&draft.file, path),
    };
    match named {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        named => named.and_then(|()| os::sync_dir(folder_of(path)?)).map(|()| true),
    }
}

impl Draft {
    pub fn new(target: &Path, access: Access) -> io::Result<Self> {
        let (file, temporary) = os::temporary_file(folder_of(target)?, access == Access::Owner)?;
        Ok(Self { file, temporary, target: target.to_owned() })
    }

    pub fn holding(target: &Path, access: Access, bytes: &[u8]) -> io::Result<Self> {
        let draft = Self::new(target, access)?;
        draft.file().write_all(bytes)?;
        Ok(draft)
    }

    /// It creates the target's folders.
    pub fn private(target: &Path, bytes: &[u8]) -> io::Result<Self> {
        os::create_private_dir(folder_of(target)?)?;
        Self::holding(target, Access::Owner, bytes)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts it in the target's place, so that it survives a power cut.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        self.put_in_place()?;
        os::sync_dir(folder_of(&self.target)?)
    }

    /// For what can be worked out again: it waits for no disk.
    pub fn commit_unsynced(mut self) -> io::Result<()> {
        self.put_in_place()
    }

    fn put_in_place(&mut self) -> io::Result<()> {
        if let Some(temporary) = self.temporary.take() {
            return temporary.persist(&self.target).map_err(|lost| lost.error);
        }
        match os::name_file(&self.file, &self.target) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            named => return named,
        }
        // Only a rename replaces a file, and that takes a name. It is always the same one, so that
        // the next writer clears away what a kill between the two steps has left.
        let passing = self.target.with_added_extension("doberman-new");
        self.file.lock()?;
        while let Err(error) = os::name_file(&self.file, &passing) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error);
            }
            remove_if_abandoned(&passing)?;
        }
        fs::rename(&passing, &self.target).inspect_err(|_| drop(fs::remove_file(&passing)))?;
        self.file.unlock()
    }
}

/// A living writer holds the lock on its draft until it has renamed it.
fn remove_if_abandoned(passing: &Path) -> io::Result<()> {
    if passing.is_symlink() {
        return fs::remove_file(passing);
    }
    let file = match os::open_without_waiting(passing) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    file.lock()?;
    let locked = FileState::of_found(&file.metadata()?);
    if FileState::of(passing) == locked { fs::remove_file(passing) } else { Ok(()) }
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    path.parent().ok_or_else(|| io::Error::other("it has no folder"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_at_once_all_succeed_and_clear_what_a_killed_one_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        assert!(create(&path, &[9; 5000]).unwrap() && !create(&path, b"other").unwrap());
        if Draft::new(&path, Access::Owner).unwrap().temporary.is_none() {
            fs::write(folder.path().join("file.doberman-new"), "left").unwrap();
        }
        std::thread::scope(|scope| {
            for byte in 0..4 {
                let path = &path;
                scope.spawn(move || {
                    for _ in 0..200 {
                        Draft::private(path, &[byte; 5000]).unwrap().commit_unsynced().unwrap();
                        let read = fs::read(path).unwrap();
                        assert_eq!(read, [read[0]; 5000]);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
