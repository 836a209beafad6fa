//! A file that the user names for a command's result.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::agents;
use crate::base::error::UserError;
use crate::os::resolve;
use crate::os::whole_file::{Access, Draft};
use crate::state::Repository;

/// It appears whole, on [`Self::finish`], or not at all.
pub struct OutputFile {
    draft: Draft,
    unwritable: String,
}

impl OutputFile {
    pub fn create(repository: &Repository, path: &Path) -> Result<Self> {
        let unwritable = format!("could not write {}", path.display());
        let target = resolve(path).context(unwritable.clone())?;
        // The rename would replace a device, a key or the very history.
        let is_own = agents::place(repository).own.iter().any(|own| target.starts_with(own));
        ensure!(
            !is_own && (target.is_file() || !target.exists()),
            UserError::usage(format!(
                "'{}' is not an ordinary file outside .doberman/ and Doberman's per-user folder",
                path.display()
            ))
        );
        Ok(Self { draft: Draft::new(&target, Access::Owner).context(unwritable.clone())?, unwritable })
    }

    pub fn finish(self) -> Result<()> {
        self.draft.commit().context(self.unwritable)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft
            .file()
            .write(bytes)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.unwritable)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
