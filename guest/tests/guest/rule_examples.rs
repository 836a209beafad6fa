//! Every rule's own examples, and the reference that is made from them.

use std::collections::BTreeSet;
use std::path::Path;

use doberman_guest::analysis::call::{LONGEST_ARGUMENTS, LONGEST_COMMAND};
use doberman_guest::engine::tokens::MOST_TOKENS;
use doberman_guest::rules::{FAMILIES, Response, Rule};
use doberman_guest::syntax::posix::{DEEPEST_NESTING, MOST_PIECES};
use doberman_guest::types::names::Named;

use crate::scene::{Scene, rule_ids};

fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

#[test]
fn each_rule_catches_its_examples_and_its_near_misses_pass() {
    let mut wrong = Vec::new();
    for rule in rules() {
        for (examples, is_caught) in [(rule.catches, true), (rule.leaves, false)] {
            for example in examples {
                let decision = Scene::judge_example(example);
                let found = rule_ids(&decision);
                if if is_caught { !found.contains(&rule.id) } else { !found.is_empty() } {
                    wrong.push(format!("{}: {example} gives {found:?}", rule.id));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_two_rules_share_an_id() {
    assert_eq!(rules().map(|rule| rule.id).collect::<BTreeSet<_>>().len(), rules().count());
}

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/rules.md");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == reference(), "docs/rules.md is stale: run the tests with UPDATE_GENERATED=1");
}

fn reference() -> String {
    let mut page = include_str!("rules_preface.md")
        .replace("{longest_command}", &(LONGEST_COMMAND >> 20).to_string())
        .replace("{longest_arguments}", &(LONGEST_ARGUMENTS >> 20).to_string())
        .replace("{deepest_nesting}", &DEEPEST_NESTING.to_string())
        .replace("{most_pieces}", &MOST_PIECES.to_string())
        .replace("{most_tokens}", &MOST_TOKENS.to_string());
    for family in FAMILIES {
        page += &format!("\n## {}\n", family.title);
        for Rule { id, code, response, why, instead, catches, leaves, .. } in family.rules {
            let verdict = match response {
                Response::Block => "BLOCK",
                Response::BlockIfStrict => "AUTH, or BLOCK in strict and paranoid",
                Response::Ask => "AUTH",
                Response::AskUnlessLight => "AUTH, except in light",
                Response::AskIfStrict => "AUTH in strict and paranoid",
            };
            let (code, catches, leaves) = (code.name(), catches.join("\n"), leaves.join("\n"));
            page += &format!("\n### `{id}`\n\n{verdict}. Code `{code}`.\n\n{why} *Instead:* {instead}\n\n");
            page += &format!("```text\n# Stopped\n{catches}\n\n# Passed\n{leaves}\n```\n");
        }
    }
    page
}
