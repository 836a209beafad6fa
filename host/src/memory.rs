//! Looking at, undoing and pruning what a repository has learned.

use anyhow::{Result, ensure};

use crate::error::UserError;
use crate::key::Key;
use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::sandbox::wit::baselines::Profile;
use crate::stamp::Stamp;
use crate::store::baselines::{self, Listed};
use crate::store::{Store, seeds};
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
