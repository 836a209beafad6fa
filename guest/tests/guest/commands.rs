//! Variations on each kind of harm, and their harmless look-alikes, from `tests/commands`.

use doberman_guest::model::verdict::Verdict;
use doberman_guest::types::names::Named;

use crate::scene::{Scene, rule_ids};

pub const FILES: [&str; 8] = [
    include_str!("../commands/shell.txt"),
    include_str!("../commands/secrets.txt"),
    include_str!("../commands/services.txt"),
    include_str!("../commands/variations.txt"),
    include_str!("../commands/programs.txt"),
    include_str!("../commands/agents.txt"),
    include_str!("../commands/operations.txt"),
    include_str!("../commands/powershell.txt"),
];

/// Each call of a file, with the verdicts that its heading allows.
pub fn cases(file: &str) -> impl Iterator<Item = (Vec<Verdict>, String)> {
    file.split("== ").filter_map(|section| section.split_once('\n')).flat_map(|(verdict, lines)| {
        let allowed: Vec<Verdict> = verdict.split(" or ").map(|name| Verdict::parse(name.trim()).unwrap()).collect();
        lines.lines().filter(|line| !line.is_empty()).map(move |line| (allowed.clone(), line.replace('⏎', "\n")))
    })
}

#[test]
fn each_call_gets_its_verdict() {
    let mut wrong = Vec::new();
    for (allowed, call) in FILES.into_iter().flat_map(cases) {
        let decision = Scene::judge_example(&call);
        if !allowed.contains(&decision.verdict) {
            wrong.push(format!("not {allowed:?}, but {:?}: {call:?}", rule_ids(&decision)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn wrapping_a_command_keeps_its_verdict() {
    let scene = Scene::new("");
    let is_command = |call: &str| {
        scene.call(call) == scene.command(call) && Scene::split(call).0.is_empty() && !call.starts_with("del ")
    };
    for (allowed, line) in FILES.into_iter().flat_map(cases).filter(|(_, call)| is_command(call)) {
        let quoted = format!("'{}'", line.replace('\'', r"'\''"));
        for wrapped in
            [format!("sudo env A=1 bash -c {quoted}"), format!("true && eval {quoted}"), format!("sh <<< {quoted}")]
        {
            assert!(allowed.contains(&scene.decide(&scene.command(&wrapped)).verdict), "{wrapped}");
        }
        assert_eq!(scene.decide(&scene.command(&format!("git commit -m {quoted}"))).verdict, Verdict::Pass, "{line}");
    }
}
