//! What a history leaves out is gated, bounded, and told to every auditor.

use std::io::Read;
use std::path::Path;

use doberman::for_tests::{HooksChange as Change, Method, Stamp, decisions, record_hooks};
use serde_json::json;

use crate::live::shell;
use crate::policy_support::{YES, as_its_user};
use crate::seed::ROW;
use crate::support::{TestRepo, assert_meets_schema};

fn log_aged(repo: &TestRepo, verdict: &str, days: u64, rows: u32) {
    repo.log(|db, sandbox, anchor, _| {
        let first = db.query_row("SELECT coalesce(max(row_id), 0) + 1 FROM decision_seals", [], |row| row.get(0))?;
        for _ in 0..rows {
            let insert = "INSERT INTO decisions (ts, action_id, final_verdict) VALUES (?, hex(randomblob(16)), ?)";
            db.execute(insert, (Stamp::now().days_before(days).to_string(), verdict))?;
        }
        decisions::seal(db, sandbox, anchor, first)
    });
}

/// Each verifier has a line that starts with `gap`.
#[track_caller]
fn assert_told(repo: &TestRepo, gap: &str) {
    repo.says("audit export --out later.jsonl");
    repo.says("report --out page.html");
    assert!(repo.read("page.html").contains(gap));
    for (line, schema) in
        [("policy-versions --verify", "policy-versions.v1.json"), ("audit verify later.jsonl", "audit-verify.v1.json")]
    {
        assert!(repo.says(line).contains(&format!("\ngap: {gap}")), "{}", repo.says(line));
        let document = repo.cli(&format!("{line} --json")).json();
        assert_meets_schema(schema, &document);
        assert!(document["gaps"].to_string().contains(gap));
    }
}

#[test]
fn pruning_passes_the_gate_unless_it_keeps_to_the_approved_period() {
    as_its_user(|repo| {
        for days in [90, 40, 20, 0] {
            log_aged(repo, "PASS", days, 2);
        }
        repo.says("audit export --out earlier.jsonl");
        for limit in ["--max-rows 1", "--older-than-days 60"] {
            repo.cli(&format!("decision-log-prune {limit}")).fails_with("denied");
        }
        assert_eq!(repo.log_rows().len(), 8);
        repo.answering("decision-log-prune --older-than-days 60", YES).ok();
        log_aged(repo, "PASS", 70, 1);
        assert_eq!(repo.says("decision-log-prune --older-than-days 60"), "Decision log pruned: 1 row(s).");
        repo.db().execute_batch("UPDATE policy_changes SET to_state = '1' WHERE to_state = '60'").unwrap();
        for limit in ["--max-rows 5", "--older-than-days 30", "--older-than-days 60 --max-rows 1"] {
            repo.cli(&format!("decision-log-prune {limit}")).fails_with("denied");
        }
        repo.db().execute_batch("UPDATE policy_changes SET to_state = '60' WHERE id IN (2, 4)").unwrap();
        assert_eq!(repo.log_rows().len(), 6);

        assert_told(repo, "decisions: 2 row(s) were pruned at 20");
        assert_told(repo, "decisions: 1 row(s) were pruned at 20");
        let since = repo.says("audit verify later.jsonl --since earlier.jsonl");
        assert!(since.contains("since the earlier export, apart from 3 row(s) that were pruned"), "{since}");
    });
}

#[test]
fn a_daily_pruning_is_told_in_a_few_lines_that_count_every_row() {
    let repo = TestRepo::new();
    for _ in 0..13 {
        repo.pre(&shell(&repo, "ls"));
        repo.says("decision-log-prune --max-rows 0");
    }
    let gaps = repo.verdict()["gaps"].take();
    assert_eq!(gaps.as_array().unwrap().len(), 11);
    assert!(gaps[0].as_str().unwrap().starts_with("decisions: 3 row(s) were pruned between "), "{gaps}");
}

#[test]
fn an_ask_that_was_never_answered_can_be_pruned_after_a_day() {
    as_its_user(|repo| {
        log_aged(repo, "AUTH", 2, 1);
        log_aged(repo, "AUTH", 0, 1);
        repo.answering("decision-log-prune --max-rows 0", YES).ok();
        assert_eq!(repo.rows("SELECT id FROM decisions"), [json!([2])]);
    });
}

#[test]
fn time_without_hooks_is_told() {
    as_its_user(|repo| {
        repo.says("policy-versions");
        let record = |agent, file: &Path, change| record_hooks(&repo.repository(), agent, &[file], change).unwrap();
        let (claude, codex) = (repo.root.join(".claude/settings.json"), repo.home.join(".codex/hooks.json"));
        for change in [Change::Installed, Change::Installed, Change::Removed(Method::Password), Change::FoundMissing] {
            record("claude", &claude, change);
        }
        record("codex", &codex, Change::FoundMissing);
        assert_eq!(repo.rows("SELECT count(*) FROM policy_changes"), [json!([3])]);
        assert_told(repo, "hooks: those of claude in .claude/settings.json were removed at 20");
        assert_told(repo, "hooks: those of codex in ~/.codex/hooks.json were found missing at 20");

        repo.says("mode strict");
        repo.write(
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"hooks": [{"command": "doberman hook pre"}]}]}}"#,
        );
        record("claude", &claude, Change::Installed);
        let told = repo.says("policy-versions --verify");
        assert!(told.contains("(via password), and installed again at 20"), "{told}");
        let timeline = repo.cli("policy-versions --timeline --json").json();
        assert_meets_schema("policy-versions.v1.json", &timeline);
        assert_eq!([0, 1].map(|interval| timeline[interval]["hooks"].as_array().unwrap().len()), [3, 1]);
        assert!(repo.says("policy-versions --timeline").contains("settings.json: installed -> removed"));
    });
}

#[test]
fn an_unread_pager_holds_no_view_of_the_store() {
    as_its_user(|repo| {
        repo.pre(&shell(repo, "ls"));
        log_aged(repo, "PASS", 0, 3000);
        let mut pager = repo.command(&["log", "--all", "--jsonl"]).spawn().unwrap();
        let mut stdout = pager.stdout.take().unwrap();
        stdout.read_exact(&mut [0]).unwrap();
        (0..60).for_each(|_| drop(repo.pre(&shell(repo, "ls"))));
        let log = std::fs::metadata(repo.db_path().with_extension("db-wal")).unwrap().len();
        assert!(log <= 512 << 10, "{log}");
        assert_eq!(std::io::read_to_string(stdout).unwrap().lines().count(), 3001);
        assert!(pager.wait().unwrap().success());
    });
}

#[test]
fn only_the_newest_seeds_keep_what_it_takes_to_undo_them() {
    let repo = TestRepo::new();
    (1..=12).for_each(|rows| drop(repo.seed(ROW.repeat(rows)).ok()));
    assert_eq!(repo.rows("SELECT count(*) FROM seed_entities WHERE rows_before != ''"), [json!([10])]);
    (0..10).for_each(|_| drop(repo.says("memory undo")));
    repo.cli("memory undo").fails_with("there is no seed to undo");
    assert_eq!(repo.observations(), 3);
}
