//! The commands around live calls.

mod approvals;
mod approve;
pub mod check;
mod demo;
pub mod hook;
pub mod install_hooks;
mod log;
mod log_prune;
mod revoke;
mod session_summary;
mod setup;
mod taint;
mod tune;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use crate::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Find your agents and protect this repository
    Setup(setup::Args),
    /// Show what Doberman would answer to a call, without running or recording it
    Check(check::Args),
    /// Let a refused call through once, by its code
    Approve(approve::Args),
    /// Show the newest decisions
    Log(log::Args),
    /// Report how often Doberman asks, and what would make it ask less
    Tune(tune::Args),
    /// Judge eight sample calls
    Demo(demo::Args),
    /// Add Doberman's hooks to an agent's settings
    InstallHooks(install_hooks::Args),
    /// Remove Doberman's hooks from an agent's settings
    UninstallHooks(install_hooks::Args),
    /// Show or clear approvals, and set how long one is remembered
    Approvals(approvals::Args),
    /// Clear what sessions have seen
    #[command(subcommand)]
    Taint(taint::Command),
    /// End a role elevation
    Revoke(revoke::Args),
    /// Delete old decisions, keeping their hashes
    DecisionLogPrune(log_prune::Args),
    /// Show this device's totals
    #[command(alias = "dashboard")]
    SessionSummary,
    /// Answer an agent's hook, whose payload is on standard input
    Hook(hook::Args),
}

pub fn run(command: Command, context: &mut Context) -> Result<ExitCode> {
    match command {
        Command::Hook(args) => return Ok(args.run()),
        Command::Setup(args) => setup::run(&args, context),
        Command::Check(args) => check::run(args, context),
        Command::Approve(args) => approve::run(&args, context),
        Command::Log(args) => log::run(&args, context),
        Command::Tune(args) => tune::run(&args, context),
        Command::Demo(args) => demo::run(&args, context),
        Command::InstallHooks(args) => install_hooks::install(&args, context),
        Command::UninstallHooks(args) => install_hooks::uninstall(&args, context),
        Command::Approvals(args) => approvals::run(args, context),
        Command::Taint(command) => taint::run(&command, context),
        Command::Revoke(args) => revoke::run(&args, context),
        Command::DecisionLogPrune(args) => log_prune::run(&args, context),
        Command::SessionSummary => session_summary::run(context),
    }
    .map(|()| ExitCode::SUCCESS)
}
