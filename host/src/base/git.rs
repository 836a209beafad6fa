//! Finding and opening git's records. Nothing here starts git.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os::small_file;

/// Whether `folder` is the top of a working tree.
pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The top of the innermost working tree at or above `path`.
pub fn top_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_top(folder))
}

/// Where the records of a linked worktree or a submodule are, whose `.git` is a file.
pub fn linked_records(top: &Path) -> Option<PathBuf> {
    Some(top.join(small_file::read_text(top.join(".git")).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// It reads no setting of the user's or the system's.
pub fn open(top: &Path) -> Result<gix::Repository> {
    gix::open_opts(top, gix::open::Options::isolated()).context("could not open the git repository")
}
