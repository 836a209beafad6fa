//! What the commands that read past sessions have in common.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::output;
use crate::agents::transcripts::{Counts, Files};
use crate::base::error::{UserError, describe};

/// With none named, those that the agents keep.
pub fn files(named: &[PathBuf]) -> Result<Files> {
    if named.is_empty() { Files::discover() } else { Files::named(named) }
}

pub fn failure(command: &str, effect: &str, error: anyhow::Error) -> anyhow::Error {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return error;
    }
    match error.downcast::<UserError>() {
        Ok(known) if known.is_usage => known,
        Ok(known) => UserError { message: format!("{command} refused - {}; {effect}", known.message), ..known },
        Err(error) => UserError::new(format!("{command} failed: {}; {effect}", describe(&error))),
    }
    .into()
}

pub fn write_skipped(out: &mut impl Write, read: Counts, were_discovered: bool) -> Result<()> {
    if read.skipped_lines > 0 {
        writeln!(out, "  {} line(s) were cut off or of no known kind", read.skipped_lines)?;
    }
    if read.other_files > 0 {
        writeln!(out, "  {} file(s) were of no known format", read.other_files)?;
    }
    if were_discovered && read.files == 0 {
        out.flush()?;
        output::tell("note", "no agent keeps a session that began in this repository; you can name files or folders");
    }
    Ok(())
}
