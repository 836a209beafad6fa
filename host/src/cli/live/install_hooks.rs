use std::io::Write;

use anyhow::Result;
use doberman::agents::Agent;
use doberman::error::describe;
use doberman::install::{Change, Scope, Site};
use doberman::names::Named;
use doberman::policy::DOCUMENT;
use doberman::policy::change::ensure_floor;
use doberman::repository::Repository;

use crate::output;
use crate::{Context, arguments};

#[derive(clap::Args)]
pub struct Args {
    /// claude, codex, cursor or gemini
    #[arg(long, default_value = "claude", value_parser = arguments::in_any_case::<Agent>)]
    host: Agent,

    /// Use your own settings, for every project
    #[arg(short, long)]
    global: bool,

    /// Use .claude/settings.local.json, which is not committed
    #[arg(long, conflicts_with = "global")]
    local: bool,

    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    fn site(&self, context: &Context) -> Result<Site> {
        let scope = match (self.global, self.local) {
            (true, _) => Scope::User,
            (_, true) => Scope::Local,
            _ => Scope::Project,
        };
        Site::new(self.host, scope, &context.repository()?)
    }
}

pub fn install(args: &Args, context: &mut Context) -> Result<()> {
    let site = args.site(context)?;
    apply(&site, &site.install()?, args.dry_run, &mut context.out)?;
    let repository = context.repository()?;
    if !args.dry_run
        && is_for_here(site.scope, &repository)
        && let Err(error) = ensure_floor(&repository, "doberman install-hooks")
    {
        output::tell("warning", &format!("the mode in use is not on the ledger: {}", describe(&error)));
    }
    Ok(())
}

/// A user-wide install may be run from anywhere, and must leave no folder there.
pub fn is_for_here(scope: Scope, repository: &Repository) -> bool {
    scope != Scope::User
        || repository.worktree().join(".git").exists()
        || repository.state_dir().join(DOCUMENT).exists()
}

pub fn apply(site: &Site, change: &Change, dry_run: bool, out: &mut impl Write) -> Result<()> {
    let path = site.path.display().to_string();
    if dry_run && change.is_needed() {
        return preview("would write", &path, change, out);
    }
    if !dry_run {
        change.write()?;
    }
    writeln!(out, "{} {} ({})", if change.is_needed() { "wrote" } else { "already right:" }, path, site.agent.title())?;
    if change.is_needed() && site.agent == Agent::Codex {
        writeln!(
            out,
            "  Codex skips a new or changed hook until you trust it: open Codex, run /hooks, and trust both."
        )?;
    }
    if change.uses_whole_path() {
        output::tell("note", "`doberman` on your PATH is not this program, so the hooks name it by its whole path");
    }
    Ok(())
}

pub fn uninstall(args: &Args, context: &mut Context) -> Result<()> {
    let (site, repository) = (args.site(context)?, context.repository()?);
    let (change, path, out) = (site.uninstall()?, site.path.display().to_string(), &mut context.out);
    if !args.dry_run {
        change.write()?;
    }
    for other in Site::all(&repository).iter().filter(|other| other.path != site.path) {
        if other.uninstall().is_ok_and(|change| change.is_needed()) {
            let scope = match other.scope {
                Scope::Project => "",
                Scope::User => " --global",
                Scope::Local => " --local",
            };
            let options = format!("--host {}{scope}", other.agent.name());
            output::tell("note", &format!("{} has hooks too; `{options}` removes those", other.path.display()));
        }
    }
    match (change.is_needed(), args.dry_run) {
        (false, _) => Ok(writeln!(out, "no Doberman hooks in {path}")?),
        (true, true) => preview("would remove from", &path, &change, out),
        (true, false) => Ok(writeln!(out, "removed Doberman's hooks from {path}; the policy, log and baselines stay")?),
    }
}

fn preview(verb: &str, path: &str, change: &Change, out: &mut impl Write) -> Result<()> {
    writeln!(out, "[dry-run] {verb} {path}:")?;
    Ok(change.hooks.iter().try_for_each(|(event, command)| writeln!(out, "  {event} -> {command}"))?)
}
