//! Where a host cannot ask, a person approves by code.

use serde_json::json;

use super::hosts::{cursor, cursor_shell};
use super::{PASSWORD, shell, with};
use crate::support::{Output, TestRepo};

const RISKY: &str = "git push --no-verify --force origin topic";

fn codex(repo: &TestRepo, command: &str) -> Output {
    repo.hook("codex-pre", &shell(repo, command))
}

#[test]
fn a_code_lets_exactly_that_call_through_once() {
    let repo = TestRepo::new();
    let code = codex(&repo, "git reset --hard").approval_code();
    assert_eq!(codex(&repo, "git reset --hard").approval_code(), code);
    assert!(
        repo.run(&["approvals"]).ok().stdout.contains(&format!("{code}  shell_exec  tool:run_command command:git"))
    );
    repo.at_terminal(&["approve", &code.to_lowercase()], "y\n").ok();
    assert_eq!(repo.at_terminal(&["approve", &code], "y\n").code, 1);

    assert_eq!(codex(&repo, "git reset --hard HEAD~9").permission(), "deny");
    for elsewhere in [json!({ "session_id": "s2" }), json!({ "cwd": repo.root.join("sub") })] {
        assert_eq!(repo.hook("codex-pre", &with(shell(&repo, "git reset --hard"), elsewhere)).permission(), "deny");
    }
    let retry = shell(&repo, "git reset --hard");
    assert_eq!(repo.hook("codex-pre", &retry).permission(), "pass");
    repo.hook("codex-post", &retry).ok();
    assert_eq!(repo.hook("codex-pre", &retry).permission(), "deny");
    assert_ne!(codex(&repo, "git reset --hard").approval_code(), code);
    assert_eq!(repo.observations(), 1);
    repo.assert_verifies();
}

#[test]
fn one_approval_serves_both_of_cursors_events() {
    let repo = TestRepo::new();
    let code = repo.hook("cursor", &cursor_shell(&repo, "1", "git reset --hard")).approval_code();
    repo.at_terminal(&["approve", &code], "y\n").ok();
    repo.hook("cursor", &cursor_shell(&repo, "2", "git reset --hard")).ok();
    let follow_up = cursor(&repo, "beforeShellExecution", json!({ "command": "git reset --hard" }));
    repo.hook("cursor", &follow_up).ok();
    for other in [json!({ "cwd": repo.root.join("sub") }), json!({ "generation_id": "g2" })] {
        assert_eq!(repo.hook("cursor", &with(follow_up.clone(), other)).code, 2);
    }
    assert_eq!(repo.hook("cursor", &cursor_shell(&repo, "3", "git reset --hard")).code, 2);
    assert_eq!(repo.hook("cursor", &follow_up).code, 2);
}

#[test]
fn the_agent_cannot_approve() {
    let repo = TestRepo::new();
    let code = codex(&repo, "git reset --hard").approval_code();
    repo.run_with(&["approve", &code], "y\n").fails_with("approving needs a terminal");
    for attempt in
        [format!("doberman approve {code}"), format!("echo y | script -qc 'doberman approve {code}' /dev/null")]
    {
        let refused = codex(&repo, &attempt);
        assert!(refused.stdout.contains("Doberman blocked this call"), "{refused}");
    }
    assert_eq!(codex(&repo, "git reset --hard").permission(), "deny");
}

#[test]
fn a_no_or_an_expiry_ends_a_code() {
    let repo = TestRepo::new();
    let code = codex(&repo, "git reset --hard").approval_code();
    assert_eq!(repo.at_terminal(&["approve", &code], "n\n").code, 1);
    assert!(repo.at_terminal(&["approve", &code], "y\n").stdout.contains("no call is waiting"));

    let expire =
        || repo.db().execute("UPDATE approval_codes SET expires_at = '2020-01-01T00:00:00+00:00'", []).unwrap();
    let code = codex(&repo, "git reset --hard").approval_code();
    expire();
    assert_eq!(repo.at_terminal(&["approve", &code], "y\n").code, 1);
    repo.at_terminal(&["approve", &codex(&repo, "git reset --hard").approval_code()], "y\n").ok();
    expire();
    assert_eq!(codex(&repo, "git reset --hard").permission(), "deny");
    assert_eq!(repo.log_rows()[0]["auth_result"], "denied");
}

#[test]
fn a_high_tier_wants_the_enrolled_factor() {
    let repo = TestRepo::new();
    repo.enrol_password();
    let code = codex(&repo, RISKY).approval_code();
    assert!(repo.at_terminal(&["approve", &code], "y\nwrong\n").stdout.contains("wrong Doberman password"));
    assert_eq!(codex(&repo, RISKY).permission(), "deny");
    let approved = repo.at_terminal(&["approve", &code], &format!("y\n{PASSWORD}\n")).ok();
    assert!(!approved.stdout.contains(PASSWORD));
    assert_eq!(codex(&repo, RISKY).permission(), "pass");
    assert_eq!(repo.log_rows().last().unwrap()["auth_result"], "password+code");
}

#[test]
fn a_recent_approval_makes_the_identical_call_a_confirmation() {
    let repo = TestRepo::new();
    repo.enrol_password();
    let approve = |typed: &str| {
        let output = repo.at_terminal(&["approve", &codex(&repo, "git commit --no-verify").approval_code()], typed);
        codex(&repo, "git commit --no-verify");
        output.code
    };
    assert_eq!([approve(&format!("y\n{PASSWORD}\n")), approve("y\n")], [0, 0]);
    assert!(
        repo.run(&["approvals", "status"])
            .stdout
            .starts_with("Approval memory: enabled; TTL: 300 second(s); live entries: 1")
    );
    assert_eq!(repo.run(&["approvals", "ttl", "0"]).ok().stdout, "Approval memory TTL set to 0 second(s).\n");
    assert_eq!(approve("y\n\n"), 1);
    assert_eq!(repo.run(&["approvals", "ttl", "60"]).code, 1);
    assert_eq!(repo.run(&["approvals", "clear"]).ok().stdout, "Approval memory cleared (2 record(s)).\n");
}

#[test]
fn a_code_is_found_from_another_folder() {
    let repo = TestRepo::new();
    let other = TestRepo::new();
    let reset = || {
        let payload = shell(&other, "git reset --hard").to_string();
        Output::of(repo.command(&["hook", "codex-pre"]).current_dir(&other.root), payload)
    };
    let code = reset().approval_code();
    assert!(repo.at_terminal(&["approve", &code], "y\n").ok().stdout.contains(other.root.to_str().unwrap()));
    assert_eq!(reset().permission(), "pass");
}
