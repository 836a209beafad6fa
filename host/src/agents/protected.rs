//! The agents' settings that the guest cannot know by name.

use std::fs;
use std::path::{Path, PathBuf};

use super::ALL;
use super::settings::Scope;
use crate::platform::path_from_env;
use crate::repository::resolve;

/// The real places of those that lie behind a symlink, or in a folder that a variable has moved.
pub fn settings_elsewhere(project: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for agent in ALL {
        let is_moved = agent.about().moved_by.is_some_and(|(variable, _)| path_from_env(variable).is_some());
        let user_folder = agent.user_folder().filter(|folder| is_moved || folder.exists());
        let is_all_elsewhere = is_moved || user_folder.as_ref().is_some_and(|folder| folder.is_symlink());
        let own = [Scope::Project, Scope::Local, Scope::User].map(|scope| Some((scope, agent.settings_file(scope)?)));
        for (scope, name) in own.into_iter().flatten().chain(agent.switch_files().iter().copied()) {
            let path = match (scope, &user_folder) {
                (Scope::User, Some(folder)) if is_all_elsewhere || has_link(folder, name) => folder.join(name),
                (Scope::Project | Scope::Local, _) if has_link(project, name) => project.join(name),
                _ => continue,
            };
            // The link itself, and what it leads to.
            let link = path.parent().and_then(|folder| resolve(folder).ok()).zip(path.file_name());
            found.extend(link.map(|(folder, name)| folder.join(name)).into_iter().chain(resolve(&path)));
        }
    }
    found.dedup();
    found
}

/// Every hook asks this, and resolving each path whole would take several times the system calls.
fn has_link(folder: &Path, name: &str) -> bool {
    let ends = name.match_indices('/').map(|(slash, _)| slash).chain([name.len()]);
    ends.map_while(|end| fs::symlink_metadata(folder.join(&name[..end])).ok()).any(|found| found.is_symlink())
}
