//! First steps that must not quietly leave someone less protected than they think.

use std::fs;

use serde_json::json;

use crate::live::shell;
use crate::support::{Output, TestRepo};

#[test]
fn a_global_set_up_outside_a_repository_sets_the_users_mode_and_leaves_no_folder() {
    let repo = TestRepo::new();
    let folder = repo.home.join("projects");
    fs::create_dir(&folder).unwrap();
    // The tests' own folder may be inside a repository.
    let arguments = ["setup", "--yes", "--global", "--host", "claude", "--mode", "strict", "--path", "."];
    let done = Output::of(repo.command(&arguments).current_dir(&folder), "").ok();
    assert!(done.stdout.starts_with("mode strict, in ") && repo.says("mode") == "strict", "{done}");
    assert!(repo.home.join(".claude/settings.json").exists() && !folder.join(".doberman").exists());
}

#[test]
fn removing_one_agents_hooks_names_those_that_stay() {
    let repo = TestRepo::new();
    repo.says("setup --yes --host claude --host cursor");
    assert!(repo.cli("uninstall-hooks").ok().stderr.contains("`--host cursor` removes those"));
    assert_eq!(repo.cli("uninstall-hooks --host cursor").ok().stderr, "");
}

#[test]
fn a_path_below_a_guarded_root_is_said_to_lack_its_policy() {
    let repo = TestRepo::new();
    repo.says("mode strict");
    repo.write("src/a.ts", "");
    assert!(repo.cli("mode --path src").ok().stderr.contains("a root of its own"));
    assert_eq!(repo.cli("mode --path .").ok().stderr, "");
}

#[test]
fn a_state_folder_made_by_hand_keeps_its_databases_from_git() {
    let repo = TestRepo::new();
    Output::of(repo.program("git").args(["init", "--quiet"]), "").ok();
    repo.write(".doberman/role.yaml", "role: backend\n");
    repo.ran(&shell(&repo, "ls"));
    let offered = Output::of(repo.program("git").args(["status", "--short", "--untracked-files=all"]), "").ok();
    assert_eq!(offered.stdout, "?? .doberman/role.yaml\n");
}

#[test]
fn an_approved_call_that_failed_is_logged_as_failed() {
    let repo = TestRepo::new();
    let mut payload = shell(&repo, "git reset --hard");
    assert_eq!(repo.pre(&payload), "ask");
    payload["hook_event_name"] = json!("PostToolUseFailure");
    payload["error"] = json!("exit 1");
    repo.hook("post", &payload).ok();
    let row = repo.log_rows().remove(0);
    assert_eq!((&row["auth_result"], &row["human_confirmed"]), (&json!("error"), &json!(1)));
}
