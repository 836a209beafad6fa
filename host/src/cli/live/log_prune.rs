use std::io::Write;

use anyhow::{Context as _, Result};
use doberman::guard;
use doberman::stamp::Stamp;

use crate::Context;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("limit").required(true).multiple(true)))]
pub struct Args {
    /// Delete the resolved decisions that are older than this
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
    let cutoff = args.older_than_days.map(|days| Stamp::now().days_before(days));
    let pruned = guard::prune_log(&context.repository()?, cutoff, args.max_rows, args.dry_run);
    let (by_age, by_number) = pruned.context("decision log prune failed")?;
    let rows = by_age + by_number;
    if args.dry_run {
        return Ok(writeln!(context.out, "Would prune {rows} row(s) ({by_age} by age, {by_number} over --max-rows).")?);
    }
    Ok(writeln!(context.out, "Decision log pruned: {rows} row(s).")?)
}
