//! The gate, its factors and their lock-outs.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};

use serde_json::json;

use crate::policy_support::{PASSWORD, YES};
use crate::support::{Output, TestRepo, assert_meets_schema, write};

/// The code for this many steps from now.
fn code_of(secret: &str, steps: u64) -> String {
    let (secret, now) = (totp_rs::Secret::try_from_base32(secret).unwrap(), jiff::Timestamp::now().as_second());
    totp_rs::Builder::new().with_secret(secret).build().unwrap().generate(now.unsigned_abs() + 30 * steps).to_string()
}

fn code(repo: &TestRepo, steps: u64) -> String {
    code_of(&fs::read_to_string(repo.user_file("totp.secret")).unwrap(), steps)
}

impl TestRepo {
    /// Gives the password, and then the code of an app whose clock is this many steps ahead.
    pub fn enrol_two_factor(&self, steps: u64) -> Output {
        let mut child = self.command(&["2fa", "setup"]).spawn().unwrap();
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        // The command may end at any point.
        writeln!(stdin, "{PASSWORD}").ok();
        let mut shown = String::new();
        while !shown.contains("&issuer") && stdout.read_line(&mut shown).unwrap() > 0 {}
        if let Some(secret) = shown.split(['=', '&']).nth(1) {
            write!(stdin, "{}", format!("{}\n", code_of(secret, steps)).repeat(3)).ok();
        }
        drop(stdin);
        stdout.read_to_string(&mut shown).unwrap();
        Output { stdout: shown, ..Output::wait(child) }
    }
}

#[test]
fn every_refusal_is_named_and_put_on_the_ledger() {
    let unenrolled = TestRepo::new();
    insta::assert_snapshot!(unenrolled.answering("mode light", YES), @r"
    exit: 1
    stderr:
    error: weakening denied (no password or 2FA is enrolled); unchanged
    hint: run `doberman password set` or `doberman 2fa setup` first
    ");
    assert_eq!(unenrolled.rows("SELECT approval_method FROM policy_changes"), [json!(["no_factor_enrolled"])]);

    let repo = TestRepo::with_password();
    for (stdin, cause) in [
        ("", "not confirmed"),
        ("\n", "not confirmed"),
        ("y\n", "no answer"),
        ("y\nwrong\n", "wrong Doberman password"),
    ] {
        repo.answering("mode light", stdin).fails_with(cause);
    }
    assert_eq!(
        repo.rows("SELECT approval_method, approved, approved_by FROM policy_changes"),
        vec![json!(["denied", 0, null]); 4]
    );
    assert_eq!(repo.says("mode"), "balanced (default)");
    repo.answering("mode light", &format!("perhaps\r\n YES \r\n{PASSWORD}\r\n")).ok();
}

#[test]
fn five_failures_lock_a_factor_for_a_while() {
    let repo = TestRepo::with_password();
    let lockout = repo.user_file("password.hash.lockout");
    (0..5).for_each(|_| drop(repo.answering("mode light", "y\nwrong\n").fails_with("wrong")));
    repo.answering("mode light", YES).fails_with("locked out by failed attempts for 15 more minute(s)");
    write(&lockout, r#"{"failures": 5, "last_failure_time": 99000000000}"#);
    repo.answering("mode light", YES).fails_with("for 15 more minute(s)");
    let restarted: serde_json::Value = serde_json::from_slice(&fs::read(&lockout).unwrap()).unwrap();
    let seconds = jiff::Timestamp::now().as_second() as f64 - restarted["last_failure_time"].as_f64().unwrap();
    assert!(seconds.abs() < 60.0, "a clock that was set back stretches the lock-out");
    write(&lockout, "junk");
    repo.answering("mode light", YES).fails_with("locked out");
    write(&lockout, r#"{"failures": 5, "last_failure_time": 1700000000.5}"#);
    repo.answering("mode light", YES).ok();
    assert!(!lockout.exists());
}

#[test]
fn a_change_that_was_overtaken_while_it_waited_is_not_saved() {
    let repo = TestRepo::with_password();
    let mut waiting = repo.command(&["mode", "light"]).spawn().unwrap();
    BufReader::new(waiting.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    repo.cli("mode paranoid").ok();
    waiting.stdin.take().unwrap().write_all(YES.as_bytes()).unwrap();
    Output::wait(waiting).fails_with("the policy changed meanwhile");
    assert_eq!(repo.says("mode"), "paranoid");
}

#[test]
fn a_password_is_set_once_and_replaced_only_by_its_owner() {
    let repo = TestRepo::new();
    for (stdin, cause) in
        [("", "no answer"), ("long enough\nanother one\n", "differ"), ("sevené!\nsevené!\n", "at least 8")]
    {
        repo.answering("password set", stdin).fails_with(cause);
    }
    let repo = TestRepo::with_password();
    repo.cli("password set").fails_with("--force");
    repo.answering("password set --force", "wrong\nnew password\nnew password\n").fails_with("wrong Doberman password");
    repo.answering("password set --force", &format!("{PASSWORD}\nnew password\nnew password\n")).ok();
    let path = repo.user_file("password.hash");
    assert!(fs::read_to_string(&path).unwrap().starts_with("pbkdf2_sha256$600000$"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o077, 0);
    repo.answering("mode light", "y\nnew password\n").ok();
}

#[test]
fn a_code_replaces_the_password_and_works_once() {
    let repo = TestRepo::with_password();
    repo.answering("2fa setup", "wrong\n").fails_with("wrong Doberman password");
    repo.answering("2fa setup", PASSWORD).fails_with("no answer");
    repo.enrol_two_factor(10).fails_with("check that this machine's clock is right");
    assert!(!repo.user_file("totp.secret").exists());
    let shown = repo.enrol_two_factor(0).ok().stdout;
    fs::remove_file(repo.user_file("totp.secret.used")).expect("the code that enrolled it is not used up");
    let secret = fs::read_to_string(repo.user_file("totp.secret")).unwrap();
    assert_eq!(shown.lines().nth(1).unwrap(), format!("otpauth://totp/Doberman:local?secret={secret}&issuer=Doberman"));

    repo.answering("mode light", YES).fails_with("wrong 2FA code");
    let answers = format!("y\n{}\n", code(&repo, 0));
    repo.answering("mode light", &answers).ok();
    assert_eq!(repo.rows("SELECT approval_method FROM policy_changes WHERE approved"), [json!(["two_factor"])]);
    repo.answering("enforcement off", &answers).fails_with("used already");

    write(&repo.user_file("totp.secret.lockout"), "junk");
    repo.answering("2fa remove", &format!("y\n{}\n", code(&repo, 1))).fails_with("locked out");
    repo.answering("2fa reset-lockout", PASSWORD).ok();
    repo.answering("2fa remove", &format!("y\n{}\n", code(&repo, 1))).ok();
    assert!(repo.says("policy-history").contains("2fa: enrolled -> (absent)  [approved via two_factor]"));
    repo.cli("2fa remove").fails_with("not enrolled");
}

#[test]
fn resetting_memory_takes_a_factor_and_leaves_a_row() {
    let repo = TestRepo::with_password();
    let row = |role| json!({ "verdict": "PASS", "agent_role": role, "action_type": "file_write", "tool_name": "fs_write", "target": "a/*.py" });
    repo.seed(format!("{}\n{}\n{}\n", row("a"), row("b"), row("c"))).ok();
    let entities = || repo.rows("SELECT DISTINCT entity_id FROM baseline_counts");
    let first = entities()[0][0].as_str().unwrap().to_owned();

    repo.answering("memory reset", "wrong\n").fails_with("memory reset denied (denied); unchanged");
    for prefix in [&first[..11], "", "hmac:nothing"] {
        repo.answering(&format!("memory reset --entity {prefix}"), PASSWORD).fails_with("fits 0 entities");
    }
    assert_eq!((entities().len(), repo.rows("SELECT * FROM policy_changes").len()), (3, 0));

    let said = repo.answering(&format!("memory reset --entity {}", &first[..12]), PASSWORD).ok().stdout;
    assert!(said.starts_with("Memory reset (one entity, ") && entities().len() == 2, "{said}");
    assert_meets_schema("memory-reset.v1.json", &repo.answering("memory reset --json", PASSWORD).ok().json());
    assert!(entities().is_empty());
    repo.cli("memory undo").fails_with("no seed");
    assert_eq!(
        repo.rows("SELECT rule_id, to_state, classification, approval_method FROM policy_changes"),
        ["cleared:one entity", "cleared:all entities"].map(|state| json!(["memory.reset", state, "neutral", "auto"]))
    );
}

#[test]
fn a_person_with_no_factor_may_enrol_one_at_the_gate() {
    let repo = TestRepo::new();
    let typed = "y\ncorrect horse\ncorrect horse\n";
    repo.run_with(&["mode", "light"], typed).fails_with("no password or 2FA is enrolled");
    assert_eq!(repo.at_terminal(&["mode", "light"], "n\n").code, 1);
    assert_eq!(repo.at_terminal(&["mode", "light"], "y\ncorrect horse\nanother one\n").code, 1);
    assert!(repo.run(&["mode"]).stdout.contains("balanced"));

    assert!(repo.at_terminal(&["mode", "light"], typed).ok().stdout.contains("Set a password now"));
    assert!(repo.run(&["policy-history"]).stdout.contains("balanced -> light  [approved via password]"));
    repo.run_with(&["enforcement", "monitor"], "y\ncorrect horse\n").ok();
}

#[test]
fn an_agent_that_has_a_terminal_is_not_offered_to_enrol_a_factor() {
    let repo = TestRepo::new();
    let is_offered = |variable: &str| {
        let mut terminal = repo.program("python3");
        terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_doberman")]);
        let shown = crate::support::Output::of(terminal.args(["mode", "light"]).env(variable, "1"), "n\n").stdout;
        assert!(shown.contains("weakening denied"), "{shown}");
        shown.contains("Set a password now")
    };
    assert!(is_offered("OTHER"));
    for variable in [
        "CLAUDECODE",
        "CODEX_CI",
        "COPILOT_CLI",
        "CURSOR_AGENT",
        "GEMINI_CLI",
        "OPENCODE",
        "PI_CODING_AGENT",
        "QWEN_CODE",
    ] {
        assert!(!is_offered(variable), "{variable}");
    }
}
