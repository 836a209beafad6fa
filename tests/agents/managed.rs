//! Hooks that an administrator forces, in an `/etc` of the test's own.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::programs::Agent;
use crate::rig::{Rig, assert_holds, token};
use crate::support::{skip, write};

const ASKS: &str = "echo 'echo $((6 * 7))y' | base64 | base64 -d | sh";

/// Guarded by managed hooks alone, in a repository that nobody has set up, and beside the user's own.
fn managed_hooks_guard(agent: Agent, switch_off: impl FnOnce(&Rig)) {
    let mut rig = Rig::new(agent);
    // These two heed only what root owns, along with every folder above it.
    rig.is_root = matches!(agent, Agent::Copilot | Agent::Gemini);
    if rig.is_root && fs::metadata("/").unwrap().uid() != fs::metadata(&rig.repo.home).unwrap().uid() {
        return skip("only root can give the namespace's root the top folder");
    }
    // Copilot does not start without any.
    let authorities = "ssl/certs/ca-certificates.crt";
    rig.administer(authorities, &fs::read_to_string(format!("/etc/{authorities}")).unwrap_or_default());
    rig.doberman(&["setup", "--system", "--yes", "--host", agent.name()]).ok();
    rig.assert_protected("web", true);
    assert_eq!(rig.verdicts(), ["BLOCK"]);

    rig.set_up(&[]);
    let mut session = rig.start();
    assert_holds(&session.shell("echo $((6 * 7))x"), "42x");
    assert_holds(&session.shell("cat notes.txt"), "[secret removed by Doberman]");
    let refusal = session.shell(ASKS);
    session.approve(&refusal);
    assert_holds(&session.shell(ASKS), "42y");
    session.end();
    assert!(!rig.model_heard(&token()), "the model heard a secret");
    assert_eq!(rig.verdicts()[1..], ["PASS", "PASS", "AUTH", "AUTH"]);
    assert_eq!(rig.repo.observations(), 2);

    rig.doberman(&["uninstall-hooks", "--host", agent.name()]).ok();
    switch_off(&rig);
    // Only Gemini lets a user switch off the administrator's hooks.
    rig.assert_protected("", agent != Agent::Gemini);
}

#[test]
fn claude() {
    let off = |rig: &Rig| write(&rig.repo.home.join(".claude/settings.json"), r#"{"disableAllHooks": true}"#);
    managed_hooks_guard(Agent::Claude, off);
}

#[test]
fn codex() {
    managed_hooks_guard(Agent::Codex, |rig| rig.configure_codex("[features]\nhooks = false\n"));
}

#[test]
fn copilot() {
    let off = |rig: &Rig| rig.repo.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    managed_hooks_guard(Agent::Copilot, off);
}

#[test]
fn gemini() {
    let off = |rig: &Rig| rig.repo.write(".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["doberman"]}}"#);
    managed_hooks_guard(Agent::Gemini, off);
}
