use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory::{self, Adopted};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline's id, or 12 or more characters of it, as `memory show` lists it
    entity: String,
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let Adopted { from, into, total } = memory::adopt(&context.repository()?, &args.entity, &mut Terminal)?;
    let (from, into) = (from.shown(), into.shown());
    if json {
        return output::json_line(
            &mut context.out,
            json!({ "adopted": from, "entity": into, "total_observations": total }),
        );
    }
    Ok(writeln!(context.out, "Adopted {from}... into {into}..., which live calls use; total {total}.")?)
}
