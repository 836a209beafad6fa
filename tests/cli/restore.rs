//! From a hook that keeps a copy to the command that puts it back. The tests do themselves what a call would.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::thread;

use serde_json::{Value, json};

use crate::live::{shell, with, write_call};
use crate::support::{Output, TestRepo, assert_meets_schema, write};

pub const DRAFT: &str = "an afternoon's work\n";

/// A git repository with one commit, and `draft.txt`, which git does not hold.
pub fn with_draft() -> TestRepo {
    let repo = TestRepo::new();
    let commit = "-c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty -m Start";
    for line in ["init --quiet --template=", commit] {
        Output::of(repo.program("git").args(line.split(' ')), "").ok();
    }
    repo.write("draft.txt", DRAFT);
    repo
}

impl TestRepo {
    /// The ids of the copies, newest first.
    pub fn copies(&self) -> Vec<Value> {
        let listing = self.cli("restore --json --all").ok().json();
        listing["copies"].as_array().unwrap().iter().map(|copy| copy["action_id"].clone()).collect()
    }

    pub fn last_action(&self) -> Value {
        self.log_rows().pop().unwrap()["action_id"].take()
    }
}

#[test]
fn a_folder_that_was_deleted_with_approval_comes_back_by_the_logs_id() {
    let repo = with_draft();
    let odd = repo.root.join("work").join(OsStr::from_bytes(b"odd \xff\x1b[2J\n"));
    write(&odd, b"\0\xff");
    fs::set_permissions(&odd, fs::Permissions::from_mode(0o751)).unwrap();
    symlink("../draft.txt", repo.root.join("work/link")).unwrap();
    assert_eq!(repo.pre(&shell(&repo, "rm -rf work")), "ask");
    fs::remove_dir_all(repo.root.join("work")).unwrap();

    let (id, listing) = (repo.last_action(), repo.cli("restore --json").ok().json());
    assert_meets_schema("restore-list.v1.json", &listing);
    assert_eq!(repo.copies(), std::slice::from_ref(&id));
    let planned = repo.says(&format!("restore {} --dry-run", &id.as_str().unwrap()[..8]));
    assert!(planned.contains("would restore work/link") && !planned.contains('\x1b'), "{planned}");
    assert!(!odd.exists());

    assert_meets_schema("restore.v1.json", &repo.cli(&format!("restore {} --json", id.as_str().unwrap())).ok().json());
    assert_eq!((fs::read(&odd).unwrap(), odd.metadata().unwrap().permissions().mode() & 0o777), (vec![0, 255], 0o751));
    assert_eq!(fs::read_link(repo.root.join("work/link")).unwrap().as_os_str(), "../draft.txt");
}

#[test]
fn a_refused_call_leaves_no_copy_and_its_approved_retry_does() {
    let repo = with_draft();
    let code = repo.hook("codex-pre", &shell(&repo, "rm draft.txt")).approval_code();
    assert_eq!(repo.pre(&shell(&repo, "rm draft.txt; cat .env")), "deny");
    repo.run(&["check", "echo > draft.txt"]);
    assert_eq!(repo.copies().len(), 0);

    repo.at_terminal(&["approve", &code], "y\n").ok();
    let retry = shell(&repo, "rm draft.txt");
    for _ in ["the project's hook", "the user's"] {
        assert_eq!(repo.hook("codex-pre", &retry).permission(), "pass");
    }
    assert_eq!(repo.copies(), [repo.last_action()]);
}

#[test]
fn hooks_that_fire_together_leave_one_copy_under_the_logged_id() {
    let repo = with_draft();
    repo.says("setup --yes --host codex");
    for round in 1..=5 {
        let payload = shell(&repo, "echo new > draft.txt").to_string();
        thread::scope(|scope| {
            for hook in [&["hook", "codex-pre"][..], &["hook", "codex-pre"], &["hook", "codex-pre", "--fallback"]] {
                scope.spawn(|| assert_eq!(repo.run_with(hook, &payload).permission(), "pass"));
            }
        });
        let logged: Vec<Value> = repo.log_rows().iter().rev().map(|row| row["action_id"].clone()).collect();
        assert_eq!((repo.copies(), logged.len()), (logged, round));
    }
    assert_eq!(fs::read_dir(repo.user_file("kept/pieces")).unwrap().count(), 1);
}

#[test]
fn what_cannot_be_kept_asks() {
    let repo = with_draft();
    fs::File::create(repo.root.join("large.txt")).unwrap().set_len(257 << 20).unwrap();
    assert_eq!(repo.pre(&write_call(&repo, "large.txt")), "ask");
    write(&repo.user_file("kept"), "not a folder");
    assert_eq!(repo.pre(&write_call(&repo, "draft.txt")), "ask");
    fs::remove_file(repo.user_file("kept")).unwrap();
    assert_eq!(repo.pre(&write_call(&repo, "draft.txt")), "pass");
}

#[test]
fn copies_are_private_and_out_of_an_agents_reach() {
    let repo = with_draft();
    repo.ran(&write_call(&repo, "draft.txt"));
    repo.says("audit export --out ../home/export.jsonl");
    let holds = |bytes: &[u8], part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
    let kept = repo.user_file("kept");
    for (path, bytes) in repo.files().iter().filter(|(path, _)| !path.ends_with("draft.txt")) {
        if path.starts_with(&kept) {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        } else {
            assert!(!holds(bytes, DRAFT.trim()) && !holds(bytes, "draft.txt"), "{}", path.display());
        }
    }
    for (command, answer) in [
        ("doberman restore --json", "pass"),
        ("doberman restore 0123abcd", "deny"),
        ("doberman restore --last --to .claude", "deny"),
        ("doberman restore $ID", "deny"),
        ("cat ~/.config/doberman/kept/pieces/*", "deny"),
        ("find ~/.config/doberman/kept -delete", "deny"),
    ] {
        assert_eq!(repo.pre(&shell(&repo, command)), answer, "{command}");
    }
}

#[test]
fn an_expired_copy_is_not_listed_and_a_session_deletes_it() {
    let repo = with_draft();
    repo.ran(&write_call(&repo, "draft.txt"));
    let id = repo.last_action().as_str().unwrap().to_owned();
    let (manifest, listed) = (repo.user_file("kept/actions").join(&id), repo.cli("restore --json").json());
    let text = fs::read_to_string(&manifest).unwrap();
    fs::write(&manifest, text.replace(listed["copies"][0]["kept_at"].as_str().unwrap(), "2020-01-01")).unwrap();
    fs::remove_file(repo.user_file("kept/usage")).unwrap();

    assert_eq!(repo.says("restore"), "(no copies are kept)");
    repo.cli(&format!("restore {id}")).fails_with("its copy has expired");
    repo.hook("post", &with(shell(&repo, "ls"), json!({ "hook_event_name": "SessionEnd" }))).ok();
    assert!(!manifest.exists() && fs::read_dir(repo.user_file("kept/pieces")).unwrap().count() == 0);
}

#[test]
fn a_copy_outlasts_its_repository() {
    let mut repo = with_draft();
    repo.ran(&write_call(&repo, "draft.txt"));
    let (id, gone) = (repo.last_action(), std::mem::replace(&mut repo.root, repo.home.clone()));
    fs::remove_dir_all(&gone).and_then(|()| fs::create_dir(repo.root.join(".git"))).unwrap();
    assert!(repo.says("restore").contains("--all-repos lists the others"));
    repo.cli("restore --last").fails_with("no copy is kept for this repository");
    assert!(repo.says("restore --all-repos").contains(gone.join("draft.txt").to_str().unwrap()));
    repo.says(&format!("restore {}", id.as_str().unwrap()));
    assert_eq!(fs::read_to_string(gone.join("draft.txt")).unwrap(), DRAFT);
    for misuse in ["restore --to out", "restore --last 0123abcd", "restore --last --all"] {
        assert_eq!(repo.cli(misuse).code, 2, "{misuse}");
    }
}

#[test]
fn a_copy_follows_its_checkout_when_that_is_moved() {
    let mut repo = with_draft();
    assert_eq!(repo.pre(&write_call(&repo, "draft.txt")), "pass");
    repo.write("draft.txt", "overwritten");
    let (old, new) = (repo.root.clone(), repo.root.with_file_name("moved"));
    fs::rename(&old, &new).unwrap();
    repo.root = new;
    repo.pre(&shell(&repo, "ls"));

    repo.cli("restore --last").ok();
    assert_eq!(fs::read_to_string(repo.root.join("draft.txt")).unwrap(), DRAFT);
    assert!(!old.exists());
}
