//! Putting on the ledger when hooks come and go, so that the timeline claims no policy that was not enforced.

use anyhow::Result;

use super::record::Record;
use super::{Change, Reach, SettingsFile, is_set_up};
use crate::agents::settings::Scope;
use crate::audit::hooks::{self, Change as Event};
use crate::gate::{self, Factor, Method, Prompt};
use crate::hook::sessions;
use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::store::Store;

/// Writes a change that puts hooks in place.
pub fn install(change: &Change) -> Result<()> {
    let file = &change.file;
    // What was missing until now is a gap, even though it ends here.
    if is_missing(file) {
        in_each_repository(file, |repository| note(file, change.after, repository, Some(Event::FoundMissing)))?;
    }
    change.write()?;
    in_each_repository(file, |repository| note(file, change.after, repository, None))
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
    for Change { file, before, .. } in weakening {
        in_each_repository(file, |repository| note(file, *before, repository, Some(Event::Removed(method))))?;
    }
    changes.iter().try_for_each(Change::write)?;
    // A fallback that stays may have stopped acting here, or begun to.
    let mut fallbacks = recorded(repository).filter(|file| has_record(repository) && file.reach() == Reach::Fallback);
    fallbacks.try_for_each(|file| note_state(&file, repository, Event::Removed(method)))
}

/// Notes the hooks that were taken out, or put back, by other means.
pub fn catch_up(repository: &Repository) -> Result<()> {
    let mut files = recorded(repository).filter(|_| has_record(repository));
    files.try_for_each(|file| note_state(&file, repository, Event::FoundMissing))
}

/// The files that have lost our hooks by no uninstall.
pub fn missing(repository: &Repository) -> impl Iterator<Item = SettingsFile> {
    recorded(repository).filter(|file| file.reach() == Reach::Nowhere)
}

fn is_missing(file: &SettingsFile) -> bool {
    missing(&file.repository).any(|missing| missing.path == file.path)
}

fn recorded(repository: &Repository) -> impl Iterator<Item = SettingsFile> {
    let record = Record::read().unwrap_or_default();
    SettingsFile::all(repository).into_iter().filter(move |file| record.program(&file.path).is_some())
}

fn has_record(repository: &Repository) -> bool {
    Store::reader(repository).is_ok_and(|store| store.is_some())
}

/// Notes whether a file's hooks act in a repository now. `loss` is how to tell that they do not.
fn note_state(file: &SettingsFile, repository: &Repository, loss: Event) -> Result<()> {
    let reach = file.reach();
    let acts = reach == Reach::Everywhere || (reach == Reach::Fallback && is_set_up(file.agent, repository));
    note(file, reach, repository, (!acts).then_some(loss))
}

/// Notes a `loss` of hooks, or else that they are in place. A fallback is no news where it never acted.
fn note(file: &SettingsFile, reach: Reach, repository: &Repository, loss: Option<Event>) -> Result<()> {
    let agent = file.agent.about().name;
    if reach == Reach::Fallback
        && !is_set_up(file.agent, repository)
        && (loss.is_none() || !hooks::is_on_record(repository, agent, &file.path)?)
    {
        return Ok(());
    }
    hooks::record(repository, agent, &file.path, loss.unwrap_or(Event::Installed))
}

/// The user's settings concern every repository that sessions have begun in, and start a record in none.
fn in_each_repository(file: &SettingsFile, work: impl Fn(&Repository) -> Result<()>) -> Result<()> {
    if file.scope == Scope::User {
        // One that cannot be written must not hold up the rest. Its next session catches up.
        sessions::repositories()?.iter().filter(|it| has_record(it)).for_each(|repository| drop(work(repository)));
    }
    if file.scope != Scope::User || has_record(&file.repository) { work(&file.repository) } else { Ok(()) }
}
