use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory;
use crate::learn::memory::TABLES;

#[derive(clap::Args)]
pub struct Args {
    /// Forget only this baseline: its id, or 12 or more characters of it
    #[arg(long, value_name = "ID")]
    entity: Option<String>,
}

pub fn run(Args { entity }: &Args, json: bool, context: &mut Context) -> Result<()> {
    let rows = memory::reset(&context.repository()?, entity.as_deref(), &mut Terminal)?;
    let (scope, tables) = (memory::reset_scope(entity.as_deref()), TABLES.len());
    if json {
        return output::json_line(&mut context.out, json!({ "rows": rows, "scope": scope }));
    }
    Ok(writeln!(
        context.out,
        "Memory reset ({scope}, {rows} row(s) across {tables} table(s)). Scoring starts again from the prior."
    )?)
}
