//! What changes while a command waits at its prompt is not overwritten.

use std::io::{Read, Write};

use serde_json::Value;

use crate::policy_support::YES;
use crate::support::{Output, TestRepo};

/// Runs `meanwhile` once the command has asked its first question, and then gives it `answers`.
fn interrupted(repo: &TestRepo, args: &[&str], meanwhile: impl FnOnce(), answers: &str) -> Output {
    let mut child = repo.command(args).spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    meanwhile();
    child.stdin.take().unwrap().write_all(answers.as_bytes()).unwrap();
    Output::wait(child)
}

#[test]
fn an_edit_of_the_settings_is_kept() {
    let repo = TestRepo::new();
    let edit = || repo.write(".claude/settings.json", r#"{"model": "new"}"#);
    interrupted(&repo, &["setup", "--host", "claude"], edit, "\ny\n").ok();
    let settings: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    assert!(settings["model"] == "new" && settings["hooks"].is_object(), "{settings}");
}

#[test]
fn a_password_is_not_replaced_by_an_enrolment_that_began_without_one() {
    let repo = TestRepo::new();
    interrupted(&repo, &["password", "set"], || repo.enrol_password(), "another password\nanother password\n")
        .fails_with("a factor was changed meanwhile");
    repo.answering("mode light", YES).ok();
}
