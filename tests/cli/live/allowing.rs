//! Asking once: what an approval settles for a session, and `doberman allow` for good.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{PASSWORD, call, secret, shell, with};
use crate::history::claude_shell;
use crate::support::{Output, TestRepo, assert_meets_schema, write};

fn yes() -> String {
    format!("y\n{PASSWORD}\n")
}

fn guarded() -> TestRepo {
    let repo = TestRepo::new();
    repo.enrol_password();
    repo
}

/// Outside the temporary folder, where the tests' own homes lie.
fn write_at(repo: &TestRepo, path: &str) -> Value {
    call(repo, "Write", json!({ "file_path": path, "content": "x" }))
}

fn action_id(answer: &Output) -> String {
    answer.stdout.split_once("action id: ").unwrap_or_else(|| panic!("no id in {answer}")).1[..32].to_owned()
}

fn version(repo: &TestRepo) -> Value {
    repo.run(&["status", "--json"]).ok().json()["policy_version"].take()
}

fn listed(repo: &TestRepo) -> Vec<Value> {
    let listed = repo.run(&["allow", "--json"]).ok().json();
    assert_meets_schema("allow.v1.json", &listed);
    listed.as_array().unwrap().clone()
}

fn age_stops(repo: &TestRepo) {
    for entry in fs::read_dir(repo.home.join(".config/doberman/stops")).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();
    }
}

#[test]
fn an_approved_folder_is_not_asked_about_again_in_that_session() {
    let repo = TestRepo::new();
    let first = write_at(&repo, "~/notes/a.md");
    assert!(repo.hook("pre", &first).stdout.contains("An approval holds for this folder until the session ends."));
    assert_eq!(repo.pre(&write_at(&repo, "~/notes/b.md")), "ask", "nobody has said yes yet");
    repo.post(&first, json!({}));
    assert_eq!(repo.pre(&write_at(&repo, "~/notes/b.md")), "pass");
    assert_eq!(repo.pre(&with(write_at(&repo, "~/notes/b.md"), json!({ "session_id": "s2" }))), "ask");
    assert_eq!(repo.pre(&shell(&repo, "rm ~/notes/a.md")), "ask");
    repo.assert_verifies();
}

#[test]
fn a_call_with_no_session_clears_nothing() {
    let repo = TestRepo::new();
    let payload = || with(write_at(&repo, "~/notes/a.md"), json!({ "session_id": null }));
    let first = payload();
    assert_eq!(repo.pre(&first), "ask");
    repo.post(&first, json!({}));
    assert_eq!(repo.pre(&payload()), "ask");
}

#[test]
fn replay_asks_once_too_and_says_where_and_when() {
    let repo = TestRepo::new();
    let calls = ["touch ~/notes/a", "touch ~/notes/b", "rm ~/notes/a", "rm ~/notes/a"];
    let session: String =
        (0..).zip(calls).map(|(id, line): (u8, _)| claude_shell(&repo.root, &id.to_string(), line)).collect();
    repo.write("session.jsonl", session.replace(r#""sessionId""#, r#""timestamp":"2026-12-01T09:30:00Z","sessionId""#));
    let each = repo.run(&["replay", "session.jsonl", "--each"]).ok().stdout;
    let lines: Vec<Value> = each.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.iter().map(|line| &line["verdict"]).collect::<Vec<_>>(), ["AUTH", "PASS", "AUTH", "AUTH"]);
    assert_eq!((&lines[0]["file"], &lines[0]["time"]), (&json!("session.jsonl"), &json!("2026-12-01T09:30:00Z")));
    assert_meets_schema("replay-each.v1.json", &lines[0]);
}

#[test]
fn the_projects_own_checkouts_need_no_approval() {
    let repo = TestRepo::new();
    let git = |args: &str| {
        let args = args.replace('~', repo.home.to_str().unwrap());
        Output::of(
            repo.program("git").args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(args.split(' ')),
            "",
        )
        .ok()
    };
    for args in [
        "init -q",
        "commit -q --allow-empty -m a",
        "remote add origin https://example.com/team/shop.git",
        "worktree add -q ~/work/cart",
        "init -q ~/work/second",
        "-C ~/work/second remote add origin git@example.com:team/shop",
        "init -q ~/work/shop-worktrees/other",
    ] {
        git(args);
    }
    for (line, answer) in [
        ("touch ~/work/cart/a ~/work/second/src/a", "pass"),
        ("touch ~/work/cart/.github/workflows/ci.yml", "ask"),
        ("rm -rf ~/work/second", "ask"),
        ("touch ~/work/shop-worktrees/other/a", "ask"),
    ] {
        assert_eq!(repo.pre(&shell(&repo, line)), answer, "{line}");
    }
}

#[test]
fn allowing_an_action_ends_its_prompt_until_it_is_revoked() {
    let repo = guarded();
    let (before, asked) = (version(&repo), repo.hook("pre", &shell(&repo, "make && pkill -f vite")));
    let id = action_id(&asked);
    assert!(
        asked.stdout.contains("Rule: kill-process.") && asked.stdout.contains(&format!("`doberman allow {:.12}`", id)),
        "{asked}"
    );
    repo.run_with(&["allow", &id], "y\nwrong\n").fails_with("wrong Doberman password");
    assert_eq!(repo.pre(&shell(&repo, "pkill -f vite")), "ask");

    let allowed = repo.run_with(&["allow", &id[..12]], yes()).ok();
    assert!(allowed.stderr.contains("kill-process lets pass the command `pkill -f vite`"), "{allowed}");
    assert_eq!(repo.pre(&with(shell(&repo, "pkill -f vite"), json!({ "session_id": "s2" }))), "pass");
    let allowance = listed(&repo)[0]["id"].take();
    assert_eq!(repo.log_rows().pop().unwrap()["allowances"], json!([allowance]));
    assert_eq!(repo.pre(&shell(&repo, "pkill -f vite; pkill node")), "ask");
    assert_ne!(version(&repo), before);
    assert!(repo.run(&["policy-history"]).stdout.contains(&format!("allow:{}", allowance.as_str().unwrap())));

    repo.run(&["revoke", allowance.as_str().unwrap()]).ok();
    assert_eq!((repo.pre(&shell(&repo, "pkill -f vite")), version(&repo)), ("ask".to_owned(), before));
    repo.assert_verifies();
}

#[test]
fn a_blocked_call_that_is_allowed_does_not_then_ask_for_being_new() {
    let repo = guarded();
    let line = |stage: &str| shell(&repo, &format!("cat a.pem | ./deploy.sh {stage}"));
    let blocked = repo.hook("pre", &line("production"));
    assert!(blocked.permission() == "deny" && !blocked.stdout.contains("new-operation"), "{blocked}");
    let allowed = repo.run_with(&["allow", &action_id(&blocked)], yes()).ok();
    assert!(allowed.stderr.contains("new-operation lets pass"), "{allowed}");
    assert_eq!((repo.pre(&line("production")), repo.pre(&line("staging"))), ("pass".to_owned(), "ask".to_owned()));
    repo.assert_verifies();
}

#[test]
fn a_rule_is_allowed_for_a_path_or_a_command() {
    let repo = guarded();
    repo.write("fixtures/a.pem", "");
    repo.run_with(&["allow", "--rule", "secret-store", "--path", "fixtures", "--access", "read"], yes()).ok();
    let root = repo.root.to_str().unwrap();
    repo.run_with(&["allow", "--rule", "kill-process", "--run", "killall vite", "--path", root], yes()).ok();
    for (line, answer) in [
        ("cat fixtures/a.pem", "pass"),
        ("rm fixtures/a.pem", "deny"),
        ("cat a.pem", "deny"),
        ("killall vite -q", "pass"),
    ] {
        assert_eq!(repo.pre(&shell(&repo, line)), answer, "{line}");
    }
    assert_eq!(listed(&repo).len(), 2);
    assert_eq!(repo.run(&["allow", "--rule", "kill-process"]).code, 2);
    assert_eq!(repo.run(&["allow", "--rule", "kill", "--run", "kill"]).code, 2);
    assert_eq!(repo.run(&["--path", root, "allow", "--rule", "secret-store", "--path", "a"]).code, 2);
}

#[test]
fn an_allowance_that_ends_leaves_the_policy_version() {
    let repo = guarded();
    let before = version(&repo);
    repo.run_with(&["allow", "--rule", "kill-process", "--run", "killall", "--for", "20s"], yes()).ok();
    assert_eq!(repo.pre(&shell(&repo, "killall vite")), "pass");
    let end: jiff::Timestamp = listed(&repo)[0]["until"].as_str().unwrap().parse().unwrap();
    std::thread::sleep(end.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default());
    assert_eq!((repo.pre(&shell(&repo, "killall vite")), version(&repo)), ("ask".to_owned(), before));
}

#[test]
fn a_prompt_names_no_allowance_where_a_layer_forbids_them() {
    let repo = guarded();
    let offers = || repo.hook("pre", &shell(&repo, "killall vite")).stdout.contains("`doberman allow");
    assert!(offers());
    repo.write("doberman.policy.yaml", "allowances: false");
    assert!(!offers());
}

#[test]
fn what_protects_doberman_cannot_be_allowed_away() {
    let repo = guarded();
    let blocked = repo.hook("pre", &shell(&repo, "doberman allow --rule wipe --run rm"));
    assert!(blocked.permission() == "deny" && !blocked.stdout.contains("`doberman allow"), "{blocked}");
    repo.run_with(&["allow", &action_id(&blocked)], yes()).fails_with("cannot be allowed away");
    repo.run_with(&["allow", "--rule", "guard-state", "--path", "**"], yes()).fails_with("cannot be allowed away");
    assert!(listed(&repo).is_empty());
}

#[test]
fn approve_shows_the_call_without_its_secrets_or_control_characters() {
    let repo = TestRepo::new();
    let line = format!("killall marmot # \u{1b}[2K\r{}\nApproved.", secret());
    let code = repo.hook("codex-pre", &shell(&repo, &line)).approval_code();
    let shown = repo.at_terminal(&["approve", &code], "n\n").stdout;
    assert!(shown.contains(r"| killall marmot # \u{1b}[2K\r") && shown.contains("| Approved."), "{shown}");
    assert!(!shown.contains(&secret()) && !shown.contains('\u{1b}'), "{shown}");

    let holders = |text: &str| -> Vec<_> {
        let files = repo.files().into_iter().filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text));
        files.map(|(path, _)| path.parent().unwrap().ends_with(".config/doberman/stops")).collect()
    };
    assert_eq!((holders("marmot"), holders(&secret())), (vec![true], vec![]));
    age_stops(&repo);
    repo.hook("post", &with(shell(&repo, ""), json!({ "hook_event_name": "SessionEnd" })));
    assert_eq!(holders("marmot"), [true; 0]);
}

#[test]
fn a_code_waits_for_a_day_or_shortly_past_its_session() {
    let repo = TestRepo::new();
    for session in ["s1", "s2"] {
        repo.hook("codex-pre", &with(shell(&repo, "killall node"), json!({ "session_id": session })));
    }
    repo.hook("codex-post", &with(shell(&repo, ""), json!({ "hook_event_name": "SessionEnd" })));
    let minutes =
        "SELECT round((julianday(expires_at) - julianday()) * 144) * 10 FROM approval_codes ORDER BY decision_id";
    assert_eq!(repo.rows(minutes), [json!([10.0]), json!([1440.0])]);
}

#[test]
fn a_logged_call_is_found_in_the_agents_transcript() {
    let repo = guarded();
    let payload = shell(&repo, &format!("killall marmot; echo {}", secret()));
    let id = action_id(&repo.hook("pre", &payload));
    assert!(repo.run(&["log", "--show", &id]).ok().stdout.contains("| killall marmot; echo [secret"));
    age_stops(&repo);
    repo.run(&["log", "--show", &id]).fails_with("in no agent's transcript");

    let line = payload["tool_input"]["command"].as_str().unwrap();
    let session = claude_shell(&repo.root, "other", "ls")
        + &claude_shell(&repo.root, payload["tool_use_id"].as_str().unwrap(), line);
    write(&repo.home.join(".claude/projects/shop/s1.jsonl"), session);
    let shown = repo.run(&["log", "--show", &id[..8]]).ok().stdout;
    assert!(shown.contains("| killall marmot; echo [secret") && shown.contains("shop/s1.jsonl"), "{shown}");
    repo.run_with(&["allow", &id], yes()).ok();
    assert_eq!(repo.pre(&shell(&repo, line)), "pass");
    repo.run(&["log", "--show", "0000000000"]).fails_with("no decision has that action id");
}
