use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory::{self, TABLES};

#[derive(clap::Args)]
pub struct Args {
    /// Forget only this baseline: its id, or 12 or more characters of it
    #[arg(long, value_name = "ID")]
    entity: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reset {
    rows: usize,
    #[schemars(extend("enum" = ["all entities", "one entity"]))]
    scope: &'static str,
}

pub fn run(Args { entity }: &Args, json: bool, context: &mut Context) -> Result<()> {
    let rows = memory::reset(&context.repository()?, entity.as_deref(), &mut Terminal)?;
    let (scope, tables) = (memory::reset_scope(entity.as_deref()), TABLES.len());
    if json {
        return output::json_line(&mut context.out, Reset { rows, scope });
    }
    Ok(writeln!(
        context.out,
        "Memory reset ({scope}, {rows} row(s) across {tables} table(s)). Scoring starts again from the prior."
    )?)
}
