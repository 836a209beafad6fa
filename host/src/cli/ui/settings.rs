//! Showing and changing the policy, as several commands do.

use anyhow::Result;

use super::output;
use super::prompt::Terminal;
use crate::base::stamp::Stamp;
use crate::policy::{self, Edit, File, Overview, Policy, change};
use crate::state::Repository;

/// The policy in force, for showing.
pub struct Shown {
    pub policy: Policy,
    pub version: String,
    pub overview: Overview,
    pub document: File,
    pub has_team_file: bool,
}

impl Shown {
    /// Its warnings go to stderr.
    pub fn load(repository: &Repository) -> Result<Self> {
        let mut sandbox = policy::sandbox()?;
        let in_force = policy::in_force(&mut sandbox, repository, None, Stamp::now())?;
        in_force.resolved.warnings.iter().for_each(|warning| output::tell("warning", &warning.message));
        Ok(Self {
            overview: in_force.overview(&mut sandbox)?,
            policy: in_force.resolved.policy,
            version: in_force.resolved.version,
            document: in_force.sources.document,
            has_team_file: in_force.sources.checkouts.iter().any(|checkout| checkout.team != File::Absent),
        })
    }

    /// When enforcement comes back by itself.
    pub fn timer(&self) -> Option<Stamp> {
        self.overview.expires_at.and_then(Stamp::from_unix_seconds)
    }
}

/// Makes one change, through the gate if it weakens. Returns false if there was nothing to change.
pub fn change(repository: &Repository, edit: Edit, reason: &str) -> Result<bool> {
    let saved = change::apply(repository, &[edit], reason, &mut Terminal)?;
    output::warn(&saved.warnings);
    Ok(saved.has_written)
}
