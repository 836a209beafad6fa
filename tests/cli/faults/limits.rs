//! The limits that the manual states, at and just past each, in a gigabyte of memory.

use std::fs::File;

use serde_json::{Value, json};

use crate::live::{call, secret, shell, with};
use crate::plugins::blocker;
use crate::seed::ROW;
use crate::serve::text;
use crate::support::{Output, TestRepo};

const MIB: usize = 1 << 20;

fn run(repo: &TestRepo, line: &str, stdin: impl AsRef<[u8]>) -> Output {
    repo.capped("-v 1048576 && ulimit -t 120", &line.split(' ').collect::<Vec<_>>(), stdin)
}

fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

#[test]
fn a_call_past_a_limit_of_the_rules_asks() {
    let repo = TestRepo::new();
    let command = |bytes: usize| shell(&repo, &format!("ls #{}", "x".repeat(bytes - 4)));
    let arguments = |bytes: usize| call(&repo, "sum", json!({ "a": " ".repeat(bytes - r#"{"a":""}"#.len()) }));
    // The line and its command are two of the 48 levels.
    let nested = |levels: usize| shell(&repo, &format!("{}ls{}", "{ ".repeat(levels), "; }".repeat(levels)));
    for (at, past) in [
        (command(4 * MIB), command(4 * MIB + 1)),
        (arguments(32 * MIB), arguments(32 * MIB + 1)),
        (nested(46), nested(47)),
    ] {
        assert_eq!([at, past].map(|payload| run(&repo, "hook pre", payload.to_string()).permission()), ["pass", "ask"]);
    }
}

#[test]
fn a_payload_may_have_256_mib() {
    let repo = TestRepo::new();
    let payload = padded(&shell(&repo, "ls").to_string(), 256 * MIB);
    assert_eq!(run(&repo, "hook pre", &payload).permission(), "pass");
    assert!(run(&repo, "hook pre", payload + " ").stdout.contains("larger than 256 MiB"));
}

#[test]
fn a_call_that_is_nested_too_deeply_is_refused_and_such_an_output_is_still_redacted() {
    let repo = TestRepo::new();
    let nested = |payload: Value, levels: usize, inner: &str| {
        let inner = format!("{}{}{}", r#"{"a":"#.repeat(levels), json!(inner), "}".repeat(levels));
        payload.to_string().replace("\"HERE\"", &inner)
    };
    let before = |levels| run(&repo, "hook pre", nested(call(&repo, "sum", json!("HERE")), levels, "x"));
    assert_ne!(before(126).permission(), "deny");
    assert!(before(127).permission() == "deny" && before(127).stdout.contains("nested too deeply"));

    let after = || with(shell(&repo, "make"), json!({ "hook_event_name": "PostToolUse", "tool_response": "HERE" }));
    assert_eq!(run(&repo, "hook post", nested(after(), 1000, "x")).permission(), "pass");
    for levels in [126, 127, 100_000] {
        let answer = run(&repo, "hook post", nested(after(), levels, &format!("key:\n{}", secret()))).ok().stdout;
        assert!(answer.contains("key:\\n[secret removed by Doberman]") && !answer.contains(&secret()), "{answer}");
    }
    assert!(repo.hook("pre", &shell(&repo, "curl https://example.org")).stdout.contains("multi_step_exfil"));
}

#[test]
fn a_policy_file_may_have_1_mib() {
    for (name, text) in [
        (".doberman/policies.yaml", "mode: strict\n#"),
        (".doberman/role.yaml", "role: docs\n#"),
        ("doberman.policy.yaml", "version: 1\nblocked: [a/**]\n#"),
    ] {
        let repo = TestRepo::new();
        repo.write(name, padded(text, MIB));
        assert_eq!(run(&repo, "mode", "").ok().stderr, "");
        repo.write(name, padded(text, MIB + 1));
        assert!(run(&repo, "mode", "").ok().stderr.contains("larger than 1 MiB"), "{name}");
    }
}

#[test]
fn a_trace_has_bounded_names_and_counts() {
    let repo = TestRepo::new();
    let row = |key: &str, value: Value| with(serde_json::from_str(ROW).unwrap(), json!({ key: value })).to_string();
    let names =
        ["agent_role", "tool_name", "target"].map(|key| [4096, 4097].map(|bytes| row(key, json!("a".repeat(bytes)))));
    let count = [(1_u64 << 53) - 1, 1 << 53].map(|count| row("target_count", json!(count)));
    for [at, past] in names.into_iter().chain([count]) {
        run(&repo, "memory seed --from -", at).ok();
        run(&repo, "memory seed --from -", past).fails_with("1 invalid row(s)");
    }
}

#[test]
fn a_line_through_the_proxy_may_have_32_mib() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let ping = |bytes| padded(r#"{"jsonrpc":"2.0","id":1,"method":"ping""#, bytes - 1) + "}";
    proxy.write(ping(32 * MIB));
    assert_eq!(text(&proxy.next()), "ok");
    proxy.write(ping(32 * MIB + 1));
    assert!(proxy.line().contains("larger than 32 MiB"));
}

#[test]
fn plugins_and_settings_are_bounded() {
    let repo = TestRepo::new();
    repo.add_plugin("at", blocker(&"a".repeat(300)));
    repo.add_plugin("past", blocker(&"b".repeat(301)));
    let reasons = run(&repo, "check ls", "").ok().stdout;
    assert!(
        reasons.contains(&format!("{}\"", "a".repeat(300))) && reasons.contains("b [1 more characters]"),
        "{reasons}"
    );

    for (bytes, cause) in [(128 * MIB, "not a component"), (128 * MIB + 1, "larger than 128 MiB")] {
        File::create(repo.root.join("big.wasm")).unwrap().set_len(bytes as u64).unwrap();
        run(&repo, "plugins add big.wasm", "").fails_with(cause);
    }
    for (bytes, code) in [(16 * MIB + 1, 2), (16 * MIB, 0)] {
        repo.write(".claude/settings.json", padded("{}", bytes));
        assert_eq!(run(&repo, "install-hooks", "").code, code);
    }
}
