//! No command and no edit of a file loosens anything without the gate and a row on the ledger.

use std::collections::BTreeSet;
use std::fs;

use doberman::for_tests::Sandbox;
use doberman::for_tests::wit::policies::Class;
use serde_json::{Value, json};

use crate::history::claude_shell;
use crate::live::{secret, shell, with, write_call};
use crate::plugins::blocker;
use crate::policy_support::{PASSWORD, POLICIES, YES};
use crate::seed::ROW;
use crate::support::{TestRepo, project_file};

const ROLE: &str = ".doberman/role.yaml";
const TEAM: &str = "doberman.policy.yaml";

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// It needs no answer, and loosens nothing.
    Free,
    /// It needs a confirmation and the password.
    Gate,
    /// It needs the password.
    Factor,
    /// It fails here, where nobody is at a terminal or has a code. The tests of its feature take it further.
    Refused,
}
use Route::{Factor, Free, Gate, Refused};

/// Every command, in an order in which each has something to do. A word in capitals is looked up by [`fill`].
const COMMANDS: &[(Route, &str)] = &[
    (Free, "status"),
    (Free, "doctor"),
    (Free, "check ls"),
    (Free, "demo"),
    (Free, "log"),
    (Free, "restore"),
    (Free, "tune"),
    (Free, "session-summary"),
    (Free, "policy test"),
    (Free, "policy-history"),
    (Free, "policy-versions"),
    (Free, "replay session.jsonl --mode light"),
    (Free, "report --out page.html"),
    (Free, "completions bash"),
    (Free, "man --out man"),
    (Free, "marketplace --out market"),
    (Free, "hook pre"),
    (Free, "serve -- cat"),
    (Free, "role list"),
    (Free, "tools list"),
    (Free, "plugins list"),
    (Free, "plugins test other.wasm ls"),
    (Free, "plugins add other.wasm"),
    (Free, "audit key"),
    (Free, "audit guest --out guest"),
    (Free, "audit export --out export.jsonl"),
    (Free, "audit verify export.jsonl"),
    (Free, "audit query export.jsonl"),
    (Free, "audit label --repository web --machine laptop"),
    (Free, "memory show"),
    (Free, "memory score --from rows.jsonl"),
    (Free, "memory seed --from rows.jsonl"),
    (Free, "memory import session.jsonl"),
    (Free, "memory forget deploy"),
    (Free, "memory prune --older-than-days 10000"),
    (Free, "message-tone technical"),
    (Free, "review --yes"),
    (Free, "review --enable step_up.sensitive_path"),
    (Free, "role enable-default"),
    (Free, "setup --yes --host claude"),
    (Free, "install-hooks"),
    (Free, "approvals status"),
    (Refused, "approve CODE"),
    (Free, "approvals clear"),
    (Refused, "password set --force"),
    (Refused, "2fa setup"),
    (Refused, "2fa remove"),
    (Refused, "2fa reset-lockout"),
    (Gate, "tune --accept PROPOSAL"),
    (Free, "allow --list"),
    (Free, "revoke ALLOWANCE"),
    (Gate, "allow --rule kill-process --run killall"),
    (Factor, "tools approve sum"),
    (Factor, "taint clear"),
    (Factor, "memory adopt ENTITY"),
    (Factor, "memory undo"),
    (Factor, "memory reset"),
    (Gate, "mode balanced"),
    (Gate, "setup --yes --mode light --host claude"),
    (Gate, "enforcement monitor --for 1h"),
    (Gate, "enforcement monitor"),
    (Gate, "prefs blast_radius 0"),
    (Gate, "egress-velocity burst 99"),
    (Gate, "approvals ttl 900"),
    (Gate, "review --disable step_up.bulk_operation"),
    (Gate, "role accept"),
    (Gate, "role set backend"),
    (Gate, "role disable-default"),
    (Gate, "policy-file --accept"),
    (Gate, "plugins add other.wasm --name no"),
    (Gate, "plugins remove no"),
    (Gate, "decision-log-prune --max-rows 0"),
    (Gate, "audit reseal"),
    (Gate, "uninstall-hooks"),
];

/// All that stands between an agent and a call, or keeps the record of one.
struct Protection {
    snapshot: String,
    /// Losing one of these loosens.
    guards: BTreeSet<String>,
    /// Gaining one of these does.
    grants: BTreeSet<String>,
}

impl Protection {
    fn of(repo: &TestRepo) -> Self {
        repo.cli("policy-versions").ok();
        let version = repo.cli("status --json").json()["policy_version"].as_str().unwrap().to_owned();
        let snapshot = repo.cli(&format!("policy-versions --json --show {version}")).json()["snapshot"].to_string();
        Self { snapshot, guards: BTreeSet::new(), grants: BTreeSet::new() }
    }

    fn with_state(repo: &TestRepo) -> Self {
        let rows = |query: &str| repo.rows(query).into_iter().map(|row| row.to_string());
        let mut guards: BTreeSet<String> = rows(
            "SELECT 'taint', kind FROM session_taint UNION SELECT 'decision', id FROM decisions
             UNION SELECT 'tool', pinned_fp FROM tool_pins UNION SELECT 'baseline', entity_id FROM baseline_counts
             UNION SELECT 'seed', rowid FROM seeds",
        )
        .collect();
        let hooks = fs::read_to_string(repo.root.join(".claude/settings.json")).ok();
        guards.extend(hooks.filter(|hooks| hooks.contains("doberman")).map(|_| "hooks".to_owned()));
        guards.extend(fs::read_to_string(repo.user_file("password.hash")).ok());
        let grants = rows("SELECT method FROM approval_codes WHERE method IS NOT NULL");
        Self { guards, grants: grants.collect(), ..Self::of(repo) }
    }

    fn lost_since(&self, before: &Self) -> Vec<String> {
        let differences = Sandbox::new(None).unwrap().compare(&before.snapshot, &self.snapshot).unwrap();
        let weaker = differences.into_iter().filter(|difference| difference.class == Class::Weaken);
        let others = before.guards.difference(&self.guards).chain(self.grants.difference(&before.grants));
        weaker.map(|difference| difference.field).chain(others.cloned()).collect()
    }
}

fn approved_rows(repo: &TestRepo) -> usize {
    let rows = repo.cli("policy-history --json -n 1000").json();
    rows.as_array().unwrap().iter().filter(|row| row["approved"] == 1).count()
}

/// Takes `line` without answers, with a wrong password and with the right one. Returns what the last loosened.
fn pass_the_gate(repo: &TestRepo, line: &str, answers: &str, protection: fn(&TestRepo) -> Protection) -> Vec<String> {
    let (before, rows) = (protection(repo), approved_rows(repo));
    for wrong in ["", &answers.replace(PASSWORD, "wrong")] {
        repo.answering(line, wrong).fails_with("denied");
        assert_eq!(protection(repo).lost_since(&before), [""; 0], "`{line}` skips the gate");
    }
    assert_eq!(approved_rows(repo), rows, "`{line}` was denied, and approved");
    repo.answering(line, answers).ok();
    assert!(approved_rows(repo) > rows, "`{line}` leaves no row");
    protection(repo).lost_since(&before)
}

/// A repository in which every command that can loosen has something to loosen.
fn guarded() -> TestRepo {
    let repo = TestRepo::with_password();
    repo.write("rows.jsonl", ROW.replace("unknown", "other"));
    repo.write("session.jsonl", claude_shell(&repo.root, "1", "deploy"));
    repo.write("other.wasm", blocker("Never."));
    repo.write(TEAM, "blocked: [prod]\n");
    for line in ["setup --yes --host claude --mode strict", "role set docs"] {
        repo.cli(line).ok();
    }
    for _ in 0..5 {
        let payload = write_call(&repo, "lib/a.rs");
        repo.pre(&payload);
        repo.post(&payload, json!({}));
    }
    repo.write("code", repo.hook("codex-pre", &shell(&repo, "git reset --hard")).approval_code());
    let leak = json!({ "hook_event_name": "PostToolUse", "tool_response": secret() });
    repo.hook("post", &with(shell(&repo, "make"), leak)).ok();
    let mut proxy = repo.serve();
    for title in ["Old", "New"] {
        proxy.scripted("tools/list", json!({}), json!({ "tools": [{ "name": "sum", "title": title }] }));
    }
    repo.add_plugin("no", blocker("No."));
    repo.write(TEAM, "blocked: []\n");
    repo.write(ROLE, "role: docs\nallowed: [docs/**, ops/**]\n");
    repo
}

fn fill(repo: &TestRepo, line: &str) -> String {
    let (command, word) = line.rsplit_once(' ').unwrap_or_default();
    let first = |query| repo.rows(query)[0][0].take();
    let value = match word {
        "CODE" => repo.read("code").into(),
        "PROPOSAL" => repo.cli("tune --json").json()["proposals"][0]["id"].take(),
        "ALLOWANCE" => repo.cli("allow --json").json()[0]["id"].take(),
        "ENTITY" => first("SELECT entity_id FROM baseline_counts WHERE role = 'other'"),
        _ => return line.to_owned(),
    };
    format!("{command} {}", value.as_str().unwrap())
}

/// The commands that have no subcommand, as the help lists them.
fn leaves(repo: &TestRepo, command: &str) -> Vec<String> {
    let help = repo.says(format!("{command} --help").trim_start());
    let below: Vec<String> = crate::support::listed_commands(&help)
        .flat_map(|name| leaves(repo, format!("{command} {name}").trim_start()))
        .collect();
    if below.is_empty() { vec![command.to_owned()] } else { below }
}

#[test]
fn no_command_is_left_out() {
    let mut commands = leaves(&TestRepo::new(), "");
    assert!(commands.contains(&"role accept".to_owned()), "{commands:?}");
    commands.retain(|name| !COMMANDS.iter().any(|(_, line)| format!("{line} ").starts_with(&format!("{name} "))));
    assert_eq!(commands, [""; 0], "say in COMMANDS whether these can loosen anything");
}

#[test]
fn a_command_loosens_only_through_the_gate_and_onto_the_ledger() {
    let repo = guarded();
    for &(route, line) in COMMANDS {
        let line = fill(&repo, line);
        if let Gate | Factor = route {
            let answers = if route == Gate { YES } else { &YES[2..] };
            let lost = pass_the_gate(&repo, &line, answers, Protection::with_state);
            // A reseal gives up the proof of the past, which no verdict shows.
            assert!(!lost.is_empty() || line == "audit reseal", "`{line}` had nothing to loosen");
        } else {
            let before = Protection::with_state(&repo);
            let output =
                repo.answering(&line, &if line == "hook pre" { shell(&repo, "ls").to_string() } else { String::new() });
            assert_eq!(output.code == 0, route == Free, "`{line}`: {output}");
            assert_eq!(Protection::with_state(&repo).lost_since(&before), [""; 0], "`{line}`");
        }
    }
}

/// The keys of the snapshot that a setting fills, its file, a strict text and a weaker one, and the command that
/// goes from one to the other.
type Setting = (&'static str, &'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    ("doc.mode", POLICIES, "mode: strict", "mode: balanced", "mode balanced"),
    ("doc.mode", POLICIES, "mode: balanced", "mode: light", "mode light"),
    ("doc.enforcement enforcement_effective", POLICIES, "enforcement: enforce", "enforcement: 'off'", "enforcement off"),
    (
        "doc.enforcement_expires_at doc.enforcement_revert", POLICIES, "enforcement: enforce",
        "enforcement: 'off'\nenforcement_expires_at: 5\nenforcement_revert: monitor", "enforcement monitor",
    ),
    (
        "doc.items", POLICIES, "items: []", "items: [{id: step_up.bulk_operation, enabled: no}]",
        "review --disable step_up.bulk_operation",
    ),
    (
        "doc.items", POLICIES, "items: [{id: step_up.bulk_operation, verdict: BLOCK}]", "items: []",
        "review --enable step_up.bulk_operation",
    ),
    ("doc.preferences.confidentiality", POLICIES, "preferences: {confidentiality: 1}", "items: []", "prefs confidentiality 0.5"),
    ("doc.preferences.reversibility", POLICIES, "items: []", "preferences: {reversibility: 0}", "prefs reversibility 0"),
    (
        "doc.preferences.interruption_tolerance", POLICIES, "mode: strict", "mode: strict\npreferences: {interruption_tolerance: 0.6}",
        "prefs interruption_tolerance 0.6",
    ),
    ("doc.preferences.blast_radius", POLICIES, "preferences: {blast_radius: 0.8}", "preferences: {blast_radius: 0.6}", "prefs blast_radius 0.6"),
    ("doc.egress_velocity_thresholds.burst", POLICIES, "egress_velocity_thresholds: {burst: 2}", "items: []", "egress-velocity burst 20"),
    ("doc.egress_velocity_thresholds.fanout", POLICIES, "items: []", "egress_velocity_thresholds: {fanout: 99}", "egress-velocity fanout 99"),
    (
        "doc.egress_velocity_thresholds.volume_bytes", POLICIES, "egress_velocity_thresholds: {volume_bytes: 1}",
        "egress_velocity_thresholds: {volume_bytes: 2}", "egress-velocity volume-bytes 2",
    ),
    ("doc.default_role_enabled", POLICIES, "default_role_enabled: yes", "default_role_enabled: no", "role disable-default"),
    ("doc.approval_memory_seconds", POLICIES, "approval_memory_seconds: 0", "approval_memory_seconds: 900", "approvals ttl 900"),
    ("role.name", ROLE, "role: docs", "role: backend", "role set backend"),
    ("role.allowed", ROLE, "allowed: [a/**]", "allowed: [a/**, b/**]", "role accept"),
    ("role.suspicious", ROLE, "suspicious: [a]", "suspicious: []", "role accept"),
    ("role.blocked", ROLE, "blocked: [a]", "suspicious: [a]", "role accept"),
    ("role.protected_branches", ROLE, "role: docs\nprotected_branches: [prod]", "role: docs", "role accept"),
    ("repo_policy.blocked", TEAM, "blocked: [a]", "sensitive: [a]", "policy-file --accept"),
    ("repo_policy.sensitive", TEAM, "sensitive: [a]", "sensitive: [b]", "policy-file --accept"),
    ("layers", TEAM, "mode: strict", "version: 1", "policy-file --accept"),
    ("layers defers_mode", TEAM, "version: 1", "mode: light", "policy-file --accept"),
    ("layers", TEAM, "role: docs", "role: backend", "policy-file --accept"),
    ("layers", TEAM, "rules: [{id: a, run: x, verdict: block}]", "rules: [{id: a, run: x y, verdict: block}]", "policy-file --accept"),
    ("layers", TEAM, "version: 1", "allow: [{rule: role-out-of-scope, path: a}]", "policy-file --accept"),
    ("layers", TEAM, "allowances: false", "allowances: true", "policy-file --accept"),
];

/// The dotted keys below a schema of the snapshot.
fn keys(schema: &Value, path: &str) -> Vec<String> {
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(project_file("schemas").join(name)).unwrap());
    if let Some((file, pointer)) = schema["$ref"].as_str().and_then(|target| target.split_once('#')) {
        return keys(read(file).unwrap().pointer(pointer).unwrap(), path);
    }
    match schema["oneOf"].get(0).unwrap_or(schema)["properties"].as_object() {
        Some(below) => below.iter().flat_map(|(key, schema)| keys(schema, &format!("{path}.{key}"))).collect(),
        None => vec![path[1..].to_owned()],
    }
}

#[test]
fn no_setting_is_left_out() {
    let mut keys = keys(&json!({ "$ref": "policy-snapshot.v3.json#" }), "");
    assert!(keys.contains(&"doc.preferences.blast_radius".to_owned()), "{keys:?}");
    // These follow from the others, or have no file to edit.
    keys.retain(|key| !["schema", "engine", "held", "role_file", "plugins"].contains(&key.split('.').next().unwrap()));
    keys.retain(|key| !SETTINGS.iter().any(|(covered, ..)| covered.split(' ').any(|covered| covered == key)));
    assert_eq!(keys, [""; 0], "add these to SETTINGS");
}

#[test]
fn a_setting_loosens_only_through_the_gate_and_onto_the_ledger() {
    for &(_, file, strict, weaker, line) in SETTINGS {
        let repo = TestRepo::with_password();
        repo.write(file, strict);
        let before = Protection::of(&repo);
        let edits: [(&str, &dyn Fn()); 7] = [
            ("an edit", &|| repo.write(file, weaker)),
            ("damage", &|| repo.write(file, "{")),
            ("an empty file", &|| repo.write(file, "")),
            ("deleting the file", &|| fs::remove_file(repo.root.join(file)).unwrap()),
            ("deleting the state", &|| fs::remove_dir_all(repo.root.join(".doberman")).unwrap()),
            ("deleting its copy too", &|| {
                fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
                fs::remove_dir_all(repo.user_file("copies")).unwrap();
            }),
            ("an edit after that", &|| repo.write(file, weaker)),
        ];
        for (name, edit) in edits {
            edit();
            assert_eq!(Protection::of(&repo).lost_since(&before), [""; 0], "{name} loosens {strict:?}");
        }
        assert!(!pass_the_gate(&repo, line, YES, Protection::of).is_empty(), "`{line}` leaves {strict:?} in force");
    }
}
