//! pi.

use std::fs;

use serde_json::{Value, json};

use crate::programs::Agent::Pi;
use crate::rig::{ERASE, Rig, assert_holds, password, token};
use crate::wire::ToolCall;

#[test]
fn with_a_screen_it_asks_the_user_once_for_each_call() {
    let mut rig = Rig::guarded(Pi);
    let (mut session, questions) = rig.start_with_dialogs(&[false, true]);
    assert_holds(&session.shell(ERASE), "Doberman asked the user, who declined this call.");
    assert_holds(&session.shell(ERASE), "42y");
    drop(session);
    let questions: Vec<Value> = questions.try_iter().collect();
    assert_eq!(questions.len(), 2, "{questions:?}");
    assert_holds(questions[0]["message"].as_str().unwrap(), "Doberman asks: ");
    assert_eq!((rig.verdicts(), rig.repo.observations()), (vec!["AUTH".to_owned(); 2], 1));
}

#[test]
fn calls_from_a_script_are_guarded_and_failures_hide_their_secrets() {
    let mut rig = Rig::guarded(Pi);
    let script = |command: &str| {
        ToolCall::new("codemode", json!({ "code": format!("return await tools.bash({{ command: '{command}' }})") }))
    };
    let mut session = rig.start();
    assert_holds(&session.call(&script("cat .env")), "Doberman blocked this call.");
    for call in [script("cat notes.txt"), Pi.shell("cat notes.txt; exit 3"), Pi.mcp("get_error", "")] {
        assert_holds(&session.call(&call), "[secret removed by Doberman]");
    }
    let settings = format!("file://{}/.pi/settings.json", session.rig.repo.root.display());
    assert_holds(&session.call(&Pi.create(settings.as_ref(), "{}")), "Doberman blocked this call.");
    session.end();
    assert!(!rig.model_heard(&token()) && !rig.model_heard(&password()), "the model heard a secret");
}

#[test]
fn status_follows_the_extensions_that_really_load() {
    let mut rig = Rig::guarded(Pi);
    let home = rig.repo.home.join(".pi/agent");
    let settings = fs::read_to_string(home.join("settings.json")).unwrap();
    for rule in ["-extensions/doberman.js", "!dober*"] {
        fs::write(home.join("settings.json"), settings.replacen('{', &format!(r#"{{"extensions": ["{rule}"],"#), 1))
            .unwrap();
        rig.assert_protected("web", false);
    }
    rig.assert_protected("", true);
    fs::remove_file(home.join("trust.json")).unwrap();
    rig.assert_protected("", false);
}
