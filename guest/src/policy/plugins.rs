//! The enabled plugins. The ledger is their only list, so no edit of a file turns one off.

use super::approved::Approved;
use super::class::ABSENT;
use super::snapshot::Plugin;
use super::{Class, Step};

/// Starts the `rule_id` of a plugin's rows, whose states are digests.
pub const RULE: &str = "plugin:";

pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

pub fn is_digest(state: &str) -> bool {
    state.len() == 64 && state.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// A plugin can only raise a verdict, and new code may raise fewer.
pub fn class(step: &Step) -> Class {
    if step.before == ABSENT { Class::Strengthen } else { Class::Weaken }
}

/// Sorted by name.
pub fn enabled(approved: &Approved) -> Vec<Plugin> {
    let plugin = |(rule, state): (&str, &str)| {
        Some(Plugin { name: rule.strip_prefix(RULE)?.to_owned(), sha256: state.to_owned() })
    };
    approved.iter().filter_map(plugin).collect()
}
