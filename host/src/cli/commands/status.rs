use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::agents::install::SettingsFile;
use crate::base::error::describe;
use crate::base::names::{ByName, Named};
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::settings::Shown;
use crate::gate::Factor;
use crate::inspect::doctor::hooks::Hooks;
use crate::inspect::status::Activity;
use crate::policy::{Enforcement, File, Layer, LayerSummary, Mode, Tone};
use crate::sandbox::ENGINE;

/// JSON lists them all.
const RULES_LISTED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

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
    prefs: BTreeMap<&'a str, f64>,
    /// A mode, or `custom`.
    prefs_preset: &'a str,
    /// The checklist, if one is saved.
    policy: Option<ItemCounts>,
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
struct HookFile {
    scope: String,
    path: String,
    installed: bool,
}

#[derive(Serialize, JsonSchema)]
struct ItemCounts {
    enabled: usize,
    total: usize,
}

/// The layer behind each setting. It is null for a default.
#[derive(Serialize, JsonSchema)]
struct SetBy {
    role: Option<ByName<Layer>>,
    mode: Option<ByName<Layer>>,
    enforcement: Option<ByName<Layer>>,
    prefs: Option<ByName<Layer>>,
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

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let shown = Shown::load(&repository)?;
    let activity = Activity::of(&repository).unwrap_or_else(|error| {
        output::tell("warning", &format!("no decisions can be shown: {}", describe(&error)));
        Activity::default()
    });
    let hooks = Hooks::read(&repository);
    let path = |path: &Path| path.strip_prefix(repository.worktree()).unwrap_or(path).to_string_lossy().into_owned();
    if args.json {
        let listed = |(file, installed): (&SettingsFile, bool)| HookFile {
            scope: file.label().to_string(),
            path: path(&file.path),
            installed,
        };
        let Shown { policy, overview, .. } = &shown;
        let report = Report {
            version: 1,
            path: context.shown_path(&repository),
            doberman_version: env!("CARGO_PKG_VERSION"),
            protected: hooks.unprotected().is_none(),
            hooks: hooks.files().map(listed).collect(),
            role: policy.roles().next().map(|(_, role)| &*role.name),
            mode: ByName(policy.mode),
            enforcement: ByName(policy.enforcement),
            message_tone: ByName(overview.tone),
            prefs: policy.weights.each().map(|(weight, value)| (weight.name(), value)).into(),
            prefs_preset: overview.preset.map_or("custom", Named::name),
            policy: item_counts(&shown),
            policy_version: &shown.version,
            set_by: SetBy::of(&shown),
            layers: layers(&shown).map(LayerReport::of).collect(),
            twofa: Factor::Totp.is_enrolled(),
            password: Factor::Password.is_enrolled(),
            activity: &activity,
        };
        return output::json_line(&mut context.out, report);
    }
    let protected = hooks.unprotected().map_or_else(|| "yes".to_owned(), |cause| format!("no - {cause}"));
    writeln!(context.out, "Protected: {protected}")?;
    hooks.damage().iter().try_for_each(|damage| writeln!(context.out, "Note: {damage}"))?;
    let not_set_up = hooks.not_set_up();
    if !hooks.agents.is_empty() && !not_set_up.is_empty() {
        writeln!(context.out, "Not set up, and so not guarded: {}", not_set_up.join(", "))?;
    }
    writeln!(context.out)?;
    output::heading(&mut context.out, "Doberman status")?;
    output::section(&mut context.out, "Hooks")?;
    for (file, _) in hooks.files().filter(|&(_, is_installed)| is_installed) {
        writeln!(context.out, "{:15} {}", file.label(), path(&file.path))?;
    }
    for (agent, guard) in hooks.guards_elsewhere() {
        writeln!(context.out, "{:15} {}", agent.about().name, path(guard))?;
    }
    if hooks.agents.is_empty() {
        writeln!(context.out, "(none)")?;
    }
    policy_text(&shown, &mut context.out)?;
    layers_text(&shown, &mut context.out)?;
    activity_text(&activity, &mut context.out)
}

fn item_counts(shown: &Shown) -> Option<ItemCounts> {
    let items = &shown.overview.items;
    let enabled = items.iter().filter(|item| item.enabled).count();
    (shown.document != File::Absent).then_some(ItemCounts { enabled, total: items.len() })
}

fn layers(shown: &Shown) -> impl Iterator<Item = &LayerSummary> {
    shown.overview.layers.iter().filter(|layer| layer.path.is_some() || layer.digest.is_some())
}

impl SetBy {
    fn of(Shown { policy, overview, .. }: &Shown) -> Self {
        let is_turned_down = policy.enforcement != Enforcement::Enforce;
        let enforcement =
            overview.is_governed.then_some(Layer::Organisation).or(is_turned_down.then_some(Layer::Repository));
        let prefs = if overview.preset == Some(policy.mode) { policy.mode_layer } else { Some(Layer::Repository) };
        Self {
            role: policy.roles().next().map(|(layer, _)| ByName(layer)),
            mode: policy.mode_layer.map(ByName),
            enforcement: enforcement.map(ByName),
            prefs: prefs.map(ByName),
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

fn layers_text(shown: &Shown, out: &mut impl Write) -> Result<()> {
    if layers(shown).next().is_some() {
        output::section(out, "Layers")?;
    }
    for summary in layers(shown) {
        let digest = summary.digest.as_ref().map(|digest| format!("  {}...", &digest[..16])).unwrap_or_default();
        writeln!(
            out,
            "{:15} {}{digest}",
            summary.layer.name(),
            summary.path.as_deref().unwrap_or("(its file is missing)")
        )?;
        let (named, rest) = summary.rules.split_at(summary.rules.len().min(RULES_LISTED));
        let mut settings = shown.beside_globs(summary);
        let globs = [("blocked", summary.blocked), ("sensitive", summary.sensitive)].into_iter();
        settings.extend(globs.filter(|(_, count)| *count > 0).map(|(kind, count)| format!("{count} {kind} glob(s)")));
        let lines = [
            Some(if settings.is_empty() { "sets nothing".to_owned() } else { settings.join(", ") }),
            (!named.is_empty())
                .then(|| format!("rules: {}{}", named.join(", "), if rest.is_empty() { "" } else { ", ..." })),
            summary.fault.as_ref().map(|fault| format!("damaged: {fault}")),
            (!summary.pending.is_empty())
                .then(|| format!("held against {} change(s) that loosen", summary.pending.len())),
        ];
        lines.iter().flatten().try_for_each(|line| writeln!(out, "{:15} {line}", ""))?;
    }
    Ok(())
}

fn policy_text(shown: &Shown, out: &mut impl Write) -> Result<()> {
    let Shown { policy, overview, .. } = shown;
    let weights = policy.weights.each().map(|(weight, value)| format!("{}={value:.2}", weight.name()));
    let timer = shown.timer().map(|end| format!(" until {end}")).unwrap_or_default();
    let items = item_counts(shown).map(|ItemCounts { enabled, total }| format!("{enabled}/{total} items enabled"));
    // With no layers, all that is not a default is the repository's.
    let by = |layer: Option<ByName<Layer>>| match layers(shown).next() {
        Some(_) => format!("  [{}]", layer.map_or("default", |layer| layer.0.name())),
        None => String::new(),
    };
    let roles = Vec::from_iter(policy.roles().map(|(layer, role)| format!("{}{}", role.name, by(Some(ByName(layer))))));
    let set_by = SetBy::of(shown);
    output::section(out, "Policy")?;
    writeln!(out, "Role:           {}", if roles.is_empty() { "(none)".to_owned() } else { roles.join(", ") })?;
    writeln!(out, "Mode:           {}{}", policy.mode.name(), by(set_by.mode))?;
    writeln!(out, "Enforcement:    {}{timer}{}", policy.enforcement.name(), by(set_by.enforcement))?;
    writeln!(
        out,
        "Prefs:          {}  (preset: {}){}",
        weights.join("  "),
        overview.preset.map_or("custom", Named::name),
        by(set_by.prefs)
    )?;
    writeln!(out, "Checklist:      {}", items.as_deref().unwrap_or("the default; none is saved"))?;
    writeln!(out, "Messages:       {}", overview.tone.name())?;
    Ok(writeln!(out, "Policy version: {}...  (engine {ENGINE})", &shown.version[..16])?)
}

fn activity_text(activity: &Activity, out: &mut impl Write) -> Result<()> {
    let enrolled = |factor: Factor| if factor.is_enrolled() { "yes" } else { "no" };
    let or_none = |parts: Vec<String>| if parts.is_empty() { "(none)".to_owned() } else { parts.join(", ") };
    let elevations =
        activity.elevations.iter().map(|live| format!("{} for {} until {}", live.id, live.scope_glob, live.expires_at));
    let taint = activity.taint.iter().map(|(kind, count)| format!("{kind} x{count}"));
    output::section(out, "Auth")?;
    writeln!(out, "2FA:            {}", enrolled(Factor::Totp))?;
    writeln!(out, "Password:       {}", enrolled(Factor::Password))?;
    writeln!(out, "Elevations:     {}", or_none(elevations.collect()))?;
    writeln!(out, "Taint:          {}", or_none(taint.collect()))?;
    if activity.missed_challenges_24h > 0 {
        writeln!(out, "Unanswered:     {} challenge(s) in the last 24 hours", activity.missed_challenges_24h)?;
    }
    output::section(out, "Recent decisions")?;
    for recent in &activity.recent_decisions {
        let line = format!("{}  {:5}  {}", recent.ts, recent.final_verdict, recent.reason_codes.join(", "));
        writeln!(out, "{}", line.trim_end())?;
    }
    if activity.recent_decisions.is_empty() {
        writeln!(out, "(none)")?;
    }
    Ok(())
}
