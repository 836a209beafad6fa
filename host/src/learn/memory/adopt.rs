//! Attaching a baseline that a moved repository, a new key or a change of role has left unused.

use anyhow::{Result, ensure};

use super::{active_role, only_match};
use crate::base::entity::EntityId;
use crate::base::error::UserError;
use crate::base::key::Key;
use crate::base::names::NO_ROLE;
use crate::gate::{self, Prompt};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::store::{Store, baselines, merge};

pub struct Adopted {
    pub from: EntityId,
    pub into: EntityId,
    pub total: u64,
}

/// Adds all that an entity has learned to the one that live calls use, once the strongest enrolled
/// factor is given. `prefix` starts the entity's id.
pub fn adopt(repository: &Repository, prefix: &str, prompt: &mut dyn Prompt) -> Result<Adopted> {
    let listed = Store::read(repository, baselines::list)?.unwrap_or_default();
    let from = only_match(listed.into_iter().map(|listed| listed.entity).collect(), prefix)?;
    let role = active_role(repository)?.unwrap_or_else(|| NO_ROLE.to_owned());
    let mut sandbox = Sandbox::new(Some(&Key::load_or_create()?))?;
    let into = sandbox.entity_id(&role, &repository.root_text())?;
    ensure!(from != into, UserError::new("live calls use that baseline already"));
    let total = gate::recorded(repository, "memory adopt", [from.shown(), into.shown()], prompt, |db| {
        merge::entities(db, &from, &into, &role, &mut |base, added, removed| {
            sandbox.combine_volumes(base, added, removed)
        })?;
        Ok(sandbox.describe(&baselines::counts(db, &into)?)?.total)
    })?;
    Ok(Adopted { from, into, total })
}
