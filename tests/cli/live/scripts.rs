//! Calls that run the project's scripts, on a real disk and in a real repository.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{secret, shell};
use crate::support::{Output, TestRepo};

fn commit(repo: &TestRepo) {
    for args in [&["init", "--quiet"][..], &["add", "--all"], &["commit", "--quiet", "-m", "All"]] {
        Output::of(repo.program("git").args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(args), "")
            .ok();
    }
}

fn ask(repo: &TestRepo, command: &str) -> String {
    repo.pre(&shell(repo, command))
}

#[test]
fn the_prompt_names_the_file_and_the_line() {
    let repo = TestRepo::new();
    repo.write("package.json", r#"{"workspaces": ["apps/*"]}"#);
    repo.write("apps/db/package.json", r#"{"name": "db", "scripts": {"reset": "./reset.sh"}}"#);
    repo.write("apps/db/reset.sh", "#!/bin/sh\necho going\ndropdb shop\n");
    commit(&repo);
    let answer = repo.hook("pre", &shell(&repo, "npm run reset -w db"));
    assert_eq!(answer.permission(), "ask");
    assert!(answer.stdout.contains("See line 3 of `apps/db/reset.sh`."), "{}", answer.stdout);
    repo.assert_verifies();
}

#[test]
fn what_cannot_be_followed_asks_only_while_the_script_is_not_committed() {
    let repo = TestRepo::new();
    repo.write("build.sh", "eval \"$NEXT\"\n");
    assert_eq!(ask(&repo, "sh build.sh"), "ask");
    commit(&repo);
    assert_eq!(ask(&repo, "sh build.sh"), "pass");
    repo.write("build.sh", "eval \"$OTHER\"\n");
    assert_eq!(ask(&repo, "sh build.sh"), "ask");
}

#[test]
fn a_script_outside_the_project_is_looked_at_closely_only_if_the_session_made_it() {
    let repo = TestRepo::new();
    let put = |name: &str| crate::support::write(&repo.home.join("tools").join(name), "eval \"$NEXT\"\n");
    put("old.sh");
    assert_eq!(ask(&repo, "source ~/tools/old.sh"), "pass");
    put("new.sh");
    assert_eq!(ask(&repo, "source ~/tools/old.sh"), "pass");
    assert_eq!(ask(&repo, "source ~/tools/new.sh"), "ask");
}

#[test]
fn a_new_dependency_leaves_a_packages_scripts_committed() {
    let repo = TestRepo::new();
    let manifest = |version: &str, variable: &str| {
        let manifest =
            json!({ "scripts": { "build": format!("eval \"${variable}\"") }, "dependencies": { "left": version } });
        repo.write("package.json", format!("{manifest:#}"));
    };
    manifest("1", "NEXT");
    commit(&repo);
    manifest("2", "NEXT");
    assert_eq!(ask(&repo, "npm run build"), "pass");
    manifest("2", "OTHER");
    assert_eq!(ask(&repo, "npm run build"), "ask");
}

#[test]
fn what_a_committed_script_deletes_can_be_restored() {
    let repo = TestRepo::new();
    repo.write("Makefile", "clean:\n\trm -rf notes\n");
    commit(&repo);
    repo.write("notes/plan.md", "Mine\n");
    assert_eq!(ask(&repo, "make clean"), "pass");
    std::fs::remove_dir_all(repo.root.join("notes")).unwrap();
    repo.run(&["restore", "--last"]).ok();
    assert_eq!(std::fs::read_to_string(repo.root.join("notes/plan.md")).unwrap(), "Mine\n");
}

#[test]
fn a_declared_rule_holds_in_a_committed_script() {
    let repo = TestRepo::new();
    repo.write("doberman.policy.yaml", "version: 1\nrules: [{id: no-apply, run: terraform apply, verdict: block}]\n");
    repo.write("Makefile", "up:\n\tcd infra && terraform apply\n");
    commit(&repo);
    let answer = repo.hook("pre", &shell(&repo, "make up"));
    assert_eq!(answer.permission(), "deny");
    assert!(answer.stdout.contains("See line 2 of `Makefile`."), "{}", answer.stdout);
}

#[test]
fn an_approval_ends_when_the_script_changes() {
    let repo = TestRepo::new();
    let codex = || repo.hook("codex-pre", &shell(&repo, "make reset"));
    repo.write("Makefile", "reset:\n\tdropdb old\n");
    repo.at_terminal(&["approve", &codex().approval_code()], "y\n").ok();
    repo.write("Makefile", "reset:\n\tdropdb shop\n");
    assert_eq!(codex().permission(), "deny");
    repo.write("Makefile", "reset:\n\tdropdb old\n");
    assert_eq!(codex().permission(), "pass");
}

#[test]
fn a_new_test_is_found_among_many_old_ones() {
    let repo = TestRepo::new();
    repo.write("package.json", r#"{"scripts": {"test": "jest"}}"#);
    repo.write(".env", "DATABASE_URL=postgres://db.example.com/shop\n");
    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 60 * 60);
    for number in 0..400 {
        let name = format!("tests/part{}/old{number}.test.js", number % 20);
        repo.write(&name, "beforeEach(() => db.query('TRUNCATE orders'));\n");
        for path in [repo.root.join(&name), repo.root.join(&name).with_file_name("")] {
            File::open(path).unwrap().set_modified(last_week).unwrap();
        }
    }
    commit(&repo);
    assert_eq!(ask(&repo, "npm test"), "pass");
    repo.write("tests/part7/new.test.js", "await sequelize.sync({ force: true });\n");
    assert_eq!(ask(&repo, "npm test"), "ask");
}

#[cfg(unix)]
#[test]
fn a_pipe_a_device_or_a_secret_in_a_scripts_place_is_not_read() {
    let repo = TestRepo::new();
    assert!(repo.program("mkfifo").arg(repo.root.join("Makefile")).status().unwrap().success());
    repo.write(".env", "rm -rf ~\n");
    for (target, link) in
        [("/dev/zero", "package.json"), (".env", "justfile"), (".env", "a.sh"), ("loop.sh", "loop.sh")]
    {
        std::os::unix::fs::symlink(target, repo.root.join(link)).unwrap();
    }
    for command in ["make", "npm test", "just", "./a.sh", "sh loop.sh"] {
        assert_eq!(ask(&repo, command), "pass", "{command}");
    }
}

#[test]
fn nothing_of_a_script_is_stored_but_a_harmless_path() {
    let repo = TestRepo::new();
    repo.write(&format!("{}.sh", secret()), "dropdb private_name\n");
    repo.write("Makefile", format!("reset:\n\tsh {}.sh\n", secret()));
    let answer = repo.hook("pre", &shell(&repo, "make"));
    assert!(answer.stdout.contains("See line 1 of a script that it runs."), "{}", answer.stdout);
    let stored = json!(repo.tables()).to_string();
    assert!(!stored.contains(&secret()) && !stored.contains("private_name"));
}

#[test]
fn a_replay_reads_no_script() {
    let repo = TestRepo::new();
    repo.write("Makefile", "build:\n\tdropdb shop\n");
    let call = json!({ "type": "tool_use", "id": "t1", "name": "Bash", "input": { "command": "make build" } });
    let record = json!({
        "type": "assistant", "sessionId": "s1", "uuid": "u1", "cwd": repo.root, "timestamp": "2026-01-01T00:00:00Z",
        "message": { "role": "assistant", "content": [call] },
    });
    repo.write("past.jsonl", format!("{record}\n"));
    assert_eq!(repo.run(&["replay", "--each", "past.jsonl"]).ok().json()["verdict"], "PASS");
    assert_eq!(ask(&repo, "make build"), "ask");
}
