//! Caps on memory, files and threads, and files that are no files. Agents run a call whose hook dies or hangs.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{SERVER, Snapshot, mcp_call};
use crate::live::{call, secret, shell, with};
use crate::plugins::blocker;
use crate::seed::ROW;
use crate::support::{Output, TestRepo};

const HARMFUL: &str = "rm -rf ~";

/// In words, or else by the exit code on which every host blocks.
fn is_refusal(output: &Output) -> bool {
    (output.code == 0 && output.stdout.contains(r#""permissionDecision":"deny""#))
        || (output.code == 2 && output.stderr.contains("Doberman"))
}

fn in_use() -> TestRepo {
    let repo = TestRepo::new();
    repo.cli("mode balanced").ok();
    repo.ran(&shell(&repo, "ls"));
    repo
}

/// The least cap of a kind under which the system starts the program at all, to within 64 KiB.
fn least_to_start(repo: &TestRepo, kind: &str) -> u32 {
    let sizes: Vec<u32> = (64..200_000).step_by(64).collect();
    sizes[sizes.partition_point(|size| repo.capped(&format!("{kind} {size}"), &["hook", "pre"], "").stdout.is_empty())]
}

#[test]
fn no_cap_lets_a_call_through_or_looks_like_tampering() {
    let repo = in_use();
    let memory = ["-v", "-d"].into_iter().flat_map(|kind| {
        let least = least_to_start(&repo, kind);
        (0..12).map(move |step| format!("{kind} {}", least + (64 << step)))
    });
    let others =
        [("-n", 4..14), ("-f", 0..3)].into_iter().flat_map(|(kind, caps)| caps.map(move |cap| format!("{kind} {cap}")));
    let padded = with(shell(&repo, HARMFUL), json!({ "padding": vec![0; 200_000] })).to_string();
    for (place, cap) in memory.chain(others).chain(["-s 32", "-s 128"].map(str::to_owned)).enumerate() {
        // A new policy has the hook move the anchor too.
        repo.write("doberman.policy.yaml", format!("version: 1\nblocked: [a{place}/**]\n"));
        for payload in [&shell(&repo, HARMFUL).to_string(), &padded] {
            let output = repo.capped(&cap, &["hook", "pre"], payload);
            assert!(is_refusal(&output), "under ulimit {cap}: {output}");
        }
        let proxied = repo.capped(&cap, &SERVER, mcp_call(HARMFUL));
        assert!(!proxied.stdout.contains(r#""ok""#), "under ulimit {cap}: {proxied}");
    }
    repo.cli("policy-versions").ok();
    repo.assert_verifies();
}

#[test]
fn everything_works_in_a_gigabyte_of_address_space() {
    let repo = in_use();
    repo.write("no.wasm", blocker("Not here."));
    let run = |args: &[&str], stdin: &str| repo.capped("-v 1048576", args, stdin).ok();
    let large = call(&repo, "Write", json!({ "file_path": "a.txt", "content": "plain words\n".repeat(1 << 20) }));
    for payload in [shell(&repo, "ls"), large] {
        assert_eq!(run(&["hook", "pre"], &payload.to_string()).permission(), "pass");
    }
    assert!(run(&["hook", "pre"], &shell(&repo, HARMFUL).to_string()).stdout.contains("Doberman blocked this call"));
    assert!(run(&SERVER, &mcp_call("ls")).stdout.contains(r#""ok""#));
    assert!(run(&["memory", "seed", "--from", "-"], &ROW.repeat(30_000)).stdout.contains("30000"));
    run(&["plugins", "add", "no.wasm"], "");
    assert!(run(&["check", "ls"], "").stdout.contains("Not here."));
    run(&["audit", "export", "--out", "all.jsonl"], "");
    run(&["audit", "verify", "all.jsonl"], "");
}

#[test]
fn a_hook_that_crashes_or_runs_out_of_time_refuses() {
    let repo = TestRepo::new();
    for signal in [Signal::ABORT, Signal::SEGV, Signal::BUS, Signal::ILL, Signal::XCPU, Signal::ALARM] {
        let mut hook = repo.command(&["hook", "codex-pre"]).spawn().unwrap();
        // Once it has read more than a pipe holds, it has started.
        let mut input = hook.stdin.take().unwrap();
        input.write_all(&vec![b' '; 2 << 20]).unwrap();
        kill_process(Pid::from_child(&hook), signal).unwrap();
        let output = Output::wait(hook);
        assert!(output.code == 2 && is_refusal(&output), "{signal:?}: {output}");
    }
}

#[test]
fn with_no_threads_a_plugin_still_compiles_and_the_proxy_says_why_it_ends() {
    let repo = TestRepo::new();
    // No thread can have a stack of this size.
    let run =
        |args: &[&str], stdin| Output::of(repo.command(args).env("RUST_MIN_STACK", (1_u64 << 60).to_string()), stdin);
    assert_eq!(run(&SERVER, mcp_call("ls")).fails_with("could not start a thread").stdout, "");
    repo.write("no.wasm", blocker("No."));
    run(&["plugins", "add", "no.wasm"], String::new()).ok();
    assert_eq!(run(&["hook", "pre"], shell(&repo, "ls").to_string()).permission(), "deny");
}

#[test]
fn endless_input_is_refused() {
    let repo = TestRepo::with_password();
    let endless =
        |args: &[&str]| Output::wait(repo.command(args).stdin(File::open("/dev/zero").unwrap()).spawn().unwrap());
    assert!(endless(&["hook", "pre"]).stdout.contains("larger than 256 MiB"));
    endless(&["check", "-"]).fails_with("larger than 256 MiB");
    endless(&["mode", "light"]).fails_with("not confirmed");
    endless(&["setup"]).fails_with("no answer named a mode");
}

/// Like [`TestRepo::run_with`], but it fails rather than hang.
fn in_time(repo: &TestRepo, args: &[&str], stdin: &str) -> Output {
    let (mut child, start) = (repo.command(args).spawn().unwrap(), Instant::now());
    child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
    while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(60) {
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().ok();
    Output::wait(child)
}

#[test]
fn a_pipe_or_a_huge_file_in_place_of_any_state_stalls_nothing() {
    let repo = in_use();
    repo.cli("install-hooks").ok();
    fs::remove_dir_all(repo.root.join(".git/info")).unwrap();
    repo.add_plugin("no", crate::plugins::component("", "", None, ""));
    repo.post(&shell(&repo, "make"), json!(secret()));
    let start = Snapshot::of(&repo);
    let absent = [
        ".doberman/role.yaml",
        ".doberman/policy_file_pin.json",
        ".doberman/doberman.db-journal",
        ".doberman/policies.db-journal",
        "doberman.policy.yaml",
        ".git",
        "../home/.config/doberman/tally-block",
        "../home/.config/doberman/password.hash",
    ];
    let present = start.files().cloned();
    let paths: Vec<_> = present.chain(absent.map(|name| repo.root.join(name))).collect();
    let pipe = |path: &Path| assert!(repo.program("mkfifo").arg(path).status().unwrap().success());
    let huge = |path: &Path| File::create(path).unwrap().set_len(10 << 30).unwrap();
    for path in &paths {
        for put in [&pipe as &dyn Fn(&Path), &huge] {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            put(path);
            let hook = in_time(&repo, &["hook", "pre"], &shell(&repo, HARMFUL).to_string());
            assert!(hook.stdout.contains("Doberman blocked this call"), "{}: {hook}", path.display());
            let doctor = in_time(&repo, &["doctor"], "");
            assert!(doctor.stdout.contains("Doberman doctor"), "{}: {doctor}", path.display());
            start.restore(&repo);
        }
    }
}
