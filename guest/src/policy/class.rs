//! Which way is weaker, for each setting, with values spelt as in the ledger.

use std::cmp::Ordering;

use super::{Class, Difference, Enforcement, Step, Threshold, Weight};
use crate::model::verdict::Mode;
use crate::types::names::Named;

pub const ABSENT: &str = "(absent)";
pub const UNSET: &str = "None";

pub const MODE: &str = "mode";
pub const ENFORCEMENT: &str = "enforcement";
pub const EXPIRY: &str = "enforcement_expires_at";
pub const REVERT: &str = "enforcement_revert";
pub const DEFAULT_ROLE: &str = "default_role_enabled";
pub const MEMORY: &str = "approval_memory_seconds";
pub const ROLE: &str = "role";
/// The state of a step-up that blocks instead of asking.
pub const BLOCKING: &str = "blocking";

/// How the values of one kind of `rule_id` rank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Mode,
    Enforcement,
    Expiry,
    Revert,
    Weight,
    /// An egress threshold, or the seconds of approval memory.
    Limit,
    DefaultRole,
    Item,
    Glob,
}

impl Scale {
    pub fn of(id: &str) -> Option<Self> {
        Some(match id {
            MODE => Self::Mode,
            ENFORCEMENT => Self::Enforcement,
            EXPIRY => Self::Expiry,
            REVERT => Self::Revert,
            DEFAULT_ROLE => Self::DefaultRole,
            _ if Weight::parse(id).is_some() => Self::Weight,
            _ if id == MEMORY || Threshold::parse(id).is_some() => Self::Limit,
            _ if id.starts_with("item:") => Self::Item,
            _ if id.starts_with("file:") => Self::Glob,
            _ => return None,
        })
    }

    /// A value that cannot be ranked counts as a weakening.
    pub fn class(self, before: &str, after: &str) -> Class {
        match self.strictness(after).zip(self.strictness(before)).map(|(after, before)| after.cmp(&before)) {
            Some(Ordering::Greater) => Class::Strengthen,
            Some(Ordering::Equal) => Class::Neutral,
            Some(Ordering::Less) | None => Class::Weaken,
        }
    }

    pub fn can_rank(self, state: &str) -> bool {
        self.strictness(state).is_some()
    }

    fn strictness(self, state: &str) -> Option<i128> {
        let among = |ranked: &[&str]| ranked.iter().position(|&name| name == state).map(|rank| rank as i128);
        // The bits of floats from zero up sort as the floats do.
        let float = |most: f64| {
            let value = state.parse::<f64>().ok().filter(|value| (0.0..=most).contains(value))?;
            Some(i128::from(value.abs().to_bits()))
        };
        match self {
            Self::Mode => Mode::parse(state).map(|mode| mode as i128),
            Self::Enforcement | Self::Revert => Enforcement::parse(state).map(|state| state as i128),
            Self::Expiry if state == UNSET || state == ABSENT => Some(i128::MIN),
            Self::Expiry => float(f64::MAX).map(|instant| -instant),
            Self::Weight => float(1.0),
            Self::Limit => state.parse::<u64>().ok().map(|limit| -i128::from(limit)),
            Self::DefaultRole => among(&["False", "True"]),
            Self::Item => among(&["disabled", "enabled", BLOCKING]),
            Self::Glob => among(&[ABSENT, "monitor", "enforce"]),
        }
    }
}

impl Step {
    /// Nothing if the value stays.
    pub fn between(rule: impl Into<String>, before: &str, after: &str) -> Option<Self> {
        (before != after).then(|| Self { rule: rule.into(), before: before.to_owned(), after: after.to_owned() })
    }

    /// A setting that is not known counts as a weakening, so that a new one cannot skip the gate.
    pub fn class(&self) -> Class {
        Scale::of(&self.rule).map_or(Class::Weaken, |rule| rule.class(&self.before, &self.after))
    }

    pub fn classed(self, class: Class) -> Difference {
        Difference { field: self.rule, before: self.before, after: self.after, class, causes: Vec::new() }
    }
}

pub fn flag(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

pub fn switch(enabled: bool) -> &'static str {
    if enabled { "enabled" } else { "disabled" }
}

pub fn expiry(expires_at: Option<f64>) -> String {
    expires_at.map_or_else(|| UNSET.to_owned(), crate::syntax::canonical_json::float)
}

pub fn item_rule(id: &str) -> String {
    format!("item:{id}")
}
