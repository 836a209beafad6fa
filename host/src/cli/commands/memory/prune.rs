use std::io::Write;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory::{self, Pruned, TABLES};

#[derive(clap::Args)]
pub struct Args {
    /// Forget a baseline that nothing has touched for this many days
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    older_than_days: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// How many baselines were forgotten.
    entities: usize,
    rows: usize,
}

pub fn run(&Args { older_than_days: days }: &Args, json: bool, context: &mut Context) -> Result<()> {
    let cutoff = Stamp::now().days_before(days);
    let Pruned { entities, rows } =
        memory::prune(&context.repository()?, cutoff, &mut Terminal).context("memory prune failed")?;
    if json {
        return output::json_line(&mut context.out, Report { entities, rows });
    }
    let tables = TABLES.len();
    Ok(writeln!(
        context.out,
        "Memory pruned: {entities} stale entity class(es), {rows} row(s) across {tables} table(s) untouched for {days}+ day(s)."
    )?)
}
