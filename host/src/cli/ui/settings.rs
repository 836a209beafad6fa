//! Showing and changing the policy, as several commands do.

use std::fmt;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::output;
use super::prompt::Terminal;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::policy::{self, Class, Difference, Edit, File, LayerSummary, Overview, Policy, change};
use crate::state::Repository;

/// The policy in force, for showing.
pub struct Shown {
    pub policy: Policy,
    pub version: String,
    pub overview: Overview,
    pub document: File,
}

impl Shown {
    /// Its warnings go to stderr.
    pub fn load(repository: &Repository) -> Result<Self> {
        let mut sandbox = policy::sandbox()?;
        let in_force = policy::in_force(&mut sandbox, repository, None, Stamp::now())?;
        output::warn_about(&in_force.resolved);
        Ok(Self {
            overview: in_force.overview(&mut sandbox)?,
            policy: in_force.resolved.policy,
            version: in_force.resolved.version,
            document: in_force.sources.document,
        })
    }

    /// What a layer sets other than globs, in words.
    pub fn beside_globs(&self, summary: &LayerSummary) -> Vec<String> {
        let allowances = self.policy.allowances.iter().filter(|allowance| allowance.layer == summary.layer).count();
        let parts = [
            summary.mode.map(|mode| format!("mode {}", mode.name())),
            summary.role.as_ref().map(|role| format!("role {role}")),
            (!summary.rules.is_empty()).then(|| format!("{} rule(s)", summary.rules.len())),
            (allowances > 0).then(|| format!("{allowances} allowance(s)")),
            summary.forbids_allowances.then(|| "no allowances by others".to_owned()),
        ];
        parts.into_iter().flatten().collect()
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

/// How one setting differs between two policies.
#[derive(Serialize, JsonSchema)]
pub struct Change<'a> {
    field: &'a str,
    from: &'a str,
    to: &'a str,
    #[schemars(extend("enum" = ["stronger", "weaker", "neutral"]))]
    direction: &'static str,
}

impl<'a> Change<'a> {
    pub fn of(Difference { field, before, after, class, .. }: &'a Difference) -> Self {
        let direction = match class {
            Class::Neutral => "neutral",
            Class::Strengthen => "stronger",
            Class::Weaken => "weaker",
        };
        Self { field, from: before, to: after, direction }
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:8} {}: {} -> {}", self.direction, self.field, self.from, self.to)
    }
}
