//! Trace format v1: one JSON object per line, each an action that was allowed.

mod fault;
mod fields;
mod row;

use bumpalo::Bump;
pub use fault::Fault;
pub use row::{LONGEST_NAME, parse};

use crate::learn::baseline::BatchWriter;
use crate::learn::classify::{Classifier, Features};
use crate::learn::shapes::recorded::{Shaper, take_note};
use crate::model::action::Action;
use crate::model::fingerprint::NoKey;
use crate::syntax::json_lines::Damage;
pub use crate::types::exported::traces::Chunk;
use crate::types::exported::traces::Fault as FaultCount;

/// In bytes, without the line's end.
pub const LONGEST_LINE: usize = 1 << 20;
const LISTED_LINES: usize = 100;

/// Validates and classifies whole lines.
pub fn read(bytes: &[u8], classifier: &mut Classifier, shaper: &mut Shaper) -> Result<Chunk, NoKey> {
    let mut actions = Vec::new();
    let mut line_count = 0;
    let mut bad_lines = Vec::new();
    let mut faults: Vec<(Fault, FaultCount)> = Vec::new();
    let arena = Bump::new();
    for line in lines(bytes) {
        line_count += 1;
        match line.and_then(|line| parse(line, &arena)) {
            Ok(Some(action)) if faults.is_empty() => actions.push((line_count, action)),
            Ok(_) => {}
            Err(fault) => {
                if bad_lines.len() < LISTED_LINES {
                    bad_lines.push(line_count);
                }
                match faults.iter_mut().find(|(known, _)| *known == fault) {
                    Some((_, count)) => count.rows += 1,
                    None => faults.push((fault, FaultCount { hint: fault.hint(), rows: 1, first_line: line_count })),
                }
            }
        }
    }
    // In a pass of its own, since the code of both steps together outgrows a processor's caches.
    let mut batch = BatchWriter::default();
    for (line, action) in actions {
        batch.push(line, &features(action, classifier, shaper)?);
    }
    let (roles, batch) = batch.finish();
    let faults = faults.into_iter().map(|(_, count)| count).collect();
    Ok(Chunk { lines: line_count, roles, batch, bad_lines, faults })
}

/// All that a row teaches.
#[inline(always)]
pub fn features<'a>(
    mut action: Action,
    classifier: &'a mut Classifier,
    shaper: &'a mut Shaper,
) -> Result<Features<'a>, NoKey> {
    let note = take_note(&mut action);
    let mut features = classifier.classify(&action)?;
    features.shapes = match note {
        _ if action.action_type.is_file() => &[],
        Some(note) => shaper.of_note(note)?,
        None => shaper.of_row(&action, &features)?,
    };
    Ok(features)
}

/// Splits at LF and CRLF only.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = Result<&str, Fault>> {
    // One check of the whole chunk is much faster than one per line.
    let text = simdutf8::basic::from_utf8(bytes).ok();
    let unended = bytes.last().is_some_and(|&last| last != b'\n').then_some(bytes.len());
    let mut next = 0;
    memchr::memchr_iter(b'\n', bytes).chain(unended).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        let line = start..end - usize::from(bytes[start..end].ends_with(b"\r"));
        if line.len() > LONGEST_LINE {
            return Err(Fault::LineTooLong);
        }
        match text {
            Some(text) => Ok(&text[line]),
            None => str::from_utf8(&bytes[line.clone()]).map_err(|_| Fault::Damaged(Damage::of(&bytes[line]))),
        }
    })
}
