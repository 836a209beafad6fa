//! Where calls happen, and the files that the guest must protect but cannot know by name.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::ALL;
use super::settings::Scope;
use crate::base::key::Key;
use crate::base::wit::decisions::Place;
use crate::gate::Factor;
use crate::os;
use crate::os::{path_from_env, resolve};
use crate::state::Repository;

pub fn place(repository: &Repository) -> Place {
    let text = |path: PathBuf| resolve(&path).unwrap_or(path).to_string_lossy().into_owned();
    let user_dir = os::user_dir().ok();
    let moved = [Key::path(), Factor::Password.path(), Factor::Totp.path()].into_iter().flatten();
    let moved = moved.filter(|file| !user_dir.as_ref().is_some_and(|folder| file.starts_with(folder)));
    let mut own: Vec<String> = moved.chain(user_dir.clone()).map(text).collect();
    // These two are resolved already.
    own.extend(
        [repository.state_dir()].into_iter().chain(env::current_exe()).map(|path| path.to_string_lossy().into_owned()),
    );
    Place {
        root: repository.worktree().to_string_lossy().into_owned(),
        home: os::home_dir().map(text).unwrap_or_default(),
        temp: os::temp_dirs().into_iter().map(text).collect(),
        own,
        hook_settings: settings_elsewhere(repository.worktree())
            .into_iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect(),
    }
}

/// The real places of the agents' settings that lie behind a symlink, or in a folder that a variable has moved.
fn settings_elsewhere(project: &Path) -> Vec<PathBuf> {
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
