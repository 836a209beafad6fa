//! The baseline vectors that need the host, through the real binary.

use std::fs;

use doberman::for_tests::resolve;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::support::{TestRepo, check_schema, test_key, vector_path, vectors, write};

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn entity_id(repo: &TestRepo, role: &str) -> String {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(&test_key()).unwrap();
    let mac = mac.chain_update(format!("{role}|{}", repo.root.display()));
    format!("hmac:{}", hex::encode(mac.finalize().into_bytes()))
}

fn json_file(name: &str) -> Value {
    serde_json::from_slice(&fs::read(vector_path(name)).unwrap()).unwrap()
}

/// Numbers are compared as floats, within `tolerance`.
fn is_same(found: &Value, expected: &Value, tolerance: f64) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| is_same(a, b, tolerance))
        }
        (Value::Object(found), Value::Object(expected)) => {
            found.len() == expected.len() && found.iter().all(|(key, value)| is_same(value, &expected[key], tolerance))
        }
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() <= tolerance,
        _ => found == expected,
    }
}

#[test]
fn scenarios() {
    for name in ["example", "classes", "roles", "twice", "volume", "cap", "cap_exact", "long"] {
        let expected = json_file(&format!("baseline/scenarios/{name}.expected.json"));
        let repo = TestRepo::new();
        for run in expected["runs"].as_array().unwrap() {
            let file = vector_path("baseline/scenarios").join(text(&run["file"]));
            let output =
                repo.run(&["memory", "seed", "--json", "--from", file.to_str().unwrap(), "--now", text(&run["now"])]);
            let entities = run["entities"].as_array().unwrap().iter().map(|entity| {
                json!({
                    "entity": entity_id(&repo, text(&entity["role"]))[..12],
                    "hst": "in-process",
                    "seeded": entity["seeded"],
                    "total_observations": entity["total_observations"],
                    "warm": entity["warm"],
                })
            });
            let summary = json!({ "entities": entities.collect::<Value>(), "seeded": run["seeded"] });
            assert_eq!(output.ok().stdout, format!("{summary}\n"), "{name}");
        }
        let by_role = expected["tables"].as_object().unwrap();
        assert_eq!(repo.rows("SELECT DISTINCT entity_id FROM baseline_counts").len(), by_role.len());
        for (role, tables) in by_role {
            for (table, columns, order) in [
                (
                    "baseline_counts",
                    "feature_key, role, count, mean, m2, ewma_var, first_seen, last_seen, last_touched",
                    "1",
                ),
                ("baseline_transitions", "from_state, to_state, count, last_touched", "1, 2"),
                ("baseline_state", "last_state, prev_state, last_touched", "1"),
                ("score_history", "kind, value, ts", "id"),
            ] {
                let id = entity_id(&repo, role);
                let found =
                    repo.rows(&format!("SELECT {columns} FROM {table} WHERE entity_id = '{id}' ORDER BY {order}"));
                let wanted = match &tables[table] {
                    Value::Array(rows) if rows[0].is_array() => rows.clone(),
                    row => vec![row.clone()],
                };
                assert_eq!(found.len(), wanted.len(), "{name} {role} {table}");
                for (found, wanted) in found.iter().zip(&wanted) {
                    let tolerance = if found[0] == "surprisal" { 1e-12 } else { 0.0 };
                    assert!(is_same(found, wanted, tolerance), "{name} {role} {table}: {found} for {wanted}");
                }
            }
        }
        assert_eq!(repo.rows("SELECT id FROM score_history WHERE ts != last_touched"), [] as [Value; 0]);
        for table in ["preference_feedback", "decisions", "policy_changes"] {
            assert_eq!(repo.rows(&format!("SELECT count(*) FROM {table}")), [json!([0])], "{name} {table}");
        }
    }
}

#[test]
fn validation() {
    let records = vectors("baseline/validate.jsonl");
    assert_eq!(records.len(), 250);
    let repo = TestRepo::new();
    for record in records {
        let bytes = record["text"].as_str().map_or_else(|| hex::decode(text(&record["hex"])).unwrap(), Vec::from);
        let output = repo.run_with(&["memory", "seed", "--from", "-", "--dry-run", "--json"], bytes);
        if record["valid"] == true {
            assert_eq!(output.ok().json()["seeded"], record["rows"], "{record}");
        } else {
            let lines: Vec<String> = record["bad_lines"].as_array().unwrap().iter().map(Value::to_string).collect();
            let refusal = format!(
                "error: seed refused - {} invalid row(s) at line(s): {}; nothing observed",
                lines.len(),
                lines.join(", ")
            );
            assert_eq!((output.code, output.stderr.lines().next()), (1, Some(refusal.as_str())), "{record}");
        }
    }
}

#[test]
fn the_published_schema_agrees_with_validation() {
    let mut compared = 0;
    for record in vectors("baseline/validate.jsonl") {
        let Some(row) = record["text"].as_str().and_then(|line| serde_json::from_str::<Value>(line).ok()) else {
            continue;
        };
        // What the schema's description says that it cannot see.
        let is_one_plain_line = !text(&record["text"]).trim().contains('\n');
        let is_in_bytes = record["differs"] == "D23" && !text(&record["text"]).is_ascii();
        if is_one_plain_line && !is_in_bytes && record["differs"] != "D5" && !row["target_count"].is_f64() {
            assert_eq!(check_schema("trace.v1.json", &row).is_ok(), record["valid"] == true, "{row}");
            compared += 1;
        }
    }
    assert!(compared > 150, "{compared}");
}

/// A refresh happens only in a running proxy, so records with one are tested on the guest.
#[test]
fn scores() {
    let records = vectors("baseline/score.jsonl");
    let mut compared = 0;
    for group in records.chunk_by(|a, b| a["baseline"] == b["baseline"]) {
        let steps = group[0]["baseline"].as_array().unwrap();
        if steps.iter().any(|step| step["op"] == "refresh") {
            continue;
        }
        let repo = TestRepo::new();
        let elsewhere = repo.home.join("elsewhere");
        fs::create_dir(&elsewhere).unwrap();
        for step in steps {
            let file = fs::read_to_string(vector_path("baseline/scenarios").join(text(&step["file"]))).unwrap();
            let rows: String =
                file.split_inclusive('\n').take(step["rows"].as_u64().unwrap_or(u64::MAX) as usize).collect();
            if step["as"] == "self" {
                repo.seed(rows).ok();
            } else {
                repo.run_with(&["memory", "seed", "--from", "-", "--path", elsewhere.to_str().unwrap()], rows).ok();
                fs::rename(elsewhere.join(".doberman"), repo.root.join(".doberman")).unwrap();
                // With these, it would count as moved, and its entity as this repository's own.
                for entry in fs::read_dir(repo.root.join(".doberman")).unwrap().flatten() {
                    if entry.file_name().to_str().unwrap().starts_with("doberman.db-view-") {
                        fs::remove_file(entry.path()).unwrap();
                    }
                }
                for kept in ["anchors", "copies"] {
                    fs::remove_dir_all(repo.home.join(".config/doberman").join(kept)).unwrap();
                }
            }
        }
        let probes: String = group.iter().map(|record| format!("{}\n", record["probe"])).collect();
        let scored = repo.run_with(&["memory", "score", "--from", "-", "--json"], probes).ok().json();
        for (row, record) in scored["rows"].as_array().unwrap().iter().zip(group) {
            for field in ["raw", "calibrated", "bonus", "own", "total", "peer_prior", "surprise"] {
                assert!(is_same(&row[field], &record[field], 1e-12), "{field} of {row} for {record}");
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 252);
}

#[test]
fn key_files_and_roots() {
    for record in vectors("baseline/fingerprint.jsonl") {
        if record["kind"] == "entity" {
            assert_eq!(resolve(text(&record["path"]).as_ref()).unwrap().to_str(), record["root"].as_str());
        } else if record["kind"] == "key_file" {
            let repo = TestRepo::without_key();
            write(&repo.key_path(), hex::decode(text(&record["file_hex"])).unwrap());
            // A bare host is fingerprinted as it is.
            let row = json!({
                "allowed": true, "agent_role": "a", "action_type": "other", "tool_name": "t", "external_destination": record["text"],
            });
            let output = repo.seed(row.to_string());
            if record["expect"].is_null() {
                output.fails_with("is shorter than 32 bytes; nothing observed");
            } else {
                let stored = repo
                    .rows("SELECT substr(feature_key, 13) FROM baseline_counts WHERE feature_key GLOB 'destination:*'");
                assert_eq!(stored, [json!([record["expect"]])]);
            }
        }
    }
}
