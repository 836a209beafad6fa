use std::io::Write;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Context;
use crate::cli::ui::settings;
use crate::guard::approve::{self, waiting_in};
use crate::policy;
use crate::policy::Edit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the approval memory, and the codes that are waiting
    Status,
    /// Forget every approval, and withdraw every code
    Clear,
    /// Set for how long an identical call needs only a confirmation; raising it is gated
    Ttl {
        #[arg(value_parser = clap::value_parser!(u32).range(..=900))]
        seconds: u32,
    },
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let out = &mut context.out;
    match args.command.unwrap_or(Command::Status) {
        Command::Status => {
            let seconds = policy::current(&repository)?.policy.approval_memory_seconds;
            let live = approve::remembered(&repository)?;
            let state = if seconds > 0 { "enabled" } else { "disabled" };
            writeln!(out, "Approval memory: {state}; TTL: {seconds} second(s); live entries: {live}")?;
            for waiting in waiting_in(&repository)? {
                let approve::Pending { code, question, expires_at, .. } = waiting.pending;
                writeln!(
                    out,
                    "  {code}  {}  {}  waits until {expires_at}",
                    question.action_type,
                    question.keys.join(" ")
                )?;
            }
        }
        Command::Clear => {
            let cleared = approve::clear(&repository)?;
            writeln!(out, "Approval memory cleared ({cleared} record(s)).")?;
        }
        Command::Ttl { seconds } => {
            settings::change(&repository, Edit::ApprovalMemory(seconds), "doberman approvals ttl CLI")?;
            writeln!(out, "Approval memory TTL set to {seconds} second(s).")?;
        }
    }
    Ok(())
}
