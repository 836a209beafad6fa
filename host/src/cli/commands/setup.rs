use std::io::Write;

use anyhow::{Result, ensure};

use super::install_hooks;
use super::memory::{import, team_traces};
use crate::agents::settings::Scope;
use crate::agents::transcripts::{Files, Reader};
use crate::agents::{Agent, CLAUDE_CODE, install};
use crate::base::bulk::Progress;
use crate::base::error::{UserError, describe};
use crate::base::git;
use crate::base::names::Named;
use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::cli::ui::{arguments, output};
use crate::gate::{Factor, MOST_TRIES, Prompt};
use crate::os;
use crate::policy::{self, Edit, Layer, Mode, change};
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

    /// Put the hooks in your own settings, and --mode in your own policy, for every project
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
    let is_for_here =
        !args.global || git::is_top(repository.worktree()) || repository.state_dir().join(state::DOCUMENT).exists();
    let policy::Policy { mode: in_use, mode_layer, .. } = policy::current(&repository)?.policy;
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
    let is_chosen = args.mode.is_some() || mode != in_use;
    let mut edits = Vec::from_iter((args.global && is_chosen).then_some(Edit::UserMode(mode)));
    if is_for_here {
        // A layer's mode is not copied, or it would outlast the layer.
        let is_own = if is_chosen { !args.global } else { mode_layer.is_none_or(|layer| layer == Layer::Repository) };
        edits.push(if is_own { Edit::Mode(mode) } else { Edit::Checklist });
    }
    if !edits.is_empty() {
        if !args.dry_run {
            save(&edits, is_for_here, mode, &repository)?;
        }
        let reach =
            if args.global && is_chosen { format!(", in {}", policy::user_file()?.display()) } else { String::new() };
        writeln!(out, "{}mode {}{reach}", if args.dry_run { "[dry-run] " } else { "" }, mode.name())?;
    }
    failures.extend(changes.iter().filter_map(|own| install_hooks::apply(own, args.dry_run, out).err()));
    if args.dry_run {
        return failed(failures);
    }
    os::gather_executable();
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

fn save(edits: &[Edit], is_for_here: bool, mode: Mode, repository: &Repository) -> Result<()> {
    let on_record =
        if is_for_here { repository.clone() } else { Repository::outside(repository.worktree().to_owned())? };
    output::warn(&change::apply(&on_record, edits, "doberman setup wizard", &mut Terminal)?.warnings);
    let now = policy::current(&on_record)?.policy;
    if now.mode != mode {
        let layer = now.mode_layer.unwrap_or(Layer::Repository).name();
        output::tell("note", &format!("the {layer}'s mode is {}, and the strictest applies", now.mode.name()));
    }
    Ok(())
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
