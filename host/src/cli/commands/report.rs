use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::audit::query::Asked;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::inspect::report;

#[derive(clap::Args)]
pub struct Args {
    /// Files from `doberman audit export`, to draw a fleet in place of this repository
    #[arg(value_name = "EXPORT")]
    exports: Vec<PathBuf>,

    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,

    #[command(flatten)]
    asked: Asked,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    output::warn(&if args.exports.is_empty() {
        report::write(&repository, &args.out)?
    } else {
        report::write_fleet(&repository, &args.exports, &args.asked.question()?, &args.out)?
    });
    Ok(writeln!(context.out, "Wrote {}", args.out.display())?)
}
