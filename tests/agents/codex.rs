//! Codex.

use std::fs;

use serde_json::json;

use crate::programs::Agent::Codex;
use crate::programs::in_code_mode;
use crate::rig::{Rig, assert_holds};
use crate::wire::ToolCall;

#[test]
fn a_first_call_in_another_folder_does_not_move_the_session() {
    let mut rig = Rig::guarded(Codex);
    rig.repo.write("doberman.policy.yaml", "version: 1\nblocked: ['web/**']\n");
    let elsewhere = rig.repo.home.with_file_name("elsewhere");
    fs::create_dir_all(elsewhere.join(".git")).unwrap();
    let mut session = rig.start();
    session.call(&in_code_mode("exec_command", &json!({ "cmd": "ls", "workdir": elsewhere })));
    assert_holds(&session.shell("cat web/b.txt"), "Doberman blocked this call.");
    session.end();
    assert_eq!(rig.verdicts(), ["PASS", "BLOCK"]);
}

#[test]
fn a_shell_or_repl_that_takes_unseen_input_asks() {
    let mut rig = Rig::guarded(Codex);
    let mut session = rig.start();
    for program in ["bash", "sh -i", "node"] {
        let input = json!({ "cmd": program, "tty": true, "yield_time_ms": 300 });
        assert_holds(&session.call(&in_code_mode("exec_command", &input)), "doberman approve ");
    }
    assert_holds(&session.shell("bash -c 'echo $((6 * 7))x'"), "42x");
    session.end();
}

#[test]
fn talking_to_the_user_passes_in_strict_mode() {
    let mut rig = Rig::new(Codex);
    rig.set_up(&["--mode", "strict"]);
    let mut session = rig.start();
    let questions = json!({ "questions": [{ "title": "Which?", "options": ["This", "That"] }] });
    let asked = session
        .call(&ToolCall { namespace: Some("functions"), ..ToolCall::new("request_user_input_async", questions) });
    assert!(!asked.contains("Doberman"), "{asked}");
    session.end();
    let logged = &rig.repo.log_rows()[0];
    assert_eq!((&logged["final_verdict"], &logged["action_type"]), (&json!("PASS"), &json!("other")));
}

#[test]
fn a_model_without_code_mode_is_guarded_and_imported_once() {
    let mut rig = Rig::guarded(Codex);
    let mut session = rig.start_in("", &["--model", "gpt-5.5"]);
    let mut run = |line: &str| session.call(&ToolCall::new("exec_command", json!({ "cmd": line })));
    assert_holds(&run("cat a.txt"), "one");
    assert_holds(&run("cat .env"), "Doberman blocked this call.");
    run("ls no-such-file");
    session.end();
    let imported = rig.doberman(&["memory", "import", "--json"]).ok().json();
    assert_eq!((&imported["calls"], &imported["seeded"]), (&json!(3), &json!(0)), "{imported}");
    assert_eq!(rig.repo.observations(), 1);
}

#[test]
fn status_follows_trust_and_the_switch() {
    let mut rig = Rig::new(Codex);
    let set_up = rig.doberman(&["setup", "--yes", "--host", "codex"]).ok();
    assert!(!set_up.stdout.contains("sessions are guarded"), "{set_up}");
    rig.assert_protected("", false);
    rig.trust_codex_hooks();
    rig.assert_protected("web", true);

    let files = [rig.repo.root.join(".codex/hooks.json"), rig.repo.home.join(".codex/hooks.json")];
    let edit = |from: &str, to: &str| {
        files.iter().for_each(|file| fs::write(file, fs::read_to_string(file).unwrap().replace(from, to)).unwrap());
    };
    edit("\".*\"", "\"*\"");
    rig.assert_protected("", false);
    edit("\"*\"", "\".*\"");
    rig.configure_codex("[features]\nhooks = false\n");
    rig.assert_protected("", false);
}

#[test]
fn status_knows_a_plugin() {
    let mut rig = Rig::new(Codex);
    rig.doberman(&["review", "--yes"]).ok();
    rig.install_plugin();
    rig.assert_protected("", false);
    rig.trust_codex_hooks();
    rig.assert_protected("", true);
}

#[test]
fn status_knows_managed_settings() {
    let mut rig = Rig::guarded(Codex);
    let only_managed = "allow_managed_hooks_only = true\n";
    rig.administer("codex/requirements.toml", only_managed);
    rig.assert_protected("", false);
    let hook = |event, name| {
        format!(
            "[[hooks.{event}]]\nmatcher = '.*'\n[[hooks.{event}.hooks]]\ntype = 'command'\ncommand = 'doberman hook {name}'\n"
        )
    };
    let hooks = hook("PreToolUse", "codex-pre") + &hook("PostToolUse", "codex-post");
    rig.administer("codex/requirements.toml", &format!("{only_managed}[hooks]\nmanaged_dir = '/etc/codex'\n{hooks}"));
    rig.assert_protected("", true);
}
