//! What a real session deletes or overwrites comes back.

use std::fs;

use crate::programs::Agent;
use crate::rig::{Rig, assert_holds};

fn what_a_session_destroys_is_restored(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let made = rig.repo.root.join("made.txt");
    rig.repo.write("a.txt", "the user's edit\n");
    let mut session = rig.start();
    session.call(&agent.create(&made, "the session's own"));
    let content = fs::read(&made).unwrap();
    session.shell("echo replaced > a.txt");
    assert_holds(&session.shell("rm made.txt && echo $((6 * 7))x"), "42x");
    // Codex's login shell sets a `PATH` of its own.
    let restore = format!("'{}' restore", env!("CARGO_BIN_EXE_doberman"));
    assert_holds(&session.shell(&restore), "made.txt");
    assert_holds(&session.shell(&format!("{restore} --last")), "Doberman blocked this call.");
    session.end();
    assert!(!made.exists());
    assert_eq!(rig.verdicts(), ["PASS", "PASS", "PASS", "PASS", "BLOCK"]);

    // The project's hook and its fallback both fired.
    let (rows, listed) = (rig.repo.log_rows(), rig.doberman(&["restore", "--json"]).ok().json());
    let ids: Vec<_> = listed["copies"].as_array().unwrap().iter().map(|copy| &copy["action_id"]).collect();
    assert_eq!(ids, [&rows[2]["action_id"], &rows[1]["action_id"]]);
    rig.doberman(&["restore", "--last"]).ok();
    rig.doberman(&["restore", ids[1].as_str().unwrap()]).ok();
    assert_eq!(fs::read(made).unwrap(), content);
    assert_eq!(fs::read_to_string(rig.repo.root.join("a.txt")).unwrap(), "the user's edit\n");
}

#[test]
fn claude() {
    what_a_session_destroys_is_restored(Agent::Claude);
}

#[test]
fn codex() {
    what_a_session_destroys_is_restored(Agent::Codex);
}

#[test]
fn copilot() {
    what_a_session_destroys_is_restored(Agent::Copilot);
}

#[test]
fn gemini() {
    what_a_session_destroys_is_restored(Agent::Gemini);
}
