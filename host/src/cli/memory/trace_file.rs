//! The `--from` option of the commands that read traces.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;
use doberman::error::UserError;
use doberman::platform;
use doberman::seed::Traces;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// `-` is standard input.
pub fn open(path: &Path) -> Result<File, UserError> {
    let open = || {
        let file = if path == Path::new("-") { platform::stdin_file()? } else { File::open(path)? };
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
pub fn read(file: File) -> Result<Traces> {
    let (bar, template) = match file.metadata()? {
        sized if sized.is_file() => {
            (ProgressBar::new(sized.len()), "reading traces {wide_bar} {bytes}/{total_bytes}, {eta} left")
        }
        _ => (ProgressBar::no_length(), "reading traces {spinner} {bytes}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear);
    Traces::read(file, |bytes| bar.inc(bytes as u64))
}
