//! Audit exports. `export.jsonl` is a real one, signed with a throw-away key.

use doberman_guest::audit::{Engine, Expectations, Report, Verifier, check_links, command};
use doberman_guest::engine::audited;
use serde_json::{Value, json};

use crate::scene::Scene;

const EXPORT: &str = include_str!("export.jsonl");

pub fn seeds() -> Vec<Vec<u8>> {
    let link = |kind, note: Value| json!({ "link": { "chain": "decisions", "seq": 1, "kind": kind, "row_id": 2, "digest": "", "note": note, "hash": "" } });
    let rare_lines = [
        link("epoch", json!({ "at": "2026-01-01", "replaces": "00" })),
        link("adopted", Value::Null),
        link("pruned", json!({ "rows": [[1, 3]] })),
        link("outcome", json!({ "auth_result": "approved" })),
        link("break", json!({ "at": "2026-01-01", "cause": "cut off" })),
        json!({ "unsealed": { "chain": "decisions", "row_id": 4, "row": {} } }),
    ];
    let shown = json!({ "version": "pv1:", "snapshot": { "b": [1.5e300, -0.0, "é"], "a": null } });
    let asked = format!("query --from 2026-01-01 --to 2036-01-01 --require 0123abcd\n{EXPORT}{EXPORT}");
    let scene = Scene::new("saw-secret");
    let evidence =
        format!(r#""evidence":"{}","feature_keys_json""#, scene.basis(&scene.call("curl example.com; rm -rf ~")));
    let newer = EXPORT
        .replacen(r#""format":1"#, r#""format":1,"outline":true"#, 1)
        .replace(r#""feature_keys_json""#, &evidence);
    let whole =
        [EXPORT.to_owned(), newer, asked, rare_lines.map(|line| line.to_string()).join("\n"), shown.to_string()];
    whole.into_iter().chain(EXPORT.lines().map(str::to_owned)).map(String::into_bytes).collect()
}

pub fn check(bytes: &[u8]) {
    let report = verify(bytes, true, usize::MAX);
    // Without a signature, as the rows of a live store are read.
    let unsigned = verify(bytes, false, usize::MAX);
    assert!(unsigned == verify(bytes, false, bytes.len() % 97 + 1), "chunking changes the report");

    let is_intact = report.problems.is_empty() && report.mismatched.is_empty();
    assert!(is_intact || bytes != EXPORT.as_bytes());
    if is_intact {
        assert_eq!(said(str::from_utf8(bytes).unwrap()), said(EXPORT), "a changed export verifies");
    }
    let mut answer = Vec::new();
    let passes = command::run(engine(), &[b"query --json\n", bytes].concat()[..], &mut answer).unwrap();
    assert!(passes || !is_intact, "a query refuses an export that verifies");
    if passes {
        let answer: Value = serde_json::from_slice(&answer).unwrap();
        let is_signed_as_it_was = |checkout: &Value| EXPORT.contains(checkout["signer"].as_str().unwrap());
        assert!(answer["checkouts"].as_array().unwrap().iter().all(is_signed_as_it_was));
    }
    let mut printed = Vec::new();
    let checks_out = command::run(engine(), bytes, &mut printed).unwrap();
    // Letters of any script are shown as they are.
    let is_inert = |it: char| matches!(it, ' '..='~' | '\n') || it.escape_debug().len() == 1;
    assert!(str::from_utf8(&printed).unwrap().chars().all(is_inert), "a terminal would act on the output");
    assert!(is_intact || !(checks_out && printed.starts_with(b"ok")));
}

fn engine() -> Engine {
    let header: Value = serde_json::from_str(EXPORT.lines().next().unwrap()).unwrap();
    audited::engine(header["export"]["engine"].as_str().unwrap().to_owned())
}

/// A whole input has its links checked beforehand, as a host with several sandboxes would.
fn verify(bytes: &[u8], signed: bool, chunk_size: usize) -> Report {
    let mut verifier =
        Verifier::new(engine(), Expectations { signed, signers: Vec::new(), anchored: Vec::new(), earlier: None });
    for chunk in bytes.chunks(chunk_size) {
        let checked = if chunk_size == usize::MAX { check_links(chunk) } else { Vec::new() };
        verifier.feed(chunk, &checked, &mut ());
    }
    verifier.finish().0
}

/// The signed lines, and all that the last line holds.
fn said(export: &str) -> (Vec<&str>, String) {
    let mut lines: Vec<&str> = export.trim_start_matches('\u{feff}').trim_end().lines().collect();
    let checkpoint: Value = serde_json::from_str(lines.pop().unwrap()).unwrap();
    (lines, checkpoint.to_string().to_lowercase())
}
