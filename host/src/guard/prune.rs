//! Shortening the decision log.

use anyhow::Result;

use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::seals::{self, Turn};
use crate::stamp::Stamp;
use crate::store::{Store, decisions};

/// Deletes the resolved decisions from before `cutoff`, then all but the newest `most`, and
/// returns the two counts. Their hashes stay in the chain.
pub fn prune_log(
    repository: &Repository,
    cutoff: Option<Stamp>,
    most: Option<u64>,
    dry_run: bool,
) -> Result<(usize, usize)> {
    let (too_old, too_many) = Store::read(repository, |db| decisions::prunable(db, cutoff, most))?.unwrap_or_default();
    if !dry_run && too_old.len() + too_many.len() > 0 {
        let mut sandbox = Sandbox::new(None)?;
        let anchor = Turn::take(repository, &mut sandbox)?.anchor;
        let ids = [too_old.as_slice(), &too_many].concat();
        let head = Store::open(repository)?.write(|db| seals::decisions::prune(db, &mut sandbox, &anchor, &ids))?;
        seals::decisions::anchor(repository, &mut sandbox, &head)?;
    }
    Ok((too_old.len(), too_many.len()))
}
