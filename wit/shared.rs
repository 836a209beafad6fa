//! What the host and the guest must spell alike. Each compiles this file against its own bindings.

use super::{
    Access, ActionType, Allowance, Chain, Class, Enforcement, Layer, Mode, Policy, Report, Risk, Role, ShapeKind,
    Threshold, Tone, Verdict, Weight,
};

/// The role of calls while no role is active.
pub const NO_ROLE: &str = "unknown";
/// From this many observations an entity is scored by its own history alone.
pub const WARM_AT: u64 = 100;
/// The feature keys that count all of an entity's observations, and those whose key found no room.
pub const TOTAL_KEY: &str = "__total__";
pub const OVERFLOW_KEY: &str = "__overflow__";
/// Starts the name of every engine but the Python release's.
pub const ENGINE_PREFIX: &str = "rs-";
/// Starts the `rule_id` of the ledger's rows about hooks. An agent's name and a settings file follow.
pub const HOOKS_RULE: &str = "hooks:";
/// The one state of such a row in which calls are guarded.
pub const HOOKS_INSTALLED: &str = "installed";
/// Starts the rule of a plugin's finding. The plugin's name follows.
pub const PLUGIN_RULE: &str = "plugin:";
/// Signed before a checkpoint, so that the signature can stand for nothing else.
pub const CHECKPOINT_CONTEXT: &str = "doberman audit checkpoint 1\n";

/// An enum whose values have fixed, case-sensitive names in files and stored rows.
pub trait Named: Copy + 'static {
    /// Every value, in order of rank.
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn parse(name: &str) -> Option<Self>;
}

/// Implements [`Named`]. List the values in the order of their declaration.
macro_rules! named {
    ($type:ty { $($value:ident = $name:literal),+ $(,)? }) => {
        impl $crate::Named for $type {
            const ALL: &'static [Self] = &[$(Self::$value),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $name),+
                }
            }

            fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$value),)+
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use named;

named!(Access { Read = "read", Write = "write", Delete = "delete" });
named!(ActionType {
    FileRead = "file_read",
    FileWrite = "file_write",
    FileDelete = "file_delete",
    ShellExec = "shell_exec",
    NetworkRequest = "network_request",
    GitOp = "git_op",
    PackageInstall = "package_install",
    MemoryWrite = "memory_write",
    FinalOutput = "final_output",
    Other = "other",
});
named!(Chain { Timeline = "timeline", Ledger = "ledger", Decisions = "decisions" });
named!(Class { Neutral = "neutral", Strengthen = "strengthen", Weaken = "weaken" });
named!(Enforcement { Off = "off", Monitor = "monitor", Enforce = "enforce" });
named!(Layer { Organisation = "organisation", User = "user", Team = "team", Repository = "repository" });
named!(Mode { Light = "light", Balanced = "balanced", Strict = "strict", Paranoid = "paranoid" });
named!(Risk { Low = "low", Medium = "medium", High = "high", Critical = "critical" });
named!(ShapeKind { Script = "script", Service = "service", Host = "host", Consequential = "consequential" });
named!(Threshold { Burst = "burst", VolumeBytes = "volume_bytes", Fanout = "fanout" });
named!(Tone { Human = "human", Technical = "technical" });
named!(Verdict { Pass = "PASS", Auth = "AUTH", Block = "BLOCK" });
named!(Weight {
    Confidentiality = "confidentiality",
    Reversibility = "reversibility",
    InterruptionTolerance = "interruption_tolerance",
    BlastRadius = "blast_radius",
});

impl Policy {
    /// Every role that applies, the most local first.
    pub fn roles(&self) -> impl Iterator<Item = (Layer, &Role)> {
        let of_layers = self.layers.iter().rev().filter_map(|it| Some((it.layer, it.role.as_ref()?)));
        self.role.iter().map(|role| (Layer::Repository, role)).chain(of_layers)
    }

    /// The role that calls are learned under.
    pub fn role_name(&self) -> &str {
        self.roles().next().map_or(NO_ROLE, |(_, role)| &role.name)
    }
}

impl Layer {
    /// How a finding names one of this layer's rules.
    pub fn rule(self, id: &str) -> String {
        format!("{}:{id}", self.name())
    }

    /// The layer behind a finding's rule, and the rule's id within it. A rule that is built in has none.
    pub fn of_rule(rule: &str) -> (Option<Self>, &str) {
        match rule.split_once(':').and_then(|(layer, id)| Some((Self::parse(layer)?, id))) {
            Some((layer, id)) => (Some(layer), id),
            None if rule.starts_with("team-") => (Some(Self::Team), rule),
            None if rule.starts_with("role-") => (Some(Self::Repository), rule),
            None => (None, rule),
        }
    }
}

impl Allowance {
    /// Whether it is about a finding's rule. Nobody else lifts the organisation's rules, and the organisation, which
    /// passes no gate, lifts nobody else's.
    pub fn may_lift(&self, rule: &str) -> bool {
        let (layer, id) = Layer::of_rule(rule);
        let is_organisation = |layer| layer == Layer::Organisation;
        (self.rule == rule || self.rule == id)
            && layer.is_none_or(|layer| is_organisation(layer) == is_organisation(self.layer))
    }
}

impl Report {
    pub fn is_intact(&self) -> bool {
        self.problems.is_empty() && self.mismatched.is_empty()
    }
}
