//! Wiring the hooks into agents' settings. Homes and repositories here are throw-away ones.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{PASSWORD, shell};
use crate::support::{Output, TestRepo, write};

const HOSTS: [(&str, &str); 5] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("cursor", ".cursor/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".github/hooks/doberman.json"),
];

/// With only `doberman` on `PATH`, so that no agent of this machine is found.
fn run(repo: &TestRepo, args: &[&str]) -> Output {
    Output::of(repo.command(args).env("PATH", Path::new(env!("CARGO_BIN_EXE_doberman")).parent().unwrap()), "")
}

fn settings(path: &Path) -> Value {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

fn check(repo: &TestRepo, name: &str) -> Value {
    let report = run(repo, &["doctor", "--json"]).json();
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap().clone()
}

#[test]
fn each_host_gets_its_entries() {
    let repo = TestRepo::new();
    let [claude, codex, cursor, gemini, copilot] = HOSTS.map(|(host, file)| {
        run(&repo, &["install-hooks", "--host", host]).ok();
        settings(&repo.root.join(file))
    });
    let pre = json!([{ "matcher": "*", "hooks": [{ "type": "command", "command": "doberman hook pre", "timeout": 660, "onFailure": "block" }] }]);
    assert_eq!(claude["hooks"]["PreToolUse"], pre);
    assert_eq!(claude["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"], "doberman hook post");
    assert_eq!(
        codex["hooks"]["PreToolUse"],
        json!([{ "matcher": ".*", "hooks": [{ "type": "command", "command": "doberman hook codex-pre", "onFailure": "block" }] }])
    );
    assert_eq!(
        (&cursor["version"], &cursor["hooks"]["preToolUse"]),
        (&json!(1), &json!([{ "command": "doberman hook cursor", "timeout": 330, "failClosed": true }]))
    );
    assert_eq!(
        gemini["hooks"]["AfterTool"][0]["hooks"][0],
        json!({ "type": "command", "command": "doberman hook gemini", "name": "doberman", "timeout": 660_000 })
    );
    assert_eq!(
        copilot["hooks"]["preToolUse"],
        json!([{ "type": "command", "command": "doberman hook copilot-pre", "timeoutSec": 330 }])
    );
    assert_eq!(repo.rows("SELECT count(*) FROM policy_changes WHERE to_state = 'installed'"), [json!([9])]);
}

#[test]
fn other_settings_and_hooks_stay_as_they_were() {
    let repo = TestRepo::new();
    let path = repo.root.join(".claude/settings.json");
    let theirs = json!({ "type": "command", "command": "lint" });
    let own = json!({ "zeta": 1, "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [theirs] }], "Stop": [] }, "alpha": { "é": 1.5 } });
    let mut with_old_entry = own.clone();
    with_old_entry["hooks"]["PreToolUse"][0]["hooks"] =
        json!([{ "type": "command", "command": "doberman hook pre" }, theirs]);
    let text = |value: &Value| format!("{value:#}\n").replace("  ", "\t").replace('\n', "\r\n");
    write(&path, format!("\u{feff}{}", text(&with_old_entry)));

    let before = repo.files();
    assert!(run(&repo, &["install-hooks", "--dry-run"]).ok().stdout.contains("PreToolUse -> doberman hook pre"));
    assert!(repo.files() == before);
    run(&repo, &["install-hooks"]).ok();
    assert_eq!(fs::read(path.with_extension("json.bak")).unwrap(), before[&path]);
    let installed = fs::read_to_string(&path).unwrap();
    assert_eq!(installed.matches("doberman hook pre").count(), 2, "one for tools, and one for skills");
    assert!(run(&repo, &["install-hooks"]).ok().stdout.starts_with("already right"));
    assert_eq!(fs::read_to_string(&path).unwrap(), installed);
    run(&repo, &["uninstall-hooks"]).ok();
    assert_eq!(fs::read_to_string(&path).unwrap(), text(&own));
    assert!(run(&repo, &["uninstall-hooks", "--host", "cursor"]).ok().stdout.starts_with("no Doberman hooks"));
    assert!(!repo.root.join(".cursor").exists());
}

#[test]
fn unusable_settings_and_options_exit_2_and_change_nothing() {
    let repo = TestRepo::new();
    for text in ["{\"a\": 1 \"b\": 2}", "[1]", "{\"hooks\": 1}", "{\"hooks\": {\"PreToolUse\": {}}}"] {
        repo.write(".claude/settings.json", text);
        let before = repo.files();
        for args in [
            &["install-hooks"][..],
            &["setup", "--yes"],
            &["install-hooks", "--host", "vim"],
            &["install-hooks", "--host", "codex", "--local"],
        ] {
            assert_eq!(run(&repo, args).code, 2, "{text} {args:?}");
        }
        assert!(repo.files() == before);
    }
}

#[test]
fn off_the_path_the_hooks_name_the_executable_and_a_shell_runs_them() {
    let repo = TestRepo::new();
    let program = repo.home.join("my $tools; 'x'/doberman");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_doberman"), &program).unwrap();
    let dotfile = repo.home.join("dotfiles/claude.json");
    write(&dotfile, "{}");
    fs::create_dir(repo.home.join(".claude")).unwrap();
    std::os::unix::fs::symlink(&dotfile, repo.home.join(".claude/settings.json")).unwrap();

    Output::of(repo.program(&program).args(["install-hooks", "--global"]), "").ok();
    let command = settings(&dotfile)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
    let answer = Output::of(
        repo.program("sh").args(["-c", command.as_str().unwrap()]),
        shell(&repo, "git reset --hard").to_string(),
    );
    assert_eq!(answer.permission(), "ask");
    assert_eq!(check(&repo, "Hook command")["status"], "ok");
    fs::remove_file(program).unwrap();
    assert_eq!(check(&repo, "Hook command")["status"], "fail");
}

#[test]
fn setup_protects_the_agents_that_it_finds_and_doctor_follows_them() {
    let repo = TestRepo::without_key();
    assert!(run(&repo, &["status"]).stdout.starts_with("Protected: no - no hooks are installed"));
    fs::create_dir(repo.home.join(".claude")).unwrap();
    fs::create_dir(repo.home.join(".gemini")).unwrap();
    let before = repo.files();
    run(&repo, &["setup"]).fails_with("pass --yes");
    run(&repo, &["setup", "--dry-run"]).ok();
    assert!(repo.files() == before);

    run(&repo, &["setup", "--yes", "--mode", "light"]).fails_with("weakening denied");
    run(&repo, &["setup", "--yes"]).ok();
    assert_eq!(HOSTS.map(|(_, file)| repo.root.join(file).exists()), [true, false, false, true, false]);
    assert!(run(&repo, &["status"]).stdout.starts_with("Protected: yes\n"));
    run(&repo, &["doctor"]).ok();
    assert_eq!(
        check(&repo, "Hook activity")["detail"],
        "Claude Code has not fired here; Gemini CLI has not fired here"
    );
    repo.pre(&shell(&repo, "ls"));
    let activity = check(&repo, "Hook activity")["detail"].to_string();
    assert!(
        activity.contains("Claude Code last fired before a call 20") && activity.contains("after one never"),
        "{activity}"
    );

    run(&repo, &["mode", "strict"]).ok();
    run(&repo, &["setup", "--yes"]).ok();
    assert_eq!(run(&repo, &["setup", "--yes", "--mode", "light"]).code, 1);
    assert_eq!(run(&repo, &["mode"]).stdout, "strict\n");

    let path = repo.root.join(".claude/settings.json");
    let installed = fs::read_to_string(&path).unwrap();
    for (from, to, status) in [("hook post", "x", "warn"), ("\"block\"", "\"x\"", "fail")] {
        write(&path, installed.replace(from, to));
        assert_eq!(check(&repo, "Hook integrity")["status"], status, "{from}");
    }
    write(&path, installed.replacen('{', "{\"disableAllHooks\": true,", 1));
    assert_eq!(check(&repo, "Host hooks")["status"], "fail");
}

#[test]
fn local_settings_are_backed_up_where_git_does_not_look() {
    let repo = TestRepo::new();
    repo.write(".claude/settings.local.json", "{\"env\": {}}");
    run(&repo, &["install-hooks", "--local"]).ok();
    assert_eq!(fs::read_dir(repo.root.join(".claude")).unwrap().count(), 1);
    assert_eq!(settings(&repo.root.join(".doberman/settings.local.json.bak")), json!({ "env": {} }));
}

#[test]
fn comments_stay_and_an_agent_that_cannot_read_them_is_named() {
    let repo = TestRepo::new();
    let text = "// Ours\n{\n  \"hooks\": {\n    // Lint first\n    \"Stop\": [] /* none */\n  }\n}\n";
    for (host, file, is_named) in
        [("gemini", ".gemini/settings.json", false), ("claude", ".claude/settings.json", true)]
    {
        repo.write(file, text);
        let output = run(&repo, &["install-hooks", "--host", host]).ok();
        assert_eq!(output.stderr.contains("it cannot read"), is_named, "{output}");
        let installed = fs::read_to_string(repo.root.join(file)).unwrap();
        assert!(
            ["// Ours", "// Lint first", "/* none */", "doberman hook"].iter().all(|kept| installed.contains(kept))
        );
        run(&repo, &["uninstall-hooks", "--host", host]).ok();
        assert_eq!(fs::read_to_string(repo.root.join(file)).unwrap(), text);
    }
}

#[test]
fn one_unusable_file_does_not_stop_the_other_agents_set_up() {
    let repo = TestRepo::new();
    repo.write(".claude/settings.json", "{\"env\": hunter2");
    let output = run(&repo, &["setup", "--yes", "--host", "claude", "--host", "gemini"]);
    assert!(output.code == 2 && output.stderr.contains(".claude/settings.json"), "{output}");
    assert!(!output.to_string().contains("hunter2") && !output.stdout.contains("sessions are guarded"), "{output}");
    assert_eq!(settings(&repo.root.join(".gemini/settings.json"))["hooks"]["BeforeTool"][0]["matcher"], ".*");
    assert!(run(&repo, &["status"]).stdout.contains("Not set up, and so not guarded: Claude Code\n"));
}

#[test]
fn the_users_fallback_stays_while_any_project_relies_on_it() {
    let repo = TestRepo::new();
    repo.write("../second/.git/HEAD", "");
    let command =
        || settings(&repo.home.join(".gemini/settings.json"))["hooks"]["BeforeTool"][0]["hooks"][0]["command"].clone();
    for (args, expected) in [
        (&["install-hooks"][..], json!("doberman hook gemini --fallback")),
        (&["install-hooks", "--global"], json!("doberman hook gemini")),
        (&["install-hooks", "--path", "../second"], json!("doberman hook gemini")),
        (&["uninstall-hooks", "--global"], json!("doberman hook gemini --fallback")),
        (&["uninstall-hooks"], json!("doberman hook gemini --fallback")),
        (&["uninstall-hooks", "--path", "../second"], Value::Null),
    ] {
        run(&repo, &[args, &["--host", "gemini"]].concat()).ok();
        assert_eq!(command(), expected, "{args:?}");
    }
}

#[test]
fn taking_hooks_out_passes_the_gate_and_is_on_record_whoever_does_it() {
    let repo = TestRepo::new();
    let trail = || repo.rows("SELECT to_state, approved FROM policy_changes WHERE rule_id LIKE 'hooks%' ORDER BY id");
    let (path, uninstall) = (repo.root.join(".cursor/hooks.json"), ["uninstall-hooks", "--host", "cursor"]);
    run(&repo, &["install-hooks", "--host", "cursor"]).ok();
    fs::remove_file(&path).unwrap();
    run(&repo, &["doctor"]);
    run(&repo, &["install-hooks", "--host", "cursor"]).ok();
    repo.enrol_password();
    assert_eq!(repo.run_with(&uninstall, "y\nwrong\n").code, 1);
    assert!(fs::read_to_string(&path).unwrap().contains("doberman hook"));
    repo.run_with(&uninstall, format!("y\n{PASSWORD}\n")).ok();
    assert!(!fs::read_to_string(&path).unwrap().contains("doberman hook"));
    let expected = [("installed", 1), ("missing", 1), ("installed", 1), ("removed", 0), ("removed", 1)];
    assert_eq!(trail(), expected.map(|row| json!(row)));
}

#[test]
fn a_fallback_is_on_record_only_where_it_acts() {
    let repo = TestRepo::new();
    repo.write("../second/.git/HEAD", "");
    repo.ran(&shell(&repo, "ls"));
    let trail = || {
        run(&repo, &["doctor"]);
        repo.rows("SELECT to_state FROM policy_changes WHERE rule_id LIKE '%gemini:~%' ORDER BY id")
    };
    run(&repo, &["install-hooks", "--host", "gemini", "--path", "../second"]).ok();
    assert!(trail().is_empty());
    run(&repo, &["install-hooks", "--host", "gemini"]).ok();
    run(&repo, &["uninstall-hooks", "--host", "gemini"]).ok();
    assert_eq!(trail(), [json!(["installed"]), json!(["removed"])]);
}

#[test]
fn a_hook_that_the_user_has_joined_to_another_command_stays() {
    let repo = TestRepo::new();
    let theirs = json!({ "type": "command", "command": "./audit.sh && doberman hook pre" });
    repo.write(".claude/settings.json", json!({ "hooks": { "PreToolUse": [{ "hooks": [theirs] }] } }).to_string());
    run(&repo, &["install-hooks"]).ok();
    assert_eq!(settings(&repo.root.join(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0], theirs);
}

#[test]
fn status_tells_of_hooks_that_are_out_of_date_or_scan_nothing() {
    let repo = TestRepo::new();
    run(&repo, &["install-hooks"]).ok();
    let without = |event: &str| {
        for path in [".claude/settings.json", ".claude/settings.local.json"].map(|name| repo.root.join(name)) {
            write(&path, fs::read_to_string(&path).unwrap().replace(&format!("\"{event}\""), "\"Stop\""));
        }
        run(&repo, &["status"]).ok().stdout
    };
    let status = without("PreSkillShellCommand");
    assert!(status.starts_with("Protected: yes\nNote: ") && status.contains("(PreSkillShellCommand)"), "{status}");
    assert!(without("PostToolUse").starts_with("Protected: no - Claude Code: "));
}

#[test]
fn hooks_that_are_switched_off_or_lost_after_a_move_leave_a_gap() {
    let mut repo = TestRepo::new();
    let states = |repo: &TestRepo| {
        run(repo, &["doctor"]);
        repo.rows("SELECT to_state FROM policy_changes WHERE rule_id LIKE '%claude/settings.json' ORDER BY id")
    };
    run(&repo, &["setup", "--yes", "--host", "claude"]).ok();
    let users = repo.home.join(".claude/settings.json");
    write(&users, r#"{"disableAllHooks": true}"#);
    states(&repo);
    fs::remove_file(users).unwrap();
    states(&repo);
    let moved = repo.root.with_file_name("moved");
    fs::rename(&repo.root, &moved).unwrap();
    repo.root = moved;
    fs::remove_dir_all(repo.root.join(".claude")).unwrap();
    assert_eq!(states(&repo), ["installed", "missing", "installed", "missing"].map(|state| json!([state])));
}

#[test]
fn hooks_name_no_cache_and_rely_on_no_active_environment() {
    let repo = TestRepo::new();
    let install_from = |folder: &str| {
        let (folder, program) = (repo.home.join(folder), repo.home.join(folder).join("doberman"));
        fs::create_dir_all(&folder).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_doberman"), &program).unwrap();
        Output::of(repo.program(program.to_str().unwrap()).arg("install-hooks").env("PATH", folder), "")
    };
    for cache in [".npm/_npx/0a1b/node_modules/doberman-guard-linux-x64/bin", ".cache/uv/archive-v0/0a1b/bin"] {
        assert!(install_from(cache).stderr.contains("lies in a cache"), "{cache}");
        assert!(!repo.root.join(".claude").exists());
    }
    crate::support::write(&repo.home.join("venv/pyvenv.cfg"), "");
    install_from("venv/bin").ok();
    assert!(repo.read(".claude/settings.json").contains("/venv/bin/doberman hook pre"));
}
