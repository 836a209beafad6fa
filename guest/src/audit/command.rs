//! The auditor's filter: a snapshot's id, or the verdict on an export.

use std::io::{self, Read, Write};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Expectations, Verifier};
use crate::syntax::canonical_json;

const EXPORT_START: &[u8] = br#"{"export":"#;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const CHUNK: u64 = 1 << 20;

/// Returns whether the input checks out.
pub fn run(mut input: impl Read, mut out: impl Write) -> io::Result<bool> {
    let mut start = Vec::new();
    input.by_ref().take(CHUNK).read_to_end(&mut start)?;
    let mut chunk = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start).to_vec();
    if !chunk.starts_with(EXPORT_START) {
        input.read_to_end(&mut chunk)?;
        return identify(&chunk, out);
    }

    let mut verifier = Verifier::new(Expectations { signed: true, signer: None, heads: None });
    while !chunk.is_empty() {
        verifier.feed(&chunk);
        chunk.clear();
        input.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
    }
    let report = verifier.finish();
    let is_intact = report.is_intact();
    writeln!(out, "{}", if is_intact { "ok" } else { "mismatch" })?;
    for (label, lines) in [
        ("signed by", report.signer.as_slice()),
        ("stored content no longer hashes to", &report.mismatched),
        ("problem:", &report.problems),
        ("gap:", &report.gaps),
        ("warning:", &report.warnings),
        ("could not check", &report.unchecked),
    ] {
        lines.iter().try_for_each(|line| {
            writeln!(out, "{label} {}", line.replace(|character| !matches!(character, ' '..='~'), "?"))
        })?;
    }
    Ok(is_intact)
}

fn identify(input: &[u8], mut out: impl Write) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Shown<'a> {
        #[serde(borrow)]
        snapshot: &'a RawValue,
        version: Option<String>,
    }
    let identified = str::from_utf8(input).map_err(|_| "the input is not UTF-8".to_owned()).and_then(|text| {
        let neither = "the input is neither an export nor the output of `doberman policy-versions --show`";
        let Shown { snapshot, version } = serde_json::from_str(text).map_err(|_| neither)?;
        Ok((canonical_json::id(&canonical_json::of_text(snapshot.get())?), version))
    });
    match identified {
        Ok((id, Some(claimed))) if claimed != id => {
            writeln!(out, "{id}\nmismatch: the input claims another version").map(|()| false)
        }
        Ok((id, _)) => writeln!(out, "{id}").map(|()| true),
        Err(why) => writeln!(out, "error: {why}").map(|()| false),
    }
}
