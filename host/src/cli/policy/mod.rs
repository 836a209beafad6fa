//! The commands that show and change the policy.

mod egress_velocity;
mod enforcement;
mod history;
mod message_tone;
mod mode;
mod prefs;
mod review;
mod role;
mod team_file;
mod versions;

use std::process::ExitCode;

use anyhow::Result;
use doberman::policy::{self, change};
use doberman::repository::Repository;
use doberman::sandbox::wit::policies::{Edit, File, Overview};
use doberman::sandbox::wit::settings::Policy;
use doberman::stamp::Stamp;

use crate::arguments::{exactly, in_any_case};
use crate::prompt::Terminal;
use crate::{Context, output};

#[derive(clap::Subcommand)]
pub enum Command {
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
    /// Show the team's doberman.policy.yaml, or accept a weaker one
    PolicyFile(team_file::Args),
    /// Show the ledger of attempts to change the policy
    PolicyHistory(history::Args),
    /// List, show, compare and verify policy versions
    PolicyVersions(versions::Args),
}

pub fn run(command: Command, context: &mut Context) -> Result<ExitCode> {
    let (repository, out) = (&context.repository()?, &mut context.out);
    match command {
        Command::Mode(args) => mode::run(&args, repository, out)?,
        Command::Enforcement(args) => enforcement::run(&args, repository, out)?,
        Command::Prefs(args) => prefs::run(&args, repository, out)?,
        Command::EgressVelocity(args) => egress_velocity::run(&args, repository, out)?,
        Command::Role(command) => role::run(command, repository, out)?,
        Command::Review(args) => review::run(args, repository, out)?,
        Command::MessageTone(args) => message_tone::run(&args, repository, out)?,
        Command::PolicyFile(args) => team_file::run(&args, repository, out)?,
        Command::PolicyHistory(args) => history::run(&args, repository, out)?,
        Command::PolicyVersions(args) => return versions::run(&args, repository, out),
    }
    Ok(ExitCode::SUCCESS)
}

/// The policy in force, for showing.
pub struct Shown {
    pub policy: Policy,
    pub version: String,
    pub overview: Overview,
    pub document: File,
    pub has_team_file: bool,
}

impl Shown {
    /// Its warnings go to stderr.
    pub fn load(repository: &Repository) -> Result<Self> {
        let mut sandbox = policy::sandbox()?;
        let in_force = policy::in_force(&mut sandbox, repository, None, Stamp::now())?;
        in_force.resolved.warnings.iter().for_each(|warning| output::tell("warning", &warning.message));
        Ok(Self {
            overview: in_force.overview(&mut sandbox)?,
            policy: in_force.resolved.policy,
            version: in_force.resolved.version,
            document: in_force.sources.document,
            has_team_file: in_force.sources.checkouts.iter().any(|checkout| checkout.team != File::Absent),
        })
    }

    /// When enforcement comes back by itself.
    pub fn timer(&self) -> Option<Stamp> {
        self.overview.expires_at.and_then(Stamp::from_unix_seconds)
    }
}

/// Makes one change, through the gate if it weakens. Returns false if there was nothing to change.
pub fn change(repository: &Repository, edit: Edit, reason: &str) -> Result<bool> {
    let saved = change::apply(repository, &[edit], reason, &mut Terminal)?;
    output::warn(&saved.warnings);
    Ok(saved.has_written)
}
