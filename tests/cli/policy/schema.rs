//! The published schema of the policy file accepts what the parser accepts.

use std::fs;

use doberman::for_tests::Sandbox;
use doberman::for_tests::wit::policies::File;
use serde_json::{Value, json};

use crate::policy_support::YES;
use crate::support::{TestRepo, assert_meets_schema, check_schema, project_file};

const SCHEMA: &str = "policy-file.v1.json";

/// JSON is YAML too.
fn problems(document: &Value) -> Vec<String> {
    let file = File::Content(document.to_string().into());
    Sandbox::new(None).unwrap().examine("policy.yaml", &file, None).unwrap().problems
}

fn complete() -> Value {
    json!({
        "version": 1, "mode": "strict", "allowances": false, "blocked": ["a"], "sensitive": ["b"],
        "role": {
            "name": "web", "description": "d", "allowed": ["a/**"], "suspicious": ["b"], "blocked": "c",
            "protected_branches": ["prod"],
        },
        "rules": [
            { "id": "a", "run": ["x y"], "verdict": "block", "why": "w", "instead": "i", "catches": ["x y"], "leaves": "x" },
            { "id": "b", "verdict": "ask", "operation": {
                "program": "p", "command": "c", "verb": ["delete"], "resource": "cluster", "target": "t", "context": "c*",
            } },
            { "id": "c", "path": "a/**", "access": ["write"], "verdict": "ask" },
            { "id": "d", "host": "*.example.com", "verdict": "ask" },
            { "id": "e", "tool": "t", "verdict": "ask" },
        ],
        "allow": [
            { "rule": "role-out-of-scope", "path": "a", "access": "read", "until": "2030-01-01", "why": "w" },
            { "rule": "role-out-of-scope", "run": "x" },
            { "rule": "role-out-of-scope", "host": "example.com" },
        ],
    })
}

/// The document with each value in turn taken out, given another type, or given a neighbour.
fn variants(value: &Value) -> Vec<Value> {
    let mut all = vec![json!(7), json!(true), json!({ "other": "a" }), json!([7]), json!([]), json!(null)];
    if let Value::Object(members) = value {
        for key in ["other", "tool", "host"].iter().filter(|key| !members.contains_key(**key)) {
            all.push(members.clone().into_iter().chain([(key.to_string(), json!("a"))]).collect());
        }
        all.extend(members.keys().map(|gone| members.clone().into_iter().filter(|(key, _)| key != gone).collect()));
    }
    let places: Vec<String> = match value {
        Value::Object(members) => members.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|place| place.to_string()).collect(),
        _ => Vec::new(),
    };
    for pointer in places.iter().map(|place| format!("/{place}")) {
        all.extend(variants(value.pointer(&pointer).unwrap()).into_iter().map(|inner| {
            let mut whole = value.clone();
            *whole.pointer_mut(&pointer).unwrap() = inner;
            whole
        }));
    }
    all
}

#[test]
fn the_schema_and_the_parser_agree_on_every_variant_of_a_complete_file() {
    assert_eq!((problems(&complete()), check_schema(SCHEMA, &complete())), (Vec::new(), Ok(())));
    let all = variants(&complete());
    let differs = |document: &&Value| problems(document).is_empty() != check_schema(SCHEMA, document).is_ok();
    let differing: Vec<_> =
        all.iter().filter(differs).map(|document| format!("{document}: {:?}", problems(document))).collect();
    assert!(all.len() > 300 && differing.is_empty(), "{}", differing.join("\n"));
}

#[test]
fn the_schema_has_the_very_keys_and_choices_that_the_parser_names() {
    let schema: Value = serde_json::from_slice(&fs::read(project_file("schemas").join(SCHEMA)).unwrap()).unwrap();
    let (other, word) = (json!({ "other": 1 }), json!("other"));
    for (in_file, mistake, in_schema) in [
        ("", &other, "/properties"),
        ("/role", &other, "/$defs/role/properties"),
        ("/rules/0", &other, "/$defs/rule/properties"),
        ("/rules/1/operation", &other, "/$defs/operation/properties"),
        ("/allow/0", &other, "/$defs/allowance/properties"),
        ("/mode", &word, "/properties/mode/enum"),
        ("/role", &word, "/$defs/built_in_role/enum"),
        ("/rules/1/operation/verb", &word, "/$defs/verb/enum"),
        ("/rules/1/operation/resource", &word, "/$defs/resource/enum"),
        ("/rules/2/access", &word, "/$defs/access/enum"),
    ] {
        let mut document = complete();
        *document.pointer_mut(in_file).unwrap() = mistake.clone();
        let problem = problems(&document).remove(0);
        let named = ["keys are ", "one of ", "must be "].iter().find_map(|start| problem.split_once(start)).unwrap().1;
        let named = named.split(", or ").next().unwrap().replace(" or ", ", ");
        let mut named = Vec::from_iter(named.split(", "));
        let mut listed: Vec<&str> = match schema.pointer(in_schema).unwrap() {
            Value::Object(members) => members.keys().map(String::as_str).collect(),
            choices => choices.as_array().unwrap().iter().filter_map(Value::as_str).collect(),
        };
        named.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, named, "{in_schema}");
    }
}

#[test]
fn the_snapshot_of_a_complete_file_meets_its_schema() {
    let repo = TestRepo::with_password();
    repo.write("doberman.policy.yaml", complete().to_string());
    repo.answering("policy-file --accept", YES).ok();
    let version = repo.timeline().pop().unwrap();
    let snapshot = repo.cli(&format!("policy-versions --json --show {version}")).json()["snapshot"].take();
    assert_meets_schema("policy-snapshot.v3.json", &snapshot);
    let settings = Vec::from_iter(snapshot["layers"]["team"]["settings"].as_object().unwrap().keys());
    assert_eq!(settings, ["allow", "blocked", "forbids_allowances", "mode", "role", "rules", "sensitive"]);
}
