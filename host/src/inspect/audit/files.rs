//! Handing exports to the guest. It takes no repository and no secret.

use std::fs::File;
use std::io::Read;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Report;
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
        sandbox.verify_chunks(&expectations, chunks(file))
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
    let pieces = dated.into_iter().flat_map(|(_, file)| {
        let start = Piece::Start(file.display().to_string());
        iter::once(Ok(start)).chain(chunks(file).map(|lines| lines.map(Piece::Lines)))
    });
    Ok(sandbox.query(question, pieces)?.map_err(UserError::usage)?)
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

/// Runs of whole lines. The file is opened when the first is taken.
fn chunks(file: &Path) -> impl Iterator<Item = Result<Vec<u8>>> + Send {
    let mut opened = None;
    let mut next = move || {
        let chunks = match &mut opened {
            Some(chunks) => chunks,
            None => opened.insert(Chunks::new(text_of(File::open(file)?), KEPT_OF_LINE)),
        };
        let mut buffer = Vec::new();
        let length = chunks.next(&mut buffer)?.len();
        buffer.truncate(length);
        std::io::Result::Ok((length > 0).then_some(buffer))
    };
    iter::from_fn(move || next().with_context(|| unreadable(file)).transpose())
}

fn unreadable(file: &Path) -> String {
    format!("could not read {}", file.display())
}
