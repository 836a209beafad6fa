//! The status as a person reads it.

use std::io::Write;

use anyhow::Result;

use super::{ItemCounts, SetBy, item_counts, layers, short_path};
use crate::base::names::{ByName, Named};
use crate::cli::ui::output;
use crate::cli::ui::settings::Shown;
use crate::gate::Factor;
use crate::inspect::doctor::hooks::Hooks;
use crate::inspect::status::Activity;
use crate::policy::Layer;
use crate::sandbox::ENGINE;
use crate::state::Repository;

/// JSON lists them all.
const RULES_LISTED: usize = 8;

pub fn write(
    repository: &Repository,
    shown: &Shown,
    hooks: &Hooks,
    activity: &Activity,
    out: &mut impl Write,
) -> Result<()> {
    let protected = hooks.unprotected().map_or_else(|| "yes".to_owned(), |cause| format!("no - {cause}"));
    writeln!(out, "Protected: {protected}")?;
    hooks.damage().iter().try_for_each(|damage| writeln!(out, "Note: {damage}"))?;
    let not_set_up = hooks.not_set_up();
    if !hooks.agents.is_empty() && !not_set_up.is_empty() {
        writeln!(out, "Not set up, and so not guarded: {}", not_set_up.join(", "))?;
    }
    writeln!(out)?;
    output::heading(out, "Doberman status")?;
    output::section(out, "Hooks")?;
    for (file, _) in hooks.files().filter(|&(_, is_installed)| is_installed) {
        writeln!(out, "{:15} {}", file.label(), short_path(repository, &file.path))?;
    }
    for (agent, guard) in hooks.guards_elsewhere() {
        writeln!(out, "{:15} {}", agent.about().name, short_path(repository, guard))?;
    }
    if hooks.agents.is_empty() {
        writeln!(out, "(none)")?;
    }
    policy_text(shown, out)?;
    layers_text(shown, out)?;
    activity_text(activity, out)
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

fn activity_text(Activity { elevations, lately }: &Activity, out: &mut impl Write) -> Result<()> {
    let enrolled = |factor: Factor| if factor.is_enrolled() { "yes" } else { "no" };
    let or_none = |parts: Vec<String>| if parts.is_empty() { "(none)".to_owned() } else { parts.join(", ") };
    let elevations =
        elevations.iter().map(|live| format!("{} for {} until {}", live.id, live.scope_glob, live.expires_at));
    let taint = lately.taint.iter().map(|(kind, count)| format!("{kind} x{count}"));
    output::section(out, "Auth")?;
    writeln!(out, "2FA:            {}", enrolled(Factor::Totp))?;
    writeln!(out, "Password:       {}", enrolled(Factor::Password))?;
    writeln!(out, "Elevations:     {}", or_none(elevations.collect()))?;
    writeln!(out, "Taint:          {}", or_none(taint.collect()))?;
    if lately.missed_challenges_24h > 0 {
        writeln!(out, "Unanswered:     {} challenge(s) in the last 24 hours", lately.missed_challenges_24h)?;
    }
    output::section(out, "Recent decisions")?;
    for recent in &lately.recent_decisions {
        let line = format!("{}  {:5}  {}", recent.ts, recent.final_verdict, recent.reason_codes.join(", "));
        writeln!(out, "{}", line.trim_end())?;
    }
    if lately.recent_decisions.is_empty() {
        writeln!(out, "(none)")?;
    }
    Ok(())
}
