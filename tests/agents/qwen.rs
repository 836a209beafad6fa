//! Qwen Code.

use std::fs;

use serde_json::json;

use crate::programs::Agent::Qwen;
use crate::rig::{Rig, assert_holds, token};
use crate::wire::ToolCall;

#[test]
fn a_subagent_is_guarded() {
    let mut rig = Rig::guarded(Qwen);
    let mut session = rig.start();
    let task = json!({ "description": "Look", "prompt": "Look.", "subagent_type": "general-purpose", "run_in_background": false });
    session.say(Some(&ToolCall::new("agent", task)));
    assert_holds(&session.shell("cat .env"), "Doberman blocked this call.");
    session.end();
    assert_eq!(rig.verdicts(), ["PASS", "BLOCK"]);
}

#[test]
fn a_secret_in_a_failure_is_never_said_to_be_removed() {
    let mut rig = Rig::guarded(Qwen);
    let mut session = rig.start();
    session.call(&Qwen.mcp("get_error", ""));
    assert_holds(&session.shell("git fetch --all"), "multi_step_exfil");
    session.end();
    assert!(rig.model_heard(&token()) && rig.model_heard("this output holds a secret"));
    assert!(!rig.model_heard("Doberman removed"));
}

#[test]
fn status_follows_the_settings_that_really_load() {
    let mut rig = Rig::guarded(Qwen);
    let (project, users) = (rig.repo.root.join(".qwen/settings.json"), rig.repo.home.join(".qwen/settings.json"));
    let installed = fs::read_to_string(&project).unwrap();
    fs::write(&project, installed.replacen('{', "{ // Ours\n\"disableAllHooks\": true,", 1)).unwrap();
    rig.assert_protected("", false);
    fs::write(&project, installed).unwrap();

    rig.doberman(&["uninstall-hooks", "--host", "qwen", "--global"]).ok();
    rig.assert_protected("web", false);
    let checking =
        fs::read_to_string(&users).unwrap().replace("\"auth\":", "\"folderTrust\": {\"enabled\": true}, \"auth\":");
    fs::write(&users, checking).unwrap();
    for (level, is_protected) in [("DO_NOT_TRUST", false), ("TRUST_FOLDER", true)] {
        let folders = json!({ rig.repo.root.to_str().unwrap(): level });
        fs::write(users.with_file_name("trustedFolders.json"), folders.to_string()).unwrap();
        rig.assert_protected("", is_protected);
    }
}

#[test]
fn managed_hooks_guard_a_user_who_has_none() {
    let mut rig = Rig::new(Qwen);
    rig.administer("qwen-code/settings.json", "{}");
    rig.doberman(&["setup", "--system", "--yes", "--host", "qwen"]).ok();
    rig.doberman(&["review", "--yes"]).ok();
    rig.assert_protected("web", true);
}
