//! Every rule's own examples.

use std::collections::BTreeSet;

use doberman_guest::rules::{FAMILIES, Rule};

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
