pub mod query;
pub mod report;
mod verify;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::install_hooks;
use crate::base::error::describe;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::inspect::audit::signing::Signer;
use crate::inspect::audit::{self, guest};
use crate::policy;
use crate::state::Repository;
use crate::state::labels::{self, Labels};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the snapshots, the timeline, the ledger and the decisions to one signed file
    Export {
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Check an export; needs no repository and no secret
    Verify(verify::Args),
    /// Ask many exports which policy was in force where and when, who weakened it, and where the gaps are
    Query(query::Args),
    /// Show or choose the names that exports and shipped logs give this repository and machine
    Label {
        #[arg(long, value_name = "LABEL")]
        repository: Option<String>,
        /// It holds for all of your repositories
        #[arg(long, value_name = "LABEL")]
        machine: Option<String>,
    },
    /// Print the public key that this user's exports are signed with
    Key,
    /// Accept the history as it is and start a new epoch, through the gate
    Reseal,
    /// Write the guest's WebAssembly builds and interfaces, for other runtimes
    Guest {
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub fn run(command: Command, context: &mut Context) -> Result<ExitCode> {
    match command {
        Command::Export { out } => export(&context.repository()?, &out, &mut context.out)?,
        Command::Verify(args) => return verify::run(args, &mut context.out),
        Command::Query(args) => return query::run(args, &mut context.out),
        Command::Label { repository, machine } => {
            label(&context.repository()?, repository.as_deref(), machine.as_deref(), &mut context.out)?;
        }
        Command::Key => writeln!(context.out, "{}", Signer::load_or_create()?.public())?,
        Command::Reseal => reseal(&context.repository()?, &mut context.out)?,
        Command::Guest { out } => guest::write(&out)?.lines().try_for_each(|sum| writeln!(context.out, "{sum}"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn public_key(text: &str) -> Result<String, &'static str> {
    let key = Some(text.trim()).filter(|key| key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit()));
    key.map(str::to_owned).ok_or("give the 64 hex digits that `doberman audit key` prints")
}

fn label(
    repository: &Repository,
    of_repository: Option<&str>,
    of_machine: Option<&str>,
    out: &mut impl Write,
) -> Result<()> {
    labels::set(repository, of_repository, of_machine)?;
    let labels = Labels::of(repository)?;
    writeln!(out, "repository: {}", labels.repository)?;
    Ok(writeln!(out, "machine: {}", labels.machine)?)
}

fn export(repository: &Repository, file: &Path, out: &mut impl Write) -> Result<()> {
    install_hooks::note_missing(repository);
    let report = audit::export(repository, file)?;
    writeln!(out, "Exported {} to {}.", report::contents(&report), file.display())?;
    report.signer.iter().try_for_each(|key| writeln!(out, "Signed by {key}"))?;
    report::gaps(&report, out)?;
    out.flush()?;
    report::caveats(&report);
    if !report.is_intact() {
        output::tell("warning", "this history does not verify; `doberman audit verify` on the file says where");
    }
    Ok(())
}

fn reseal(repository: &Repository, out: &mut impl Write) -> Result<()> {
    let report = audit::verify(repository)?.report;
    report::mismatches(&report, &mut output::Lines(std::io::stderr()))?;
    policy::reseal(repository, report.problems.len() + report.mismatched.len(), &mut Terminal)?;
    let mut sandbox = policy::sandbox()?;
    if let Err(error) =
        policy::in_force(&mut sandbox, repository, None, Stamp::now())?.record_version(&mut sandbox, repository)
    {
        output::tell("warning", &format!("the policy version was not recorded: {}", describe(&error)));
    }
    Ok(writeln!(out, "Resealed. A new epoch starts here, and later exports will not continue earlier ones.")?)
}
