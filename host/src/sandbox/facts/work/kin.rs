//! Whether two checkouts hold one project.

use std::path::Path;

use super::checkout::Checkout;

/// They are worktrees of one repository, clones of one origin, or one is a clone of the other.
pub fn is_same_project(one: &Path, other: &Path) -> Option<bool> {
    let (one, other) = (names(one)?, names(other)?);
    Some(one.iter().any(|name| other.contains(name)))
}

/// Its shared git folder and its origin, each in one spelling.
fn names(top: &Path) -> Option<Vec<String>> {
    let repository = Checkout::at(top)?.repository;
    let origin = repository.config_snapshot().string("remote.origin.url").and_then(|url| gix::url::parse(&url).ok());
    let origin = origin
        .map(|url| format!("{}/{}", url.host().unwrap_or_default(), url.path.to_string().trim_start_matches('/')));
    let common = dunce::canonicalize(repository.common_dir()).ok()?.to_string_lossy().into_owned();
    let bare = |name: String| name.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_lowercase();
    Some([common].into_iter().chain(origin).map(bare).collect())
}
