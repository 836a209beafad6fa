//! The team's file in each folder where it counts, and the branch that it came with.

use std::path::{Path, PathBuf};

use super::{files, layers};
use crate::base::git;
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
    let is_linked = worktree != root && git::is_top(worktree);
    let is_bare = is_linked && !git::is_top(root) && !root.join(TEAM_FILE).exists();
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

/// It reads git's objects, so it is for when pins move. Where git cannot tell, what is new is pinned for every branch.
pub fn add_main_lines(repository: &Repository, files: &mut [LayerFile]) {
    for (folder, checkout) in folders(repository).zip(files.iter_mut().filter(|file| file.layer == Layer::Team)) {
        if let (Some(branch), File::Content(_)) = (&checkout.branch, &checkout.content) {
            checkout.main_lines = main_lines(folder, branch).unwrap_or_default();
        }
    }
}

fn head(folder: &Path) -> PathBuf {
    git::linked_records(folder).unwrap_or_else(|| folder.join(".git")).join("HEAD")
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
    let top = git::top_around(folder)?;
    let git = git::open(top).ok()?;
    let head = git.try_find_reference(&format!("{REMOTE}HEAD")).ok()?;
    let default = head.and_then(|head| Some(head.target().try_name()?.as_bstr().to_string()));
    let default = default.as_deref().and_then(|name| name.strip_prefix(REMOTE));
    if default == Some(branch) {
        return None;
    }
    let (inner, mut files) = (folder.strip_prefix(top).ok()?.join(TEAM_FILE), Vec::new());
    for name in
        MAIN_LINES.into_iter().chain(default).flat_map(|name| [LOCAL, REMOTE].map(|place| [place, name].concat()))
    {
        if let Some(mut line) = git.try_find_reference(&name).ok()? {
            files.push(match line.peel_to_tree().ok()?.lookup_entry_by_path(&inner).ok()? {
                Some(entry) => File::Content(entry.object().ok()?.data.clone()),
                None => File::Absent,
            });
        }
    }
    Some(files)
}
