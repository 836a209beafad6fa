//! The snapshot: all that can change a verdict, and nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::class::{self, BLOCKING, DEFAULT_ROLE, ENFORCEMENT, EXPIRY, MEMORY, MODE, REVERT};
use super::document::{Document, ENFORCE};
use super::role::Role;
use super::team::Globs;
use super::{Enforcement, Item, Policy, Threshold, Weight};
use crate::model::verdict::{Mode, Weights};
use crate::syntax::canonical_json;
use crate::types::imported::settings::{self, EgressLimits};
use crate::types::names::Named;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role_file: Option<RoleFile>,
    pub schema: u32,
}

/// What the files ask for, while the role is held at its floor. It gives an edit by hand a version of its own.
#[derive(Serialize, Deserialize)]
pub struct RoleFile {
    pub role: Option<Role>,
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

    pub fn raises(&self, document: &Document, item: Item) -> bool {
        let is_held = || self.0.get(&class::item_rule(item.name())).is_some_and(|floor| floor == BLOCKING);
        !self.is_off(document, item) && (document.raises(item) || is_held())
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
        if matches!(snapshot.schema, 1..=3) { Ok(snapshot) } else { Err(format!("unknown schema {}", snapshot.schema)) }
    }

    /// A later schema is used only where it is needed, so that other ids stay as they were.
    pub fn with_least_schema(self) -> Self {
        let is_plain = self.held.is_empty()
            && self.plugins.is_empty()
            && self.repo_policy.is_empty()
            && self.role.as_ref().is_none_or(|role| role.protected_branches.is_empty());
        let needs_third = self.role_file.is_some() || self.held.0.values().any(|floor| floor == BLOCKING);
        Self { schema: if needs_third { 3 } else { 2 - u32::from(is_plain) }, ..self }
    }

    /// The values that are acted on, by `rule_id`, always in the same order.
    pub fn settings(&self) -> Vec<(String, String)> {
        let Self { doc, held, .. } = self;
        let mut settings = vec![
            (MODE, held.mode(doc).name().to_owned()),
            (ENFORCEMENT, self.enforcement().name().to_owned()),
            (EXPIRY, class::expiry(doc.enforcement_expires_at)),
            (REVERT, doc.enforcement_revert.as_deref().unwrap_or(ENFORCE).to_owned()),
            (DEFAULT_ROLE, class::flag(held.default_role_enabled(doc)).to_owned()),
            (MEMORY, held.memory_seconds(doc).to_string()),
        ];
        settings
            .extend(Weight::ALL.iter().map(|weight| weight.name()).zip(held.weights(doc).map(canonical_json::float)));
        let limits = held.thresholds(doc).map(|limit| limit.to_string());
        settings.extend(Threshold::ALL.iter().map(|threshold| threshold.name()).zip(limits));
        let items = Item::ALL.iter().map(|&item| {
            let state = if held.raises(doc, item) { BLOCKING } else { class::switch(!held.is_off(doc, item)) };
            (class::item_rule(item.name()), state.to_owned())
        });
        settings.into_iter().map(|(rule, value)| (rule.to_owned(), value)).chain(items).collect()
    }

    /// Whether `role.yaml` is damaged or names no role.
    pub fn has_fallback_role(&self) -> bool {
        self.role_file.as_ref().map_or(&self.role, |file| &file.role).as_ref().is_some_and(Role::is_fallback)
    }

    /// The Python release hashes none of the optional keys, and knows no floor.
    pub fn version_under(self, engine: String) -> String {
        let is_held_role = self.held.0.contains_key(DEFAULT_ROLE) && self.role == Role::built_in("default");
        let role = self.role_file.map_or(self.role, |file| file.role).filter(|_| !is_held_role);
        let role = role.map(|role| Role { protected_branches: Vec::new(), ..role });
        let (held, plugins, repo_policy, role_file) = Default::default();
        let theirs = Self { engine, held, plugins, repo_policy, role, role_file, schema: 1, ..self };
        canonical_json::id(&canonical_json::of_sorted(&theirs))
    }

    pub fn enforcement(&self) -> Enforcement {
        Enforcement::parse(&self.enforcement_effective).unwrap_or(Enforcement::Enforce)
    }

    pub fn into_policy(self) -> Policy {
        let (held, doc) = (&self.held, &self.doc);
        let [confidentiality, reversibility, interruption_tolerance, blast_radius] = held.weights(doc);
        let [burst, volume_bytes, fanout] = held.thresholds(doc);
        let is_fallback = self.has_fallback_role();
        Policy {
            mode: held.mode(doc),
            weights: Weights { confidentiality, reversibility, interruption_tolerance, blast_radius },
            enforcement: self.enforcement(),
            egress: EgressLimits { burst, volume_bytes, fanout },
            raised: Item::ALL.iter().copied().filter(|&item| held.raises(doc, item)).collect(),
            disabled: Item::ALL.iter().copied().filter(|&item| held.is_off(doc, item)).collect(),
            approval_memory_seconds: held.memory_seconds(doc),
            role: self.role.map(|role| settings::Role { is_fallback, ..role.into() }),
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
