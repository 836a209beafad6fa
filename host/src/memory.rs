//! Looking at, undoing, resetting and pruning what a repository has learned.

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use crate::error::UserError;
use crate::gate::{self, Factor, Method, Prompt};
use crate::key::Key;
use crate::policy::ledger::{self, Attempt};
use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::sandbox::wit::baselines::Profile;
use crate::seals::Turn;
use crate::stamp::Stamp;
use crate::store::baselines::{self, Listed};
use crate::store::{EntityId, Store, seeds};
use crate::{platform, policy};

/// The role of live calls while no role is active.
pub const NO_ROLE: &str = "unknown";

pub struct Baseline {
    pub listed: Listed,
    pub profile: Profile,
    pub reach: Reach,
}

/// Whether live calls use a baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Live,
    /// They would, if its role were the active one.
    OtherRole,
    /// It was learned in another folder, or under another key.
    Orphaned,
}

pub struct Pruned {
    pub entities: usize,
    pub rows: usize,
}

/// The name of the active role, if there is one.
pub fn active_role(repository: &Repository) -> Result<Option<String>> {
    let in_force = policy::in_force(&mut policy::sandbox()?, repository, None, Stamp::now())?;
    Ok(in_force.resolved.policy.role.map(|role| role.name))
}

/// Every baseline, oldest first.
pub fn show(repository: &Repository) -> Result<Vec<Baseline>> {
    let listed = Store::read(repository, |db| {
        let mut sandbox = Sandbox::new(Some(&Key::load_or_draft()?))?;
        let live = sandbox.entity_id(active_role(repository)?.as_deref().unwrap_or(NO_ROLE), repository)?;
        let mut shown = Vec::new();
        for listed in baselines::list(db)? {
            let of_its_role = sandbox.entity_id(listed.role.as_deref().unwrap_or_default(), repository)?;
            let reach = match &listed.entity {
                entity if *entity == live => Reach::Live,
                entity if *entity == of_its_role => Reach::OtherRole,
                _ => Reach::Orphaned,
            };
            shown.push(Baseline { profile: sandbox.describe(&baselines::counts(db, &listed.entity)?)?, listed, reach });
        }
        Ok(shown)
    })?;
    Ok(listed.unwrap_or_default())
}

/// Takes back the latest seed exactly, and returns its record.
pub fn undo(repository: &Repository) -> Result<seeds::Seed> {
    let no_seed = || UserError::new("there is no seed to undo");
    Store::read(repository, seeds::latest)?.flatten().ok_or_else(no_seed)?;
    let mut store = Store::open(repository)?;
    let _turn = platform::lock_dir(&repository.state_dir())?;
    store.write(|db| {
        let seed = seeds::latest(db)?.ok_or_else(no_seed)?;
        let changed = seed.entities.iter().filter(|entity| entity.has_changed_since);
        let changed: Vec<&str> = changed.map(|changed| changed.entity.shown()).collect();
        ensure!(
            changed.is_empty(),
            UserError::new(format!(
                "undo refused - {} learned more after the seed of {}; nothing changed",
                changed.join(", "),
                seed.stamp
            ))
            .hint(format!(
                "to forget the seed along with the rest, run `doberman memory reset --entity {}`",
                changed[0]
            ))
        );
        seeds::restore(db, &seed)?;
        Ok(seed)
    })
}

/// Forgets every entity, or the one whose id starts with `entity`, once the strongest enrolled
/// factor is given. Returns the number of rows deleted.
pub fn reset(repository: &Repository, entity: Option<&str>, prompt: &mut dyn Prompt) -> Result<usize> {
    ensure!(
        Factor::strongest().is_some(),
        UserError::new(
            "resetting memory requires an enrolled possession factor - run `doberman 2fa setup` or `doberman password set` first"
        )
    );
    let failed = "memory reset failed";
    let entities = |db: &Connection| -> Result<Vec<EntityId>> {
        Ok(baselines::staleness(db, Stamp::now())?.into_keys().collect())
    };
    let chosen = match entity {
        Some(prefix) => {
            Some(only_match(Store::read(repository, entities).context(failed)?.unwrap_or_default(), prefix)?)
        }
        None => None,
    };
    gate::ask_factor("resetting learned memory", prompt)
        .map_err(|denial| UserError::new("memory reset denied (denied); unchanged").hint(denial.to_string()))?;

    let (scope, mut rows) = (reset_scope(entity), 0);
    let forget = |db: &Connection| {
        for entity in chosen.map_or_else(|| entities(db), |chosen| Ok(vec![chosen]))? {
            rows += baselines::forget(db, &entity)?;
        }
        let reason = format!("doberman memory reset ({scope}, {rows} row(s))");
        Ok(Some(Attempt::neutral("memory.reset", "present", &format!("cleared:{scope}"), &reason, Method::Auto)))
    };
    let mut sandbox = Sandbox::new(None)?;
    Turn::take(repository, &mut sandbox)
        .and_then(|mut turn| ledger::append_after(&mut turn, forget))
        .context(failed)?;
    Ok(rows)
}

pub fn reset_scope(entity: Option<&str>) -> &'static str {
    if entity.is_some() { "one entity" } else { "all entities" }
}

fn only_match(mut entities: Vec<EntityId>, given: &str) -> Result<EntityId, UserError> {
    // Ids are shown cut short, with dots.
    let prefix = given.trim_end_matches('.');
    entities.retain(|entity| entity.as_str().starts_with(prefix) && prefix.starts_with(entity.shown()));
    match <[EntityId; 1]>::try_from(entities) {
        Ok([entity]) => Ok(entity),
        Err(found) => Err(UserError::new(format!("--entity fits {} entities; unchanged", found.len()))
            .hint("give 12 or more characters of an id that `doberman memory show` lists")),
    }
}

/// Forgets every entity that nothing has touched since `cutoff`.
pub fn prune(repository: &Repository, cutoff: Stamp) -> Result<Pruned> {
    Store::open(repository)?.write(|db| {
        let mut pruned = Pruned { entities: 0, rows: 0 };
        for (entity, _) in baselines::staleness(db, cutoff)?.iter().filter(|&(_, &is_stale)| is_stale) {
            pruned.entities += 1;
            pruned.rows += baselines::forget(db, entity)?;
        }
        Ok(pruned)
    })
}
