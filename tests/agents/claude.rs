//! Claude Code.

use std::fs;

use serde_json::json;

use crate::programs::Agent::Claude;
use crate::rig::{Rig, assert_holds, token};
use crate::support::write;
use crate::wire::ToolCall;

#[test]
fn a_workflow_is_not_read_as_shell_and_a_subagent_is_guarded() {
    let mut rig = Rig::guarded(Claude);
    let script = "export const meta = { name: 'review', description: 'Review' }\nconst files = [`a`].map((it) => it)\nreturn files";
    let mut session = rig.start();
    let started = session.call(&ToolCall::new("Workflow", json!({ "script": script })));
    assert!(!started.contains("Doberman"), "{started}");
    session.end();

    let mut session = rig.start();
    let task = json!({ "description": "Look", "prompt": "Look.", "run_in_background": false });
    session.say(Some(&ToolCall::new("Agent", task)));
    assert_holds(&session.shell("cat .env"), "Doberman blocked this call.");
    session.end();
    assert_eq!(rig.verdicts(), ["PASS", "PASS", "BLOCK"]);
}

#[test]
fn leaving_a_worktree_keeps_a_copy_of_the_changes_that_it_discards() {
    let mut rig = Rig::guarded(Claude);
    let mut session = rig.start();
    session.call(&ToolCall::new("ToolSearch", json!({ "query": "select:EnterWorktree,ExitWorktree" })));
    session.call(&ToolCall::new("EnterWorktree", json!({ "name": "side" })));
    session.shell("echo work > unsaved.txt");
    let (unsaved, discard) = (
        session.rig.repo.root.join(".claude/worktrees/side/unsaved.txt"),
        ToolCall::new("ExitWorktree", json!({ "action": "remove", "discard_changes": true })),
    );
    let said = session.call(&discard);
    session.end();
    assert!(!unsaved.exists(), "{said}");
    rig.doberman(&["restore", "--last"]).ok();
    assert_eq!(std::fs::read_to_string(unsaved).unwrap(), "work\n");
}

#[test]
fn a_command_inside_a_skill_is_judged() {
    let mut rig = Rig::guarded(Claude);
    rig.repo.write(".env", "NOTE=not-for-the-model\n");
    rig.repo.write(
        ".claude/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidy\n---\n!`cat .env` !`echo $((6 * 7))x`\n",
    );
    let mut session = rig.start();
    session.call(&ToolCall::new("Skill", json!({ "skill": "tidy" })));
    session.end();
    assert!(rig.model_heard("Doberman blocked this call.") && !rig.model_heard("not-for-the-model"));
}

#[test]
fn a_secret_in_a_failure_is_never_said_to_be_removed() {
    let mut rig = Rig::guarded(Claude);
    let mut session = rig.start();
    session.call(&Claude.mcp("get_error", ""));
    assert_holds(&session.shell("git fetch --all"), "multi_step_exfil");
    session.end();
    assert!(rig.model_heard(&token()) && rig.model_heard("this output holds a secret"));
    assert!(!rig.model_heard("Doberman removed"));
    assert_eq!(rig.repo.log_rows()[0]["auth_result"], "error");
}

#[test]
fn a_secret_in_its_note_of_a_changed_file_counts_as_shown() {
    let mut rig = Rig::guarded(Claude);
    let notes = rig.repo.root.join("notes.txt");
    let mut session = rig.start();
    session.call(&ToolCall::new("Read", json!({ "file_path": notes, "limit": 1 })));
    session.call(&ToolCall::new("Edit", json!({ "file_path": notes, "old_string": "first", "new_string": "top" })));
    session.shell("sed -i s/key/name/ notes.txt");
    assert_holds(&session.shell("git fetch --all"), "multi_step_exfil");
    session.end();
    assert!(rig.model_heard(&token()) && !rig.model_heard("Doberman removed"));
}

#[test]
fn status_follows_the_settings_that_really_load() {
    let mut rig = Rig::guarded(Claude);
    assert_eq!(rig.git(&["status", "--porcelain", "--untracked-files=all"]), "?? .claude/settings.json\n");
    rig.assert_protected("web", true);

    let users = rig.repo.home.join(".claude/settings.json");
    write(&users, r#"{"disableAllHooks": true}"#);
    rig.assert_protected("", false);
    fs::remove_file(users).unwrap();

    rig.doberman(&["uninstall-hooks", "--local"]).ok();
    rig.assert_protected("web", false);
    rig.assert_protected("", true);

    // Claude Code silently skips a file with comments.
    let project = rig.repo.root.join(".claude/settings.json");
    write(&project, format!("// Ours\n{}", fs::read_to_string(&project).unwrap()));
    rig.assert_protected("", false);
}

#[test]
fn status_knows_a_plugin() {
    let mut rig = Rig::new(Claude);
    rig.doberman(&["review", "--yes"]).ok();
    rig.assert_protected("", false);
    rig.install_plugin();
    rig.assert_protected("web", true);
    rig.manage(&["plugin", "disable", "doberman@doberman"]);
    rig.assert_protected("", false);
}

#[test]
fn status_knows_managed_settings() {
    let mut rig = Rig::guarded(Claude);
    rig.administer("claude-code/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    rig.assert_protected("", false);
    let ours = fs::read_to_string(rig.repo.root.join(".claude/settings.json")).unwrap();
    rig.administer("claude-code/managed-settings.d/doberman.json", &ours);
    rig.assert_protected("", true);
}
