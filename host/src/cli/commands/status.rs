use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agents::install::SettingsFile;
use crate::base::error::describe;
use crate::base::names::Named;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::settings::Shown;
use crate::gate::Factor;
use crate::inspect::doctor::hooks::Hooks;
use crate::inspect::status::Activity;
use crate::policy::File;
use crate::sandbox::ENGINE;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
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
        let mut report = json!(activity);
        let listed = |(file, installed): (&SettingsFile, bool)| json!({ "scope": file.label(), "path": path(&file.path), "installed": installed });
        report["hooks"] = hooks.files().map(listed).collect();
        report["protected"] = hooks.unprotected().is_none().into();
        report.as_object_mut().into_iter().for_each(|report| {
            report
                .extend(settings(&shown, context.shown_path(&repository)).map(|(key, value)| (key.to_owned(), value)));
        });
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
    activity_text(&activity, &mut context.out)
}

/// The items enabled and in all, if there is a file.
fn item_counts(shown: &Shown) -> Option<(usize, usize)> {
    let items = &shown.overview.items;
    (shown.document != File::Absent).then(|| (items.iter().filter(|item| item.enabled).count(), items.len()))
}

fn settings(shown: &Shown, path: String) -> [(&'static str, Value); 13] {
    let Shown { policy, overview, .. } = shown;
    [
        ("version", json!(1)),
        ("path", json!(path)),
        ("doberman_version", json!(env!("CARGO_PKG_VERSION"))),
        ("role", json!(policy.role.as_ref().map(|role| &role.name))),
        ("mode", json!(policy.mode.name())),
        ("enforcement", json!(policy.enforcement.name())),
        ("message_tone", json!(overview.tone.name())),
        ("prefs", policy.weights.each().map(|(weight, value)| (weight.name(), value)).into_iter().collect()),
        ("prefs_preset", json!(overview.preset.map_or("custom", Named::name))),
        ("policy", json!(item_counts(shown).map(|(enabled, total)| json!({ "enabled": enabled, "total": total })))),
        ("policy_version", json!(shown.version)),
        ("twofa", json!(Factor::Totp.is_enrolled())),
        ("password", json!(Factor::Password.is_enrolled())),
    ]
}

fn policy_text(shown: &Shown, out: &mut impl Write) -> Result<()> {
    let Shown { policy, overview, .. } = shown;
    let weights = policy.weights.each().map(|(weight, value)| format!("{}={value:.2}", weight.name()));
    let timer = shown.timer().map(|end| format!(" until {end}")).unwrap_or_default();
    let items = item_counts(shown).map(|(enabled, total)| format!("{enabled}/{total} items enabled"));
    output::section(out, "Policy")?;
    writeln!(out, "Role:           {}", policy.role.as_ref().map_or("(none)", |role| &role.name))?;
    writeln!(out, "Mode:           {}", policy.mode.name())?;
    writeln!(out, "Enforcement:    {}{timer}", policy.enforcement.name())?;
    writeln!(
        out,
        "Prefs:          {}  (preset: {})",
        weights.join("  "),
        overview.preset.map_or("custom", Named::name)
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
