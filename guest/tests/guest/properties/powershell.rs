//! Lines of PowerShell, from their text through effects to a verdict.

use doberman_guest::model::verdict::Verdict;
use doberman_guest::syntax::powershell::parse;

use crate::commands::{FILES, cases};
use crate::scene::Scene;

/// Spelt so that no function, alias, variable or change of folder can make it harmless.
const WIPE: &str = r"[IO.Directory]::Delete('C:\Windows', $true)";

pub fn seeds() -> Vec<Vec<u8>> {
    let samples = include_str!("../../powershell/samples.txt").lines().map(|line| line.replace('⏎', "\n"));
    let calls = FILES.into_iter().flat_map(cases).map(|(_, call)| call).chain(samples);
    calls.filter_map(|call| Some(call.strip_prefix("PS> ")?.into())).collect()
}

pub fn check(bytes: &[u8]) {
    let (scene, text) = (Scene::new("role team"), String::from_utf8_lossy(bytes).replace('\0', ""));
    let alone = scene.judge(&format!("PS> {text}"));
    assert_eq!(alone.verdict == Verdict::Pass, alone.findings.is_empty());
    let verdict = |line: String| scene.judge(&format!("PS> {line}")).verdict;
    assert_eq!(verdict(format!("{WIPE};\n{text}")), Verdict::Block, "what follows hides a command");
    let is_flawed = parse(&text).1.is_some();
    assert!(!is_flawed || alone.verdict >= Verdict::Auth, "what cannot be read passes");
    assert!(is_flawed || verdict(format!("{text}\n\n;{WIPE}")) >= Verdict::Auth, "what precedes hides a command");
}
