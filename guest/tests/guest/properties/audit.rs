//! Audit exports. `export.jsonl` is a real one, signed with a throw-away key.

use doberman_guest::audit::{Expectations, Report, Verifier, command};
use serde_json::{Value, json};

const EXPORT: &str = include_str!("export.jsonl");

pub fn seeds() -> Vec<Vec<u8>> {
    let link = |kind, note: Value| json!({ "link": { "chain": "decisions", "seq": 1, "kind": kind, "row_id": 2, "note": note, "hash": "" } });
    let rare_lines = [
        link("epoch", json!({ "at": "2026-01-01", "replaces": "00" })),
        link("adopted", Value::Null),
        link("pruned", json!({ "rows": [[1, 3]] })),
        link("outcome", json!({ "auth_result": "approved" })),
        link("break", json!({ "at": "2026-01-01", "cause": "cut off" })),
        json!({ "unsealed": { "chain": "decisions", "row_id": 4, "row": {} } }),
    ];
    let shown = json!({ "version": "pv1:", "snapshot": { "b": [1.5e300, -0.0, "é"], "a": null } });
    let whole = [EXPORT.to_owned(), rare_lines.map(|line| line.to_string()).join("\n"), shown.to_string()];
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
    let mut printed = Vec::new();
    let checks_out = command::run(bytes, &mut printed).unwrap();
    assert!(printed.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')), "a terminal would act on the output");
    assert!(is_intact || !(checks_out && printed.starts_with(b"ok")));
}

fn verify(bytes: &[u8], signed: bool, chunk_size: usize) -> Report {
    let mut verifier = Verifier::new(Expectations { signed, signer: None, heads: None });
    bytes.chunks(chunk_size).for_each(|chunk| verifier.feed(chunk));
    verifier.finish()
}

/// The signed lines, and all that the last line holds.
fn said(export: &str) -> (Vec<&str>, String) {
    let mut lines: Vec<&str> = export.trim_start_matches('\u{feff}').trim_end().lines().collect();
    let checkpoint: Value = serde_json::from_str(lines.pop().unwrap()).unwrap();
    (lines, checkpoint.to_string().to_lowercase())
}
