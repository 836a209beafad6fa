//! Handing exports to the guest. It takes no repository and no secret.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Report;
use crate::base::bulk::ordered::Submit;
use crate::base::bulk::{Chunks, text_of};
use crate::base::error::UserError;
use crate::base::wit::seals::Expectations;
pub use crate::base::wit::seals::{Question, Reply, Requirement};
use crate::sandbox::{Piece, Sandbox};

/// More than the longest line that the guest accepts, so that it still refuses a cut one.
const KEPT_OF_LINE: usize = 65 << 20;
/// Room for a header.
const START_BYTES: u64 = 16 << 10;

/// With `since`, the export must also continue that earlier one, from the same signer.
pub fn verify(file: &Path, signer: Option<String>, since: Option<&Path>) -> Result<Report> {
    let mut sandbox = Sandbox::new(None)?;
    let mut check = |file, earlier| {
        let expectations =
            Expectations { signed: true, signers: Vec::from_iter(signer.clone()), anchored: Vec::new(), earlier };
        sandbox.verify(&expectations, |feed| feed_file(file, feed)).map(|(report, ())| report)
    };
    let earlier = since.map(|since| check(since, None)).transpose()?;
    check(file, earlier)
}

pub fn query(files: &[PathBuf], question: &Question) -> Result<Reply> {
    let mut sandbox = Sandbox::new(None)?;
    let mut dated = Vec::new();
    for file in files {
        dated.push((exported_at(&mut sandbox, file)?, file));
    }
    dated.sort_by_key(|&(time, _)| time);
    let feed_all = |submit: Submit<Piece>| {
        dated.into_iter().try_for_each(|(_, file)| {
            submit(Piece::Start(file.display().to_string()))?;
            feed_file(file, &mut |lines| submit(Piece::Lines(lines)))
        })
    };
    Ok(sandbox.query(question, feed_all)?.map_err(UserError::usage)?)
}

/// What cannot be read is none.
pub fn is_export(file: &Path) -> bool {
    file.exists() && matches!(Sandbox::new(None).and_then(|mut sandbox| exported_at(&mut sandbox, file)), Ok(Some(_)))
}

/// Nothing for what is no export, and for a pipe, which can be read only once.
fn exported_at(sandbox: &mut Sandbox, file: &Path) -> Result<Option<i64>> {
    let mut start = Vec::new();
    if file.metadata().with_context(|| unreadable(file))?.is_file() {
        let read = File::open(file).and_then(|file| text_of(file).take(START_BYTES).read_to_end(&mut start));
        read.with_context(|| unreadable(file))?;
    }
    sandbox.exported_at(&start)
}

/// In runs of whole lines.
fn feed_file(file: &Path, feed: Submit<Vec<u8>>) -> Result<()> {
    let mut chunks = Chunks::new(text_of(File::open(file).with_context(|| unreadable(file))?), KEPT_OF_LINE);
    while let Some(lines) = chunks.next_owned().with_context(|| unreadable(file))? {
        feed(lines)?;
    }
    Ok(())
}

fn unreadable(file: &Path) -> String {
    format!("could not read {}", file.display())
}
