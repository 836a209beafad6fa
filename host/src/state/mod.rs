//! Where a user's record of a repository lives, and how it outlasts what happens to the checkout.
//!
//! The databases lie in `.doberman/`, a pair for each key, and the user's own folder has a copy. Readers work out
//! where the record is and change nothing. The first writer after an event puts it in place.

pub(crate) mod copy;
mod location;
pub(crate) mod migration;
mod plan;
mod project;
pub(crate) mod settle;
mod transfer;
pub(crate) mod view;

use anyhow::Result;
pub use location::{Database, Location};

use crate::policy;
use crate::repository::Repository;
use crate::stamp::Stamp;
use crate::store::Store;

/// Anchors all that is on record, and brings the per-user copy up to date. Call it as a session starts or ends.
/// It leaves a repository that has no record as it is.
pub fn save(repository: &Repository) -> Result<()> {
    if Store::reader(repository)?.is_none() {
        return Ok(());
    }
    repository.settle()?;
    let (mut sandbox, store) = (policy::sandbox()?, Store::reader(repository)?);
    let mut in_force = policy::in_force(&mut sandbox, repository, store.as_ref(), Stamp::now())?;
    in_force.record_and_seal(&mut sandbox, repository, store.as_ref())
}
