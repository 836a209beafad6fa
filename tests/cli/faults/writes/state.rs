//! What a repository and its user hold, as far as a writer could change it.

use std::collections::BTreeMap;
use std::fs;

use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use crate::support::{TestRepo, rows};

/// Facts that are each changed in one step, and are the same after any run of one command.
pub type Facts = BTreeMap<&'static str, Value>;

pub const WEAKENINGS: &str = "approved weakenings";

/// Each gives no row where a new store has none.
const QUERIES: [(&str, &str); 10] = [
    (
        "baseline_counts",
        "SELECT sum(count), sum(count * (feature_key = '__total__')) FROM baseline_counts GROUP BY role",
    ),
    ("shapes", "SELECT count(*), sum(count) FROM shapes HAVING count(*) > 0"),
    ("label", "SELECT DISTINCT to_state FROM policy_changes WHERE rule_id = 'label.repository'"),
    ("seeds", "SELECT seeded FROM seeds ORDER BY 1"),
    ("decisions", "SELECT count(*) FROM decisions HAVING count(*) > 0"),
    ("session_taint", "SELECT DISTINCT kind FROM session_taint ORDER BY 1"),
    ("tool_pins", "SELECT tool_name, pinned_fp FROM tool_pins ORDER BY 1"),
    ("approval_codes", "SELECT DISTINCT method FROM approval_codes ORDER BY 1"),
    ("baseline_state", "SELECT entity_id FROM baseline_state ORDER BY 1"),
    (
        WEAKENINGS,
        // Each settings file gets its row in a step of its own, before any hook is removed.
        "SELECT DISTINCT iif(rule_id GLOB 'hooks:*', 'hooks', rule_id) FROM policy_changes
         WHERE approved AND classification = 'weaken' ORDER BY 1",
    ),
];
const FILES: [&str; 20] = [
    "notes.txt",
    ".doberman/policies.yaml",
    ".doberman/role.yaml",
    ".doberman/policy_file_pin.json",
    ".claude/settings.json",
    ".claude/settings.json.bak",
    ".codex/hooks.json",
    ".pi/extensions/doberman.js",
    "../etc/claude-code/managed-settings.d/doberman.json",
    "../etc/codex/requirements.toml",
    "../etc/codex/requirements.toml.bak",
    "../home/.config/doberman/machine-label",
    "../home/.config/doberman/policy.yaml",
    "../home/out/notes.txt",
    "../home/out/claude/.claude-plugin/marketplace.json",
    "../home/out/codex/doberman/hooks/hooks.json",
    "../home/out/gemini/doberman/gemini-extension.json",
    "../home/out/rows.jsonl",
    "../home/out/SHA256SUMS",
    "../home/out/doberman-audit.wasm",
];
/// Their content is random, so they are known by their length.
const SECRETS: [&str; 3] = ["password.hash", "totp.secret", "audit.key"];

pub fn facts(repo: &TestRepo) -> Facts {
    let status = repo.cli("status --json").ok().json();
    let mut facts = Facts::from(["mode", "enforcement", "prefs", "role"].map(|key| (key, status[key].clone())));
    facts.insert("layers", status["layers"].as_array().unwrap().iter().map(|layer| layer["digest"].clone()).collect());
    let copies = fs::read_dir(repo.user_file("copies")).into_iter().flatten();
    let mut stores = [repo.db_path()].into_iter().chain(copies.map(|copy| copy.unwrap().path().join("doberman.db")));
    let db = stores.find_map(|store| Connection::open_with_flags(store, OpenFlags::SQLITE_OPEN_READ_ONLY).ok());
    for (name, query) in QUERIES {
        let table = query.split_once("FROM ").unwrap().1.split_whitespace().next().unwrap();
        let db = db.as_ref().filter(|db| db.table_exists(None, table).unwrap());
        facts.insert(name, json!(db.map(|db| rows(db, query)).unwrap_or_default()));
    }
    // An entity's id changes with a new key.
    facts.entry("baseline_state").and_modify(|entities| *entities = json!(entities.as_array().unwrap().len()));
    let read = |name: &str| fs::read(repo.root.join(name)).ok();
    facts.extend(FILES.map(|name| (name, json!(read(name).map(|bytes| blake3::hash(&bytes).to_string())))));
    facts.extend(SECRETS.map(|name| (name, json!(fs::read(repo.user_file(name)).ok().map(|bytes| bytes.len())))));
    for (name, end) in [("../home/out/page.html", "</html>"), ("../home/out/export.jsonl", "\"}}")] {
        facts.insert(name, json!(read(name).map(|bytes| bytes.trim_ascii_end().ends_with(end.as_bytes()))));
    }
    let plugins = repo.user_file("components").exists().then(|| repo.cli("plugins list --json").ok().json());
    facts.insert("plugins", plugins.unwrap_or(json!([])));
    let allowances = repo.cli("allow --json").ok().json();
    facts.insert("allowances", allowances.as_array().unwrap().iter().map(|it| it["id"].clone()).collect());
    facts
}

/// Neither `--verify` nor `doctor` sees tampering or damage.
pub fn assert_untampered(repo: &TestRepo) {
    let verdict = repo.verdict();
    assert_ne!(verdict["status"], "mismatch", "{verdict}");
    for check in repo.cli("doctor --json").json()["checks"].as_array().unwrap() {
        let (name, status) = (check["name"].as_str().unwrap(), &check["status"]);
        assert!(!["Seals", "Policy version", "Plugins"].contains(&name) || status == "ok", "{check}");
        assert!(!["Hook integrity", "Decision DB"].contains(&name) || status != "fail", "{check}");
    }
}

pub fn assert_exports(repo: &TestRepo) {
    repo.cli("audit export --out audited.jsonl").ok();
    repo.cli("audit verify audited.jsonl").ok();
    assert_eq!(repo.rows("PRAGMA integrity_check"), [json!(["ok"])]);
}
