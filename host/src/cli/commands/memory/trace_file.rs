//! The `--from` option of the commands that read traces.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;

use crate::base::bulk::Progress;
use crate::base::error::UserError;
use crate::cli::ui::progress;
use crate::learn::seed::Traces;
use crate::os;
use crate::state::Repository;

/// `-` is standard input.
pub fn open(path: &Path) -> Result<File, UserError> {
    let open = || {
        let file = if path == Path::new("-") { os::stdin_file()? } else { File::open(path)? };
        if file.metadata()?.is_dir() { Err(ErrorKind::IsADirectory.into()) } else { Ok(file) }
    };
    open().map_err(|error: io::Error| {
        // Scripts written for the Python release look for these names.
        let cause = match error.kind() {
            ErrorKind::NotFound => "FileNotFoundError".to_owned(),
            ErrorKind::IsADirectory => "IsADirectoryError".to_owned(),
            ErrorKind::PermissionDenied => "PermissionError".to_owned(),
            _ => error.to_string(),
        };
        UserError::new(format!("could not read '{}': {cause}", path.display()))
    })
}

/// Shows progress if stderr is a terminal.
pub fn read(file: File, learner: Option<&Repository>) -> Result<Traces> {
    let metadata = file.metadata()?;
    let bar = progress::bar("reading traces", metadata.is_file().then_some(metadata.len()))?;
    Traces::read(file, learner, Progress(&|bytes| bar.inc(bytes as u64)))
}
