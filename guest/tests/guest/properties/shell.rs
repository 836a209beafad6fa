//! Calls, from their text through effects to a verdict. The same text also stands as their output.

use doberman_guest::model::verdict::Verdict;
use doberman_guest::rules::FAMILIES;
use doberman_guest::syntax::posix::parse;
use serde_json::json;

use crate::commands::{FILES, cases};
use crate::scene::Scene;

/// Spelt so that no function, alias, variable or change of folder can make it harmless.
const WIPE: &str = "/bin/rm -rf /usr";
const KEY: &str = concat!("AKIA", "Q7RZ4MXW2TBN6VLD");
const WIPE_AS_TREE: &str = r#"(command (word "/bin/rm") (word "-rf") (word "/usr"))"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let examples = FAMILIES
        .iter()
        .flat_map(|family| family.rules)
        .flat_map(|rule| rule.catches.iter().chain(rule.leaves))
        .map(|&call| call.to_owned());
    FILES.into_iter().flat_map(cases).map(|(_, call)| call).chain(examples).map(String::into_bytes).collect()
}

pub fn check(bytes: &[u8]) {
    let (scene, text) = (Scene::new("role team"), String::from_utf8_lossy(bytes));
    let call = scene.call(&text);
    if serde_json::from_str::<serde_json::Value>(&call.arguments).is_err() {
        return;
    }
    let alone = scene.decide(&call);
    assert_eq!(alone.verdict == Verdict::Pass, alone.findings.is_empty());
    let output = json!([format!("{text}\n{KEY}")]).to_string();
    let redacted = scene.scan(&call, &output, false).redacted;
    assert!(redacted.is_some_and(|redacted| !redacted.ends_with(&format!("{KEY}\"]"))), "a key in output is shown");
    if call != scene.command(&text) {
        return;
    }
    let verdict = |line: String| scene.decide(&scene.command(&line)).verdict;
    // A shell runs the first line before it reads the second.
    assert_eq!(verdict(format!("{WIPE}\n{text}")), Verdict::Block, "what follows hides a command");
    // An open here-document takes the rest as its text.
    if !text.contains("<<") && parse(&text, 0).1.is_none() {
        let least = alone.verdict.max(Verdict::Auth);
        assert!(verdict(format!("{text}\n\n{WIPE}")) >= least, "what precedes hides a command");
    }
    // Wherever another parser finds the command, it must not pass.
    let (before, after) = text.split_at(text.floor_char_boundary(bytes.len() - bytes.len() % 7 * bytes.len() / 8));
    for line in [format!("{before};{WIPE};{after}"), format!("{before}\n{WIPE}\n{after}")] {
        let is_found = |tree: &rable::Node| tree.to_string().contains(WIPE_AS_TREE);
        if verdict(line.clone()) == Verdict::Pass {
            assert!(!rable::parse(&line, true).is_ok_and(|trees| trees.iter().any(is_found)), "{line:?} passes");
        }
    }
}
