//! `.doberman/policies.yaml`: reading it, and writing it back.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::yaml::{self, Fault, Node, Scalar};
use super::{Enforcement, File, Item as StepUp, Threshold, Tone, Warning, Weight};
use crate::model::verdict::{Mode, Verdict};
use crate::types::names::Named;

pub const FILE: &str = ".doberman/policies.yaml";
pub const ENFORCE: &str = "enforce";
pub const DEFAULT_MEMORY_SECONDS: u32 = 300;
pub const LONGEST_MEMORY_SECONDS: u32 = 900;
pub const LARGEST_THRESHOLD: u64 = i64::MAX.unsigned_abs();
/// In the order of [`Threshold`].
pub const BUILT_IN_THRESHOLDS: [u64; 3] = [20, 50 * 1024 * 1024, 10];

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "mode", "enforcement", "enforcement_expires_at", "enforcement_revert", "items", "preferences",
    "egress_velocity_thresholds", "default_role_enabled", "message_tone", "approval_memory_seconds",
];
const ITEM_KEYS: &[&str] = &["id", "description", "category", "verdict", "enabled", "core", "applicable"];

/// It serialises as a snapshot's `doc`: keys in order, and only those that a save writes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_memory_seconds: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub default_role_enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub egress_velocity_thresholds: Option<Thresholds>,
    pub enforcement: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforcement_expires_at: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforcement_revert: Option<String>,
    pub items: Vec<Item>,
    #[serde(skip)]
    pub is_technical: bool,
    pub mode: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preferences: Option<Preferences>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub applicable: bool,
    pub category: String,
    pub core: bool,
    #[serde(skip)]
    pub description: String,
    pub enabled: bool,
    pub id: String,
    pub verdict: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Preferences {
    blast_radius: f64,
    confidentiality: f64,
    interruption_tolerance: f64,
    reversibility: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Thresholds {
    burst: u64,
    fanout: u64,
    volume_bytes: u64,
}

const HARD_BLOCKS: [(&str, &str); 4] = [
    ("hard_block.secret_exfiltration", "Never let a secret leave this machine."),
    ("hard_block.protected_path", "Never change a protected file."),
    ("hard_block.destructive_command", "Never run a command that destroys work for good."),
    ("hard_block.repo_escape", "Never reach outside the repository."),
];

impl Item {
    fn new(id: &str, description: &str, core: bool) -> Self {
        let (category, verdict) = if core { ("hard_block", Verdict::Block) } else { ("step_up", Verdict::Auth) };
        Self {
            applicable: id != StepUp::UnknownDestination.name(),
            category: category.to_owned(),
            core,
            description: description.to_owned(),
            enabled: true,
            id: id.to_owned(),
            verdict: verdict.name().to_owned(),
        }
    }

    pub fn of(step_up: StepUp) -> Self {
        let description = match step_up {
            StepUp::SensitivePath => "Ask before a sensitive file changes.",
            StepUp::SensitiveSecretAccess => "Ask before a local secret is used.",
            StepUp::UnknownDestination => "Ask before an unknown host is contacted.",
            StepUp::BulkOperation => "Ask before many files go at once.",
            StepUp::EncodedExfiltration => "Ask before encoded data is sent.",
            StepUp::RoleOutOfScope => "Ask before the agent leaves its role.",
        };
        Self::new(step_up.name(), description, false)
    }

    fn read(node: &Node, warnings: &mut Vec<Warning>) -> Result<Self, Fault> {
        node.mapping("an item")?.warn_of_other_keys(FILE, ITEM_KEYS, warnings);
        let id = node.field("id", Node::text)?.filter(|id| !id.is_empty());
        let verdict = node.field("verdict", |node, key| choice::<Verdict>(node, key, "PASS, AUTH or BLOCK"))?;
        Ok(Self {
            id: id.ok_or_else(|| node.expected("an item", "given an id"))?.to_owned(),
            description: node.field("description", Node::text)?.unwrap_or_default().to_owned(),
            category: node.field("category", Node::text)?.unwrap_or("step_up").to_owned(),
            verdict: verdict.unwrap_or(Verdict::Auth).name().to_owned(),
            enabled: node.field("enabled", Node::boolean)?.unwrap_or(true),
            core: node.field("core", Node::boolean)?.unwrap_or(false),
            applicable: node.field("applicable", Node::boolean)?.unwrap_or(true),
        })
    }
}

impl Default for Document {
    fn default() -> Self {
        let hard_blocks = HARD_BLOCKS.iter().map(|(id, description)| Item::new(id, description, true));
        let step_ups = StepUp::ALL.iter().copied().filter(|&step_up| step_up != StepUp::RoleOutOfScope);
        Self::with_items(hard_blocks.chain(step_ups.map(Item::of)).collect())
    }
}

impl Document {
    fn with_items(items: Vec<Item>) -> Self {
        Self {
            approval_memory_seconds: None,
            default_role_enabled: false,
            egress_velocity_thresholds: None,
            enforcement: ENFORCE.to_owned(),
            enforcement_expires_at: None,
            enforcement_revert: None,
            items,
            is_technical: false,
            mode: Mode::Balanced.name().to_owned(),
            preferences: None,
        }
    }

    /// What stands in for a damaged document.
    pub fn strictest() -> Self {
        Self { mode: Mode::Paranoid.name().to_owned(), approval_memory_seconds: Some(0), ..Self::default() }
    }

    pub fn read(file: &File, warnings: &mut Vec<Warning>) -> Result<Self, Fault> {
        let Some(root) = yaml::parse(file)? else {
            return Ok(Self::default());
        };
        root.warn_of_other_keys(FILE, KEYS, warnings);
        let items = root.field("items", Node::list)?.unwrap_or_default().iter().map(|item| Item::read(item, warnings));
        let mut document = Self::with_items(items.collect::<Result<_, _>>()?);
        if let Some(mode) = root.field("mode", Node::text)? {
            document.mode = mode.to_owned();
        }
        document.set_dial(
            root.field("enforcement", state)?.unwrap_or(ENFORCE),
            root.set("enforcement_expires_at").map(|node| node.float("enforcement_expires_at")).transpose()?,
            root.field("enforcement_revert", state)?.unwrap_or(ENFORCE),
        );
        if let Some(node) = root.set("preferences") {
            let (node, mut weights) = (node.mapping("preferences")?, [0.5; 4]);
            node.warn_of_other_keys(FILE, &names::<Weight>(), warnings);
            for (weight, value) in Weight::ALL.iter().zip(&mut weights) {
                *value = node.field(weight.name(), fraction)?.unwrap_or(*value);
            }
            document.set_weights(weights);
        }
        if let Some(node) = root.set("egress_velocity_thresholds") {
            let (node, mut thresholds) = (node.mapping("egress_velocity_thresholds")?, BUILT_IN_THRESHOLDS);
            node.warn_of_other_keys(FILE, &names::<Threshold>(), warnings);
            for (threshold, value) in Threshold::ALL.iter().zip(&mut thresholds) {
                let given = node.field(threshold.name(), |node, key| node.integer(key, LARGEST_THRESHOLD))?;
                *value = given.unwrap_or(*value);
            }
            document.set_thresholds(thresholds);
        }
        document.default_role_enabled = root.field("default_role_enabled", Node::boolean)?.unwrap_or(false);
        document.is_technical =
            root.field("message_tone", |node, key| choice(node, key, "human or technical"))? == Some(Tone::Technical);
        let longest = LONGEST_MEMORY_SECONDS.into();
        if let Some(seconds) = root.field("approval_memory_seconds", |node, key| node.integer(key, longest))? {
            document.set_memory_seconds(seconds.try_into().unwrap_or(0));
        }
        Ok(document)
    }

    /// Nothing, if the file names no known mode.
    pub fn known_mode(&self) -> Option<Mode> {
        Mode::parse(&self.mode.trim().to_lowercase())
    }

    pub fn claimed_state(&self) -> Option<Enforcement> {
        Enforcement::parse(&self.enforcement.trim().to_lowercase())
    }

    pub fn set_dial(&mut self, state: &str, expires_at: Option<f64>, revert: &str) {
        self.enforcement = state.to_owned();
        self.enforcement_expires_at = expires_at.filter(|_| state != ENFORCE);
        self.enforcement_revert = (state != ENFORCE).then(|| revert.to_owned());
    }

    /// In the order of [`Weight`].
    pub fn weights(&self) -> Option<[f64; 4]> {
        self.preferences
            .map(|set| [set.confidentiality, set.reversibility, set.interruption_tolerance, set.blast_radius])
    }

    pub fn set_weights(&mut self, [confidentiality, reversibility, interruption_tolerance, blast_radius]: [f64; 4]) {
        self.preferences = Some(Preferences { blast_radius, confidentiality, interruption_tolerance, reversibility });
    }

    /// In the order of [`Threshold`].
    pub fn thresholds(&self) -> [u64; 3] {
        self.egress_velocity_thresholds.map_or(BUILT_IN_THRESHOLDS, |set| [set.burst, set.volume_bytes, set.fanout])
    }

    pub fn set_thresholds(&mut self, [burst, volume_bytes, fanout]: [u64; 3]) {
        self.egress_velocity_thresholds = Some(Thresholds { burst, fanout, volume_bytes });
    }

    pub fn memory_seconds(&self) -> u32 {
        self.approval_memory_seconds.unwrap_or(DEFAULT_MEMORY_SECONDS)
    }

    pub fn set_memory_seconds(&mut self, seconds: u32) {
        self.approval_memory_seconds = (seconds != DEFAULT_MEMORY_SECONDS).then_some(seconds);
    }

    pub fn items_of(&self, step_up: StepUp) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.id == step_up.name())
    }

    /// Of repeated ids the strictest counts, and a missing item leaves its step-up on.
    pub fn turns_off(&self, step_up: StepUp) -> bool {
        self.items_of(step_up).next().is_some() && self.items_of(step_up).all(|item| !item.enabled && !item.core)
    }

    pub fn raises(&self, step_up: StepUp) -> bool {
        self.items_of(step_up).any(|item| item.verdict == Verdict::Block.name())
    }
}

fn names<T: Named>() -> Vec<&'static str> {
    T::ALL.iter().map(|value| value.name()).collect()
}

fn choice<T: Named>(node: &Node, key: &str, choices: &str) -> Result<T, Fault> {
    node.text(key).ok().and_then(T::parse).ok_or_else(|| node.expected(key, choices))
}

/// YAML 1.1 makes a boolean of an unquoted `off`, which nobody means here.
fn state<'n>(node: &'n Node, key: &str) -> Result<&'n str, Fault> {
    node.plain().filter(|word| matches!(*word, "off" | "Off" | "OFF")).map_or_else(|| node.text(key), Ok)
}

fn fraction(node: &Node, key: &str) -> Result<f64, Fault> {
    let value = node.float(key).ok().filter(|value| (0.0..=1.0).contains(value));
    value.ok_or_else(|| node.expected(key, "a number from 0 to 1"))
}

/// The text of the file.
impl fmt::Display for Document {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "mode: {}\nenforcement: {}", Scalar(&self.mode), Scalar(&self.enforcement))?;
        writeln!(out, "items:{}", if self.items.is_empty() { " []" } else { "" })?;
        for Item { applicable, category, core, description, enabled, id, verdict } in &self.items {
            writeln!(out, "- id: {}\n  description: {}", Scalar(id), Scalar(description))?;
            writeln!(out, "  category: {}\n  verdict: {verdict}", Scalar(category))?;
            writeln!(out, "  enabled: {enabled}\n  core: {core}\n  applicable: {applicable}")?;
        }
        if let Some(weights) = self.weights() {
            writeln!(out, "preferences:")?;
            for (weight, value) in Weight::ALL.iter().zip(weights) {
                writeln!(out, "  {}: {}", weight.name(), yaml::float(value))?;
            }
        }
        if self.egress_velocity_thresholds.is_some() {
            writeln!(out, "egress_velocity_thresholds:")?;
            for (threshold, value) in Threshold::ALL.iter().zip(self.thresholds()) {
                writeln!(out, "  {}: {value}", threshold.name())?;
            }
        }
        let optional = [
            ("enforcement_expires_at", self.enforcement_expires_at.map(yaml::float)),
            ("enforcement_revert", self.enforcement_revert.as_ref().map(|state| Scalar(state).to_string())),
            ("default_role_enabled", self.default_role_enabled.then(|| "true".to_owned())),
            ("message_tone", self.is_technical.then(|| Tone::Technical.name().to_owned())),
            ("approval_memory_seconds", self.approval_memory_seconds.map(|seconds| seconds.to_string())),
        ];
        optional.iter().try_for_each(|(key, value)| value.iter().try_for_each(|value| writeln!(out, "{key}: {value}")))
    }
}
