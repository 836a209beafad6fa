//! The team's file in each folder where it counts, and the branch that it came with.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{files, layers};
use crate::base::wit::policies::{File, LayerFile};
use crate::base::wit::settings::Layer;
use crate::os::small_file;
use crate::state::{Repository, TEAM_FILE};

/// Beside the branch that `origin/HEAD` names.
const MAIN_LINES: [&str; 4] = ["main", "master", "trunk", "develop"];
const REMOTE: &str = "refs/remotes/origin/";
const LOCAL: &str = "refs/heads/";

fn folders(repository: &Repository) -> impl Iterator<Item = &Path> {
    let (root, worktree) = (repository.root(), repository.worktree());
    // Folders outside any repository share one root, and must not pin globs for each other.
    let is_linked = worktree != root && worktree.join(".git").exists();
    let is_bare = is_linked && !root.join(".git").exists() && !root.join(TEAM_FILE).exists();
    [(root, !is_bare), (worktree, is_linked)].into_iter().filter_map(|(folder, counts)| counts.then_some(folder))
}

pub fn watched_files(repository: &Repository) -> impl Iterator<Item = PathBuf> {
    folders(repository).flat_map(|folder| [folder.join(TEAM_FILE), head(folder)])
}

/// The branch is looked up only where there is a file or a pin for it to matter to.
pub fn read(repository: &Repository, has_pins: bool) -> impl Iterator<Item = LayerFile> {
    let checkout = move |folder: &Path| {
        let path = folder.join(TEAM_FILE);
        let team = files::read(&path);
        let branch = (has_pins || team != File::Absent).then(|| branch(folder)).flatten();
        LayerFile { branch, ..layers::file(Layer::Team, &path, team) }
    };
    folders(repository).map(checkout)
}

/// It runs git, so it is for when pins move. Where git cannot tell, what is new is pinned for every branch.
pub fn add_main_lines(repository: &Repository, files: &mut [LayerFile]) {
    for (folder, checkout) in folders(repository).zip(files.iter_mut().filter(|file| file.layer == Layer::Team)) {
        if let (Some(branch), File::Content(_)) = (&checkout.branch, &checkout.content) {
            checkout.main_lines = main_lines(folder, branch).unwrap_or_default();
        }
    }
}

fn head(folder: &Path) -> PathBuf {
    let git = folder.join(".git");
    let pointer = small_file::read_text(&git).unwrap_or_default();
    pointer.strip_prefix("gitdir:").map_or(git, |linked| folder.join(linked.trim())).join("HEAD")
}

fn branch(folder: &Path) -> Option<String> {
    let head = small_file::read_text(head(folder)).ok()?;
    match head.trim().strip_prefix("ref: ") {
        // A repository in the reftable format keeps this in place of its branch.
        Some(name) => name.strip_prefix(LOCAL).filter(|&name| name != ".invalid").map(str::to_owned),
        None => Some("HEAD".to_owned()),
    }
}

fn main_lines(folder: &Path, branch: &str) -> Option<Vec<File>> {
    if MAIN_LINES.contains(&branch) {
        return None;
    }
    let default = git(folder, &["symbolic-ref", "--quiet", &format!("{REMOTE}HEAD")]).unwrap_or_default();
    let default = str::from_utf8(&default).ok()?.trim().strip_prefix(REMOTE);
    if default == Some(branch) {
        return None;
    }
    let names = MAIN_LINES.into_iter().chain(default);
    let refs: Vec<String> = names.flat_map(|name| [LOCAL, REMOTE].map(|place| [place, name].concat())).collect();
    let mut list = vec!["for-each-ref", "--format=%(objectname)"];
    list.extend(refs.iter().map(String::as_str));
    let team_file = |commit: &str| {
        let is_absent = git(folder, &["ls-tree", commit, "--", TEAM_FILE])?.is_empty();
        let content = || git(folder, &["cat-file", "blob", &format!("{commit}:{TEAM_FILE}")]).map(File::Content);
        if is_absent { Some(File::Absent) } else { content() }
    };
    String::from_utf8(git(folder, &list)?).ok()?.lines().map(team_file).collect()
}

fn git(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]).args(args).current_dir(folder);
    // A partial clone would fetch what it lacks.
    git.env("GIT_NO_LAZY_FETCH", "1").env_remove("GIT_DIR").stdin(Stdio::null());
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
