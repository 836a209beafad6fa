//! The promise of a copy, at every step of keeping one and of putting it back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::intercept::{self, Fate, Step};
use crate::faults::Snapshot;
use crate::live::shell;
use crate::restore::with_draft;
use crate::support::{Output, TestRepo, skip};

const NAMES: [&str; 3] = ["draft.txt", "web/deep/page.txt", "z.txt"];

type Texts = BTreeMap<&'static str, Option<String>>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Kill,
    /// As Ctrl-C and `kill` do.
    Terminate,
    /// From that step on.
    FullDisk,
}

fn texts(top: &Path) -> Texts {
    NAMES.map(|name| (name, fs::read_to_string(top.join(name)).ok())).into()
}

fn with_drafts() -> TestRepo {
    let repo = with_draft();
    NAMES.iter().for_each(|name| repo.write(name, name));
    repo.ran(&shell(&repo, "ls"));
    repo
}

fn overwrite_all(repo: &TestRepo) -> Output {
    repo.hook("pre", &shell(repo, &NAMES.map(|name| format!("echo new > {name}")).join("; ")))
}

/// What each listed copy holds. One that is listed must restore.
fn contents(repo: &TestRepo) -> Vec<Texts> {
    let restore = |id: &str| {
        repo.says(&format!("restore {id} --to ../home/{id}"));
        texts(&repo.home.join(id))
    };
    repo.copies().iter().map(|id| restore(id.as_str().unwrap())).collect()
}

/// Runs `command` from the same start with each fault at each of its steps below `folders`, and has `check` look.
fn at_every_step(
    repo: &TestRepo,
    folders: &[PathBuf],
    command: impl Fn() -> Output + Sync,
    mut check: impl FnMut(Fault, &Output),
) {
    if !intercept::is_available() {
        assert!(std::env::var_os("CI").is_none(), "seccomp notifications are not available");
        return skip("seccomp notifications are not available");
    }
    let start = Snapshot::of(repo);
    for fault in [Fault::Kill, Fault::Terminate, Fault::FullDisk] {
        for point in 0.. {
            start.restore(repo);
            let mut steps = 0;
            let output = intercept::run(&command, |step: &Step| {
                let is_ours = folders.iter().any(|folder| step.path.starts_with(folder));
                steps += usize::from(is_ours);
                // A rename may need room, but not the one that undoes it.
                let takes_space = step.takes_space() && (step.call != "rename" || steps == point + 1);
                match fault {
                    Fault::Kill if steps > point => Fate::Kill,
                    Fault::Terminate if steps > point => Fate::Terminate,
                    Fault::FullDisk if steps > point && is_ours && takes_space => Fate::NoSpace,
                    _ => Fate::Proceed,
                }
            });
            println!("trial: {fault:?} at step {point}\n{output}");
            check(fault, &output);
            if steps <= point {
                assert!(point > 10, "it took only {point} steps");
                break;
            }
        }
    }
}

#[test]
fn no_call_passes_without_its_whole_copy() {
    let repo = with_drafts();
    let (old, mut answers) = (texts(&repo.root), BTreeMap::new());
    let check = |fault, output: &Output| {
        let answer = if output.code == -1 { "killed".to_owned() } else { output.permission() };
        let kept = contents(&repo);
        assert!(kept.iter().all(|copy| *copy == old), "{kept:?}");
        if answer == "pass" {
            assert_eq!(repo.copies(), [repo.last_action()]);
        } else if fault == Fault::FullDisk && kept.is_empty() {
            assert_eq!(fs::read_dir(repo.user_file("kept/pieces")).map_or(0, Iterator::count), 0);
        }
        *answers.entry(answer).or_insert(0) += 1;
        assert_eq!(overwrite_all(&repo).permission(), "pass");
        assert_eq!(contents(&repo)[0], old);
    };
    at_every_step(&repo, &[repo.user_file("kept")], || overwrite_all(&repo), check);
    assert!(answers.is_empty() || answers.keys().eq(["ask", "killed", "pass"]), "{answers:?}");
}

#[test]
fn a_restore_is_all_or_nothing_and_one_that_is_killed_loses_nothing() {
    let repo = with_drafts();
    let old = texts(&repo.root);
    assert_eq!(overwrite_all(&repo).permission(), "pass");
    fs::remove_dir_all(repo.root.join("web")).unwrap();
    ["draft.txt", "z.txt"].iter().for_each(|name| repo.write(name, "newer"));
    let newer = texts(&repo.root);
    let drafts = || repo.files().into_keys().filter(|path| path.to_str().unwrap().contains(".doberman-new")).count();
    let check = |fault, output: &Output| {
        let found = texts(&repo.root);
        assert!(NAMES.iter().all(|name| [&old[name], &newer[name]].contains(&&found[name])), "{found:?}");
        if fault == Fault::FullDisk {
            assert_eq!((&found, drafts()), (if output.code == 0 { &old } else { &newer }, 0));
        }
        let is_whole = found == old || found == newer;
        assert!(is_whole || fault == Fault::Kill, "{found:?}");
        let is_told = || repo.cli("restore").ok().stderr.contains("may be half done; `doberman restore ");
        assert!(is_told() || (is_whole && drafts() == 0));
        repo.says("restore --last");
        assert!(!is_told());
        assert_eq!((&texts(&repo.root), drafts()), (&old, 0));
        assert!(contents(&repo).contains(&newer), "the newer content is lost");
    };
    at_every_step(&repo, &[repo.user_file("kept"), repo.root.clone()], || repo.cli("restore --last"), check);
}

#[test]
fn a_file_that_is_written_while_it_is_being_replaced_stays() {
    if !intercept::is_available() {
        return skip("seccomp notifications are not available");
    }
    let repo = with_drafts();
    overwrite_all(&repo);
    NAMES.iter().for_each(|name| repo.write(name, "newer"));
    let mut has_written = false;
    let rival = |step: &Step| {
        if step.call == "rename" && !std::mem::replace(&mut has_written, true) {
            repo.write(NAMES[0], "a rival's");
        }
        Fate::Proceed
    };
    intercept::run(|| repo.cli("restore --last"), rival).fails_with("it is being written to");
    assert_eq!(NAMES.map(|name| repo.read(name)), ["a rival's", "newer", "newer"]);
}
