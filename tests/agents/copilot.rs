//! Copilot CLI, which also runs a repository's hooks for Claude Code.

use std::fs;

use serde_json::json;

use crate::programs::Agent::Copilot;
use crate::programs::patch_adding;
use crate::rig::{ERASE, Rig, assert_holds, token};
use crate::wire::ToolCall;

#[test]
fn it_is_understood_through_the_hooks_of_claude_code_alone_or_beside_its_own() {
    for hosts in [&["--host", "claude"][..], &["--host", "claude", "--host", "copilot"]] {
        let mut rig = Rig::new(Copilot);
        rig.doberman(&[&["setup", "--yes"], hosts].concat()).ok();
        let root = rig.repo.root.clone();
        let mut session = rig.start();
        session.call(&ToolCall::new("edit", json!({ "path": root.join("a.txt"), "old_str": "one", "new_str": "two" })));
        assert_holds(&session.call(&Copilot.create(&root.join(".doberman/note"), "x")), "Doberman blocked this call.");
        let search = json!({ "pattern": "key", "paths": [root], "output_mode": "content" });
        assert_holds(&session.call(&ToolCall::new("grep", search)), "[secret removed by Doberman]");
        assert_holds(&session.shell("cat notes.txt; false"), "[secret removed by Doberman]");
        assert_eq!(fs::read_to_string(root.join("a.txt")).unwrap(), "two\n");
        let refusal = session.shell(ERASE);
        assert!(!refusal.contains("42y"), "{refusal}");
        session.approve(&refusal);
        assert_holds(&session.shell(ERASE), "42y");
        session.end();
        assert!(!rig.model_heard(&token()));
        assert_eq!(rig.verdicts(), ["PASS", "BLOCK", "PASS", "PASS", "AUTH", "AUTH"], "{hosts:?}");
        assert_eq!(rig.repo.observations(), 2);
    }
}

#[test]
fn a_subagent_shares_its_parents_taint_and_is_imported_once() {
    for host in ["claude", "copilot"] {
        let mut rig = Rig::new(Copilot);
        rig.doberman(&["setup", "--yes", "--host", host]).ok();
        let mut session = rig.start();
        session.shell("cat notes.txt");
        let task = json!({ "description": "Look", "prompt": "Look.", "agent_type": "general-purpose", "name": "look" });
        session.say(Some(&ToolCall::new("task", task)));
        session.shell("ls");
        assert_holds(&session.shell("git push origin main"), "doberman approve ");
        session.end();
        let imported = rig.doberman(&["memory", "import", "--json"]).ok().json();
        assert_eq!(imported["skipped"]["already_taught"], 2, "{host}: {imported}");
    }
}

#[test]
fn a_patch_is_judged_by_its_files() {
    let mut rig = Rig::new(Copilot);
    rig.doberman(&["setup", "--yes", "--host", "claude", "--host", "copilot"]).ok();
    rig.environment.extend([("COPILOT_MODEL", "gpt-5.4".into()), ("COPILOT_PROVIDER_WIRE_API", "responses".into())]);
    let root = rig.repo.root.clone();
    let mut session = rig.start();
    let mut add = |name: &str| session.call(&ToolCall::new("apply_patch", patch_adding(&root.join(name), "{}")));
    add("new.json");
    assert_holds(&add(".github/copilot/settings.json"), "Doberman blocked this call.");
    session.end();
    assert!(root.join("new.json").exists());
    assert_eq!(rig.verdicts(), ["PASS", "BLOCK"]);
}

#[test]
fn status_follows_trust_and_the_switch() {
    let mut rig = Rig::guarded(Copilot);
    let config = rig.repo.home.join(".copilot/config.json");
    let trusting = fs::read(&config).unwrap();
    fs::write(&config, "{}").unwrap();
    rig.assert_protected("", true);
    rig.doberman(&["uninstall-hooks", "--host", "copilot", "--global"]).ok();
    rig.assert_protected("", false);
    fs::write(&config, trusting).unwrap();
    rig.assert_protected("web", true);

    rig.repo.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    rig.assert_protected("", false);
}
