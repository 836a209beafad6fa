use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::ui::output;

#[derive(clap::Args)]
pub struct Args {
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    output::warn(&crate::inspect::report::write(&context.repository()?, &args.out)?);
    Ok(writeln!(context.out, "Wrote {}", args.out.display())?)
}
