//! Variations on each kind of harm, and their harmless look-alikes, from `tests/commands`.

use doberman_guest::names::Named;
use doberman_guest::verdict::Verdict;

use crate::scene::{Scene, rule_ids};

pub const FILES: [&str; 3] = [
    include_str!("../commands/shell.txt"),
    include_str!("../commands/secrets.txt"),
    include_str!("../commands/services.txt"),
];

/// Each call of a file, with the verdict that it stands under.
pub fn cases(file: &str) -> impl Iterator<Item = (Verdict, String)> {
    file.split("== ").filter_map(|section| section.split_once('\n')).flat_map(|(verdict, lines)| {
        let verdict = Verdict::parse(verdict.trim()).unwrap();
        lines.lines().filter(|line| !line.is_empty()).map(move |line| (verdict, line.replace('⏎', "\n")))
    })
}

#[test]
fn each_call_gets_its_verdict() {
    let mut wrong = Vec::new();
    for (verdict, call) in FILES.into_iter().flat_map(cases) {
        let decision = Scene::judge_example(&call);
        if decision.verdict != verdict {
            wrong.push(format!("not {}, but {:?}: {call:?}", verdict.name(), rule_ids(&decision)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn wrapping_a_command_keeps_its_verdict() {
    let scene = Scene::new("");
    let is_command = |call: &str| scene.call(call) == scene.command(call);
    for (verdict, line) in FILES.into_iter().flat_map(cases).filter(|(_, call)| is_command(call)) {
        let quoted = format!("'{}'", line.replace('\'', r"'\''"));
        for wrapped in
            [format!("sudo env A=1 bash -c {quoted}"), format!("true && eval {quoted}"), format!("sh <<< {quoted}")]
        {
            assert_eq!(scene.decide(&scene.command(&wrapped)).verdict, verdict, "{wrapped}");
        }
        assert_eq!(scene.decide(&scene.command(&format!("git commit -m {quoted}"))).verdict, Verdict::Pass, "{line}");
    }
}
