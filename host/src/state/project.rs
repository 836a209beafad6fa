//! Whether the checkout at a path is still the project that the per-user copy was made of.

use std::fs;
use std::io::Read;
use std::path::Path;

use crate::os::{self, small_file, whole_file};

/// In the copy: some of the checkout's oldest commits, one to a line.
const FILE: &str = "commits";
/// Enough of git's log of HEAD that some commit in it has been pushed, and so comes with a new clone.
const LOG_BYTES: u64 = 16 << 10;
const LARGEST_INDEX_MIB: u64 = 1024;

pub(super) fn remember(root: &Path, copy: &Path) -> std::io::Result<()> {
    let mut log = Vec::new();
    os::open_without_waiting(&root.join(".git/logs/HEAD"))
        .and_then(|file| file.take(LOG_BYTES).read_to_end(&mut log))
        .ok();
    let log = String::from_utf8_lossy(&log);
    let ids = log.lines().filter_map(|line| line.split(' ').nth(1)).filter(|id| id.len() >= 40);
    let commits: String = ids.flat_map(|id| [id, "\n"]).collect();
    if commits.is_empty() || small_file::read_text(copy.join(FILE)).is_ok_and(|kept| kept == commits) {
        return Ok(());
    }
    whole_file::replace(&copy.join(FILE), commits.as_bytes())
}

/// Whether git here has none of those commits. Where that cannot be told, it is the same project.
pub(super) fn is_another(root: &Path, copy: &Path) -> bool {
    let (objects, Ok(commits)) = (root.join(".git/objects"), small_file::read_text(copy.join(FILE))) else {
        return false;
    };
    let is_loose =
        |id: &str| id.split_at_checked(2).is_some_and(|(folder, name)| objects.join(folder).join(name).exists());
    let is_partial = root.join(".git/shallow").exists() || objects.join("info/alternates").exists();
    if !objects.is_dir() || is_partial || commits.lines().any(is_loose) {
        return false;
    }
    // A pack's index lists its objects' ids as they are.
    let ids: Vec<Vec<u8>> = commits.lines().filter_map(|id| hex::decode(id).ok()).collect();
    let lists_any = |index: Vec<u8>| ids.iter().any(|id| memchr::memmem::find(&index, id).is_some());
    let files = fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut indexes = files.filter(|path| path.extension().is_some_and(|extension| extension == "idx"));
    !indexes.any(|index| small_file::read_up_to(index, LARGEST_INDEX_MIB).ok().is_none_or(lists_any))
}
