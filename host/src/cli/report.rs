use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::Context;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    output::warn(&doberman::report::write(&context.repository()?, &args.out)?);
    Ok(writeln!(context.out, "Wrote {}", args.out.display())?)
}
