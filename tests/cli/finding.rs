//! Which repository a folder belongs to.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::live::{shell, with};
use crate::support::{Output, TestRepo};

fn mode_in(repo: &TestRepo, folder: &Path) -> String {
    Output::of(repo.command(&["mode"]).current_dir(folder), "").ok().stdout.trim().to_owned()
}

fn git(repo: &TestRepo, line: &str) {
    let mut git = repo.program("git");
    Output::of(git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' ')), "").ok();
}

#[test]
fn the_worktrees_of_a_bare_clone_share_one_policy_and_log() {
    let repo = TestRepo::new();
    let git = |line| git(&repo, line);
    for line in ["init", "commit --allow-empty -m a", "clone --bare . ../tree/.bare"] {
        git(line);
    }
    git("-C ../tree/.bare worktree add ../one");
    git("-C ../tree/.bare worktree add ../two");
    let tree = repo.root.with_file_name("tree");
    fs::write(tree.join(".git"), "gitdir: ./.bare\n").unwrap();
    Output::of(repo.command(&["mode", "strict"]).current_dir(tree.join("one")), "").ok();
    assert_eq!([mode_in(&repo, &tree.join("two")), mode_in(&repo, &tree)], ["strict", "strict"]);
    repo.pre(&with(shell(&repo, "ls"), json!({ "cwd": tree.join("two") })));
    assert_eq!(repo.says("log --jsonl --path ../tree/one").lines().count(), 1);
    assert_eq!(repo.says("mode"), "balanced (default)");
}

#[test]
fn a_state_folder_that_is_pulled_sheds_no_floor() {
    let repo = TestRepo::new();
    repo.write("web/.doberman/policies.yaml", "mode: balanced\n");
    repo.write(".doberman/role.yaml", "role: fullstack\n");
    for line in ["init", "add --force .", "commit -m a", "worktree add ../linked"] {
        git(&repo, line);
    }
    repo.write("own/.doberman/policies.yaml", "mode: strict\n");
    repo.says("mode paranoid");
    let modes = ["web", "../linked", "../linked/web", "own"].map(|folder| mode_in(&repo, &repo.root.join(folder)));
    assert_eq!(modes, ["paranoid", "paranoid", "paranoid", "strict"]);
}

#[test]
fn dotfiles_make_no_project_of_a_folder_in_the_home_unless_they_have_a_policy() {
    let repo = TestRepo::new();
    let notes = repo.home.join("notes");
    for folder in [&notes, &repo.home.join(".git"), &repo.home.join("Documents")] {
        fs::create_dir(folder).unwrap();
    }
    assert_ne!(repo.pre(&with(shell(&repo, "rm -rf ~/Documents"), json!({ "cwd": notes }))), "pass");
    assert!(!repo.home.join(".doberman").exists());
    Output::of(repo.command(&["mode", "strict"]).current_dir(&repo.home), "").ok();
    assert_eq!(mode_in(&repo, &notes), "strict");
}

#[cfg(target_os = "linux")]
#[test]
fn a_user_with_no_home_and_no_account_is_told_so() {
    let repo = TestRepo::new();
    let run = |args: &[&str], stdin: &str| {
        let mut stranger = repo.program("unshare");
        stranger.env_remove("HOME").args(["--user", "--map-user=54321", env!("CARGO_BIN_EXE_doberman")]);
        Output::of(stranger.args(args), stdin)
    };
    if run(&["--version"], "").code != 0 {
        return crate::support::skip("user namespaces are not available");
    }
    assert!(run(&["check", "ls"], "").fails_with("there is no home folder").stdout.is_empty());
    let answer = run(&["hook", "pre"], &shell(&repo, "ls").to_string());
    assert!(answer.permission() != "pass" && answer.stdout.contains("there is no home folder"), "{answer}");
}

#[test]
fn scratch_space_is_the_temporary_folder_in_either_spelling_and_never_the_whole_disk() {
    let repo = TestRepo::new();
    let [real, link] = ["real", "link"].map(|name| repo.home.with_file_name(name));
    fs::create_dir_all(real.join("T")).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let check = |temp: &str, line: &str| Output::of(repo.command(&["check", line]).env("TMPDIR", temp), "").ok().stdout;
    let temp = format!("{}/T", link.display());
    assert!(check(&temp, &format!("echo a > {temp}/z")).starts_with("PASS"));
    for temp in ["", "/"] {
        assert!(check(temp, "rm -rf /usr/lib").starts_with("BLOCK"));
    }
}
