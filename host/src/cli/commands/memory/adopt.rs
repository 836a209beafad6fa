use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory::{self, Adopted};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline's id, or 12 or more characters of it, as `memory show` lists it
    entity: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// The first 12 characters of the id of the entity that was unused.
    adopted: &'a str,
    /// Those of the entity that live calls use.
    entity: &'a str,
    total_observations: u64,
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let Adopted { from, into, total } = memory::adopt(&context.repository()?, &args.entity, &mut Terminal)?;
    let (from, into) = (from.shown(), into.shown());
    if json {
        return output::json_line(&mut context.out, Report { adopted: from, entity: into, total_observations: total });
    }
    Ok(writeln!(context.out, "Adopted {from}... into {into}..., which live calls use; total {total}.")?)
}
