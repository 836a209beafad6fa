//! The auditor's filter: a snapshot's id, the verdict on an export, or the answer to a query.

mod input;
mod request;

use std::io::{self, Read, Write};

use input::Input;
use request::Request;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::documents::{self, Verified};
use super::{Engine, Query, Question, Requirement, Verifier};
use crate::syntax::canonical_json;

/// A longer policy file is refused, so no more of one is kept.
const KEPT_OF_POLICY: usize = 2 << 20;

/// Returns whether the input checks out.
pub fn run(engine: Engine, input: impl Read, mut out: impl Write) -> io::Result<bool> {
    let mut input = Input::new(input)?;
    match input.take_line(Request::parse) {
        Some(Ok(request)) if request.is_query => query(engine, request, input, out),
        Some(Ok(request)) => verify(&engine, &request, input, out),
        Some(Err(usage)) => refuse(&usage, &mut out),
        None if input.is_at_export() => verify(&engine, &Request::default(), input, out),
        None => {
            let mut shown = Vec::new();
            input.read_all(|chunk| shown.extend_from_slice(chunk))?;
            identify(&shown, out)
        }
    }
}

fn refuse(why: &str, out: &mut impl Write) -> io::Result<bool> {
    writeln!(out, "error: {}", ascii(why)).map(|()| false)
}

fn ascii(text: &str) -> String {
    text.replace(|character| !matches!(character, ' '..='~'), "?")
}

fn verify(engine: &Engine, request: &Request, mut input: Input<impl Read>, mut out: impl Write) -> io::Result<bool> {
    let mut earlier = None;
    if request.has_earlier {
        let mut verifier = Verifier::of_export(engine, &request.signers, None);
        input.read_file(|chunk| verifier.feed(chunk, &[], &mut ()))?;
        if input.is_at_end() {
            return refuse("--since takes two exports, the earlier one first", &mut out);
        }
        earlier = Some(verifier.finish().0);
    }
    let mut verifier = Verifier::of_export(engine, &request.signers, earlier);
    input.read_all(|chunk| verifier.feed(chunk, &[], &mut ()))?;
    let (report, _) = verifier.finish();
    let (is_intact, verified) = (report.is_intact(), Verified::from(&report));
    if request.wants_json {
        return writeln!(out, "{}", documents::json(&verified)).map(|()| is_intact);
    }
    writeln!(out, "{}", if is_intact { "ok" } else { "mismatch" })?;
    let continuity = (is_intact && request.has_earlier).then(|| report.continuity());
    for (label, lines) in [
        ("signed by ", report.signer.as_slice()),
        ("", verified.verdicts.recomputed().as_slice()),
        ("", continuity.as_slice()),
        ("stored content no longer hashes to ", &report.mismatched),
        ("problem: ", &report.problems),
        ("gap: ", &report.gaps),
        ("warning: ", &report.warnings),
        ("could not check ", &report.unchecked),
        ("", verified.verdicts.not_recomputed().as_slice()),
    ] {
        lines.iter().try_for_each(|line| writeln!(out, "{label}{}", ascii(line)))?;
    }
    Ok(is_intact)
}

fn query(engine: Engine, request: Request, mut input: Input<impl Read>, mut out: impl Write) -> io::Result<bool> {
    let Request { signers, since, until, required, wants_json, .. } = request;
    let required = match required {
        Some(id) if id != "-" => Some(Requirement::Id(id)),
        Some(_) if input.is_at_export() => {
            return refuse("--require - takes a policy file before the exports", &mut out);
        }
        Some(_) => {
            let mut file = Vec::new();
            input.read_file(|chunk| file.extend(chunk.iter().take(KEPT_OF_POLICY - file.len())))?;
            Some(Requirement::Policy(file))
        }
        None => None,
    };
    let question = Question { signers, since, until, required };
    let mut query = match Query::new(engine, question) {
        Ok(query) => query,
        Err(why) => return refuse(&why, &mut out),
    };
    for number in 1_u64.. {
        if input.is_at_end() {
            break;
        }
        query.begin(format!("export {number}"));
        input.read_file(|chunk| query.feed(chunk, &[]))?;
    }
    match query.finish() {
        Ok(reply) if wants_json => writeln!(out, "{}", reply.json).map(|()| reply.passes),
        Ok(reply) => writeln!(out, "{}", reply.lines.join("\n")).map(|()| reply.passes),
        Err(why) => refuse(&why, &mut out),
    }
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
        Err(why) => refuse(&why, &mut out),
    }
}
