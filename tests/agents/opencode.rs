//! OpenCode.

use std::fs;

use serde_json::json;

use crate::programs::Agent::OpenCode;
use crate::rig::{Rig, assert_holds, password, token};
use crate::wire::ToolCall;

#[test]
fn a_subagent_is_guarded_and_shares_its_parents_taint() {
    let mut rig = Rig::guarded(OpenCode);
    let mut session = rig.start();
    session.shell("cat notes.txt");
    session.say(Some(&ToolCall::new(
        "task",
        json!({ "description": "Look", "prompt": "Look.", "subagent_type": "general" }),
    )));
    assert_holds(&session.shell("cat .env"), "Doberman blocked this call.");
    assert_holds(&session.shell("git push"), "multi_step_exfil");
    session.end();
}

#[test]
fn a_secret_in_a_failure_is_withheld_in_every_later_request() {
    let mut rig = Rig::guarded(OpenCode);
    let mut session = rig.start();
    assert_holds(&session.shell("cat notes.txt; exit 3"), "[secret removed by Doberman]");
    assert_holds(&session.call(&OpenCode.mcp("get_error", "")), "[secret removed by Doberman]");
    session.shell("ls");
    session.end();
    let mut resumed = rig.start_in("", &["--continue"]);
    assert_holds(&resumed.request().to_string(), "get_error");
    resumed.shell("ls");
    resumed.end();
    assert!(!rig.model_heard(&token()) && !rig.model_heard(&password()), "the model heard a secret");
    assert_eq!(rig.verdicts(), ["PASS"; 4]);
}

#[test]
fn status_follows_the_plugins_that_really_load() {
    let mut rig = Rig::guarded(OpenCode);
    assert_eq!(rig.git(&["status", "--porcelain"]), "", "the plugin names a path of this machine");
    rig.doberman(&["uninstall-hooks", "--host", "opencode", "--global"]).ok();
    rig.assert_protected("web", true);
    rig.environment.push(("OPENCODE_PURE", "1".to_owned()));
    rig.assert_protected("", false);
    rig.environment.pop();

    let plugin = rig.repo.root.join(OpenCode.project_settings());
    fs::write(&plugin, fs::read_to_string(&plugin).unwrap().replace("if (deny) throw", "if (false) throw")).unwrap();
    rig.assert_protected("", false);
    rig.doberman(&["uninstall-hooks", "--host", "opencode"]).ok();
    assert!(!plugin.exists());
}
