use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::Context;
use crate::output::{self, Plain};

#[derive(clap::Args)]
pub struct Args {
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    for fault in doberman::report::write(&context.repository()?, &args.out)? {
        output::tell("warning", &fault);
    }
    Ok(writeln!(context.out, "Wrote {}", Plain(&args.out.to_string_lossy()))?)
}
