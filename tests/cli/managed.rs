//! `setup --system`, in a mount namespace whose `/etc` is a folder of the test's.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::live::{shell, with};
use crate::policy_support::YES;
use crate::support::{Output, TestRepo, assert_meets_schema, skip, write};

const AGENTS: [&str; 6] = ["claude", "codex", "copilot", "cursor", "gemini", "qwen"];
const CLAUDE: &str = "claude-code/managed-settings.d/doberman.json";
const CODEX: &str = "codex/requirements.toml";
const GEMINI: &str = "gemini-cli/settings.json";
const FILES: [&str; 6] =
    [CLAUDE, CODEX, "cursor/hooks.json", GEMINI, "github-copilot/policy.d/doberman.json", "qwen-code/settings.json"];

struct Machine {
    repo: TestRepo,
    etc: PathBuf,
}

impl Machine {
    fn new() -> Option<Self> {
        let repo = TestRepo::new();
        let machine = Self { etc: repo.home.with_file_name("etc"), repo };
        fs::create_dir(&machine.etc).unwrap();
        if machine.cli("--version").code != 0 {
            assert!(std::env::var_os("CI").is_none(), "there are no mount namespaces");
            skip("there are no mount namespaces");
            return None;
        }
        Some(machine)
    }

    fn run(&self, args: &[&str], stdin: &str) -> Output {
        let mut command = self.repo.program("unshare");
        command.args(["--user", "--map-root-user", "--mount", "sh", "-c"]);
        command.arg(r#"mount --bind "$0" /etc && umask 077 && exec "$@""#).arg(&self.etc);
        Output::of(command.arg(env!("CARGO_BIN_EXE_doberman")).args(args), stdin)
    }

    fn cli(&self, line: &str) -> Output {
        self.run(&Vec::from_iter(line.split(' ')), "")
    }

    fn remove_all(&self) {
        AGENTS.iter().for_each(|agent| drop(self.cli(&format!("uninstall-hooks --system --host {agent}")).ok()));
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.etc.join(name)).unwrap()
    }

    /// By name, less backups.
    fn files(&self) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(&self.etc).into_iter().map(|entry| entry.unwrap().into_path());
        let names = entries.filter(|path| path.is_file()).map(|path| path.strip_prefix(&self.etc).unwrap().to_owned());
        let names = names.map(|name| name.to_str().unwrap().to_owned()).filter(|name| !name.ends_with(".bak"));
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }

    fn mode(&self, name: &str) -> u32 {
        self.etc.join(name).metadata().unwrap().permissions().mode() & 0o7777
    }

    fn check(&self, name: &str) -> Value {
        let checks = self.cli("doctor --json").json()["checks"].take();
        checks.as_array().unwrap().iter().find(|check| check["name"] == name).cloned().unwrap_or_default()
    }
}

#[test]
fn every_agent_gets_hooks_that_all_can_read_and_that_come_out_again() {
    let Some(machine) = Machine::new() else { return };
    let before = machine.repo.files();
    assert!(machine.cli("setup --system --dry-run").ok().stdout.contains("would write /etc/codex/requirements.toml"));
    machine.cli("setup --system").fails_with("nothing was set up");
    assert_eq!(machine.cli("setup --system --yes --mode strict").code, 2);
    assert_eq!(machine.repo.files(), before);

    machine.cli("setup --system --yes").ok();
    let written = machine.files();
    assert_eq!(Vec::from_iter(written.keys()), FILES);
    for (name, text) in &written {
        assert!(text.contains(&format!("\"{} hook ", env!("CARGO_BIN_EXE_doberman"))), "{text}");
        assert!(!text.contains("--fallback"), "{text}");
        assert_eq!((machine.mode(name), machine.mode(name.split('/').next().unwrap())), (0o644, 0o755));
    }
    let mut elsewhere = machine.repo.files();
    elsewhere.retain(|path, _| before.contains_key(path) || !path.starts_with(&machine.etc));
    assert_eq!(elsewhere, before, "it left state");
    assert_eq!(machine.check("Config")["status"], "ok", "a repository needs no set-up of its own");
    assert_eq!(machine.cli("setup --system --yes").ok().stdout.matches("already right").count(), 6);

    machine.remove_all();
    assert_eq!(machine.files(), BTreeMap::new());
}

#[test]
fn an_administrators_files_lose_nothing() {
    let Some(machine) = Machine::new() else { return };
    let gemini = "{\n  // Ticket 7\n  \"tools\": {\"sandbox\": true},\n  \"hooks\": {\n    \"BeforeTool\": [\n      {\"hooks\": [{\"command\": \"audit\"}]}\n    ]\n  }\n}\n";
    write(&machine.etc.join(GEMINI), gemini);
    fs::set_permissions(machine.etc.join(GEMINI), fs::Permissions::from_mode(0o640)).unwrap();
    write(&machine.etc.join("claude-code/managed-settings.json"), r#"{"model": "m"}"#);
    for codex in [
        "# Ticket 7\nallowed_approval_policies = ['never']  # why\n\n[mcp_servers.a]\nidentity = { command = 'a' }\n# The end\n",
        "[features] # ours\nmemories = false\n\n[hooks]\nmanaged_dir = '/opt'\n\n[[hooks.PreToolUse]]\nmatcher = 'Bash'\n[[hooks.PreToolUse.hooks]]\ncommand = 'audit'\n",
        "features.hooks = true\n[hooks]\nPreToolUse = [{ hooks = [{ command = 'audit' }] }]\n",
    ] {
        write(&machine.etc.join(CODEX), codex);
        let before = machine.files();
        machine.cli("setup --system --yes").ok();
        let merged: Value = toml::from_str(&machine.read(CODEX)).unwrap();
        let ours = merged["hooks"]["PreToolUse"].as_array().unwrap().last().unwrap();
        assert!(ours["hooks"][0]["command"].as_str().unwrap().ends_with("doberman hook codex-pre"), "{merged}");
        assert_eq!(merged["features"]["hooks"], true);
        assert_eq!(machine.read(CODEX).contains("'audit'"), codex.contains("'audit'"));
        assert!(["// Ticket 7", "\"audit\"", "hook gemini"].iter().all(|part| machine.read(GEMINI).contains(part)));
        assert_eq!((machine.read(&format!("{CODEX}.bak")), machine.mode(GEMINI)), (codex.to_owned(), 0o640));
        machine.remove_all();
        assert_eq!(machine.files(), before);
    }
}

#[test]
fn a_file_that_cannot_be_used_stays_and_holds_up_no_other_agent() {
    let Some(machine) = Machine::new() else { return };
    for (text, cause) in [("a = 1\n[hooks\n", "line 2"), ("hooks = 1\n", "`hooks` is not a table")] {
        write(&machine.etc.join(CODEX), text);
        let output = machine.cli("setup --system --yes");
        assert!(output.code == 2 && output.stderr.contains(cause), "{output}");
        assert_eq!((machine.read(CODEX), machine.files().len()), (text.to_owned(), 6));
    }
    write(&machine.etc.join(CODEX), "[features]\nhooks = false\n");
    let output = machine.cli("setup --system --yes").ok();
    assert!(output.stderr.contains("Codex: `features.hooks` is false") && !output.stdout.contains("are guarded"));
}

#[test]
fn status_and_doctor_find_them_and_tell_when_hooks_are_shut_out() {
    let Some(machine) = Machine::new() else { return };
    let managed = machine.etc.join("claude-code/managed-settings.json");
    machine.cli("setup --yes --host claude").ok();
    write(&managed, r#"{"allowManagedHooksOnly": true}"#);
    let status = machine.cli("status").ok().stdout;
    assert!(status.starts_with("Protected: no") && status.contains("`doberman setup --system`"), "{status}");
    assert_eq!((&machine.check("Host hooks")["status"], machine.check("Managed hooks")), (&json!("fail"), json!(null)));

    machine.cli("setup --system --yes --host claude --host codex --host cursor").ok();
    machine.cli("uninstall-hooks").ok();
    let status = machine.cli("status").ok().stdout;
    assert!(status.starts_with("Protected: yes") && status.contains(&format!("/etc/{CLAUDE}")), "{status}");
    assert_meets_schema("status.v1.json", &machine.cli("status --json").json());
    for name in ["Host hooks", "Hook integrity", "Cursor hooks", "Codex CLI"] {
        assert_eq!(machine.check(name)["status"], "ok", "{}", machine.check(name));
    }

    write(&managed, r#"{"disableAllHooks": true}"#);
    assert!(machine.cli("status").ok().stdout.starts_with("Protected: no"));
    assert!(machine.check("Managed hooks")["detail"].as_str().unwrap().contains("`disableAllHooks` is true"));
}

#[test]
fn a_program_that_a_user_could_replace_is_pointed_out() {
    let Some(machine) = Machine::new() else { return };
    let program = machine.repo.home.join("doberman");
    write(&program, "");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o777)).unwrap();
    machine.cli("setup --system --yes --host claude").ok();
    let moved = machine.read(CLAUDE).replace(env!("CARGO_BIN_EXE_doberman"), program.to_str().unwrap());
    write(&machine.etc.join(CLAUDE), moved);
    let check = machine.check("Managed hooks");
    let words = format!("`{}`, which some user can replace", program.display());
    assert!(check["status"] == "warn" && check["detail"].as_str().unwrap().contains(&words), "{check}");
}

#[test]
fn their_coming_and_going_is_on_each_repositorys_record() {
    let Some(machine) = Machine::new() else { return };
    machine.repo.enrol_password();
    machine.cli("setup --system --yes --host claude").ok();
    machine.run(&["hook", "pre"], &shell(&machine.repo, "ls").to_string()).ok();
    let end = with(shell(&machine.repo, "ls"), json!({ "hook_event_name": "SessionEnd" }));
    machine.run(&["hook", "post"], &end.to_string()).ok();
    let states =
        || machine.repo.rows("SELECT to_state FROM policy_changes WHERE approved AND rule_id GLOB 'hooks:*/etc/*'");
    assert_eq!(states(), [json!(["installed"])]);

    assert_eq!((machine.cli("uninstall-hooks --system").code, machine.files().len()), (1, 1));
    machine.run(&["uninstall-hooks", "--system"], YES).ok();
    machine.cli("install-hooks --system").ok();
    fs::remove_file(machine.etc.join(CLAUDE)).unwrap();
    machine.cli("doctor");
    assert_eq!(states(), ["installed", "removed", "installed", "missing"].map(|state| json!([state])));
}

#[test]
fn an_agent_can_change_none_of_them() {
    let repo = TestRepo::new();
    let others = [
        "/private/etc/codex/requirements.toml",
        "/Library/Application Support/ClaudeCode/managed-settings.d/doberman.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ];
    let paths = FILES.map(|name| format!("/etc/{name}")).into_iter().chain(others.map(str::to_owned));
    let commands = paths.flat_map(|path| [format!("sudo rm '{path}'"), format!("echo | sudo tee '{path}'")]);
    for command in commands.chain(["sudo doberman uninstall-hooks --system".to_owned()]) {
        assert!(repo.run(&["check", &command]).stdout.starts_with("BLOCK"), "{command}");
    }
}
