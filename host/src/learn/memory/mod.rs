//! Looking at, undoing, resetting and pruning what a repository has learned.

mod adopt;
mod forget;
mod undo;

use std::collections::BTreeSet;

pub use adopt::{Adopted, adopt};
use anyhow::{Context, Result, ensure};
pub use forget::forget;
use rusqlite::Connection;
pub use undo::undo;

use crate::base::entity::EntityId;
use crate::base::error::UserError;
use crate::base::names::NO_ROLE;
use crate::base::stamp::Stamp;
pub use crate::base::wit::actions::ShapeKind;
use crate::base::wit::baselines::Profile;
pub use crate::base::wit::baselines::{Component, Count, Part, ShapeCount};
use crate::base::wit::settings::Policy;
use crate::gate::{self, Factor, Prompt};
use crate::policy;
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::Turn;
use crate::state::store::baselines::{self, Listed};
pub use crate::state::store::baselines::{TABLES, kind};
use crate::state::store::summary::Summary;
use crate::state::store::{Store, shapes};

pub struct Baseline {
    pub listed: Listed,
    pub profile: Profile,
    pub shapes: Vec<ShapeCount>,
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

#[derive(Default)]
pub struct Pruned {
    pub entities: usize,
    pub rows: usize,
}

/// The name of the active role, if there is one.
pub fn active_role(repository: &Repository) -> Result<Option<String>> {
    let in_force = policy::in_force(&mut policy::sandbox()?, repository, None, Stamp::now())?;
    Ok(in_force.resolved.policy.roles().next().map(|(_, role)| role.name.clone()))
}

/// Every baseline, oldest first.
pub fn show(repository: &Repository) -> Result<Vec<Baseline>> {
    let listed = Store::read(repository, |db| {
        let mut sandbox = policy::sandbox()?;
        let in_force = policy::in_force(&mut sandbox, repository, Some(db), Stamp::now())?;
        let surveyed = survey(db, &mut sandbox, repository, &in_force.resolved.policy)?;
        let described = |(listed, reach): (Listed, Reach)| {
            let profile = sandbox.describe(&baselines::counts(db, &listed.entity)?)?;
            Ok(Baseline { profile, shapes: shapes::list(db, &listed.entity)?, listed, reach })
        };
        surveyed.into_iter().map(described).collect()
    })?;
    Ok(listed.unwrap_or_default())
}

/// Every baseline, and whether live calls use it. Without a key, every baseline is orphaned.
pub(crate) fn survey(
    db: &Connection,
    sandbox: &mut Sandbox,
    repository: &Repository,
    policy: &Policy,
) -> Result<Vec<(Listed, Reach)>> {
    let mut shown = Vec::new();
    for listed in baselines::list(db)? {
        let mut is_of = |role: &str| {
            Ok::<_, anyhow::Error>(
                sandbox.key().is_some() && sandbox.entity_id(role, &repository.root_text())? == listed.entity,
            )
        };
        let reach = if is_of(policy.role_name())? {
            Reach::Live
        } else if is_of(listed.role.as_deref().unwrap_or_default())? {
            Reach::OtherRole
        } else {
            Reach::Orphaned
        };
        shown.push((listed, reach));
    }
    Ok(shown)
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
    let chosen = match entity {
        Some(prefix) => {
            Some(only_match(Store::read(repository, baselines::entities).context(failed)?.unwrap_or_default(), prefix)?)
        }
        None => None,
    };
    gate::ask_factor("resetting learned memory", prompt)
        .map_err(|denial| UserError::new("memory reset denied (denied); unchanged").hint(denial.to_string()))?;

    let (scope, mut rows) = (reset_scope(entity), 0);
    let forget = |db: &Connection| {
        rows = chosen.map_or_else(|| baselines::forget_all(db), |entity| baselines::forget(db, &entity))?;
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
        Err(found) => Err(UserError::new(format!("that id fits {} entities; unchanged", found.len()))
            .hint("give 12 or more characters of an id that `doberman memory show` lists")),
    }
}

/// Forgets every entity that nothing has touched since `cutoff`. Forgetting the one that live calls use is a reset,
/// so it goes on the ledger, and needs the strongest factor if one is enrolled.
pub fn prune(repository: &Repository, cutoff: Stamp, prompt: &mut dyn Prompt) -> Result<Pruned> {
    let stale = |db: &Connection| -> Result<BTreeSet<EntityId>> {
        let check =
            |entity| baselines::is_stale(db, &entity, cutoff).map(|is_stale| is_stale.then_some(entity)).transpose();
        baselines::entities(db)?.into_iter().filter_map(check).collect()
    };
    let Some(found) = Store::read(repository, stale)? else {
        return Ok(Pruned::default());
    };
    let (role, mut sandbox) = (active_role(repository)?, policy::sandbox()?);
    let live =
        sandbox.key().is_some().then(|| sandbox.entity_id(role.as_deref().unwrap_or(NO_ROLE), &repository.root_text()));
    let mut pruned = Pruned::default();
    let mut forget = |db: &Connection| {
        for entity in stale(db)?.intersection(&found) {
            pruned.entities += 1;
            pruned.rows += baselines::forget(db, entity)?;
        }
        Ok(())
    };
    let states = ["present", "cleared:the live entity"];
    if !live.transpose()?.is_some_and(|live| found.contains(&live)) {
        Store::open(repository)?.write(|db| forget(db))?;
    } else if Factor::strongest().is_some() {
        prompt.tell("The baseline that live calls use is among the stale ones.");
        gate::recorded(repository, "memory prune", states, prompt, forget)?;
    } else {
        let attempt = Attempt::neutral("memory.prune", states[0], states[1], "doberman memory prune", Method::Logged);
        ledger::append_after(&mut Turn::take(repository, &mut sandbox)?, |db| forget(db).map(|()| Some(attempt)))?;
    }
    Ok(pruned)
}

pub fn summary(repository: &Repository) -> Result<Summary> {
    Ok(Store::read(repository, Summary::read)?.unwrap_or_default())
}
