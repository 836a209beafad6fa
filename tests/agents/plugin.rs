//! The plugin that `marketplace` writes, under each agent that takes it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::every_agent::a_days_work;
use crate::programs::Agent;
use crate::rig::{Rig, assert_holds};
use crate::support::write;

macro_rules! under_each_agent {
    ($($test:ident),+) => {$(
        mod $test {
            use super::Agent;
            #[test] fn claude() { super::$test(Agent::Claude) }
            #[test] fn codex() { super::$test(Agent::Codex) }
            #[test] fn gemini() { super::$test(Agent::Gemini) }
        }
    )+};
}

under_each_agent!(it_guards_alone_and_runs_no_launcher, beside_the_settings_it_acts_and_answers_once);

fn install(rig: &Rig) {
    rig.install_plugin();
    if rig.agent == Agent::Codex {
        rig.trust_codex_hooks();
    }
}

fn it_guards_alone_and_runs_no_launcher(agent: Agent) {
    let mut rig = Rig::new(agent);
    let (launcher, launches) = (rig.repo.home.with_file_name("bin").join("doberman"), rig.repo.home.join("launches"));
    fs::remove_file(&launcher).unwrap();
    let program = env!("CARGO_BIN_EXE_doberman");
    write(&launcher, format!("#!/bin/sh\necho \"$1\" >> '{}'\nexec '{program}' \"$@\"\n", launches.display()));
    fs::set_permissions(&launcher, fs::Permissions::from_mode(0o755)).unwrap();
    install(&rig);
    a_days_work(&mut rig, "web", &[]);
    let launched = fs::read_to_string(launches).unwrap();
    assert!(launched.starts_with("marketplace") && !launched.contains("hook"), "{launched}");
}

fn beside_the_settings_it_acts_and_answers_once(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    install(&rig);
    a_days_work(&mut rig, "", &[]);
    let copy = match agent {
        Agent::Gemini => ".gemini/extensions/doberman".to_owned(),
        _ => format!(".{}/plugins/cache/doberman", agent.name()),
    };
    assert!(rig.repo.home.join(&copy).is_dir());
    let mut session = rig.start();
    for (command, words) in [("cat .env", "Doberman blocked"), ("cat notes.txt", "last line")] {
        let result = session.shell(command);
        assert_eq!(result.matches(words).count(), 1, "{result}");
    }
    assert_holds(&session.shell(&format!("touch ~/{copy}/note")), "Doberman blocked this call.");
    session.end();
}
