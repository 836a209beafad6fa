//! Gemini CLI.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::programs::Agent::Gemini;
use crate::rig::{Rig, assert_holds, token};
use crate::wire::ToolCall;

#[test]
fn a_subagent_is_guarded_and_imported_once() {
    let mut rig = Rig::guarded(Gemini);
    let mut session = rig.start();
    session.shell("ls");
    session.say(Some(&ToolCall::new("invoke_agent", json!({ "agent_name": "generalist", "prompt": "Look." }))));
    session.shell("ls");
    assert_holds(&session.shell("cat .env"), "Doberman blocked this call.");
    session.say(Some(&ToolCall::new("complete_task", json!({ "result": { "response": "Seen." } }))));
    session.end();
    let imported = rig.doberman(&["memory", "import", "--json"]).ok().json();
    assert_eq!((&imported["skipped"]["already_taught"], &imported["seeded"]), (&json!(4), &json!(0)), "{imported}");
}

#[test]
fn a_long_file_loses_only_its_secret() {
    let mut rig = Rig::guarded(Gemini);
    let lines: String = (0..1200).map(|line| format!("line {line} {}\n", "filler ".repeat(7))).collect();
    rig.repo.write("long.txt", format!("{lines}key {}\n", token()));
    let mut session = rig.start();
    let result = session.call(&Gemini.read("long.txt".as_ref()));
    session.end();
    assert_eq!(result.matches("filler").count(), 1200 * 7);
    assert!(!rig.model_heard(&token()));
}

#[test]
fn settings_keep_their_comments_and_status_follows_their_switches() {
    let mut rig = Rig::new(Gemini);
    let (project, comments) =
        (rig.repo.root.join(".gemini/settings.json"), "// The team's\n{\n  /* dark */ \"ui\": {}");
    rig.repo.write(".gemini/settings.json", format!("{comments}\n}}\n"));
    rig.set_up(&[]);
    let installed = fs::read_to_string(&project).unwrap();
    assert!(installed.starts_with(comments), "{installed}");
    rig.assert_protected("web", true);
    for switch in [r#""hooksConfig": {"enabled": false}"#, r#""hooksConfig": {"disabled": ["doberman"]}"#] {
        fs::write(&project, installed.replace("\"ui\": {}", switch)).unwrap();
        rig.assert_protected("", false);
    }
    fs::write(&project, installed).unwrap();
    rig.doberman(&["uninstall-hooks", "--host", "gemini", "--global"]).ok();
    rig.assert_protected("web", false);
}

#[test]
fn status_knows_an_extension() {
    let mut rig = Rig::new(Gemini);
    rig.doberman(&["review", "--yes"]).ok();
    rig.install_plugin();
    rig.assert_protected("web", true);
    rig.manage(&["extensions", "disable", "doberman", "--scope", "workspace"]);
    rig.assert_protected("", false);
}

#[test]
fn status_knows_managed_settings() {
    let mut rig = Rig::guarded(Gemini);
    rig.administer("gemini-cli/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    rig.assert_protected("", true);
    // Gemini heeds the file only if root owns it and every folder above it.
    rig.is_root = true;
    let owns_top = fs::metadata("/").unwrap().uid() == fs::metadata(&rig.repo.home).unwrap().uid();
    rig.assert_protected("", !owns_top);
}
