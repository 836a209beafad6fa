//! One checkout, seen by several users or through several mounts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::guarded;
use crate::live::{shell, with, write_call};
use crate::support::{Output, TestRepo, skip};

/// A second view of a folder through FUSE, which shares neither locks nor pages with the first.
struct Mount(PathBuf);

impl Mount {
    fn of(repo: &TestRepo) -> Option<Self> {
        let place = repo.root.with_file_name("mount");
        fs::create_dir(&place).unwrap();
        let mounted = Command::new("bindfs").arg("--no-allow-other").args([&repo.root, &place]).status();
        mounted.is_ok_and(|status| status.success()).then(|| Self(place))
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        Command::new("fusermount").arg("-uz").arg(&self.0).status().ok();
    }
}

fn race(one: &TestRepo, other: &TestRepo) {
    std::thread::scope(|scope| {
        for (side, session) in [(one, "one"), (other, "other")].repeat(3) {
            let answer = move || side.hook("pre", &with(shell(side, "ls"), json!({ "session_id": session })));
            scope.spawn(move || (0..20).for_each(|_| assert_ne!(answer().permission(), "deny")));
        }
    });
    for (side, session) in [(one, "one"), (other, "other")] {
        assert_eq!(side.log_rows().iter().filter(|row| row["session_id"] == session).count(), 60);
        assert!(!side.assert_verifies().stdout.contains("restored"));
    }
}

#[test]
fn two_keys_racing_on_one_folder_lose_no_row() {
    for repo in [TestRepo::new(), guarded()] {
        race(&repo, &repo.another_user());
    }
}

#[test]
fn two_mounts_racing_lose_no_row_under_one_key_or_two() {
    for (repo, shares_home) in
        [(TestRepo::new(), false), (guarded(), false), (TestRepo::new(), true), (guarded(), true)]
    {
        let Some(mount) = Mount::of(&repo) else {
            return skip("bindfs is not installed, or cannot mount here");
        };
        let mut other = repo.another_user();
        other.root.clone_from(&mount.0);
        if shares_home {
            other.home.clone_from(&repo.home);
        }
        race(&repo, &other);
        let names = fs::read_dir(repo.root.join(".doberman")).unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(names.filter(|name| name.extension().is_some_and(|end| end == "db-wal")).count(), 1);
    }
}

#[test]
fn another_key_starts_from_the_history_and_its_floors() {
    let repo = guarded();
    let other = repo.another_user();
    repo.write(".doberman/policies.yaml", "mode: light\n");
    for _ in 0..2 {
        assert_eq!(other.says("mode"), "strict");
        assert!(other.log_rows().starts_with(&repo.log_rows()));
        other.busy_session(1);
    }
}

#[test]
fn what_root_creates_belongs_to_the_folders_owner() {
    if !rustix::process::geteuid().is_root() {
        return skip("it takes root");
    }
    let repo = TestRepo::without_key();
    repo.sh("chown -R 54321 . ~");
    let root = repo.another_user();
    for (user, command) in [(&root, "doctor"), (&repo, "doctor"), (&repo, "mode strict")] {
        Output::of(user.command(&command.split(' ').collect::<Vec<_>>()).env("SUDO_UID", "54321"), "");
    }
    assert_eq!(repo.rows("SELECT rule_id FROM policy_changes"), [json!(["mode"])], "root took the main store");
    for path in repo.files().keys().filter(|path| path.starts_with(&repo.root) || path.starts_with(&repo.home)) {
        assert_eq!(fs::metadata(path).unwrap().uid(), 54321, "{}", path.display());
    }
}

#[test]
fn a_read_only_checkout_is_guarded_and_logged_in_the_users_folder() {
    for repo in [TestRepo::new(), guarded()] {
        let rows = repo.log_rows().len();
        repo.write("doberman.policy.yaml", "version: 1\nblocked: [new/**]\n");
        repo.sh("chmod -R a-w .");
        let checkout = || repo.files().into_iter().filter(|(path, _)| path.starts_with(&repo.root)).collect::<Vec<_>>();
        let before = checkout();
        let answers =
            ["ls", "echo a > new/a"].map(|command| repo.hook("codex-pre", &shell(&repo, command)).permission());
        assert_eq!(answers, ["pass", "deny"]);
        assert_eq!(repo.log_rows().len(), rows + 2);
        let report = repo.cli("doctor").stdout;
        assert!(report.contains("as the checkout cannot be written") && !report.contains("read-only"), "{report}");
        repo.assert_verifies();
        assert!(checkout() == before);
        repo.sh("chmod -R u+w .");
        repo.busy_session(1);
        assert_eq!(repo.rows("SELECT id FROM decisions").len(), rows + 3);
        assert!(!repo.assert_verifies().stdout.contains("gap"));
    }
}

#[test]
fn doctor_fails_where_no_call_can_be_recorded() {
    let repo = guarded();
    repo.sh("chmod a-w .doberman");
    let report = repo.cli("doctor --json").json();
    assert!(report["critical_failures"].as_array().unwrap().contains(&json!("Decision DB")), "{report}");
    repo.sh("chmod u+w .doberman");
}

#[test]
fn a_project_is_itself_through_a_symlink() {
    let mut repo = TestRepo::new();
    repo.sh("mkdir build && ln -s repo ../link");
    repo.root.set_file_name("link");
    let commands = ["echo a > b.rs", "rm -rf build", "rm -rf ./*", "echo a > ../outside.txt"];
    assert_eq!(commands.map(|command| repo.pre(&shell(&repo, command))), ["pass", "pass", "deny", "ask"]);
    assert_eq!(repo.pre(&write_call(&repo, "src/a.rs")), "pass");
}
