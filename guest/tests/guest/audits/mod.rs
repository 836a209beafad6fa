//! Verifying and questioning exports, through the auditor's command.

mod forge;
mod queries;
mod verdicts;

use doberman_guest::audit::command;
use doberman_guest::engine::audited;
use forge::{ENGINE, Forge};

/// Whether it passes, and what it prints.
fn run(request: &str, files: &[&str]) -> (bool, String) {
    let (input, mut printed) = (format!("{request}\n{}", files.concat()), Vec::new());
    let passes = command::run(audited::engine(ENGINE.to_owned()), input.as_bytes(), &mut printed).unwrap();
    (passes, String::from_utf8(printed).unwrap())
}

#[track_caller]
fn assert_fails(request: &str, files: &[&str], told: &str) {
    let (passes, printed) = run(request, files);
    assert!(!passes && printed.contains(told), "expected {told:?} in:\n{printed}");
}

/// Strict from the 1st, with a decision on the 2nd.
fn strict(machine: &str) -> Forge {
    Forge::new(machine).mode(1, "strict").decision(2)
}

#[test]
fn since_takes_two_exports_from_one_stream() {
    let (earlier, later) = (strict("a").export(3), strict("a").decision(4).prune(5, 1, 1).export(6));
    let (passes, printed) = run(&format!("verify --since --key {}", strict("a").public_key()), &[&earlier, &later]);
    assert!(passes && printed.contains("only appended to since the earlier export, apart from 1 row(s)"), "{printed}");
    assert!(!printed.contains("the signer"));
    assert_fails("verify --since", &[&later, &earlier], "which the earlier export names, is gone");
    assert_fails("verify --since", &[&later], "error: --since takes two exports");
    assert_fails("verify --since", &[&earlier[..300], &later], "the earlier export does not verify by itself");
    assert_fails("verify --since", &[&strict("a").under_another_key().export(3), &later], "different keys");
    assert_fails("verify", &[&earlier, &later], "out of place");
}

#[test]
fn files_are_told_apart_however_they_were_saved_and_wherever_a_chunk_ends() {
    let second = strict("b").export(3);
    let saved = [format!("\u{feff}{}", second.replace('\n', "\r\n")), second.trim_end().to_owned()];
    let (request, first) = ("query", strict("a").export(3));
    for padding in (256 << 10) - first.len() - 30..(256 << 10) - first.len() + 4 {
        let (passes, printed) = run(request, &[&first, &" ".repeat(padding), "\n", &saved[0], &saved[1], &second]);
        assert!(passes && printed.contains("4 of 4 export(s) verified, of 2 checkout(s)"), "{padding}: {printed}");
    }
}

#[test]
fn a_wrong_request_is_named() {
    let export = strict("a").export(3);
    for (request, told) in [
        ("query --since", "the first line may be"),
        ("verify --from 2026-03-01", "the first line may be"),
        ("query --to 2026-03-01 --to 2026-03-02", "the first line may be"),
        ("query --from March", "--from takes a time"),
        ("query --from 2026-03-02 --to 2026-03-02", "--from must be before --to"),
        ("query --require abc", "8 to 64 hex digits"),
        ("query --require -", "a policy file before the exports"),
    ] {
        assert_fails(request, &[&export], told);
    }
    assert_fails("query", &[], "error: there is no export");
}

#[test]
fn no_byte_of_an_export_with_an_outline_can_be_changed_added_or_dropped() {
    let export = strict("a").decision(3).prune(4, 1, 1).export(5);
    assert!(run("verify", &[&export]).0);
    for at in export.find(r#"{"link":{"chain":"decisions""#).unwrap()..export.find(r#"{"checkpoint""#).unwrap() {
        let (before, after) = export.split_at(at);
        for changed in [[before, &after[1..], ""], [before, " ", after], [before, "0", after]] {
            assert!(!run("verify", &changed).0, "{}", changed.concat());
        }
    }
    // No hash covers the outcome that the link of a pruned row shows.
    let pruned = export.lines().find(|line| line.contains(r#""decisions","seq":1"#)).unwrap();
    let with_outcome = pruned.replace("}}", r#","outcome":{}}}"#);
    for (old, new) in [(r#""machine":"a""#, r#""machine":"b""#), (r#","outline":true"#, ""), (pruned, &with_outcome)] {
        assert_fails("verify", &[&export.replace(old, new)], "its lines are not the ones that were signed");
    }
}
