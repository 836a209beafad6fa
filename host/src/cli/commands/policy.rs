use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::settings::Change;
use crate::inspect::policy_test;
use crate::policy::proposal::{self, Proposal};
use crate::policy::{Class, File};
use crate::state::TEAM_FILE;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a policy file and its examples, and fail if it is weaker than an earlier one
    Test(Test),
}

#[derive(clap::Args)]
pub struct Test {
    /// A file of any layer [default: this checkout's doberman.policy.yaml]
    file: Option<PathBuf>,

    /// Compare it with the same file in this branch, tag or commit
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// There is no problem, and nothing is weaker.
    ok: bool,
    file: &'a str,
    /// That of the layer which the file makes.
    digest: &'a str,
    examples: usize,
    problems: &'a [String],
    against: Option<&'a str>,
    changes: Vec<Change<'a>>,
}

pub fn run(Command::Test(args): &Command, context: &mut Context) -> Result<ExitCode> {
    let repository = context.repository()?;
    let (path, name) = match &args.file {
        Some(path) => (path.clone(), path.display().to_string()),
        None => (repository.worktree().join(TEAM_FILE), TEAM_FILE.to_owned()),
    };
    let (proposal, against) = (Proposal::read(&path, name), args.against.as_deref());
    let older = against.map(|revision| proposal::at_revision(&path, revision)).transpose()?;
    // One job can serve many repositories, some with no policy yet. A name that was typed may be a slip.
    let may_be_absent = older.as_ref().is_some_and(|older| *older != File::Absent || args.file.is_none());
    ensure!(
        proposal.content != File::Absent || may_be_absent,
        UserError::new(format!("there is no {}", proposal.name))
    );

    let found = policy_test::run(&proposal, older.as_ref(), &repository)?;
    if let Some((fault, revision)) = found.older_fault.as_ref().zip(against) {
        output::tell("warning", &format!("the file is damaged in {revision} ({fault}); only the rest is compared"));
    }
    let weaker = found.changes.iter().filter(|change| change.class == Class::Weaken).count();
    let report = Report {
        ok: found.problems.is_empty() && weaker == 0,
        file: &proposal.name,
        digest: &found.digest,
        examples: found.examples.len(),
        problems: &found.problems,
        against,
        changes: found.changes.iter().map(Change::of).collect(),
    };
    if args.json {
        output::json_line(&mut context.out, &report)?;
    } else {
        write_text(&report, weaker, &mut context.out)?;
    }
    Ok(ExitCode::from(u8::from(!report.ok)))
}

fn write_text(report: &Report, weaker: usize, out: &mut impl Write) -> Result<()> {
    let Report { file, digest, examples, problems, against, changes, .. } = report;
    changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    problems.iter().try_for_each(|problem| writeln!(out, "{:8} {problem}", "error"))?;
    let than = against.map(|revision| format!(" than in {revision}"));
    let outcome = match (problems.len(), weaker, than) {
        (0, 0, than) => {
            let compared = than.map(|than| format!(", and nothing is weaker{than}")).unwrap_or_default();
            format!("ok: {file} is sound, its {examples} example(s) hold{compared} ({digest})")
        }
        (count, 0, _) => format!("failed: {count} error(s)"),
        (0, _, than) => format!("failed: {weaker} setting(s) are weaker{}", than.unwrap_or_default()),
        (count, _, than) => {
            format!("failed: {count} error(s), and {weaker} setting(s) are weaker{}", than.unwrap_or_default())
        }
    };
    Ok(writeln!(out, "{outcome}")?)
}
