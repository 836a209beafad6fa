//! A file that the user names for a command's result.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::error::UserError;
use crate::guard;
use crate::repository::{Repository, resolve};

/// It appears whole, on [`Self::finish`], or not at all.
pub struct OutputFile {
    staged: NamedTempFile,
    target: PathBuf,
    unwritable: String,
}

impl OutputFile {
    pub fn create(repository: &Repository, path: &Path) -> Result<Self> {
        let unwritable = format!("could not write {}", path.display());
        let target = resolve(path).context(unwritable.clone())?;
        // The rename would replace a device, a key or the very history.
        let is_own = guard::place(repository).own.iter().any(|own| target.starts_with(own));
        ensure!(
            !is_own && (target.is_file() || !target.exists()),
            UserError::usage(format!(
                "'{}' is not an ordinary file outside .doberman/ and Doberman's per-user folder",
                path.display()
            ))
        );
        let staged = NamedTempFile::new_in(target.parent().context(unwritable.clone())?).context(unwritable.clone())?;
        Ok(Self { staged, target, unwritable })
    }

    pub fn finish(self) -> Result<()> {
        self.staged.as_file().sync_all().context(self.unwritable.clone())?;
        self.staged.persist(self.target).map_err(|lost| lost.error).context(self.unwritable).map(drop)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.staged
            .as_file()
            .write(bytes)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.unwritable)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
