//! Reading the decision log.

use anyhow::Result;

pub use crate::base::wit::verdicts::Verdict;
use crate::state::Repository;
pub use crate::state::store::decisions::{Filter, Logged};
use crate::state::store::{Store, decisions};

/// Newest first. A slow reader holds up no hook.
pub fn each(repository: &Repository, filter: Filter, limit: u64, show: impl FnMut(Logged) -> Result<()>) -> Result<()> {
    Store::reader(repository)?.map_or(Ok(()), |db| decisions::each_unhurried(&db, filter, limit, show))
}
