use std::io::Write;

use anyhow::Result;

use crate::agents::Agent;
use crate::agents::install::{self, Change, Reach, SettingsFile, trail};
use crate::agents::settings::Scope;
use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::cli::ui::{arguments, output};
use crate::inspect::doctor::hooks::Hooks;
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, copilot, cursor, gemini, opencode, pi or qwen
    #[arg(long, default_value = "claude", value_parser = arguments::agent)]
    host: &'static dyn Agent,

    /// Use your own settings, for every project
    #[arg(short, long)]
    global: bool,

    /// Use only .claude/settings.local.json, which is not committed
    #[arg(long, conflicts_with = "global")]
    local: bool,

    /// Use the agent's managed settings, for every user of this machine; needs root
    #[arg(long, conflicts_with_all = ["global", "local"])]
    system: bool,

    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    fn scope(&self) -> Scope {
        match self {
            Self { global: true, .. } => Scope::User,
            Self { local: true, .. } => Scope::Local,
            Self { system: true, .. } => Scope::System,
            _ => Scope::Project,
        }
    }
}

pub fn install(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let changes = install::installing(args.host, args.scope(), &repository)?;
    apply(&changes, args.dry_run, &mut context.out)?;
    match (args.dry_run, args.system) {
        (true, _) => {}
        (_, true) => output::warn(&Hooks::read(&repository).managed_faults()),
        _ => _ = tell_obstacles(&[args.host], &repository, &mut context.out)?,
    }
    Ok(())
}

/// Writes one agent's changes.
pub fn apply(changes: &[Change], dry_run: bool, out: &mut impl Write) -> Result<()> {
    if !dry_run {
        trail::install(changes)?;
    }
    for (number, change) in changes.iter().enumerate() {
        if dry_run && change.is_needed() {
            preview("would write", change, out)?;
            continue;
        }
        let (file, done) = (&change.file, if change.is_needed() { "wrote" } else { "already right:" });
        let purpose = if number == 0 { "" } else { ", for this project's subfolders and worktrees" };
        writeln!(out, "{done} {} ({}{purpose})", file.path.display(), file.agent.about().title)?;
        if let Some(obstacle) = file.read().obstacle {
            output::tell("warning", &format!("{}: {obstacle}", file.agent.about().title));
        }
    }
    if changes.iter().any(Change::uses_whole_path) {
        output::tell("note", "`doberman` on your PATH is not this program, so the hooks name it by its whole path");
    }
    Ok(())
}

/// Says what still keeps these agents from running their hooks. Returns whether nothing does.
pub fn tell_obstacles(agents: &[&'static dyn Agent], repository: &Repository, out: &mut impl Write) -> Result<bool> {
    let mut is_clear = true;
    for standing in Hooks::read(repository).agents.iter().filter(|standing| agents.contains(&standing.agent)) {
        if let Err(obstacle) = &standing.guard {
            is_clear = false;
            writeln!(out, "{} is not guarded yet, since {obstacle}.", standing.agent.about().title)?;
        }
    }
    Ok(is_clear)
}

pub fn uninstall(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let (changes, out) = (install::uninstalling(args.host, args.scope(), &repository)?, &mut context.out);
    if !args.dry_run {
        trail::uninstall(&changes, &repository, &mut Terminal)?;
    }
    let is_untouched = |file: &SettingsFile| changes.iter().all(|change| change.file.path != file.path);
    for other in SettingsFile::all(&repository).iter().filter(|it| is_untouched(it) && it.reach() == Reach::Everywhere)
    {
        let scope = match other.scope {
            Scope::Project => "",
            Scope::User => " --global",
            Scope::Local => " --local",
            Scope::System => " --system",
        };
        let options = format!("--host {}{scope}", other.agent.about().name);
        output::tell("note", &format!("{} has hooks too; `{options}` removes those", other.path.display()));
    }
    for change in &changes {
        let path = change.file.path.display();
        match (change.is_needed(), args.dry_run, change.after) {
            (false, ..) => writeln!(out, "no Doberman hooks in {path}")?,
            (true, true, Reach::Nowhere) => preview("would remove from", change, out)?,
            (true, true, _) => preview("would write", change, out)?,
            (true, false, Reach::Nowhere) => {
                writeln!(out, "removed Doberman's hooks from {path}; the policy, log and baselines stay")?;
            }
            (true, false, _) => writeln!(out, "the hooks in {path} now act only in the projects that are set up")?,
        }
    }
    Ok(())
}

/// For the commands that tell what was enforced, and that may write.
pub fn note_missing(repository: &Repository) {
    if trail::catch_up(repository).is_err() {
        warn_of_missing(repository);
    }
}

pub fn warn_of_missing(repository: &Repository) {
    for file in trail::missing(repository) {
        output::tell("warning", &format!("the hooks are missing from {}; run `doberman setup`", file.path.display()));
    }
}

fn preview(verb: &str, change: &Change, out: &mut impl Write) -> Result<()> {
    writeln!(out, "[dry-run] {verb} {}:", change.file.path.display())?;
    Ok(change.hooks.iter().try_for_each(|(event, command)| writeln!(out, "  {event} -> {command}"))?)
}
