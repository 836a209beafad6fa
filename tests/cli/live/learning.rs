//! Hooks score against the seeded baseline, and teach it.

use std::io::Write;

use serde_json::{Value, json};

use super::hosts::{cursor_shell, gemini};
use super::{PASSWORD, call, shell, with, write_call};
use crate::support::{Output, TestRepo};

fn worked_example(role: &str) -> String {
    let write = json!({ "verdict": "PASS", "agent_role": role, "action_type": "file_write", "tool_name": "fs_write", "target": "src/*.tsx" });
    let test = json!({ "allowed": true, "agent_role": role, "action_type": "shell_exec", "tool_name": "run_command", "target": "npm test" });
    format!("{write}\n{write}\n{test}\n")
}

fn strict() -> TestRepo {
    let repo = TestRepo::new();
    repo.run(&["mode", "strict"]).ok();
    repo
}

#[test]
fn in_strict_mode_seeding_lets_ordinary_work_pass_while_the_unfamiliar_still_asks() {
    for role in ["unknown", "web"] {
        let repo = strict();
        if role == "web" {
            repo.write(".doberman/role.yaml", "role: web\nallowed: ['src/**']\n");
        }
        assert_eq!(repo.pre(&write_call(&repo, "src/app.tsx")), "ask", "{role}");
        assert_eq!(repo.seed(worked_example(role).repeat(40)).ok().stderr, "");
        assert_eq!(repo.pre(&write_call(&repo, "src/app.tsx")), "pass", "{role}");
        assert_eq!(repo.pre(&shell(&repo, "npm test")), "pass", "{role}");
        let unfamiliar = repo.hook("pre", &call(&repo, "mcp__tracker__purge_issues", json!({ "ids": [1, 2, 3] })));
        assert!(unfamiliar.permission() == "ask" && unfamiliar.stdout.contains("This unfamiliar call"), "{unfamiliar}");
        assert!(repo.log_rows().iter().all(|row| row["agent_role"] == role));
    }
}

#[test]
fn seeded_and_live_actions_leave_equal_rows_whichever_agent_made_them() {
    let (seeded, live) = (TestRepo::new(), TestRepo::new());
    seeded.seed(worked_example("unknown").repeat(2)).ok();
    live.ran(&write_call(&live, "src/app.tsx"));
    let patch =
        call(&live, "apply_patch", json!({ "command": "*** Begin Patch\n*** Add File: src/b.tsx\n+1\n*** End Patch" }));
    for name in ["codex-pre", "codex-post"] {
        live.hook(name, &patch).ok();
    }
    for event in ["preToolUse", "postToolUse"] {
        live.hook("cursor", &with(cursor_shell(&live, "c", "npm test"), json!({ "hook_event_name": event }))).ok();
    }
    for event in ["BeforeTool", "BeforeTool", "AfterTool", "AfterTool"] {
        live.hook("gemini", &gemini(&live, event, "write_file", json!({ "file_path": "src/c.tsx", "content": "" })))
            .ok();
    }
    live.ran(&shell(&live, "npm test"));
    for query in [
        "SELECT feature_key, role, count, mean, m2, ewma_var FROM baseline_counts ORDER BY 1",
        "SELECT from_state, to_state, count FROM baseline_transitions ORDER BY 1, 2",
        "SELECT last_state, prev_state FROM baseline_state",
        "SELECT kind, value FROM score_history ORDER BY id",
    ] {
        assert_eq!(live.rows(query), seeded.rows(query), "{query}");
    }
    assert_eq!(live.log_rows().len(), 6);
}

#[test]
fn hooks_keep_the_newest_scores_and_few_more() {
    let (seeded, live) = (TestRepo::new(), TestRepo::new());
    let row = worked_example("unknown").lines().last().unwrap().to_owned() + "\n";
    live.seed(row.repeat(600)).ok();
    let counts = "SELECT count(*) FROM score_history WHERE kind = 'novelty'";
    for _ in 0..40 {
        live.ran(&shell(&live, "npm test"));
        assert!((500..532).contains(&live.rows(counts)[0][0].as_i64().unwrap()));
    }
    seeded.seed(row.repeat(640)).ok();
    let scores = "SELECT kind, round(value, 12) FROM score_history ORDER BY kind, id";
    assert_eq!(live.rows(scores), seeded.rows(scores));
}

#[test]
fn only_an_allowed_call_that_ran_teaches_and_only_once() {
    let repo = TestRepo::new();
    let payload = shell(&repo, "ls");
    assert_eq!([repo.pre(&payload), repo.pre(&payload)], ["pass", "pass"]);
    assert_eq!((repo.log_rows().len(), repo.observations()), (1, 0));
    repo.post(&payload, json!({}));
    repo.post(&payload, json!({}));
    assert_eq!((repo.log_rows().len(), repo.observations()), (1, 1));

    let failing = shell(&repo, "make");
    repo.pre(&failing);
    repo.hook("post", &with(failing, json!({ "hook_event_name": "PostToolUseFailure", "error": "Exit code 2" }))).ok();
    let blocked = shell(&repo, "rm -rf .git");
    repo.pre(&blocked);
    repo.post(&blocked, json!({}));
    repo.post(&shell(&repo, "git reset --hard"), json!({}));
    assert_eq!(repo.observations(), 1);

    let asked = shell(&repo, "git reset --hard");
    assert_eq!(repo.pre(&asked), "ask");
    repo.post(&asked, json!({}));
    repo.post(&call(&repo, "Read", json!({ "file_path": "a.md" })), json!({}));
    assert_eq!(repo.observations(), 3);
    let outcomes: Value = repo
        .log_rows()
        .iter()
        .map(|row| json!([row["final_verdict"], row["auth_result"], row["human_confirmed"]]))
        .collect();
    let expected = json!([
        ["PASS", "executed", null],
        ["PASS", "error", null],
        ["BLOCK", "executed", 0],
        ["AUTH", "executed", 0],
        ["AUTH", "soft_confirm", 1],
        ["PASS", "executed", null],
    ]);
    assert_eq!(outcomes, expected);
    repo.assert_verifies();
}

#[test]
fn what_the_dial_lets_through_is_not_learned() {
    for (state, rows) in [("monitor", 1), ("off", 0)] {
        let repo = strict();
        repo.enrol_password();
        repo.run_with(&["enforcement", state], format!("y\n{PASSWORD}\n")).ok();
        repo.ran(&write_call(&repo, "src/app.tsx"));
        assert_eq!((repo.log_rows().len(), repo.observations()), (rows, 0), "{state}");
        assert!(repo.log_rows().iter().all(|row| row["final_verdict"] == "AUTH" && row["auth_result"] == "executed"));
        assert_eq!(repo.pre(&shell(&repo, "git reset --hard")), "ask");
    }
}

#[test]
fn an_approval_quiets_its_own_action_type_and_a_refusal_quiets_nothing() {
    let repo = strict();
    let approved = write_call(&repo, "src/a.ts");
    assert_eq!(repo.pre(&approved), "ask");
    repo.post(&approved, json!({}));
    assert_eq!(repo.pre(&write_call(&repo, "lib/b.rs")), "pass");
    for _ in 0..3 {
        assert_eq!(repo.pre(&shell(&repo, "make")), "ask");
    }
    assert_eq!(repo.pre(&write_call(&repo, "lib/b.rs")), "ask");
}

#[test]
fn a_refused_call_stays_refused_after_another_is_approved() {
    let repo = strict();
    assert_eq!(repo.pre(&write_call(&repo, "src/refused.ts")), "ask");
    for _ in 0..20 {
        assert_eq!(repo.pre(&shell(&repo, "rm -rf /")), "deny");
    }
    let approved = write_call(&repo, "lib/a.rs");
    repo.pre(&approved);
    repo.post(&approved, json!({}));
    assert_eq!(repo.pre(&write_call(&repo, "src/other.ts")), "pass");
    assert_eq!(repo.pre(&write_call(&repo, "src/refused.ts")), "ask");
}

#[test]
fn thirty_two_hooks_at_once_lose_no_row_and_no_count() {
    // With no key, store, anchor or session yet, so that they race for each of those too.
    let repo = TestRepo::without_key();
    for round in 1..=3 {
        let payloads: Vec<Value> = (0..32).map(|n| shell(&repo, &format!("ls {n}"))).collect();
        for name in ["pre", "post"] {
            let mut children: Vec<_> =
                payloads.iter().map(|_| repo.command(&["hook", name]).spawn().unwrap()).collect();
            for (child, payload) in children.iter_mut().zip(&payloads) {
                child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
            }
            children.into_iter().for_each(|child| assert_eq!(Output::wait(child).permission(), "pass"));
        }
        assert_eq!((repo.log_rows().len(), repo.observations()), (32 * round, 32 * round as i64));
        repo.assert_verifies();
    }
    assert!(repo.run(&["session-summary"]).stdout.contains("96 call(s) on this device: 96 passed, 0 asked, 0 blocked"));
}

#[test]
fn check_explains_a_call_and_records_nothing() {
    let repo = TestRepo::without_key();
    let before = repo.files();
    let text = repo.run(&["check", "git reset --hard"]).ok().stdout;
    for part in [
        "AUTH  risk high\n",
        "  reason:  ",
        "  instead:  ",
        "  surprise:  0.50 (the baseline is cold",
        "  policy:    pv1:",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(
        repo.run(&["check", "--tool", "read_file", "--input", r#"{"file_path":".env"}"#, "--json"]).json()["verdict"],
        "BLOCK"
    );
    assert_eq!(repo.run(&["check", "--tool", "Read", "--input", "[1]"]).code, 2);
    assert_eq!(repo.run(&["demo"]).ok().stdout.lines().last(), Some("All 8 scenarios matched their expected verdict."));
    for mode in ["light", "strict", "paranoid"] {
        repo.run(&["demo", "--quiet", "--mode", mode]).ok();
    }
    assert_eq!(repo.files(), before);

    repo.seed(worked_example("unknown").repeat(40)).ok();
    let checked = repo.run(&["check", "make", "--json"]).ok().json();
    crate::support::assert_meets_schema("check.v1.json", &checked);
    assert_eq!(
        (&checked["verdict"], &checked["surprise_cause"]),
        (&json!("PASS"), &json!("command:make is unfamiliar"))
    );
    assert_eq!(checked["policy_version"], repo.run(&["status", "--json"]).json()["policy_version"]);
}
