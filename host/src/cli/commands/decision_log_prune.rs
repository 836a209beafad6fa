use std::io::Write;

use anyhow::{Context as _, Result};

use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::guard::Limits;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("limit").required(true).multiple(true)))]
pub struct Args {
    /// Delete the resolved decisions that are older than this; once approved, that period needs no password again
    #[arg(long, value_name = "D", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    older_than_days: Option<u64>,

    /// Keep only this many resolved decisions, the newest
    #[arg(long, value_name = "N", group = "limit")]
    max_rows: Option<u64>,

    /// Count them, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let (repository, limits) = (context.repository()?, Limits { days: args.older_than_days, rows: args.max_rows });
    let found = if args.dry_run { limits.find(&repository) } else { limits.prune(&repository, &mut Terminal) };
    let found = found.context("decision log prune failed")?;
    let (by_age, by_number) = (found.too_old.len(), found.too_many.len());
    let rows = by_age + by_number;
    if args.dry_run {
        return Ok(writeln!(context.out, "Would prune {rows} row(s) ({by_age} by age, {by_number} over --max-rows).")?);
    }
    Ok(writeln!(context.out, "Decision log pruned: {rows} row(s).")?)
}
