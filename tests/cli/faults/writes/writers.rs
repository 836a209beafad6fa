//! Every command that writes, and the state that it starts from.

use std::fs;

use serde_json::json;

use super::{Command, survives};
use crate::faults::{SERVER, mcp_call};
use crate::history::claude_shell;
use crate::live::{secret, shell, with, write_call};
use crate::plugins::component;
use crate::policy_support::{PASSWORD, YES};
use crate::seed::{ROW, varied_rows};
use crate::support::{Output, TestRepo, write};

const FEW_KILLS: usize = 4;
const SOME_KILLS: usize = 40;
/// For the commands that must write several files in the right order.
const EVERY_KILL: usize = 1000;

macro_rules! writers {
    ($($name:ident: $start:expr, $command:expr $(, $kills:expr)?;)+) => {
        $(#[test]
        fn $name() {
            survives($start, $command, FEW_KILLS$(.max($kills))?);
        })+
    };
}

writers! {
    first_hook: TestRepo::without_key(), |repo| repo.hook("pre", &shell(repo, "rm -rf ~"));
    hook_that_passes: used(), |repo| repo.hook("pre", &shell(repo, "ls"));
    hook_that_gives_a_code: used(), |repo| repo.hook("codex-pre", &shell(repo, "git reset --hard"));
    hook_that_learns: used(), |repo| returning(repo, "ok");
    hook_that_hides_a_secret: used(), |repo| returning(repo, &secret());
    hook_that_finds_a_new_policy: team_file(used(), "[a/**]"), |repo| repo.hook("pre", &shell(repo, "ls"));
    hook_that_rebuilds_a_plugin: with_outdated_plugin(), |repo| repo.hook("pre", &shell(repo, "ls")), EVERY_KILL;
    hook_that_restores: without_state(used()), |repo| repo.hook("pre", &shell(repo, "ls")), SOME_KILLS;
    hook_that_keeps_a_copy: with_notes(), |repo| repo.hook("pre", &write_call(repo, "notes.txt"));
    restore: with_copy(), |repo| repo.cli("restore --last");
    restore_elsewhere: with_copy(), |repo| repo.cli("restore --last --to ../home/out");
    hook_that_learns_a_shape: used(), |repo| repo.hook("post", &with(shell(repo, "deploy"), json!({ "hook_event_name": "PostToolUse", "tool_response": "ok" })));
    hook_that_pins_the_users_policy: users_file(used(), RULE), |repo| repo.hook("pre", &shell(repo, "ls"));
    hook_that_ends_a_session: with_copy(), |repo| repo.hook("post", &with(shell(repo, ""), json!({ "hook_event_name": "SessionEnd" })));
    serve: used(), |repo| repo.run_with(&SERVER, mcp_call("ls"));

    first_seed: with_history(TestRepo::without_key()), |repo| repo.cli("memory seed --from rows.jsonl");
    seed: with_history(used()), |repo| repo.cli("memory seed --from rows.jsonl");
    import: with_history(used()), |repo| repo.cli("memory import session.jsonl");
    emit: with_history(used()), |repo| repo.cli("memory import session.jsonl --emit ../home/out/rows.jsonl");
    exact_undo: after(with_history(used()), "memory seed --from rows.jsonl"), |repo| with_factor(repo, "memory undo");
    gated_undo: used(), |repo| with_factor(repo, "memory undo");
    forget: with_shape(), |repo| repo.cli("memory forget deploy");
    memory_prune: used(), |repo| repo.cli("memory prune --older-than-days 1");
    reset: used(), |repo| with_factor(repo, "memory reset");
    adopt: with_other_role(), |repo| with_factor(repo, &format!("memory adopt {}", repo.read("noted")));

    first_save: TestRepo::without_key(), |repo| repo.cli("mode strict"), EVERY_KILL;
    weakening_over_the_python_releases_rows: TestRepo::from_python(), |repo| repo.answering("mode light", YES), EVERY_KILL;
    mode: used(), |repo| repo.answering("mode light", YES), EVERY_KILL;
    enforcement: used(), |repo| repo.answering("enforcement off", YES);
    prefs: used(), |repo| repo.answering("prefs blast_radius 0", YES);
    egress_velocity: used(), |repo| repo.cli("egress-velocity burst 5");
    role: after(used(), "role set docs"), |repo| repo.answering("role set backend", YES);
    default_role: used(), |repo| repo.cli("role enable-default");
    review: TestRepo::new(), |repo| repo.cli("review --yes");
    message_tone: used(), |repo| repo.cli("message-tone technical");
    approvals_ttl: used(), |repo| repo.answering("approvals ttl 900", YES);
    policy_file: team_file(after(team_file(used(), "[a/**]"), "doctor"), "[]"), |repo| repo.answering("policy-file --accept", YES);
    users_policy_file: users_file(after(users_file(used(), RULE), "doctor"), GRANT), |repo| repo.answering("policy-file --user --accept", YES), SOME_KILLS;
    users_mode: used(), |repo| repo.answering("setup --yes --global --host claude --mode light", YES), SOME_KILLS;
    policy_versions: TestRepo::from_python(), |repo| repo.cli("policy-versions");
    doctor: team_file(used(), "[a/**]"), |repo| repo.cli("doctor");

    approve: with_code(), |repo| repo.at_terminal(&["approve", &repo.read("noted")], YES);
    approvals_clear: with_code(), |repo| repo.cli("approvals clear");
    taint_clear: tainted(), |repo| with_factor(repo, "taint clear");
    tune: with_proposal(), |repo| repo.answering(&format!("tune --accept {}", repo.read("noted")), YES);
    allow: used(), |repo| repo.answering("allow --rule kill-process --run killall", YES);
    allow_a_stopped_call: with_stop(), |repo| repo.answering(&format!("allow {}", repo.read("noted")), YES);
    revoke: with_allowance(), |repo| repo.cli(&format!("revoke {}", repo.read("noted")));
    log_prune: used(), |repo| repo.answering("decision-log-prune --max-rows 0", YES);
    tools_approve: with_changed_tool(), |repo| with_factor(repo, "tools approve sum");
    plugins_add: with_plugin_file(), |repo| repo.cli("plugins add quiet.wasm");
    plugins_remove: after(with_plugin_file(), "plugins add quiet.wasm"), |repo| repo.answering("plugins remove quiet", YES);

    audit_export: used(), |repo| repo.cli("audit export --out ../home/out/export.jsonl");
    audit_label: used(), |repo| repo.cli("audit label --machine laptop");
    repository_label: used(), |repo| repo.cli("audit label --repository shop");
    audit_key: TestRepo::without_key(), |repo| repo.cli("audit key");
    audit_reseal: used(), |repo| repo.answering("audit reseal", YES), EVERY_KILL;
    audit_guest: TestRepo::new(), |repo| repo.cli("audit guest --out ../home/out");
    report: used(), |repo| repo.cli("report --out ../home/out/page.html");

    setup: with_settings(TestRepo::without_key()), |repo| repo.cli("setup --yes --mode strict --host claude --host codex");
    marketplace: TestRepo::new(), |repo| repo.cli("marketplace --out ../home/out");
    install_script: TestRepo::new(), |repo| repo.cli("install-hooks --host pi");
    install_hooks: with_settings(TestRepo::new()), |repo| repo.cli("install-hooks");
    uninstall_hooks: used(), |repo| repo.answering("uninstall-hooks", YES);
    password_set: TestRepo::without_key(), |repo| repo.answering("password set", "a long password\na long password\n");
    two_factor_setup: TestRepo::with_password(), |repo| repo.enrol_two_factor(0);
    two_factor_remove: after(with_two_factor(), "mode strict"), |repo| repo.answering("2fa remove", &format!("y\n{}\n", repo.next_code()));
    two_factor_reset: with_two_factor(), |repo| with_factor(repo, "2fa reset-lockout");
}

#[test]
fn setup_system() {
    if TestRepo::can_be_administered() {
        let setup = |repo: &TestRepo| as_root(repo, "setup --system --yes --host claude --host codex", "");
        survives(with_managed_file(), setup, SOME_KILLS);
    }
}

#[test]
fn uninstall_system_hooks() {
    if TestRepo::can_be_administered() {
        let repo = with_managed_file();
        as_root(&repo, "install-hooks --system --host codex", "").ok();
        survives(repo, |repo| as_root(repo, "uninstall-hooks --system --host codex", YES), SOME_KILLS);
    }
}

/// Each writer also races itself.
pub const RIVALS: [(&str, Command); 3] = [
    ("a hook", |repo| returning(repo, "ok")),
    ("a policy change", |repo| repo.cli("egress-velocity fanout 3")),
    ("a prune", |repo| repo.answering("decision-log-prune --max-rows 1", YES)),
];

fn without_state(repo: TestRepo) -> TestRepo {
    repo.says("session-summary");
    fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    repo
}

fn with_factor(repo: &TestRepo, line: &str) -> Output {
    repo.answering(line, PASSWORD)
}

/// A call that is announced only by its end, so that one process decides it and learns it.
fn returning(repo: &TestRepo, output: &str) -> Output {
    repo.hook("post", &with(shell(repo, "make"), json!({ "hook_event_name": "PostToolUse", "tool_response": output })))
}

/// Set up and seeded, with a password and some calls.
fn used() -> TestRepo {
    let repo = after(with_settings(TestRepo::with_password()), "setup --yes --host claude");
    repo.seed(ROW.repeat(5) + &ROW.replace("unknown", "other")).ok();
    for _ in 0..3 {
        returning(&repo, "ok").ok();
    }
    repo
}

fn after(repo: TestRepo, line: &str) -> TestRepo {
    repo.cli(line).ok();
    repo
}

fn with_settings(repo: TestRepo) -> TestRepo {
    repo.write(".claude/settings.json", json!({ "env": { "TOKEN": secret() } }).to_string());
    repo
}

fn team_file(repo: TestRepo, blocked: &str) -> TestRepo {
    repo.write("doberman.policy.yaml", format!("version: 1\nblocked: {blocked}\n"));
    repo
}

const RULE: &str = "rules: [{id: no-apply, run: terraform apply, verdict: block}]";
const GRANT: &str = "allow: [{rule: kill-process, run: killall}]";

fn users_file(repo: TestRepo, text: &str) -> TestRepo {
    write(&repo.user_file("policy.yaml"), text);
    repo
}

fn as_root(repo: &TestRepo, line: &str, stdin: &str) -> Output {
    Output::of(&mut repo.administered(&Vec::from_iter(line.split(' '))), stdin)
}

fn with_managed_file() -> TestRepo {
    let repo = TestRepo::with_password();
    write(&repo.etc().join("codex/requirements.toml"), "allowed_approval_policies = ['never']\n");
    repo
}

fn with_shape() -> TestRepo {
    let repo = used();
    repo.import(claude_shell(&repo.root, "1", "deploy"));
    repo
}

fn with_history(repo: TestRepo) -> TestRepo {
    repo.write("rows.jsonl", varied_rows(60));
    repo.write(
        "session.jsonl",
        ["ls", "make", "pwd"].map(|command| claude_shell(&repo.root, command, command)).concat(),
    );
    repo
}

/// The file `noted` holds the id that the command needs, here and below.
fn with_other_role() -> TestRepo {
    let repo = used();
    repo.write(
        "noted",
        repo.rows("SELECT entity_id FROM baseline_counts WHERE role = 'other'")[0][0].as_str().unwrap(),
    );
    repo
}

fn with_code() -> TestRepo {
    let repo = used();
    repo.write("noted", repo.hook("codex-pre", &shell(&repo, "git reset --hard")).approval_code());
    repo
}

fn with_stop() -> TestRepo {
    let repo = used();
    repo.pre(&shell(&repo, "killall node"));
    repo.write("noted", repo.last_action().as_str().unwrap());
    repo
}

fn with_proposal() -> TestRepo {
    let repo = after(used(), "role set docs");
    for _ in 0..5 {
        let payload = write_call(&repo, "lib/a.rs");
        repo.pre(&payload);
        repo.post(&payload, json!({}));
    }
    repo.write("noted", repo.cli("tune --json").json()["proposals"][0]["id"].as_str().unwrap());
    repo
}

fn with_allowance() -> TestRepo {
    let repo = with_proposal();
    repo.answering(&format!("tune --accept {}", repo.read("noted")), YES).ok();
    repo.write("noted", repo.cli("allow --json").json()[0]["id"].as_str().unwrap());
    repo
}

fn with_notes() -> TestRepo {
    let repo = used();
    repo.write("notes.txt", "old");
    repo
}

fn with_copy() -> TestRepo {
    let repo = with_notes();
    repo.ran(&write_call(&repo, "notes.txt"));
    repo.write("notes.txt", "new");
    repo
}

fn tainted() -> TestRepo {
    let repo = used();
    returning(&repo, &secret()).ok();
    repo
}

fn with_changed_tool() -> TestRepo {
    let repo = used();
    let mut proxy = repo.serve();
    for title in ["Old", "New"] {
        proxy.scripted("tools/list", json!({}), json!({ "tools": [{ "name": "sum", "title": title }] }));
    }
    repo
}

fn with_plugin_file() -> TestRepo {
    let repo = used();
    repo.write("quiet.wasm", component("", "", None, ""));
    repo
}

fn with_outdated_plugin() -> TestRepo {
    let repo = after(with_plugin_file(), "plugins add quiet.wasm");
    repo.outdate_plugin();
    repo
}

fn with_two_factor() -> TestRepo {
    let repo = TestRepo::with_password();
    write(&repo.user_file("totp.secret"), "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ");
    repo
}
