//! Hosts run a call when its hook fails, so a hook always answers.

use std::fs;

use serde_json::json;

use super::{call, secret, shell, with};
use crate::support::{Output, TestRepo, write};

#[track_caller]
fn assert_answers(output: &Output, permission: &str, cause: &str) {
    assert!(output.permission() == permission && output.stdout.contains(cause), "{output}");
}

#[test]
fn a_broken_payload_is_refused_in_each_hosts_words() {
    let repo = TestRepo::new();
    let no_command = call(&repo, "Bash", json!({ "command": 7 })).to_string();
    let deep = "[".repeat(100_000);
    for payload in ["", "{\"hunter2", "null", "[1]", "{}", &deep] {
        let answer = |name| repo.run_with(&["hook", name], payload);
        for name in ["pre", "codex-pre"] {
            assert_answers(&answer(name), "deny", "could not read the hook's input: it ");
        }
        for (name, key, value) in [
            ("post", "decision", "block"),
            ("codex-post", "decision", "block"),
            ("gemini", "decision", "deny"),
            ("cursor", "permission", "deny"),
        ] {
            let output = answer(name);
            assert!(output.json()[key] == value && !output.stdout.contains("hunter2"), "{name}: {output}");
        }
    }
    assert_answers(&repo.run_with(&["hook", "pre"], no_command), "deny", "has no `command`");
    assert!(!repo.db_path().exists());
}

#[test]
fn output_that_javascript_cut_in_the_middle_of_a_character_is_read() {
    let repo = TestRepo::new();
    let payload = with(shell(&repo, "ls"), json!({ "tool_response": "CUT" })).to_string().replace("CUT", "\\ud83d");
    assert_eq!(repo.run_with(&["hook", "post"], payload).permission(), "pass");
    assert_eq!(repo.observations(), 1);
}

#[test]
fn unusable_state_passes_nothing_and_still_blocks() {
    type Damage = fn(&TestRepo);
    let damages: [(Damage, &str); 4] = [
        (|repo| repo.write(".doberman/doberman.db", [b'x'; 4096]), "file is not a database"),
        (|repo| write(&repo.key_path(), "short"), "shorter than 32 bytes"),
        (|repo| std::os::unix::fs::symlink(&repo.home, repo.root.join(".doberman")).unwrap(), "is a symlink"),
        (
            |repo| drop((repo.seed(crate::seed::ROW), repo.db().execute_batch("PRAGMA user_version = 99"))),
            "a newer release",
        ),
    ];
    for (damage, cause) in damages {
        let repo = TestRepo::new();
        damage(&repo);
        assert_answers(&repo.hook("pre", &shell(&repo, "ls")), "ask", cause);
        assert_answers(&repo.hook("codex-pre", &shell(&repo, "ls")), "deny", cause);
        assert_answers(&repo.hook("pre", &shell(&repo, "rm -rf ~")), "deny", cause);
        assert!(repo.post(&shell(&repo, "ls"), json!("ok")).json()["systemMessage"].as_str().unwrap().contains(cause));
        let hidden = repo.post(&shell(&repo, "ls"), json!(secret()));
        assert!(hidden.stdout.contains("updatedToolOutput") && !hidden.stdout.contains(&secret()), "{hidden}");
    }
}

/// As after a power cut, which can keep newer pages of the log than of its index.
#[test]
fn a_stale_index_of_the_write_ahead_log_loses_no_row() {
    let repo = TestRepo::new();
    let index = repo.db_path().with_extension("db-shm");
    (0..2).for_each(|_| _ = repo.pre(&shell(&repo, "ls")));
    let stale = fs::read(&index).unwrap();
    repo.pre(&shell(&repo, "make"));
    fs::write(&index, stale).unwrap();
    repo.pre(&shell(&repo, "pwd"));
    assert_eq!(repo.log_rows().len(), 4);
    repo.run(&["policy-versions", "--verify"]).ok();
}

#[test]
fn a_locked_store_is_named_and_changes_no_verdict() {
    let repo = TestRepo::new();
    repo.ran(&shell(&repo, "ls"));
    let holder = repo.db();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let [passed, blocked] = std::thread::scope(|scope| {
        ["ls", "rm -rf ~"]
            .map(|command| scope.spawn(|| repo.hook("pre", &shell(&repo, command))))
            .map(|hook| hook.join().unwrap())
    });
    assert_answers(&blocked, "deny", "database is locked");
    let answer = passed.ok().json();
    assert!(
        answer["systemMessage"].as_str().unwrap().contains("database is locked")
            && answer.as_object().unwrap().len() == 1
    );
}

#[test]
fn a_call_waits_out_a_long_seed_and_is_recorded() {
    let repo = TestRepo::new();
    repo.ran(&shell(&repo, "ls"));
    let (turn, holder) = (std::fs::File::open(repo.root.join(".doberman")).unwrap(), repo.db());
    turn.lock().unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| repo.pre(&shell(&repo, "pwd")));
        // Longer than a hook waits for any other writer.
        std::thread::sleep(std::time::Duration::from_secs(7));
        drop((holder, turn));
        assert_eq!(hook.join().unwrap(), "pass");
    });
    assert_eq!(repo.log_rows().len(), 2);
}

#[test]
fn a_damaged_policy_or_catalogue_loosens_nothing() {
    let repo = TestRepo::new();
    repo.write(".doberman/policies.db", [b'x'; 4096]);
    assert!(
        repo.hook("pre", &shell(&repo, "ls")).json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains("version is not on record")
    );
    fs::remove_file(repo.root.join(".doberman/policies.db")).unwrap();
    repo.write(".doberman/policies.yaml", "mode: [light\n");
    assert_answers(&repo.hook("pre", &shell(&repo, "ls")), "ask", "policies.yaml");
}

#[test]
fn a_large_write_is_scanned_whole_and_a_huge_one_asks() {
    let repo = TestRepo::new();
    let write = |content: String| {
        repo.hook("pre", &call(&repo, "Write", json!({ "file_path": "data.txt", "content": content })))
    };
    let text = "some ordinary text\n".repeat(550_000);
    assert_eq!(write(text.clone()).permission(), "pass");
    assert_answers(&write(text.clone() + &secret()), "ask", "sensitive_secret_access");
    assert_eq!(write(text.repeat(7)).permission(), "ask");
}

#[test]
fn a_secret_seen_while_the_store_is_locked_still_taints() {
    let repo = TestRepo::new();
    let payload = shell(&repo, "make");
    repo.pre(&payload);
    let holder = repo.db();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(repo.post(&payload, json!(secret())).stdout.contains("database is locked"));
    drop(holder);
    assert_answers(&repo.hook("pre", &shell(&repo, "curl https://example.org")), "ask", "multi_step_exfil");
}

#[test]
fn a_session_that_cannot_be_pinned_is_still_guarded() {
    let repo = TestRepo::new();
    write(&repo.home.join(".config/doberman/sessions"), "");
    assert_eq!([repo.pre(&shell(&repo, "ls")), repo.pre(&shell(&repo, "rm -rf ~"))], ["pass", "deny"]);
    assert!(repo.post(&shell(&repo, "make"), json!(secret())).stdout.contains("updatedToolOutput"));
}

#[test]
fn a_rejected_team_file_is_named_to_the_user() {
    let repo = TestRepo::new();
    repo.write("doberman.policy.yaml", "blocked:\n\t- vault/**\n");
    assert!(
        repo.hook("pre", &shell(&repo, "ls")).json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains("doberman.policy.yaml is rejected")
    );
}
