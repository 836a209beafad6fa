pub mod adopt;
pub mod forget;
pub mod import;
pub mod prune;
pub mod reset;
pub mod score;
pub mod seed;
pub mod show;
pub mod summary;
pub mod team_traces;
mod trace_file;
pub mod undo;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long, global = true, display_order = 99)]
    json: bool,

    /// Without one, summarise the decisions recorded
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Warm the baseline from a file of allowed actions
    Seed(seed::Args),
    /// Warm the baseline from past sessions and logs
    Import(import::Args),
    /// Show what each baseline finds familiar
    Show,
    /// Score each row of a trace file against the baseline, and write nothing
    Score(score::Args),
    /// Make one familiar shape new again
    Forget(forget::Args),
    /// Take back the latest seed or import
    Undo,
    /// Attach a baseline that a move, a new key or another role left unused
    Adopt(adopt::Args),
    /// Forget what was learned; needs your password or 2FA code
    Reset(reset::Args),
    /// Forget the baselines that nothing has touched for a while
    Prune(prune::Args),
}

pub fn run(Args { json, command }: Args, context: &mut Context) -> Result<()> {
    match command {
        None => summary::run(json, context),
        Some(Command::Seed(args)) => seed::run(&args, json, context),
        Some(Command::Import(args)) => import::run(&args, json, context),
        Some(Command::Adopt(args)) => adopt::run(&args, json, context),
        Some(Command::Show) => show::run(json, context),
        Some(Command::Score(args)) => score::run(&args, json, context),
        Some(Command::Forget(args)) => forget::run(&args, json, context),
        Some(Command::Undo) => undo::run(json, context),
        Some(Command::Reset(args)) => reset::run(&args, json, context),
        Some(Command::Prune(args)) => prune::run(&args, json, context),
    }
}

fn warmth(warm: bool) -> &'static str {
    if warm { "warm" } else { "cold" }
}
