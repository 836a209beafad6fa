//! Where calls happen, and the files that the guest must protect but cannot know by name.

use std::env;
use std::path::{self, Path, PathBuf};

use super::ALL;
use super::settings::Scope;
use crate::base::key::Key;
use crate::base::wit::decisions::Place;
use crate::gate::Factor;
use crate::os;
use crate::os::resolve;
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
    let home = os::home_dir().map(text).unwrap_or_default();
    let (hook_settings, usual_settings) = settings(repository.worktree(), home.as_ref());
    // As spelled too: on macOS they all lie behind a symlink.
    let spellings = |folder: PathBuf| [folder.to_string_lossy().into_owned(), text(folder)];
    let mut temp = Vec::from_iter(os::temp_dirs().into_iter().flat_map(spellings));
    temp.dedup();
    Place { root: repository.worktree().to_string_lossy().into_owned(), home, temp, own, hook_settings, usual_settings }
}

impl Place {
    /// The same, for a session that had another root.
    pub(crate) fn rooted_at(&self, root: &Path) -> Self {
        Self { root: root.to_string_lossy().into_owned(), ..self.clone() }
    }
}

/// The agents' settings: those in a folder that a variable has moved, and the others. It makes no system call.
fn settings(project: &Path, home: &Path) -> (Vec<String>, Vec<String>) {
    let (mut moved, mut usual) = (Vec::new(), Vec::new());
    for agent in ALL {
        let elsewhere = agent.moved_folder().and_then(|folder| path::absolute(folder).ok());
        let own = [Scope::Project, Scope::Local, Scope::User].map(|scope| Some((scope, agent.settings_file(scope)?)));
        for (scope, name) in own.into_iter().flatten().chain(agent.switch_files().iter().copied()) {
            let (list, path) = match (scope, &elsewhere) {
                (Scope::User, Some(folder)) => (&mut moved, folder.join(name)),
                (Scope::User, None) => (&mut usual, home.join(agent.about().home).join(name)),
                _ => (&mut usual, project.join(name)),
            };
            list.push(path.to_string_lossy().into_owned());
        }
    }
    (moved, usual)
}
