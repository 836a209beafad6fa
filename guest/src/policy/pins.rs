//! What came into force through a file, with no approval. It is a floor from then on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layers::team::TeamPins;
use super::role::Role;

/// The host keeps its text in the anchor. Whoever wrote that, it can only tighten.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    pub role: Option<Role>,
    /// By `rule_id`, spelt as in the ledger.
    pub settings: BTreeMap<String, String>,
    pub team: TeamPins,
}

impl Pins {
    pub fn parse(text: &str) -> Self {
        if text.is_empty() { Self::default() } else { serde_json::from_str(text).unwrap_or_default() }
    }

    pub fn text(&self) -> String {
        if *self == Self::default() { String::new() } else { crate::syntax::canonical_json::of_sorted(self) }
    }
}
