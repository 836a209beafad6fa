//! The canonical form, against stored vectors and against Python itself.

use std::io::Write;
use std::process::{Command, Stdio};

use doberman_guest::syntax::canonical_json;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{seeded, vectors};

#[test]
fn every_vector_has_its_form_and_its_id() {
    for case in vectors("policy/canonical.jsonl", 300) {
        let form = canonical_json::of_text(case["input"].as_str().unwrap()).unwrap();
        assert_eq!(form, case["canonical"], "{}", case["name"]);
        assert_eq!(canonical_json::id(&form), case["id"], "{}", case["name"]);
    }
}

#[test]
fn what_has_no_canonical_form_is_refused() {
    for text in ["", "{", "1 2", "NaN", "1e999", r#""\ud800""#, &format!("{}{}", "[".repeat(9999), "]".repeat(9999))] {
        assert!(canonical_json::of_text(text).is_err(), "{text}");
    }
}

/// JSON text, so that numbers and escapes come in many spellings.
fn documents() -> impl Strategy<Value = String> {
    let text = || {
        let literal = any::<Vec<char>>().prop_map(|text| serde_json::Value::from(String::from_iter(text)).to_string());
        let escaped = prop::collection::vec(any::<char>(), 0..4).prop_map(|text| {
            let units = String::from_iter(text).encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect::<String>();
            format!("\"{units}\"")
        });
        prop_oneof![literal, escaped, r#""[ab]{0,2}""#]
    };
    let leaf = prop_oneof![
        "null|true|false",
        "-?(0|[1-9][0-9]{0,40})",
        r"-?(0|[1-9][0-9]{0,20})\.[0-9]{1,20}([eE][+-]?[0-9]{1,2})?",
        any::<u64>()
            .prop_map(f64::from_bits)
            .prop_filter("finite", |float| float.is_finite())
            .prop_map(|float| format!("{float:e}")),
        // Quarters of this size are where two shortest spellings tie.
        (1_u64 << 52..1 << 53).prop_map(|quarters| format!("{}.{}", quarters / 4, quarters % 4 * 25)),
        text(),
    ];
    leaf.prop_recursive(4, 48, 6, move |inner| {
        let members =
            prop::collection::vec((text(), inner.clone()).prop_map(|(key, value)| format!("{key} : {value}")), 0..6);
        prop_oneof![
            prop::collection::vec(inner, 0..6).prop_map(|values| format!("[ {} ]", values.join(", "))),
            members.prop_map(|members| format!("{{{}}}", members.join(",\t"))),
        ]
    })
}

#[test]
fn random_documents_get_the_form_that_python_gives_them() {
    const PROGRAM: &str = "import json, sys
for line in sys.stdin.buffer.read().split(b'\\n'):
    form = json.dumps(json.loads(line), sort_keys=True, separators=(',', ':'), ensure_ascii=False)
    sys.stdout.buffer.write(form.encode() + b'\\n')";
    let (mut runner, strategy) = (TestRunner::new(seeded(1)), documents());
    let documents: Vec<String> = (0..3000).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();

    let mut python =
        Command::new("python3").args(["-c", PROGRAM]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    python.stdin.take().unwrap().write_all(documents.join("\n").as_bytes()).unwrap();
    let forms = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(forms.lines().count(), documents.len());
    for (document, form) in documents.iter().zip(forms.lines()) {
        assert_eq!(canonical_json::of_text(document).unwrap(), form, "{document}");
    }
}
