use std::io::Write;

use anyhow::{Result, ensure};

use super::install_hooks;
use super::memory::{import, team_traces};
use crate::agents::settings::Scope;
use crate::agents::transcripts::{Files, Reader};
use crate::agents::{Agent, CLAUDE_CODE, install};
use crate::base::bulk::Progress;
use crate::base::error::{UserError, describe};
use crate::base::names::Named;
use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::cli::ui::{arguments, output};
use crate::gate::{Factor, MOST_TRIES, Prompt};
use crate::policy;
use crate::policy::Edit;
use crate::policy::Mode;
use crate::state::{self, Repository};

#[derive(clap::Args)]
pub struct Args {
    /// Ask nothing, and take the defaults
    #[arg(short, long)]
    yes: bool,

    /// light, balanced, strict or paranoid [default: the mode in use]
    #[arg(short, long, value_parser = arguments::in_any_case::<Mode>)]
    mode: Option<Mode>,

    /// An agent to guard; can be repeated [default: those found, or else claude]
    #[arg(long, value_parser = arguments::agent)]
    host: Vec<&'static dyn Agent>,

    /// Put the hooks in your own settings, for every project
    #[arg(short, long)]
    global: bool,

    /// Put the hooks in the managed settings of every agent, for every user of this machine; needs root
    #[arg(long, conflicts_with_all = ["global", "mode"])]
    system: bool,

    /// Show what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let asks = !args.yes && !args.dry_run;
    if args.system {
        return super::setup_system::run(&args.host, asks, args.dry_run, context);
    }
    let repository = context.repository()?;
    let mut agents = if args.host.is_empty() { install::detect(&repository) } else { args.host.clone() };
    if agents.is_empty() {
        output::tell("note", "no agent was found, so this sets up Claude Code; --host names another");
        agents.push(CLAUDE_CODE);
    }
    let scope = if args.global { Scope::User } else { Scope::Project };
    let (mut changes, mut failures) = (Vec::new(), Vec::new());
    // One agent's unusable settings must not leave the others unguarded.
    agents.retain(|&agent| {
        let planned = install::installing(agent, scope, &repository);
        planned.map(|own| changes.push(own)).map_err(|error| failures.push(error)).is_ok()
    });
    if agents.is_empty() {
        return failed(failures);
    }

    // A user-wide install may be run from anywhere, and must leave no folder there.
    let is_for_here = !args.global
        || repository.worktree().join(".git").exists()
        || repository.state_dir().join(state::DOCUMENT).exists();
    let in_use = policy::current(&repository)?.policy.mode;
    let mode = match args.mode {
        None if asks && is_for_here => ask_mode(in_use)?,
        given => given.unwrap_or(in_use),
    };
    if asks {
        let titles: Vec<&str> = agents.iter().map(|agent| agent.about().title).collect();
        let place = format!("{}, in {} mode", repository.worktree().display(), mode.name());
        let question =
            format!("Guard {} in {}?", titles.join(", "), if is_for_here { &place } else { "every project" });
        ensure!(Terminal.confirm(&question), UserError::new("nothing was set up"));
    }

    let out = &mut context.out;
    if is_for_here {
        if !args.dry_run {
            crate::cli::ui::settings::change(&repository, Edit::Mode(mode), "doberman setup wizard")?;
        }
        writeln!(out, "{}mode {}", if args.dry_run { "[dry-run] " } else { "" }, mode.name())?;
    }
    if args.global && args.mode.is_some() {
        let set = if is_for_here { "this one's was set" } else { "this folder is none" };
        output::tell(
            "warning",
            &format!("each repository has its own mode, and {set}; run `doberman mode` in the others"),
        );
    }
    failures.extend(changes.iter().filter_map(|own| install_hooks::apply(own, args.dry_run, out).err()));
    if args.dry_run {
        return failed(failures);
    }
    team_traces::offer(asks, &repository, context)?;
    offer_import(asks, &repository, context)?;
    let out = &mut context.out;
    if install_hooks::tell_obstacles(&agents, &repository, out)? && failures.is_empty() {
        writeln!(out, "New agent sessions are guarded. `doberman doctor` shows when each hook last fired.")?;
    }
    if Factor::strongest().is_none() {
        writeln!(out, "Run `doberman password set` next: nothing can be loosened until you have a password or 2FA.")?;
    }
    failed(failures)
}

/// Tells of each failure, and ends with the last.
pub fn failed(mut failures: Vec<anyhow::Error>) -> Result<()> {
    let last = failures.pop();
    failures.iter().for_each(|error| output::tell("error", &describe(error)));
    last.map_or(Ok(()), Err)
}

/// Past sessions are private, so they teach only if a person says so.
fn offer_import(asks: bool, repository: &Repository, context: &mut Context) -> Result<()> {
    let found = Files::discover().and_then(|files| Reader::new(files, repository, false, Progress::NONE).next_call());
    if !found.is_ok_and(|call| call.is_some()) {
        return Ok(());
    }
    context.out.flush()?;
    if asks && Terminal.confirm("This repository has past agent sessions. Learn what is normal from them?") {
        return import::run(&import::Args::default(), false, context);
    }
    Ok(writeln!(
        context.out,
        "This repository has past agent sessions. `doberman memory import` learns what is normal from them."
    )?)
}

fn ask_mode(in_use: Mode) -> Result<Mode> {
    let unanswered = |why: &str| UserError::new(format!("{why}; nothing was set up")).hint("in a script, pass --yes");
    for _ in 0..MOST_TRIES {
        let answer = Terminal.line(&format!("Mode (light, balanced, strict, paranoid) [{}]: ", in_use.name()));
        let answer = answer.ok_or_else(|| unanswered("no answer was given"))?;
        if let Some(mode) = if answer.trim().is_empty() { Some(in_use) } else { arguments::in_any_case(&answer).ok() } {
            return Ok(mode);
        }
    }
    Err(unanswered("no answer named a mode").into())
}
