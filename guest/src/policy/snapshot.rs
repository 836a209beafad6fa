//! The snapshot: all that can change a verdict, and nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::class::{self, BLOCKING, DEFAULT_ROLE, ENFORCEMENT, EXPIRY, MEMORY, MODE, REVERT};
use super::document::{BUILT_IN_THRESHOLDS, DEFAULT_MEMORY_SECONDS, Document, ENFORCE};
use super::role::Role;
use super::settings::Settings;
use super::settings::paths::Globs;
use super::{Enforcement, Item, Layer, Policy, Threshold, Weight};
use crate::model::verdict::{Mode, Weights};
use crate::syntax::canonical_json;
use crate::types::imported::settings::{self, Declarations, EgressLimits};
use crate::types::names::Named;

/// Fields stand in the order of their names, so that it serialises canonically.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// The repository has chosen no mode, and so takes the layers' `light`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub defers_mode: bool,
    pub doc: Document,
    pub enforcement_effective: String,
    pub engine: String,
    #[serde(default, skip_serializing_if = "Held::is_empty")]
    pub held: Held,
    /// By name. Empty while the team's globs are all there is, which `repo_policy` holds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layers: BTreeMap<String, Hashed>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<Plugin>,
    #[serde(default, skip_serializing_if = "Globs::is_empty")]
    pub repo_policy: Globs,
    pub role: Option<Role>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role_file: Option<RoleFile>,
    pub schema: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Hashed {
    digest: String,
    settings: Settings,
}

/// The settings that have a scale.
pub struct Dials {
    pub mode: Mode,
    pub weights: [f64; 4],
    pub thresholds: [u64; 3],
    pub memory_seconds: u32,
    pub disabled: Vec<Item>,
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
        self.weights_in(self.mode(document), document)
    }

    fn weights_in(&self, mode: Mode, document: &Document) -> [f64; 4] {
        let set = document.weights().unwrap_or_else(|| preset(mode));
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
        match snapshot.layers.keys().find(|name| Layer::parse(name).is_none()) {
            Some(name) => Err(format!("unknown layer {name}")),
            None if matches!(snapshot.schema, 1..=3) => Ok(snapshot),
            None => Err(format!("unknown schema {}", snapshot.schema)),
        }
    }

    pub fn canonical(&self) -> String {
        if self.layers.is_empty() { canonical_json::of_sorted(self) } else { canonical_json::of(self) }
    }

    pub fn set_layers(&mut self, layers: &[(Layer, Settings)]) {
        if let [(Layer::Team, team)] = layers
            && *team == (Settings { paths: team.paths.clone(), ..Settings::default() })
        {
            self.repo_policy = team.paths.clone();
        } else {
            let hashed =
                |settings: &Settings| Hashed { digest: settings.digest(), settings: settings.without_wording() };
            self.layers = layers.iter().map(|(layer, settings)| (layer.name().to_owned(), hashed(settings))).collect();
        }
    }

    /// Those that set something, in order.
    pub fn layers(&self) -> Vec<(Layer, Settings)> {
        Layer::ALL
            .iter()
            .map(|&layer| (layer, self.layer(layer)))
            .filter(|(_, settings)| !settings.is_empty())
            .collect()
    }

    pub fn layer(&self, layer: Layer) -> Settings {
        match self.layers.get(layer.name()) {
            Some(hashed) => hashed.settings.clone(),
            None if layer == Layer::Team => Settings { paths: self.repo_policy.clone(), ..Settings::default() },
            None => Settings::default(),
        }
    }

    /// The strictest mode that a layer's file sets, and the first layer to set it.
    pub fn layered_mode(&self) -> Option<(Mode, Layer)> {
        let mode = |&layer: &Layer| Some((self.layers.get(layer.name())?.settings.mode.get()?, layer));
        Layer::ALL.iter().rev().filter_map(mode).max_by_key(|&(mode, _)| mode)
    }

    /// An organisation that sets a mode or a role means its step-ups, so nothing may soften them.
    pub fn is_governed(&self) -> bool {
        let settings = self.layers.get(Layer::Organisation.name()).map(|hashed| &hashed.settings);
        settings.is_some_and(|settings| settings.mode.get().is_some() || settings.role.role.is_some())
    }

    /// As the repository alone would have them.
    pub fn own_dials(&self) -> Dials {
        let Self { doc, held, .. } = self;
        Dials {
            mode: held.mode(doc),
            weights: held.weights(doc),
            thresholds: held.thresholds(doc),
            memory_seconds: held.memory_seconds(doc),
            disabled: Item::ALL.iter().copied().filter(|&item| held.is_off(doc, item)).collect(),
        }
    }

    /// As they are acted on.
    pub fn dials(&self) -> Dials {
        let mut dials = self.own_dials();
        if self.defers_mode {
            dials.mode = Mode::Light;
            dials.weights = self.held.weights_in(Mode::Light, &self.doc);
        }
        if let Some((mode, _)) = self.layered_mode() {
            dials.mode = dials.mode.max(mode);
            dials.weights.iter_mut().zip(preset(mode)).for_each(|(weight, least)| *weight = weight.max(least));
        }
        if self.is_governed() {
            dials.thresholds.iter_mut().zip(BUILT_IN_THRESHOLDS).for_each(|(limit, most)| *limit = most.min(*limit));
            dials.memory_seconds = dials.memory_seconds.min(DEFAULT_MEMORY_SECONDS);
            dials.disabled.clear();
        }
        dials
    }

    /// A later schema is used only where it is needed, so that other ids stay as they were.
    pub fn with_least_schema(self) -> Self {
        let is_plain = self.held.is_empty()
            && self.plugins.is_empty()
            && self.repo_policy.is_empty()
            && self.role.as_ref().is_none_or(|role| role.protected_branches.is_empty());
        let needs_third =
            self.role_file.is_some() || !self.layers.is_empty() || self.held.0.values().any(|floor| floor == BLOCKING);
        Self { schema: if needs_third { 3 } else { 2 - u32::from(is_plain) }, ..self }
    }

    /// The values by `rule_id`, always in the same order.
    pub fn settings(&self, dials: &Dials) -> Vec<(String, String)> {
        let Self { doc, held, .. } = self;
        let mut settings = vec![
            (MODE, dials.mode.name().to_owned()),
            (ENFORCEMENT, self.enforcement().name().to_owned()),
            (EXPIRY, class::expiry(doc.enforcement_expires_at)),
            (REVERT, doc.enforcement_revert.as_deref().unwrap_or(ENFORCE).to_owned()),
            (DEFAULT_ROLE, class::flag(held.default_role_enabled(doc)).to_owned()),
            (MEMORY, dials.memory_seconds.to_string()),
        ];
        settings.extend(Weight::ALL.iter().map(|weight| weight.name()).zip(dials.weights.map(canonical_json::float)));
        let limits = dials.thresholds.map(|limit| limit.to_string());
        settings.extend(Threshold::ALL.iter().map(|threshold| threshold.name()).zip(limits));
        let items = Item::ALL.iter().map(|&item| {
            let state = if held.raises(doc, item) { BLOCKING } else { class::switch(!dials.disabled.contains(&item)) };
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
        let (defers_mode, held, layers, plugins, repo_policy, role_file) = Default::default();
        let theirs =
            Self { defers_mode, engine, held, layers, plugins, repo_policy, role, role_file, schema: 1, ..self };
        canonical_json::id(&canonical_json::of_sorted(&theirs))
    }

    pub fn enforcement(&self) -> Enforcement {
        Enforcement::parse(&self.enforcement_effective).unwrap_or(Enforcement::Enforce)
    }

    /// `layers` are its own, with or without their wording.
    pub fn into_policy(self, layers: &[(Layer, Settings)]) -> Policy {
        let (held, doc) = (&self.held, &self.doc);
        let Dials { mode, weights, thresholds: [burst, volume_bytes, fanout], memory_seconds, disabled } = self.dials();
        let [confidentiality, reversibility, interruption_tolerance, blast_radius] = weights;
        let is_fallback = self.has_fallback_role();
        let of_file = self.layered_mode().filter(|&(set, _)| set == mode).map(|(_, layer)| layer);
        let of_team = layers.iter().find(|(layer, _)| *layer == Layer::Team).map(|(_, team)| team.paths.clone());
        let Globs { blocked, sensitive } = of_team.unwrap_or_default();
        Policy {
            mode,
            mode_layer: of_file.or((mode != Mode::Balanced).then_some(Layer::Repository)),
            weights: Weights { confidentiality, reversibility, interruption_tolerance, blast_radius },
            enforcement: self.enforcement(),
            egress: EgressLimits { burst, volume_bytes, fanout },
            raised: Item::ALL.iter().copied().filter(|&item| held.raises(doc, item)).collect(),
            disabled,
            approval_memory_seconds: memory_seconds,
            role: self.role.map(|role| settings::Role { is_fallback, ..role.into() }),
            plugins: self
                .plugins
                .into_iter()
                .map(|Plugin { name, sha256 }| settings::Plugin { name, sha256 })
                .collect(),
            blocked: blocked.into_iter().collect(),
            sensitive: sensitive.into_iter().collect(),
            layers: layers.iter().filter_map(|(layer, settings)| declarations(*layer, settings)).collect(),
            allowances: layers
                .iter()
                .flat_map(|(layer, settings)| settings.allow.entries.iter().map(|entry| entry.in_layer(*layer)))
                .collect(),
            forbids_allowances: layers.iter().any(|(_, settings)| settings.allowances.are_forbidden),
        }
    }
}

fn declarations(layer: Layer, settings: &Settings) -> Option<Declarations> {
    let Globs { blocked, sensitive } = if layer == Layer::Team { Globs::default() } else { settings.paths.clone() };
    let (role, rules) = (settings.role.role.clone().map(Into::into), settings.rules.encoded());
    let is_damaged = settings.damaged.is_set;
    let restricts = role.is_some() || is_damaged || !(rules.is_empty() && blocked.is_empty() && sensitive.is_empty());
    let [blocked, sensitive] = [blocked, sensitive].map(Vec::from_iter);
    restricts.then_some(Declarations { layer, role, blocked, sensitive, rules, is_damaged })
}
