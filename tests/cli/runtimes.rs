//! The guest's builds, in runtimes that are not ours.

use std::process::Command;

use crate::audit::export;
use crate::fleet::{Fleet, LAGGARD, POLICY};
use crate::policy_versions::varied;
use crate::support::{Output, TestRepo, project_file, skip};

/// Where `scripts/install-peers` puts it.
const WASMTIME_PY: &str = "target/peers/wasmtime-py";

fn example(repo: &TestRepo, program: &str, script: &str, build: &str) -> Command {
    let mut command = repo.program(program);
    command.env("PYTHONPATH", project_file(WASMTIME_PY)).arg(project_file("examples/audit").join(script));
    command.arg(format!("guest/{build}"));
    command
}

/// A repository with the builds in `guest/`. Outside CI, a test says that it skipped if its runtime is missing.
fn prepared(is_installed: bool) -> Option<TestRepo> {
    if !is_installed {
        assert!(std::env::var_os("CI").is_none(), "install Node 20 or later, and run scripts/install-peers");
        skip("its runtime is not installed; it needs Node, and scripts/install-peers");
        return None;
    }
    let repo = varied();
    repo.cli("audit guest --out guest").ok();
    Some(repo)
}

fn assert_command_works(repo: &TestRepo, program: &str, script: &str) {
    let run = |input: &str| Output::of(&mut example(repo, program, script, "doberman-audit.wasm"), input);
    let mut shown = String::new();
    for version in repo.timeline() {
        shown = repo.says(&format!("policy-versions --show {version}"));
        assert_eq!(run(&shown).ok().stdout.trim(), version);
    }
    let text = export(repo);
    assert!(run(&text).ok().stdout.starts_with(&format!("ok\nsigned by {}\n", repo.says("audit key"))));
    for (input, told) in [
        (shown.replace("light", "strict"), "mismatch: the input claims another version"),
        (text.replace("\"password\"", "\"two_factor\""), "problem: ledger: row 2 was changed after it was sealed"),
        (String::new(), "error: the input is neither"),
    ] {
        let failed = run(&input);
        assert!(failed.code == 1 && failed.stdout.contains(told), "{failed}");
    }

    repo.pre(&crate::live::shell(repo, "ls"));
    let later = export(repo);
    let since = run(&format!("verify --since --key {}\n{text}{later}", repo.says("audit key"))).ok().stdout;
    assert!(since.contains("\nrecomputed 1 verdict(s) from their evidence\nhistory was only appended to"), "{since}");
    assert_eq!(run(&format!("verify --since\n{later}{text}")).code, 1);
    assert_eq!(run(&format!("verify --json\n{later}")).json(), repo.cli("audit verify export.jsonl --json").json());

    let fleet = Fleet::rolled_out();
    let names = Vec::from_iter((1..=fleet.files.len()).map(|number| format!("export {number}")));
    let texts = Vec::from_iter(fleet.files.iter().map(|file| fleet.auditor.read(file)));
    names.iter().zip(&texts).for_each(|(name, text)| fleet.auditor.write(name, text));
    for format in ["", " --json"] {
        let options = format!("--from {}{format} --require", fleet.due);
        let ours = ["audit", "query"].into_iter().chain(options.split(' ')).chain(["policy.yaml"]);
        let ours = fleet.auditor.run(&Vec::from_iter(ours.chain(names.iter().map(String::as_str))));
        let theirs = run(&format!("query {options} -\n{POLICY}{}", texts.concat()));
        assert_eq!((theirs.code, &theirs.stdout), (1, &ours.stdout));
        assert!(!format.is_empty() || theirs.stdout.ends_with(LAGGARD));
    }
}

#[test]
fn the_command_runs_under_node() {
    let Some(repo) = prepared(Command::new("node").arg("--version").output().is_ok()) else { return };
    assert_command_works(&repo, "node", "run-command.mjs");
}

#[test]
fn the_command_runs_under_wasmtime_py() {
    let Some(repo) = prepared(project_file(WASMTIME_PY).exists()) else { return };
    assert_command_works(&repo, "python3", "run_command.py");
}

#[test]
fn the_component_gives_the_same_ids_under_wasmtime_py() {
    let Some(repo) = prepared(project_file(WASMTIME_PY).exists()) else { return };
    let versions = repo.timeline();
    let shown: Vec<String> =
        versions.iter().map(|id| repo.says(&format!("policy-versions --json --show {id}"))).collect();
    let ids =
        Output::of(&mut example(&repo, "python3", "component_ids.py", "doberman-guest.wasm"), shown.join("\n")).ok();
    assert_eq!(ids.stdout.lines().collect::<Vec<_>>(), versions);
}

#[test]
fn the_files_are_the_ones_in_use_and_match_their_sums() {
    use sha2::Digest;
    let repo = TestRepo::new();
    let sums = repo.says("audit guest --out guest");
    assert_eq!(sums, repo.read("guest/SHA256SUMS").trim_end());
    let read = |name: &str| std::fs::read(repo.root.join("guest").join(name)).unwrap();
    for (sum, name) in sums.lines().map(|line| line.split_once("  ").unwrap()) {
        assert_eq!(hex::encode(sha2::Sha256::digest(read(name))), sum);
    }
    assert!(read("doberman-guest.wasm") == include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm")));
    assert_eq!(read("wit/world.wit"), std::fs::read(project_file("wit/engine/world.wit")).unwrap());

    let command = wasmtime::Module::new(&wasmtime::Engine::default(), read("doberman-audit.wasm")).unwrap();
    let mut imports: Vec<String> =
        command.imports().map(|import| format!("{} {}", import.module(), import.name())).collect();
    imports.sort();
    assert_eq!(imports, ["fd_read", "fd_write", "proc_exit"].map(|name| format!("wasi_snapshot_preview1 {name}")));
}
