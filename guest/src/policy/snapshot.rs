//! The snapshot: all that can change a verdict, and nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::class::{self, DEFAULT_ROLE, MEMORY, MODE};
use super::document::Document;
use super::role::Role;
use super::team::Globs;
use super::{Enforcement, Item, Policy, Threshold, Weight};
use crate::bindings::imported::settings::{self, EgressLimits};
use crate::canonical;
use crate::names::Named;
use crate::verdict::{Mode, Weights};

/// Fields stand in the order of their names, so that it serialises canonically.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub doc: Document,
    pub enforcement_effective: String,
    pub engine: String,
    #[serde(default, skip_serializing_if = "Held::is_empty")]
    pub held: Held,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<Plugin>,
    #[serde(default, skip_serializing_if = "Globs::is_empty")]
    pub repo_policy: Globs,
    pub role: Option<Role>,
    pub schema: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Plugin {
    pub name: String,
    pub sha256: String,
}

/// The floors that apply in place of the document's values, by `rule_id`.
#[derive(Default, Serialize, Deserialize)]
pub struct Held(pub BTreeMap<String, Value>);

impl Held {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An unknown mode acts as the strictest.
    pub fn mode(&self, document: &Document) -> Mode {
        let floor = self.0.get(MODE).and_then(Value::as_str).and_then(Mode::parse);
        floor.or_else(|| document.known_mode()).unwrap_or(Mode::Paranoid)
    }

    pub fn weights(&self, document: &Document) -> [f64; 4] {
        let set = document.weights().unwrap_or_else(|| preset(self.mode(document)));
        std::array::from_fn(|index| self.0.get(Weight::ALL[index].name()).and_then(Value::as_f64).unwrap_or(set[index]))
    }

    pub fn thresholds(&self, document: &Document) -> [u64; 3] {
        let set = document.thresholds();
        std::array::from_fn(|index| self.limit(Threshold::ALL[index].name()).unwrap_or(set[index]))
    }

    pub fn memory_seconds(&self, document: &Document) -> u32 {
        self.limit(MEMORY).and_then(|seconds| seconds.try_into().ok()).unwrap_or(document.memory_seconds())
    }

    pub fn default_role_enabled(&self, document: &Document) -> bool {
        document.default_role_enabled || self.0.contains_key(DEFAULT_ROLE)
    }

    pub fn is_off(&self, document: &Document, item: Item) -> bool {
        document.turns_off(item) && !self.0.contains_key(&class::item_rule(item.name()))
    }

    fn limit(&self, rule: &str) -> Option<u64> {
        self.0.get(rule)?.as_u64()
    }
}

/// In the order of [`Weight`].
pub fn preset(mode: Mode) -> [f64; 4] {
    let Weights { confidentiality, reversibility, interruption_tolerance, blast_radius } = mode.preset();
    [confidentiality, reversibility, interruption_tolerance, blast_radius]
}

impl Snapshot {
    pub fn parse(canonical: &str) -> Result<Self, String> {
        let snapshot: Self = serde_json::from_str(canonical).map_err(|error| format!("not a snapshot: {error}"))?;
        if matches!(snapshot.schema, 1 | 2) { Ok(snapshot) } else { Err(format!("unknown schema {}", snapshot.schema)) }
    }

    /// Schema 2 is used only where it is needed, so that other ids stay those of schema 1.
    pub fn with_least_schema(self) -> Self {
        let is_plain = self.held.is_empty()
            && self.plugins.is_empty()
            && self.repo_policy.is_empty()
            && self.role.as_ref().is_none_or(|role| role.protected_branches.is_empty());
        Self { schema: if is_plain { 1 } else { 2 }, ..self }
    }

    /// The Python release hashes none of the optional keys, and knows no floor.
    pub fn version_under(self, engine: String) -> String {
        let is_held_role = self.held.0.contains_key(DEFAULT_ROLE) && self.role == Role::built_in("default");
        let role = self.role.filter(|_| !is_held_role).map(|role| Role { protected_branches: Vec::new(), ..role });
        let (held, plugins, repo_policy) = Default::default();
        canonical::id(&canonical::of_sorted(&Self { engine, held, plugins, repo_policy, role, schema: 1, ..self }))
    }

    pub fn enforcement(&self) -> Enforcement {
        Enforcement::parse(&self.enforcement_effective).unwrap_or(Enforcement::Enforce)
    }

    pub fn into_policy(self) -> Policy {
        let (held, doc) = (&self.held, &self.doc);
        let [confidentiality, reversibility, interruption_tolerance, blast_radius] = held.weights(doc);
        let [burst, volume_bytes, fanout] = held.thresholds(doc);
        let (disabled, on): (Vec<Item>, Vec<Item>) = Item::ALL.iter().partition(|&&item| held.is_off(doc, item));
        Policy {
            mode: held.mode(doc),
            weights: Weights { confidentiality, reversibility, interruption_tolerance, blast_radius },
            enforcement: self.enforcement(),
            egress: EgressLimits { burst, volume_bytes, fanout },
            raised: on.into_iter().filter(|&item| doc.raises(item)).collect(),
            disabled,
            approval_memory_seconds: held.memory_seconds(doc),
            role: self.role.map(Into::into),
            plugins: self
                .plugins
                .into_iter()
                .map(|Plugin { name, sha256 }| settings::Plugin { name, sha256 })
                .collect(),
            blocked: self.repo_policy.blocked.into_iter().collect(),
            sensitive: self.repo_policy.sensitive.into_iter().collect(),
        }
    }
}
