//! Text from an agent or a file stays text: in a terminal, in SQL and in a hook's command line.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::history::claude_call;
use crate::live::{call, shell, with, write_call};
use crate::plugins::blocker;
use crate::policy_support::YES;
use crate::seed::ROW;
use crate::support::{Output, TestRepo, rows};

const HOSTILE: &str = "x\u{1b}[2J\u{9b}\r\nFORGED\u{7}\u{202e}\u{2028}";

const COMMANDS: [&str; 37] = [
    "status",
    "doctor",
    "log --why --all",
    "tune --min-occurrences 1",
    "approvals",
    "tools list",
    "plugins list",
    "plugins test loud ls",
    "check ls",
    "mode",
    "role list",
    "review",
    "policy-file",
    "policy-history",
    "policy-versions",
    "policy-versions --timeline",
    "policy-versions --verify",
    "policy-versions --at 2999-01-01",
    "memory",
    "memory show",
    "memory score --from traces.jsonl",
    "memory seed --from traces.jsonl --dry-run",
    "memory import session.jsonl --dry-run",
    "memory undo",
    "replay session.jsonl --mode paranoid",
    "replay session.jsonl --each",
    "install-hooks --dry-run",
    "uninstall-hooks --dry-run",
    "setup --dry-run",
    "audit export --out all.jsonl",
    "audit verify all.jsonl",
    "audit query all.jsonl",
    "audit label",
    "report --out page.html",
    "role set backend",
    "policy-file --accept",
    "audit reseal",
];

/// Returns whether the text was there, escaped.
#[track_caller]
fn assert_inert(what: &str, text: &str) -> bool {
    let is_active = |it: char| (it.is_control() && it != '\n') || matches!(it, '\u{202e}' | '\u{2028}');
    assert!(!text.contains(is_active) && !text.to_uppercase().contains("\nFORGED"), "{what}: {text:?}");
    text.to_uppercase().contains("FORGED")
}

/// Returns how many of the commands showed the text.
fn run_every_command(repo: &TestRepo) -> usize {
    let versions = repo.cli("policy-versions --json");
    let versions: Value = serde_json::from_str(&versions.stdout).unwrap_or_default();
    let id = |place: usize| versions[place]["version"].as_str().and_then(|id| id.get(..16)).unwrap_or("00000000");
    let by_id = [format!("policy-versions --show {}", id(0)), format!("policy-versions --diff {} {}", id(0), id(1))];
    let shows = |line: &&str| {
        let output = repo.answering(line, "n\n");
        assert!((0..=2).contains(&output.code), "{line}: {output}");
        assert_inert(line, &(output.stdout + &output.stderr))
    };
    COMMANDS.into_iter().chain(by_id.iter().map(String::as_str)).filter(shows).count()
}

/// Its folder's name is also a URI's query, a pattern, SQL and shell.
fn hostile_repo() -> TestRepo {
    let mut repo = TestRepo::with_password();
    let root = repo.root.with_file_name(format!("file:{HOSTILE}?mode=ro#%41_*'; -- \"$(false)`"));
    fs::rename(&repo.root, &root).unwrap();
    repo.root = root;
    // JSON is YAML, if it is ASCII.
    let quoted = r#""x\u001b[2J\u009b\r\nFORGED\u0007\u202e\u2028""#;
    repo.cli("setup --yes --host claude").ok();
    repo.write(".doberman/role.yaml", format!("role: {quoted}\nallowed: [{quoted}]\n"));
    repo.write("doberman.policy.yaml", format!("version: 1\nblocked: [{quoted}]\n"));
    let row = with(
        serde_json::from_str(ROW).unwrap(),
        json!({ "agent_role": HOSTILE, "tool_name": HOSTILE, "target": HOSTILE }),
    );
    repo.seed(row.to_string()).ok();
    repo.write(
        "session.jsonl",
        claude_call(&repo.root, HOSTILE, HOSTILE, json!({ HOSTILE: 1 }), json!({ "content": "ok" })),
    );
    let payload = with(write_call(&repo, &format!("{HOSTILE}/a.rs")), json!({ "session_id": HOSTILE }));
    repo.pre(&payload);
    repo.post(&payload, json!({}));
    let code = repo.hook("codex-pre", &call(&repo, HOSTILE, json!({ "command": "git reset --hard" }))).approval_code();
    assert!(assert_inert("approve", &repo.at_terminal(&["approve", &code], "y\nwrong\n").stdout.replace("\r\n", "\n")));
    repo.serve().scripted("tools/list", json!({}), json!({ "tools": [{ "name": HOSTILE, "description": HOSTILE }] }));
    repo.add_plugin("loud", blocker(HOSTILE));
    repo.write("doberman.policy.yaml", "version: 1\n");
    repo
}

/// Appends to each text in a database, but for what says how to read it.
fn poison(db: &Connection) {
    let columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND c.type = 'TEXT' AND c.name NOT GLOB '*_json' AND c.name != 'canonical'";
    db.pragma_update(None, "foreign_keys", false).unwrap();
    for found in rows(db, columns) {
        let [table, column] = [0, 1].map(|place| found[place].as_str().unwrap());
        db.execute(&format!("UPDATE OR IGNORE {table} SET {column} = {column} || ?"), [HOSTILE]).unwrap();
    }
}

#[test]
fn no_command_prints_what_a_terminal_would_act_on() {
    let repo = hostile_repo();
    let shown = run_every_command(&repo);
    assert!(shown >= 15, "only {shown} commands showed it");
    assert!(assert_inert("the report", &repo.read("page.html")));
    repo.assert_verifies();

    poison(&repo.db());
    poison(&repo.catalogue());
    repo.write(".doberman/policies.yaml", "\"x\\e[2J\\nFORGED\": 1\n\"x\\e[2J\\nFORGED\": 2\n");
    let shown = run_every_command(&repo);
    assert!(shown >= 15, "only {shown} commands showed it");
}

#[test]
fn what_an_agent_is_told_is_inert_too() {
    let repo = hostile_repo();
    repo.write(".doberman/doberman.db", [b'x'; 4096]);
    fs::remove_file(repo.root.join(".doberman/doberman.db-wal")).ok();
    let cursor = repo.hook("cursor", &with(shell(&repo, "ls"), json!({ "hook_event_name": "preToolUse" })));
    assert!(assert_inert("a refusal", &cursor.stderr));
    assert!(assert_inert(
        "a warning",
        repo.post(&shell(&repo, "ls"), json!("ok")).json()["systemMessage"].as_str().unwrap()
    ));
}

#[test]
fn a_pattern_matches_no_name_but_its_own() {
    let repo = TestRepo::with_password();
    repo.seed(ROW).ok();
    let mut proxy = repo.serve();
    for title in ["Old", "New"] {
        proxy.scripted("tools/list", json!({}), json!({ "tools": [{ "name": "sum", "title": title }] }));
    }
    let before = repo.counts();
    for pattern in ["%%%%%%%%", "********", "hmac:%%%%%%%", "hmac:*******", "s_m", "'OR''='"] {
        for command in ["revoke", "tools approve", "memory adopt", "memory reset --entity", "policy-versions --show"] {
            let output = repo.answering(&format!("{command} {pattern}"), &YES[2..]);
            assert!(output.code != 0 || output.stdout.contains(" 0 "), "{command} {pattern}: {output}");
        }
    }
    assert!(repo.counts() == before && repo.says("tools list").contains("CHANGED"));
}

#[test]
fn a_shell_runs_the_hooks_of_an_executable_in_any_folder() {
    let repo = TestRepo::new();
    let folder = repo.home.join("doberman hook 'a' \"b\" $HOME `touch ran` $(touch ran) \\ !\n*");
    fs::create_dir(&folder).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_doberman"), folder.join("doberman")).unwrap();
    let run = |line: &str| Output::of(repo.program(folder.join("doberman")).args(line.split(' ')), "").ok();
    run("setup --yes --host claude");
    let settings: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let answer = Output::of(repo.program("sh").args(["-c", command]), shell(&repo, "rm -rf ~").to_string());
    assert!(answer.permission() == "deny" && !repo.root.join("ran").exists());
    run("doctor");
    run("uninstall-hooks");
    assert_eq!(repo.read(".claude/settings.json"), "{}\n");
}

#[test]
fn our_own_line_ends_are_not_escaped() {
    let repo = TestRepo::new();
    for line in ["status", "doctor", "review", "policy-versions", "audit guest --out guest", "2fa --help"] {
        let output = repo.cli(line);
        assert!(output.stdout.lines().count() > 2 && !output.stdout.contains("\\n"), "{line}: {output}");
    }
    let script = repo.says("completions bash");
    assert!(script.lines().count() > 100);
    Output::of(repo.program("bash").arg("-n"), script).ok();
}
