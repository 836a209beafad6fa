//! Wiring Doberman into the agents' settings.
//!
//! No agent loads a project's hooks in all of that project's sessions. So a project's install has a fallback,
//! in a file that the agent does load in subfolders and worktrees.

mod edit;
pub mod file;
pub mod marketplace;
pub mod program;
pub mod record;
mod system;
mod toml;
pub mod trail;

use std::path::Path;

use anyhow::Result;
use file::main_worktree;
pub use file::{Change, Reach, SettingsFile};
use record::Record;

use super::Agent;
use super::settings::{Scope, Source};
use crate::agents;
use crate::state::Repository;

/// The changes that put an agent's hooks in place.
pub fn installing(agent: &'static dyn Agent, scope: Scope, repository: &Repository) -> Result<Vec<Change>> {
    let file = SettingsFile::new(agent, scope, repository)?;
    let mut changes = vec![file.change_to(Reach::Everywhere)?];
    if let Some(fallback) = fallback_of(&file)? {
        let least = if fallback.scope == Scope::User { Reach::Fallback } else { Reach::Everywhere };
        changes.push(fallback.change_to(fallback.reach().max(least))?);
    }
    Ok(changes)
}

/// The changes that take them out. The user's settings keep a fallback while some project relies on it.
pub fn uninstalling(agent: &'static dyn Agent, scope: Scope, repository: &Repository) -> Result<Vec<Change>> {
    let file = SettingsFile::new(agent, scope, repository)?;
    let is_relied_on = || {
        let relies = |top: &Path| top != repository.worktree() || scope != Scope::Project;
        let record = Record::read().unwrap_or_default();
        projects(agent, &record).any(|top| relies(top) && agent.fallback(top) == Some(Scope::User))
    };
    let stays_as_fallback = scope == Scope::User && file.reach() == Reach::Everywhere && is_relied_on();
    let mut changes = vec![file.change_to(if stays_as_fallback { Reach::Fallback } else { Reach::Nowhere })?];
    let goes_too = |fallback: &SettingsFile| match fallback.scope {
        Scope::User => fallback.reach() == Reach::Fallback && !is_relied_on(),
        _ => fallback.reach() != Reach::Nowhere,
    };
    if let Some(fallback) = fallback_of(&file)?.filter(goes_too) {
        changes.push(fallback.change_to(Reach::Nowhere)?);
    }
    Ok(changes)
}

/// Whether a fallback hook acts in a repository: its own settings have our hooks, or lost them by no uninstall.
pub fn is_set_up(agent: &dyn Agent, repository: &Repository) -> bool {
    let files = [repository.worktree(), main_worktree(repository)].map(|top| agent.settings_path(Scope::Project, top));
    let record = Record::read().unwrap_or_default();
    // The worktrees of a bare clone have no main one to look at.
    let is_sibling =
        |top: &Path| Repository::around(top).ok().flatten().is_some_and(|it| it.root() == repository.root());
    files.iter().flatten().any(|file| record.program(file).is_some())
        || (main_worktree(repository) != repository.root() && projects(agent, &record).any(is_sibling))
        || files.into_iter().flatten().any(|file| {
            // In the home folder, a project's settings are the user's.
            file::reach(agent, &Source::read(file, agent.about().syntax).settings) == Reach::Everywhere
        })
}

/// The agents that this user has, or that the repository has settings for.
pub fn detect(repository: &Repository) -> Vec<&'static dyn Agent> {
    let is_present = |agent: &&dyn Agent| {
        let name = agent.about().name;
        agent.user_folder().is_some_and(|folder| folder.is_dir())
            || repository.worktree().join(format!(".{name}")).is_dir()
            // Other programs are called `pi` too.
            || (name != "pi" && program::on_path(name).is_some())
    };
    agents::ALL.into_iter().filter(is_present).collect()
}

/// The folders whose own settings this user has put an agent's hooks in, and that still have them.
fn projects<'a>(agent: &dyn Agent, record: &'a Record) -> impl Iterator<Item = &'a Path> {
    let name = Path::new(agent.settings_file(Scope::Project).unwrap_or_default());
    let users = agent.settings_path(Scope::User, name);
    let files =
        record.files().filter(move |file| file.ends_with(name) && Some(*file) != users.as_deref() && file.exists());
    files.filter_map(|file| file.ancestors().nth(name.components().count()))
}

fn fallback_of(file: &SettingsFile) -> Result<Option<SettingsFile>> {
    let scope = file.agent.fallback(main_worktree(&file.repository)).filter(|_| file.scope == Scope::Project);
    let fallback = scope.map(|scope| SettingsFile::new(file.agent, scope, &file.repository)).transpose()?;
    Ok(fallback.filter(|fallback| fallback.path != file.path))
}
