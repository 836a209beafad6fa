use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::learn::memory;

#[derive(clap::Args)]
pub struct Args {
    /// A shape as `memory show` lists it, or a command that has it; in quotes
    shape: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    /// The shapes that are new again.
    forgotten: Vec<String>,
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let forgotten = memory::forget(&context.repository()?, args.shape.trim())?;
    if json {
        return output::json_line(&mut context.out, Forgotten { forgotten });
    }
    forgotten.iter().try_for_each(|shape| Ok(writeln!(context.out, "Forgot `{shape}`. It is new again.")?))
}
