//! Exports, as an auditor checks them: elsewhere, and with no secret.

use std::fs;

use serde_json::Value;

use crate::policy_support::YES;
use crate::support::{Output, TestRepo, assert_meets_schema};

pub fn export(repo: &TestRepo) -> String {
    repo.cli("audit export --out export.jsonl").ok();
    repo.read("export.jsonl")
}

/// Runs `audit verify new OPTIONS` as another user, beside a file `old`.
fn audit(new: impl AsRef<[u8]>, old: &str, options: &str) -> Output {
    let auditor = TestRepo::without_key();
    auditor.write("new", new);
    auditor.write("old", old);
    let before = auditor.files();
    let output = auditor.cli(format!("audit verify new {options}").trim_end());
    assert_eq!(auditor.files(), before);
    output
}

#[track_caller]
fn assert_mismatch(output: &Output, told: &str) {
    assert!(output.code == 1 && output.stdout.starts_with("mismatch: ") && output.stdout.contains(told), "{output}");
}

#[test]
fn an_export_verifies_alone_and_names_its_signer() {
    let repo = TestRepo::from_python();
    let (text, key) = (export(&repo), repo.says("audit key"));
    let unsure = audit(&text, "", "").ok();
    assert_eq!(
        unsure.stdout,
        format!("ok (11 version(s), 13 observation(s), 11 ledger row(s), 4 decision(s))\nsigned by {key}\n")
    );
    assert!(unsure.stderr.contains("could not check the signer"));
    assert!(!audit(&text, "", &format!("--key {}", key.to_uppercase())).ok().stderr.contains("signer"));
    assert_mismatch(
        &audit(&text, "", &format!("--key {}", TestRepo::new().says("audit key"))),
        &format!("it was signed by {key}"),
    );
    assert_eq!(audit(&text, "", "--key 12").code, 2);

    assert_meets_schema("audit-verify.v1.json", &audit(&text, "", "--json").json());
    text.lines()
        .for_each(|line| assert_meets_schema("audit-export.v1.json", &serde_json::from_str::<Value>(line).unwrap()));
}

#[test]
fn an_export_replaces_nothing_but_an_ordinary_file() {
    let repo = TestRepo::from_python();
    let before = repo.files();
    for (out, code) in [(".doberman/doberman.db", 2), (".git", 2), ("missing/export.jsonl", 1)] {
        assert_eq!(repo.cli(&format!("audit export --out {out}")).code, code, "{out}");
        assert_eq!(repo.files(), before, "{out}");
    }
}

#[test]
fn an_export_survives_the_ways_that_files_are_passed_around() {
    let text = export(&TestRepo::from_python());
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    for bytes in [
        text.trim_end().into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    ] {
        audit(bytes, "", "").ok();
    }
    for junk in ["", "\n", "hello", "{}\n"] {
        assert_eq!(audit(junk, "", "").stdout, "mismatch: export: line 1 is not the header of an export\n");
    }
}

#[test]
fn no_line_of_an_export_can_be_changed_dropped_or_repeated() {
    let repo = TestRepo::new();
    repo.cli("mode strict").ok();
    repo.cli("mode paranoid").ok();
    let text = export(&repo);
    for line in text.split_inclusive('\n') {
        let digit = line.rfind(|character: char| character.is_ascii_digit()).unwrap();
        let changed =
            format!("{}{}{}", &line[..digit], if &line[digit..=digit] == "1" { 2 } else { 1 }, &line[digit + 1..]);
        for replacement in [changed, String::new(), line.repeat(2)] {
            assert_mismatch(&audit(text.replace(line, &replacement), "", ""), "");
        }
    }
    assert_mismatch(&audit(&text[..text.len() / 2], "", ""), "it ends before its checkpoint");
}

#[test]
fn an_earlier_export_exposes_a_rewrite_by_the_holder_of_the_keys() {
    let repo = TestRepo::with_password();
    repo.cli("mode strict").ok();
    repo.cli("audit key").ok();
    let rewound = repo.files();
    repo.answering("mode light", YES).ok();
    let earlier = export(&repo);
    repo.cli("mode balanced").ok();
    let later = export(&repo);
    assert!(
        audit(&later, &earlier, "--since old").ok().stdout.ends_with("only appended to since the earlier export\n")
    );
    assert_mismatch(&audit(&earlier, &later, "--since old"), "ledger: link 3, which the earlier export names, is gone");
    assert_mismatch(&audit(&later, "junk", "--since old"), "does not verify by itself");

    fs::remove_file(repo.user_file("audit.key")).unwrap();
    assert_mismatch(&audit(export(&repo), &earlier, "--since old"), "signed by different keys");

    repo.restore(&rewound);
    repo.cli("mode paranoid").ok();
    let rewritten = export(&repo);
    audit(&rewritten, "", "").ok();
    assert_mismatch(
        &audit(&rewritten, &earlier, "--since old"),
        "ledger: link 2 is not the one that the earlier export names",
    );

    repo.answering("audit reseal", YES).ok();
    assert_mismatch(&audit(export(&repo), &rewritten, "--since old"), "which the earlier export names, is gone");
}

#[test]
fn the_documented_recipe_recomputes_every_link() {
    let page = fs::read_to_string(crate::support::project_file("docs/auditing.md")).unwrap();
    let recipe = page.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let repo = TestRepo::from_python();
    assert_eq!(Output::of(repo.program("python3").args(["-c", recipe]), export(&repo)).ok().stdout, "28 links hold\n");
}
