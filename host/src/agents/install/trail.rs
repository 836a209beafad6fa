//! Putting on the ledger when hooks come and go, so that the timeline claims no policy that was not enforced.

use anyhow::Result;

use super::file::main_worktree;
use super::record::Record;
use super::{Change, Reach, SettingsFile, is_set_up};
use crate::agents::sessions;
use crate::agents::settings::{Scope, Start};
use crate::gate::{self, Factor, Prompt};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::hooks::{self, Change as Event};
use crate::state::ledger::Method;
use crate::state::store::Store;

/// Writes one agent's changes that put hooks in place.
pub fn install(changes: &[Change]) -> Result<()> {
    let files = || changes.iter().map(|change| (&change.file, change.after));
    // What was missing until now is a gap, even though it ends here.
    note_everywhere(&Vec::from_iter(files().filter(|(file, _)| is_missing(file))), Event::FoundMissing)?;
    changes.iter().try_for_each(Change::write)?;
    note_everywhere(&Vec::from_iter(files()), Event::Installed)
}

/// Writes changes that take hooks out, once they have passed the gate, if a factor is enrolled.
pub fn uninstall(changes: &[Change], repository: &Repository, prompt: &mut dyn Prompt) -> Result<()> {
    // Forgetting hooks that are missing weakens too, since a fallback acts on the record's word alone.
    let weakening: Vec<&Change> = changes.iter().filter(|it| it.after < it.before || is_missing(&it.file)).collect();
    let step = |Change { file, .. }: &&Change| {
        Event::Removed(Method::Logged).step(repository, file.agent.about().name, &file.path)
    };
    let method = match Factor::strongest() {
        Some(_) if !weakening.is_empty() => {
            // A denial is recorded too, and must leave no state in a folder that has none.
            let outside = Repository::outside(repository.worktree().to_owned())?;
            let on_record = if has_record(repository) { repository } else { &outside };
            let steps: Vec<_> = weakening.iter().map(step).collect();
            gate::approve(on_record, &mut Sandbox::new(None)?, &steps, "doberman uninstall-hooks", prompt)?
        }
        _ => Method::Logged,
    };
    // The rows come first: after a crash in between, they claim less protection than there was.
    note_everywhere(&Vec::from_iter(weakening.iter().map(|it| (&it.file, it.before))), Event::Removed(method))?;
    changes.iter().try_for_each(Change::write)?;
    // A fallback that stays may have stopped acting here, or begun to.
    let mut fallbacks = recorded(repository).filter(|file| file.reach() == Reach::Fallback && has_record(repository));
    fallbacks.try_for_each(|file| note_state(&file, repository, Event::Removed(method)))
}

/// Notes the hooks that were taken out, switched off or put back by other means.
pub fn catch_up(repository: &Repository) -> Result<()> {
    if !has_record(repository) {
        return Ok(());
    }
    recorded(repository).try_for_each(|file| note_state(&file, repository, Event::FoundMissing))
}

/// The files that have lost our hooks by no uninstall.
pub fn missing(repository: &Repository) -> impl Iterator<Item = SettingsFile> {
    recorded(repository).filter(|file| file.reach() == Reach::Nowhere)
}

fn is_missing(file: &SettingsFile) -> bool {
    file.reach() == Reach::Nowhere && recorded(&file.repository).any(|recorded| recorded.path == file.path)
}

/// The files that should have our hooks. The user's record knows them by path, and only the ledger follows a move.
fn recorded(repository: &Repository) -> impl Iterator<Item = SettingsFile> {
    let (record, files) = (Record::read().unwrap_or_default(), SettingsFile::all(repository));
    let named: Vec<_> = files.iter().map(|file| (file.agent.about().name, file.path.as_path())).collect();
    let mut on_ledger = hooks::are_installed(repository, &named).unwrap_or_default().into_iter();
    files.into_iter().filter(move |file| {
        (on_ledger.next() == Some(true) && file.scope != Scope::User)
            || record.program(&file.path).is_some()
            || (file.scope == Scope::System && file.reach() != Reach::Nowhere)
    })
}

fn has_record(repository: &Repository) -> bool {
    Store::reader(repository).is_ok_and(|store| store.is_some())
}

/// Notes whether a file's hooks act in a repository now. `loss` is how to tell that they do not.
fn note_state(file: &SettingsFile, repository: &Repository, loss: Event) -> Result<()> {
    let reach = file.reach();
    let acts = reach == Reach::Everywhere || (reach == Reach::Fallback && is_set_up(file.agent, repository));
    let (worktree, main) = (repository.worktree(), main_worktree(repository));
    let sources = file.agent.sources(&Start { folder: worktree, worktree, main });
    let is_off = sources.iter().any(|source| source.path == file.path && source.is_off);
    note([(file, reach)], repository, if acts && !is_off { Event::Installed } else { loss })
}

/// A file, and the reach of the hooks that an event is about.
type Hooked<'a> = (&'a SettingsFile, Reach);

/// Notes an event in one agent's files. A fallback is no news where it never acted.
fn note<'a>(files: impl IntoIterator<Item = Hooked<'a>>, repository: &Repository, event: Event) -> Result<()> {
    let (mut agent, mut paths) = ("", Vec::new());
    for (file, reach) in files {
        agent = file.agent.about().name;
        if reach != Reach::Fallback
            || is_set_up(file.agent, repository)
            || (!matches!(event, Event::Installed)
                && hooks::are_installed(repository, &[(agent, &file.path)])? == [true])
        {
            paths.push(file.path.as_path());
        }
    }
    hooks::record(repository, agent, &paths, event)
}

/// The user's and the managed settings concern every repository that sessions have begun in, and start a record in none.
fn note_everywhere(files: &[Hooked], event: Event) -> Result<()> {
    let Some((SettingsFile { repository, scope, .. }, _)) = files.first() else {
        return Ok(());
    };
    // Under `sudo`, the folder that this runs in is likely to be another user's.
    if matches!(scope, Scope::Project | Scope::Local) || (*scope == Scope::User && has_record(repository)) {
        note(files.iter().copied(), repository, event)?;
    }
    let users = || files.iter().copied().filter(|(file, _)| matches!(file.scope, Scope::User | Scope::System));
    if users().next().is_some() {
        // One that cannot be written must not hold up the rest. Its next session catches up.
        sessions::repositories()?
            .iter()
            .filter(|it| has_record(it))
            .for_each(|other| drop(note(users(), other, event)));
    }
    Ok(())
}
