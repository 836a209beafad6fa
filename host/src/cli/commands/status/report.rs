//! The status as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::{ItemCounts, SetBy, item_counts, layers, short_path};
use crate::agents::install::SettingsFile;
use crate::base::names::{ByName, Named};
use crate::cli::commands::schemas::VERSION_ID;
use crate::cli::ui::settings::Shown;
use crate::gate::Factor;
use crate::inspect::doctor::hooks::Hooks;
use crate::inspect::status::Activity;
use crate::policy::{Enforcement, Layer, LayerSummary, Mode, Tone};
use crate::state::Repository;

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    #[schemars(extend("const" = 1))]
    version: u8,
    path: String,
    doberman_version: &'a str,
    protected: bool,
    hooks: Vec<HookFile>,
    /// The one that calls are learned under.
    role: Option<&'a str>,
    mode: ByName<Mode>,
    enforcement: ByName<Enforcement>,
    message_tone: ByName<Tone>,
    prefs: Prefs,
    #[schemars(extend("enum" = ["light", "balanced", "strict", "paranoid", "custom"]))]
    prefs_preset: &'a str,
    /// The checklist, if one is saved.
    policy: Option<ItemCounts>,
    #[schemars(pattern(VERSION_ID))]
    policy_version: &'a str,
    set_by: SetBy,
    /// The organisation's, the user's and the team's, where there is a file or something is pinned.
    layers: Vec<LayerReport<'a>>,
    twofa: bool,
    password: bool,
    #[serde(flatten)]
    activity: &'a Activity,
}

#[derive(Serialize, JsonSchema)]
struct Prefs {
    #[schemars(range(min = 0, max = 1))]
    confidentiality: f64,
    #[schemars(range(min = 0, max = 1))]
    reversibility: f64,
    #[schemars(range(min = 0, max = 1))]
    interruption_tolerance: f64,
    #[schemars(range(min = 0, max = 1))]
    blast_radius: f64,
}

#[derive(Serialize, JsonSchema)]
struct HookFile {
    scope: String,
    path: String,
    installed: bool,
}

#[derive(Serialize, JsonSchema)]
struct LayerReport<'a> {
    layer: ByName<Layer>,
    /// Null if the file is not there.
    path: &'a Option<String>,
    digest: &'a Option<String>,
    mode: Option<ByName<Mode>>,
    role: &'a Option<String>,
    rules: &'a [String],
    blocked_globs: u32,
    sensitive_globs: u32,
    forbids_allowances: bool,
    /// Why the file is damaged.
    fault: &'a Option<String>,
    /// The settings that the file loosens, and that are held as they were.
    pending: Vec<&'a str>,
}

impl<'a> Report<'a> {
    pub(super) fn of(
        path: String,
        repository: &Repository,
        shown: &'a Shown,
        hooks: &Hooks,
        activity: &'a Activity,
    ) -> Self {
        let listed = |(file, installed): (&SettingsFile, bool)| HookFile {
            scope: file.label().to_string(),
            path: short_path(repository, &file.path),
            installed,
        };
        let Shown { policy, overview, .. } = shown;
        Self {
            version: 1,
            path,
            doberman_version: env!("CARGO_PKG_VERSION"),
            protected: hooks.unprotected().is_none(),
            hooks: hooks.files().map(listed).collect(),
            role: policy.roles().next().map(|(_, role)| &*role.name),
            mode: ByName(policy.mode),
            enforcement: ByName(policy.enforcement),
            message_tone: ByName(overview.tone),
            prefs: Prefs {
                confidentiality: policy.weights.confidentiality,
                reversibility: policy.weights.reversibility,
                interruption_tolerance: policy.weights.interruption_tolerance,
                blast_radius: policy.weights.blast_radius,
            },
            prefs_preset: overview.preset.map_or("custom", Named::name),
            policy: item_counts(shown),
            policy_version: &shown.version,
            set_by: SetBy::of(shown),
            layers: layers(shown).map(LayerReport::of).collect(),
            twofa: Factor::Totp.is_enrolled(),
            password: Factor::Password.is_enrolled(),
            activity,
        }
    }
}

impl<'a> LayerReport<'a> {
    fn of(summary: &'a LayerSummary) -> Self {
        Self {
            layer: ByName(summary.layer),
            path: &summary.path,
            digest: &summary.digest,
            mode: summary.mode.map(ByName),
            role: &summary.role,
            rules: &summary.rules,
            blocked_globs: summary.blocked,
            sensitive_globs: summary.sensitive,
            forbids_allowances: summary.forbids_allowances,
            fault: &summary.fault,
            pending: summary.pending.iter().map(|step| &*step.rule).collect(),
        }
    }
}
