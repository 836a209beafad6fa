//! `log --format otlp`.

use std::io::Write;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::base::error::{UserError, describe};
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::inspect::otlp::{Cursor, Export};

const PAUSE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "For a collector")]
pub struct Args {
    /// Write every decision as OpenTelemetry JSON lines, oldest first
    #[arg(long, conflicts_with_all = ["last", "policy", "why", "jsonl", "verdict", "session", "show"])]
    format: Option<Format>,

    /// Go on after a record, given its `doberman.cursor` or its whole line
    #[arg(long, value_name = "CURSOR", requires = "format")]
    after: Option<Cursor>,

    /// Keep writing new records as they come
    #[arg(long, requires = "format")]
    follow: bool,

    /// The logs of all your repositories
    #[arg(long, requires = "format")]
    all_repos: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Otlp,
}

impl Args {
    pub fn is_wanted(&self) -> bool {
        self.format.is_some()
    }
}

pub fn run(args: &Args, since: Option<Stamp>, context: &mut Context) -> Result<()> {
    let only = if args.all_repos { None } else { Some(context.repository()?) };
    let mut export = Export::new(only, args.after.clone().unwrap_or_default(), since)?;
    let (out, mut line, mut told) = (&mut context.out, Vec::new(), Vec::new());
    loop {
        let failures = export.catch_up(|record| {
            // Handed over in one piece, a line is not split between two writes, where a kill could fall.
            line.clear();
            output::json(&mut line, record)?;
            line.push(b'\n');
            Ok(out.write_all(&line)?)
        })?;
        out.flush()?;
        for failure in failures.iter().map(describe) {
            if !told.contains(&failure) {
                output::tell("warning", &failure);
                told.push(failure);
            }
        }
        if !args.follow {
            ensure!(told.is_empty(), UserError::new("some decisions were not written; the cursor has not passed them"));
            return Ok(());
        }
        std::thread::sleep(PAUSE);
    }
}
