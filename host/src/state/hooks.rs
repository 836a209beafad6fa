//! When an agent's hooks were in place. While they are not, no policy is enforced, whatever the timeline names.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use super::Repository;
use super::ledger::{self, Attempt, Method};
use super::seals::Turn;
use super::store::Store;
use crate::base::names::{HOOKS_INSTALLED, HOOKS_RULE};
use crate::base::wit::policies::{Class, Step};
use crate::os;
use crate::sandbox::Sandbox;

#[derive(Clone, Copy)]
pub enum Change {
    Installed,
    /// With how the gate was passed, which is [`Method::Logged`] where no factor is enrolled.
    Removed(Method),
    /// They were taken out by other means.
    FoundMissing,
}

impl Change {
    /// What the ledger says of it, and what the gate shows. `file` is the agent's settings file.
    pub fn step(self, repository: &Repository, agent: &str, file: &Path) -> Step {
        let in_home = || Some(Path::new("~").join(file.strip_prefix(os::home_dir()?).ok()?));
        let shown = file.strip_prefix(repository.root()).ok().map(Path::to_owned).or_else(in_home);
        let (before, after) = match self {
            Self::Installed => ("(absent)", HOOKS_INSTALLED),
            Self::Removed(_) => (HOOKS_INSTALLED, "removed"),
            Self::FoundMissing => (HOOKS_INSTALLED, "missing"),
        };
        let rule = format!("{HOOKS_RULE}{agent}:{}", shown.as_deref().unwrap_or(file).display());
        Step { rule, before: before.to_owned(), after: after.to_owned() }
    }
}

/// Puts a change to some of an agent's files on the ledger, at once, unless that says as much already.
pub fn record(repository: &Repository, agent: &str, files: &[&Path], change: Change) -> Result<()> {
    let steps: Vec<Step> = files.iter().map(|file| change.step(repository, agent, file)).collect();
    let news = |db: &Connection| -> Result<Vec<Step>> {
        let mut news = Vec::new();
        for step in &steps {
            let state = ledger::newest_state(db, &step.rule)?;
            if state.is_none_or(|state| (state == HOOKS_INSTALLED) != (step.after == HOOKS_INSTALLED)) {
                news.push(step.clone());
            }
        }
        Ok(news)
    };
    if steps.is_empty() || Store::read(repository, news)?.is_some_and(|news| news.is_empty()) {
        return Ok(());
    }
    let (class, reason, method) = match change {
        Change::Installed => (Class::Strengthen, "doberman install-hooks", Method::Auto),
        Change::Removed(method) => (Class::Weaken, "doberman uninstall-hooks", method),
        Change::FoundMissing => (Class::Neutral, "found missing", Method::Logged),
    };
    let attempt =
        |steps: Vec<Step>| (!steps.is_empty()).then(|| Attempt { steps, class, reason: reason.to_owned(), method });
    let mut sandbox = Sandbox::new(None)?;
    ledger::append_after(&mut Turn::take(repository, &mut sandbox)?, |db| news(db).map(attempt)).map(drop)
}

/// Of each agent's file, whether the ledger last said that its hooks are in place.
pub fn are_installed(repository: &Repository, files: &[(&str, &Path)]) -> Result<Vec<bool>> {
    let is_installed = |db: &Connection, &(agent, file): &(&str, &Path)| {
        let rule = Change::Installed.step(repository, agent, file).rule;
        Ok(ledger::newest_state(db, &rule)?.is_some_and(|state| state == HOOKS_INSTALLED))
    };
    let found = Store::read(repository, |db| files.iter().map(|file| is_installed(db, file)).collect())?;
    Ok(found.unwrap_or_else(|| vec![false; files.len()]))
}
