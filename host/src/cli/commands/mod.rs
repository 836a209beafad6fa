//! A file per command, named as it is typed.

mod allow;
mod approvals;
mod approve;
mod audit;
mod check;
mod decision_log_prune;
mod demo;
mod doctor;
mod egress_velocity;
mod enforcement;
pub mod hook;
mod install_hooks;
mod log;
mod log_otlp;
mod manual;
mod marketplace;
mod memory;
mod message_tone;
mod mode;
mod password;
mod plugins;
mod policy;
mod policy_file;
mod policy_history;
mod policy_versions;
mod prefs;
mod replay;
mod report;
mod restore;
mod review;
mod revoke;
mod role;
pub mod schemas;
mod serve;
mod session_summary;
mod setup;
mod setup_system;
mod status;
mod taint;
mod tools;
mod tune;
mod two_factor;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Find your agents and protect this repository
    Setup(setup::Args),
    /// Show what Doberman would answer to a call, without running or recording it
    Check(check::Args),
    /// Let a refused call through once, by its code
    Approve(approve::Args),
    /// End a false prompt or block for good, or list the allowances
    Allow(allow::Args),
    /// Show the newest decisions
    Log(log::Args),
    /// List the copies of what calls deleted or overwrote, or put one back
    Restore(restore::Args),
    /// Report how often Doberman asks, and what would make it ask less
    Tune(tune::Args),
    /// Judge eight sample calls
    Demo(demo::Args),
    /// Add Doberman's hooks to an agent's settings
    InstallHooks(install_hooks::Args),
    /// Remove Doberman's hooks from an agent's settings
    UninstallHooks(install_hooks::Args),
    /// Write the hooks as a plugin for Claude Code, Codex and Gemini CLI
    Marketplace(marketplace::Args),
    /// Show or clear approvals, and set how long one is remembered
    Approvals(approvals::Args),
    /// Clear what sessions have seen
    #[command(subcommand)]
    Taint(taint::Command),
    /// End an allowance
    Revoke(revoke::Args),
    /// Delete old decisions, keeping their hashes
    DecisionLogPrune(decision_log_prune::Args),
    /// Show this device's totals
    #[command(alias = "dashboard")]
    SessionSummary,
    /// Answer an agent's hook, whose payload is on standard input
    Hook(hook::Args),
    /// Guard an MCP server that speaks over standard input and output
    Serve(serve::Args),
    /// Show and approve changes to MCP tools
    #[command(subcommand)]
    Tools(tools::Command),
    /// Add rules of your own, as sandboxed WebAssembly components
    #[command(subcommand)]
    Plugins(plugins::Command),
    /// Seed, inspect and prune what Doberman has learned
    Memory(memory::Args),
    /// Show what a policy would have done to past sessions
    Replay(replay::Args),
    /// Show what protects this repository
    Status(status::Args),
    /// Check the set-up, and record the policy version
    Doctor(doctor::Args),
    /// Show or set how strict Doberman is
    Mode(mode::Args),
    /// Show or set whether step-ups are enforced, only logged, or off
    Enforcement(enforcement::Args),
    /// Show or set how much each kind of harm weighs
    Prefs(prefs::Args),
    /// Show or set how much a session may send out before Doberman asks
    EgressVelocity(egress_velocity::Args),
    /// Choose which paths the agent works in
    #[command(subcommand)]
    Role(role::Command),
    /// Show or save the checklist, or switch a step-up
    Review(review::Args),
    /// Show or set how challenges are worded
    MessageTone(message_tone::Args),
    /// Check a policy file, as for a pull request
    #[command(subcommand)]
    Policy(policy::Command),
    /// Show the team's doberman.policy.yaml or your own policy.yaml, or accept a weaker one
    PolicyFile(policy_file::Args),
    /// Show the ledger of attempts to change the policy
    PolicyHistory(policy_history::Args),
    /// List, show, compare and verify policy versions
    PolicyVersions(policy_versions::Args),
    /// Export the sealed history, and check it anywhere
    #[command(subcommand)]
    Audit(audit::Command),
    /// Write one offline page of the decisions, versions, baselines and seals
    Report(report::Args),
    /// Enrol the password that authorizes a weakening
    #[command(subcommand)]
    Password(password::Command),
    /// Enrol one-time codes, which then replace the password at the gate
    #[command(subcommand, name = "2fa")]
    TwoFactor(two_factor::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

pub fn run(command: Command, context: &mut Context) -> Result<ExitCode> {
    match command {
        Command::Hook(args) => return Ok(args.run()),
        Command::Setup(args) => setup::run(&args, context)?,
        Command::Check(args) => check::run(args, context)?,
        Command::Allow(args) => allow::run(args, context)?,
        Command::Approve(args) => approve::run(&args, context)?,
        Command::Log(args) => log::run(&args, context)?,
        Command::Restore(args) => restore::run(&args, context)?,
        Command::Tune(args) => tune::run(&args, context)?,
        Command::Demo(args) => demo::run(&args, context)?,
        Command::InstallHooks(args) => install_hooks::install(&args, context)?,
        Command::UninstallHooks(args) => install_hooks::uninstall(&args, context)?,
        Command::Marketplace(args) => marketplace::run(&args, context)?,
        Command::Approvals(args) => approvals::run(args, context)?,
        Command::Taint(command) => taint::run(&command, context)?,
        Command::Revoke(args) => revoke::run(&args, context)?,
        Command::DecisionLogPrune(args) => decision_log_prune::run(&args, context)?,
        Command::SessionSummary => session_summary::run(context)?,
        Command::Mode(args) => mode::run(&args, &context.repository()?, &mut context.out)?,
        Command::Enforcement(args) => enforcement::run(&args, &context.repository()?, &mut context.out)?,
        Command::Prefs(args) => prefs::run(&args, &context.repository()?, &mut context.out)?,
        Command::EgressVelocity(args) => egress_velocity::run(&args, &context.repository()?, &mut context.out)?,
        Command::Role(command) => role::run(command, &context.repository()?, &mut context.out)?,
        Command::Review(args) => review::run(args, &context.repository()?, &mut context.out)?,
        Command::MessageTone(args) => message_tone::run(&args, &context.repository()?, &mut context.out)?,
        Command::Policy(command) => return policy::run(&command, context),
        Command::PolicyFile(args) => policy_file::run(&args, &context.repository()?, &mut context.out)?,
        Command::PolicyHistory(args) => policy_history::run(&args, &context.repository()?, &mut context.out)?,
        Command::PolicyVersions(args) => return policy_versions::run(&args, &context.repository()?, &mut context.out),
        Command::Serve(args) => return serve::run(&args, context),
        Command::Tools(command) => tools::run(&command, context)?,
        Command::Plugins(command) => plugins::run(command, context)?,
        Command::Memory(args) => memory::run(args, context)?,
        Command::Replay(args) => replay::run(args, context)?,
        Command::Status(args) => status::run(&args, context)?,
        Command::Doctor(args) => return doctor::run(&args, context),
        Command::Audit(command) => return audit::run(command, context),
        Command::Report(args) => report::run(&args, context)?,
        Command::Password(command) => password::run(&command, context)?,
        Command::TwoFactor(command) => two_factor::run(&command, context)?,
        Command::Manual(command) => manual::run(&command, context)?,
    }
    Ok(ExitCode::SUCCESS)
}
