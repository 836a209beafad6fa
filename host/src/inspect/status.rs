//! What is going on in a repository: elevations, taint and the latest decisions.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::stamp::Stamp;
use crate::base::terms::OUT_OF_SCOPE_RULE;
use crate::policy::{self, Allowance};
use crate::state::Repository;
use crate::state::lately::Lately;
use crate::state::store::Store;

#[derive(Default, Serialize, JsonSchema)]
pub struct Activity {
    pub elevations: Vec<Elevation>,
    #[serde(flatten)]
    pub lately: Lately,
}

/// An allowance that lets a role reach outside its scope for a while.
#[derive(Serialize, JsonSchema)]
pub struct Elevation {
    pub id: String,
    pub scope_glob: String,
    pub expires_at: String,
    /// Always false.
    single_use: bool,
}

impl Activity {
    pub fn of(repository: &Repository) -> Result<Self> {
        let elevation = |Allowance { id, rule, path, until, .. }| {
            let (scope_glob, expires_at) = path.zip(until).filter(|_| rule == OUT_OF_SCOPE_RULE)?;
            Some(Elevation { id, scope_glob, expires_at, single_use: false })
        };
        let elevations = policy::current(repository)?.policy.allowances.into_iter().filter_map(elevation).collect();
        Ok(Self {
            elevations,
            lately: Store::read(repository, |db| Lately::read(db, Stamp::now()))?.unwrap_or_default(),
        })
    }
}
