//! Putting on the ledger when hooks come and go, so that the timeline claims no policy that was not enforced.

use anyhow::Result;

use super::record::Record;
use super::{Change, Reach, SettingsFile};
use crate::agents::settings::Scope;
use crate::audit::hooks::{self, Change as Event};
use crate::gate::{self, Factor, Method, Prompt};
use crate::hook::sessions;
use crate::repository::Repository;
use crate::sandbox::Sandbox;

/// Writes a change that puts hooks in place.
pub fn install(change: &Change) -> Result<()> {
    // What was missing until now is a gap, even though it ends here.
    if is_missing(&change.file, &Record::read().unwrap_or_default()) {
        tell(&change.file, Event::FoundMissing)?;
    }
    change.write()?;
    tell(&change.file, Event::Installed)
}

/// Writes changes that take hooks out, once they have passed the gate, if a factor is enrolled.
pub fn uninstall(changes: &[Change], repository: &Repository, prompt: &mut dyn Prompt) -> Result<()> {
    let record = Record::read().unwrap_or_default();
    // A fallback acts for a project on the record's word alone.
    let weakens = |change: &&Change| change.after < change.before || is_missing(&change.file, &record);
    let weakened: Vec<&SettingsFile> = changes.iter().filter(weakens).map(|change| &change.file).collect();
    let step =
        |file: &&SettingsFile| Event::Removed(Method::Logged).step(repository, file.agent.about().name, &file.path);
    let steps: Vec<_> = weakened.iter().map(step).collect();
    let method = match Factor::strongest() {
        Some(_) if !steps.is_empty() => {
            let on_record = if repository.state_dir().exists() {
                repository
            } else {
                &Repository::outside(repository.worktree().to_owned())?
            };
            gate::approve(on_record, &mut Sandbox::new(None)?, &steps, "doberman uninstall-hooks", prompt)?
        }
        _ => Method::Logged,
    };
    // The row comes first: after a crash in between, it claims less protection than there was.
    weakened.into_iter().try_for_each(|file| tell(file, Event::Removed(method)))?;
    changes.iter().try_for_each(Change::write)
}

/// Notes the hooks that were taken out, or put back, by other means.
pub fn catch_up(repository: &Repository) -> Result<()> {
    let record = Record::read().unwrap_or_default();
    for file in SettingsFile::all(repository).iter().filter(|file| record.program(&file.path).is_some()) {
        if repository.state_dir().exists() {
            let event = if file.reach() == Reach::Nowhere { Event::FoundMissing } else { Event::Installed };
            hooks::record(repository, file.agent.about().name, &file.path, event)?;
        }
    }
    Ok(())
}

fn is_missing(file: &SettingsFile, record: &Record) -> bool {
    record.program(&file.path).is_some() && file.reach() == Reach::Nowhere
}

/// The user's settings concern every repository that sessions have begun in, and leave no state in any other.
fn tell(file: &SettingsFile, event: Event) -> Result<()> {
    let record = |repository: &Repository| hooks::record(repository, file.agent.about().name, &file.path, event);
    if file.scope != Scope::User {
        return record(&file.repository);
    }
    let has_state = |repository: &&Repository| repository.state_dir().is_dir();
    // One repository that cannot be written must not hold up the rest. Its next `doctor` catches up.
    sessions::repositories()?.iter().filter(has_state).for_each(|repository| drop(record(repository)));
    [&file.repository].into_iter().filter(has_state).try_for_each(record)
}
