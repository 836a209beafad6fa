//! What the ledger has approved: the floors, and the proof that the dial needs.

use std::collections::BTreeMap;

use serde_json::Value;

use super::class::{self, ABSENT, DEFAULT_ROLE, ENFORCEMENT, EXPIRY, MEMORY, MODE, REVERT, Rule, UNSET};
use super::document::{Document, ENFORCE};
use super::snapshot::Held;
use super::{Approval, Class, Enforcement, Item, Threshold, Weight, plugins};
use crate::names::Named;

/// Each setting's approved value.
pub struct Approved(BTreeMap<String, String>);

impl Approved {
    pub fn fold(approvals: &[Approval]) -> Self {
        let mut approved = Self(BTreeMap::new());
        for Approval { rule: id, state, trusted } in approvals {
            // The Python release's proxy has adjusted this weight, so the floor no longer describes it.
            if let Some(weight) = id.strip_prefix("pref.").filter(|&name| *trusted && Weight::parse(name).is_some()) {
                approved.0.remove(weight);
            }
            if id.strip_prefix(plugins::RULE).is_some_and(plugins::is_name) {
                approved.switch_plugin(id, state, *trusted);
                continue;
            }
            let Some(rule) = Rule::of(id).filter(|&rule| rule != Rule::Glob && rule.can_rank(state)) else {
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

    fn is_tightened(&self, rule: Rule, id: &str, state: &str) -> bool {
        let strictest = match rule {
            Rule::Enforcement | Rule::Revert => ENFORCE,
            Rule::Item => class::switch(true),
            _ => state,
        };
        let present = if rule == Rule::Expiry { self.expiry() } else { self.get(id).unwrap_or(strictest) };
        rule.class(present, state) != Class::Weaken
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

    /// The floors that `document` falls below.
    pub fn held(&self, document: &Document) -> Held {
        let mut held = Held::default();
        let mode = held.mode(document);
        self.hold(&mut held, MODE, mode.name(), |floor| Some(floor.into()));
        // While the document sets no weights, they follow the mode that is acted on.
        for (weight, value) in Weight::ALL.iter().zip(held.weights(document)) {
            self.hold(&mut held, weight.name(), &value.to_string(), |floor| floor.parse::<f64>().ok().map(Into::into));
        }
        let thresholds = Threshold::ALL.iter().map(|threshold| threshold.name()).zip(document.thresholds());
        for (rule, value) in thresholds.chain([(MEMORY, document.memory_seconds().into())]) {
            self.hold(&mut held, rule, &value.to_string(), |floor| floor.parse::<u64>().ok().map(Into::into));
        }
        self.hold(&mut held, DEFAULT_ROLE, class::flag(document.default_role_enabled), |_| Some(true.into()));
        for &item in Item::ALL.iter().filter(|&&item| document.turns_off(item)) {
            let rule = class::item_rule(item.name());
            if self.get(&rule) != Some(class::switch(false)) {
                held.0.insert(rule, true.into());
            }
        }
        held
    }

    fn hold(&self, held: &mut Held, id: &str, value: &str, typed: fn(&str) -> Option<Value>) {
        let is_above = |floor: &&str| Rule::of(id).is_some_and(|rule| rule.class(floor, value) == Class::Weaken);
        held.0.extend(self.get(id).filter(is_above).and_then(typed).map(|floor| (id.to_owned(), floor)));
    }
}
