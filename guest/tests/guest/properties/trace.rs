//! Trace files.

use bumpalo::Bump;
use doberman_guest::learn::baseline::BatchWriter;
use doberman_guest::learn::classify::Classifier;
use doberman_guest::learn::shapes::recorded::Shaper;
use doberman_guest::learn::trace::{self, Fault};
use doberman_guest::rules::operations::is_judged;
use serde_json::Value;

use crate::scene::Scene;
use crate::support::vectors;

pub fn seeds() -> Vec<Vec<u8>> {
    let examples: Vec<&str> = include_str!("../../../../examples/traces.jsonl").lines().collect();
    let edges = vectors("baseline/validate.jsonl", 250);
    let edges = edges.iter().filter_map(|vector| vector["text"].as_str().map(str::to_owned));
    examples.chunks(3).map(|rows| rows.join("\n")).chain(edges).map(String::into_bytes).collect()
}

pub fn check(bytes: &[u8]) {
    let key = Scene::new("").key;
    let whole = trace::read(bytes, &mut Classifier::new(&key), &mut Shaper::new(&key, is_judged)).unwrap();

    // The same lines one at a time, with nothing remembered from one to the next.
    let (mut batch, mut bad_lines, arena) = (BatchWriter::default(), Vec::new(), Bump::new());
    for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let line = trace::lines(line).next().unwrap();
        line.into_iter().for_each(agrees_with_serde_json);
        match line.and_then(|line| trace::parse(line, &arena)) {
            Ok(Some(action)) => {
                let (mut classifier, mut shaper) = (Classifier::new(&key), Shaper::new(&key, is_judged));
                batch.push(number, &trace::features(action, &mut classifier, &mut shaper).unwrap());
            }
            Ok(None) => {}
            Err(_) => bad_lines.push(number),
        }
    }
    assert_eq!(whole.bad_lines, bad_lines[..bad_lines.len().min(100)], "chunking changes the faults");
    assert!(!bad_lines.is_empty() || (whole.roles, whole.batch) == batch.finish(), "chunking changes the rows");
}

/// Rows have a JSON reader of their own.
fn agrees_with_serde_json(line: &str) {
    let arena = Bump::new();
    let json = serde_json::from_str::<Value>(line.trim());
    match trace::parse(line, &arena) {
        Ok(Some(action)) => {
            let json = json.unwrap();
            assert!(json["agent_role"] == action.role && json["tool_name"] == action.tool_name);
            assert_eq!(json["target"].as_str().filter(|target| !target.is_empty()), action.target);
            assert_eq!(json["target_count"].as_u64(), action.target_count);
        }
        Ok(None) => assert!(line.trim().is_empty()),
        Err(Fault::DuplicateKey) => {}
        Err(fault) => assert!(fault.reason() != "invalid_json" || json.is_err(), "{fault:?} for valid JSON"),
    }
}
