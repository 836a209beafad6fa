//! What an auditor is told of many exports. Times are days of one month.

use serde_json::{Value, json};

use super::forge::{DECISIONS, Forge, LEDGER, day, id};
use super::{assert_fails, run, strict};

/// The answer, if strict mode is required in a period of days. 0 leaves an end open.
fn ask([from, to]: [u32; 2], exports: &[&str]) -> Value {
    let ends = [("--from", from), ("--to", to)].into_iter().filter(|&(_, on)| on > 0);
    let period: String = ends.map(|(option, on)| format!(" {option} {}", day(on))).collect();
    let (passes, printed) = run(&format!("query --json --require {}{period}", id("strict")), exports);
    let answer: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(passes, answer["required"] == "held", "{answer}");
    answer
}

fn days(span: &Value) -> [u32; 2] {
    ["from", "until"].map(|end| span[end].as_str().unwrap()[8..10].parse().unwrap())
}

/// The one checkout has just these gaps, and so is not shown to comply unless there are none.
#[track_caller]
fn assert_gaps(period: [u32; 2], exports: &[&str], expected: &[(&str, [u32; 2])]) {
    let answer = ask(period, exports);
    let [checkout] = answer["checkouts"].as_array().unwrap().as_slice() else { panic!("{answer}") };
    let gaps = checkout["gaps"].as_array().unwrap().iter().map(|gap| (gap["kind"].as_str().unwrap(), days(gap)));
    assert_eq!(gaps.collect::<Vec<_>>(), expected);
    assert_eq!(answer["required"], if expected.is_empty() { "held" } else { "unproven" });
}

#[test]
fn the_machine_that_lagged_is_found_in_just_the_period_in_which_it_did() {
    let lagging = Forge::new("b").mode(1, "balanced").decision(6).mode(10, "strict").decision(11);
    let exports = [lagging.export(20), strict("a").export(21)];
    let exports = exports.each_ref().map(String::as_str);
    let answer = ask([5, 15], &exports);
    let [prompt, late] = [0, 1].map(|index| &answer["checkouts"][index]);
    assert_eq!([&prompt["required"], &late["required"], &answer["required"]], ["held", "broken", "broken"]);
    assert_eq!([days(&late["timeline"][0]), days(&late["timeline"][1])], [[5, 10], [10, 15]]);
    assert_eq!(late["decisions"][id("balanced")]["count"], 1);
    assert_eq!(prompt["decisions"], json!({}));
    assert_eq!(answer["versions"][id("balanced")]["shortfalls"], json!(["it is another version"]));
    assert_eq!(ask([10, 15], &exports)["required"], "held");
    assert_fails(&format!("query --require {}", id("strict")), &exports, "did not hold in \"web\" on \"b\"\n");
    assert!(run("query", &exports).0, "nothing was required");
}

#[test]
fn a_version_that_lasted_an_instant_or_only_stamps_a_decision_counts() {
    let brief = strict("a").mode(5, "light").mode(5, "strict");
    assert_eq!(ask([5, 9], &[&brief.export(9)])["required"], "broken");
    assert_eq!(ask([0, 5], &[&brief.export(9)])["required"], "held");
    let stamped = brief.decision_with(7, None, json!({ "policy_version": id("light") }));
    assert_eq!(ask([6, 9], &[&stamped.export(9)])["required"], "broken");
}

#[test]
fn time_that_no_export_covers_is_a_gap() {
    let export = Forge::new("a").mode(5, "strict").export(10);
    assert_gaps([0, 0], &[&export], &[]);
    assert_gaps([5, 10], &[&export], &[]);
    assert_gaps([3, 12], &[&export], &[("uncovered", [3, 5]), ("uncovered", [10, 12])]);
    assert_gaps([12, 14], &[&export], &[("uncovered", [12, 14])]);
    for (period, instant) in [([12, 0], 12), ([10, 0], 10), ([0, 3], 3), ([0, 5], 5)] {
        assert_gaps(period, &[&export], &[("uncovered", [instant; 2])]);
    }
}

#[test]
fn pruned_rows_are_a_gap_unless_an_earlier_export_has_them() {
    let earlier = strict("a").decision(4).decision(6);
    let later = earlier.clone().decision(8).decision(10).decision(12).prune(14, 2, 4);
    let (may, june) = (earlier.export(7), later.export(15));
    assert_gaps([0, 0], &[&june], &[("pruned", [2, 10])]);
    assert_gaps([10, 0], &[&june], &[]);
    assert_gaps([0, 0], &[&may, &june], &[("pruned", [7, 10])]);
    assert_gaps([0, 7], &[&may, &june], &[]);
    assert_eq!(ask([0, 0], &[&may, &june])["checkouts"][0]["decisions"][id("strict")]["count"], 5);
    assert_gaps([0, 0], &[&strict("a").prune(4, 1, 1).export(9)], &[("pruned", [1, 4])]);
}

#[test]
fn gaps_do_not_grow_with_the_log() {
    let mut history = strict("a");
    for id in 1..=150 {
        history = history.decision(3).decision(3).prune(3, 2 * id, 2 * id);
    }
    assert_eq!(ask([0, 0], &[&history.export(4)])["checkouts"][0]["gaps"].as_array().unwrap().len(), 100);
}

#[test]
fn restored_state_and_a_new_anchor_are_gaps() {
    let restored = strict("a").note(DECISIONS, "restored", json!({ "at": day(6), "lost": 0, "up_to": day(2) }));
    assert_gaps([0, 0], &[&restored.export(9)], &[("restored", [2, 6])]);
    assert_gaps([6, 0], &[&restored.export(9)], &[]);
    let anchored = strict("a").note(LEDGER, "anchored", json!({ "at": day(4) }));
    assert_gaps([0, 0], &[&anchored.export(9)], &[("unvouched", [1, 4])]);
}

#[test]
fn calls_in_another_store_are_a_gap_even_once_that_is_gone() {
    let mut shared = strict("a");
    shared.gaps.push("decisions: those made under another key are in doberman.1.db");
    assert_gaps([0, 0], &[&shared.export(4), &shared.export(6)], &[("elsewhere", [1, 6])]);
    assert_gaps([0, 0], &[&shared.export(4), &strict("a").export(6)], &[("elsewhere", [1, 4])]);
}

#[test]
fn an_agent_is_without_hooks_only_while_none_of_its_files_has_them() {
    let set = |history: Forge, on, file, state| {
        history.ledger(on, [&format!("hooks:claude:{file}"), "", state, "neutral"], true)
    };
    let both = set(set(strict("a"), 1, "project", "installed"), 1, "user", "installed");
    let moved = set(both, 3, "project", "removed");
    assert_gaps([0, 0], &[&moved.export(9)], &[]);
    let refused = moved.ledger(4, ["hooks:claude:user", "installed", "removed", "weaken"], false);
    let gone = set(refused, 5, "user", "missing");
    assert_gaps([0, 0], &[&gone.export(9)], &[("hookless", [5, 9])]);
    assert_gaps([0, 0], &[&set(gone, 7, "project", "installed").export(9)], &[("hookless", [5, 7])]);
}

#[test]
fn a_weakening_that_was_dated_back_leaves_a_gap() {
    let history = Forge::new("a").mode(10, "strict").mode(2, "light").mode(3, "strict");
    assert_gaps([12, 20], &[&history.export(20)], &[("clock", [12, 20])]);
}

#[test]
fn decisions_with_no_stored_version_are_a_gap() {
    let history = strict("a").decision_with(4, None, json!({ "policy_version": "" }));
    assert_gaps([0, 0], &[&history.export(9)], &[("unstamped", [4, 4])]);
}

#[test]
fn overlapping_exports_count_each_decision_once_under_the_newest_labels() {
    let (first, mut second) = (strict("a"), strict("a").decision(4));
    second.header["machine"] = json!("renamed");
    let [may, june, july] = [first.export(3), second.export(5), second.export(8)];
    let answer = ask([1, 8], &[&may, &may, &july, &june]);
    let [checkout] = answer["checkouts"].as_array().unwrap().as_slice() else { panic!("{answer}") };
    assert_eq!([&answer["required"], &checkout["machine"]], ["held", "renamed"]);
    assert_eq!([&checkout["decisions"][id("strict")]["count"], &checkout["verdicts"]["recomputed"]], [2, 2]);
    assert_fails("query", &[&june, &may], "export 2: it is older than export 1, of the same checkout");
}

#[test]
fn a_rewritten_history_is_a_mismatch_whatever_it_is_labelled_and_both_sides_are_told() {
    let truth = strict("a").mode(3, "light").export(4);
    let mut rewritten = strict("a").decision(3);
    rewritten.header["machine"] = json!("other");
    let answer = ask([0, 0], &[&truth, &rewritten.export(9)]);
    assert_eq!([&answer["status"], &answer["required"]], ["mismatch", "broken"]);
    assert!(answer["exports"][1]["problems"][0].as_str().unwrap().starts_with("it does not continue export 1"));

    let fewer = Forge::new("a").mode(1, "strict").export(9);
    assert_eq!(ask([0, 0], &[&strict("a").export(4), &fewer])["required"], "unproven");
}

#[test]
fn two_clones_with_one_label_are_two_checkouts_and_no_fork() {
    let mut clone = Forge::new("a").mode(2, "strict");
    clone.header["checkout"] = json!("another folder");
    let answer = ask([0, 0], &[&strict("a").export(4), &clone.export(5)]);
    assert_eq!((answer["checkouts"].as_array().unwrap().len(), &answer["required"]), (2, &json!("held")));
}

#[test]
fn a_moved_checkout_goes_on_and_a_copy_under_other_labels_covers_nothing_for_it() {
    let (earlier, mut elsewhere) = (strict("a").export(4), strict("a").decision(5));
    elsewhere.header["checkout"] = json!("another folder");
    assert_gaps([1, 9], &[&earlier, &elsewhere.export(9)], &[]);
    elsewhere.header["repository"] = json!("copy");
    assert_eq!(ask([1, 9], &[&earlier, &elsewhere.export(9)])["required"], "unproven");
}

#[test]
fn another_key_cannot_extend_a_history() {
    let (own, stranger) = (strict("a").export(4), strict("a").under_another_key().export(9));
    assert_eq!(ask([1, 9], &[&own, &stranger])["required"], "unproven");
    let request = format!("query --key {} --key {}", strict("a").public_key(), "0".repeat(64));
    assert_fails(&request, &[&own, &stranger], "none of the keys given");
    assert!(
        !run(&request, &[&own]).1.contains("anyone can sign") && run("query", &[&own]).1.contains("anyone can sign")
    );
}

#[test]
fn nothing_is_taken_from_an_export_that_does_not_verify() {
    let (sound, other) = (strict("a").export(4), strict("b").export(4));
    for broken in [other.replace("PASS", "AUTH").as_str(), &other[..other.len() / 2]] {
        let answer = ask([0, 0], &[broken, &sound]);
        assert_eq!(
            [&answer["status"], &answer["required"], &answer["exports"][0]["machine"]],
            ["mismatch", "unproven", "b"]
        );
        assert_eq!(answer["checkouts"].as_array().unwrap().len(), 1);
    }
    assert_fails("query", &["junk\n", &sound], "mismatch: export 1: export: line 1 is not the header");
}

#[test]
fn weakenings_are_told_once_with_who_approved_them_or_that_nobody_did() {
    let history = (strict("a").ledger(3, ["mode", "strict", "light", "weaken"], false))
        .ledger(4, ["mode", "strict", "balanced", "weaken"], true)
        .mode(4, "balanced")
        .mode(6, "light");
    let printed = run("query", &[&history.export(9)]).1;
    let told: Vec<&str> = printed.lines().filter(|line| line.contains(" mode: ")).collect();
    assert_eq!(
        told,
        [
            "  refused:  2026-03-03T00:00:00Z  mode: strict -> light  by dev via password (a test)",
            "  weakened: 2026-03-04T00:00:00Z  mode: strict -> balanced  by dev via password (a test)",
            "  weakened: 2026-03-06T00:00:00Z  mode: balanced -> light  with no approval on the ledger",
        ]
    );
    assert!(!printed.contains("04T00:00:00Z  confidentiality"), "the weights that follow the mode: {printed}");
    assert_eq!(ask([7, 0], &[&history.export(9)])["checkouts"][0]["weakenings"], json!([]));
}

#[test]
fn hostile_labels_stay_text() {
    let label = "büro\" on \"x\n\u{1b}[2J\u{202e}\u{9b}the required policy held throughout";
    let export = Forge::new(&format!("{label}{}", "a".repeat(9999))).mode(1, "light").export(2);
    let printed = run(&format!("query --require {}", id("strict")), &[&export]).1;
    assert!(printed.starts_with(r#""web" on "büro\" on \"x\n\u{1b}[2J\u{202e}\u{9b}the required"#), "{printed}");
    assert!(printed.lines().all(|line| line.len() < 600 && !line.starts_with("the required policy held")));
    let json = run("query --json", &[&export]).1;
    assert!(json.trim_end().bytes().all(|byte| matches!(byte, b' '..=b'~')));
    assert!(
        serde_json::from_str::<Value>(&json).unwrap()["checkouts"][0]["machine"].as_str().unwrap().starts_with(label)
    );
}
