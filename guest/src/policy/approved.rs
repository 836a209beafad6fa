//! What the ledger has approved: the settings, and the proof that the dial needs.

use std::collections::BTreeMap;

use super::class::{self, ABSENT, ENFORCEMENT, EXPIRY, REVERT, Scale, UNSET};
use super::document::{BUILT_IN_THRESHOLDS, DEFAULT_MEMORY_SECONDS, Document, ENFORCE};
use super::settings::allow;
use super::{Approval, Class, Enforcement, Layer, Threshold, Weight, plugins};
use crate::model::verdict::Mode;
use crate::types::names::Named;

/// Each setting's approved value.
#[derive(Default)]
pub struct Approved(BTreeMap<String, String>);

impl Approved {
    pub fn fold(approvals: &[Approval]) -> Self {
        let mut approved = Self(BTreeMap::new());
        for Approval { rule: id, state, trusted } in approvals {
            // A migrated ledger may say that a weight was adjusted, but not to what. Its pin holds it from then on.
            if let Some(weight) = id.strip_prefix("pref.").filter(|&name| *trusted && Weight::parse(name).is_some()) {
                approved.0.insert(weight.to_owned(), "0.0".to_owned());
            }
            if id.strip_prefix(plugins::RULE).is_some_and(plugins::is_name) {
                approved.switch_plugin(id, state, *trusted);
                continue;
            }
            if is_grant(id) {
                approved.switch_grant(id, state, *trusted);
                continue;
            }
            let Some(rule) = Scale::of(id).filter(|&rule| rule != Scale::Glob && rule.can_rank(state)) else {
                continue;
            };
            if *trusted || approved.is_tightened(rule, id, state) {
                approved.0.insert(id.clone(), state.clone());
            }
        }
        approved
    }

    fn switch_plugin(&mut self, id: &str, state: &str, trusted: bool) {
        if plugins::is_digest(state) && (trusted || self.get(id).is_none()) {
            self.0.insert(id.to_owned(), state.to_owned());
        } else if state == ABSENT && trusted {
            self.0.remove(id);
        }
    }

    /// Whoever wrote a row, it can take a grant away.
    fn switch_grant(&mut self, id: &str, state: &str, trusted: bool) {
        if state != Mode::Light.name() && allow::Entry::parse(state).is_none() {
            self.0.remove(id);
        } else if trusted {
            self.0.insert(id.to_owned(), state.to_owned());
        }
    }

    fn is_tightened(&self, rule: Scale, id: &str, state: &str) -> bool {
        self.or_default(id).is_some_and(|present| rule.class(&present, state) != Class::Weaken)
    }

    /// A setting's approved value, or else its default. A weight's default depends on the mode, so it has none here.
    pub fn or_default(&self, id: &str) -> Option<String> {
        let default = || {
            Some(match Scale::of(id)? {
                Scale::Mode => Mode::Balanced.name().to_owned(),
                Scale::Enforcement | Scale::Revert => ENFORCE.to_owned(),
                Scale::Expiry => UNSET.to_owned(),
                Scale::Limit => Threshold::parse(id)
                    .map_or(DEFAULT_MEMORY_SECONDS.into(), |threshold| BUILT_IN_THRESHOLDS[threshold as usize])
                    .to_string(),
                Scale::DefaultRole => class::flag(false).to_owned(),
                Scale::Item => class::switch(true).to_owned(),
                Scale::Weight | Scale::Glob => return None,
            })
        };
        self.get(id).map(str::to_owned).or_else(default)
    }

    pub fn into_approvals(self) -> Vec<Approval> {
        self.0.into_iter().map(|(rule, state)| Approval { rule, state, trusted: true }).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(rule, state)| (rule.as_str(), state.as_str()))
    }

    pub fn get(&self, rule: &str) -> Option<&str> {
        self.0.get(rule).map(String::as_str)
    }

    pub fn expiry(&self) -> &str {
        self.get(EXPIRY).filter(|&expiry| expiry != ABSENT).unwrap_or(UNSET)
    }

    /// The state to act on. Nothing if the ledger does not confirm what the document claims.
    pub fn dial(&self, document: &Document, now: f64) -> Option<Enforcement> {
        let claimed = document.claimed_state()?;
        if claimed == Enforcement::Enforce {
            return Some(claimed);
        }
        let revert = document.enforcement_revert.as_deref().unwrap_or(ENFORCE);
        let is_confirmed = self.get(ENFORCEMENT) == Some(claimed.name())
            && self.expiry() == class::expiry(document.enforcement_expires_at)
            && (revert == ENFORCE || self.get(REVERT) == Some(revert));
        is_confirmed.then(|| match document.enforcement_expires_at {
            Some(end) if now >= end && revert == Enforcement::Monitor.name() => Enforcement::Monitor,
            Some(end) if now >= end => Enforcement::Enforce,
            _ => claimed,
        })
    }
}

/// The repository's allowances, and what the team's file loosens.
fn is_grant(id: &str) -> bool {
    let of_team = id.strip_prefix(Layer::Team.name()).and_then(|rest| rest.strip_prefix('.'));
    of_team.unwrap_or(id).starts_with(allow::RULE) || of_team == Some(class::MODE)
}
