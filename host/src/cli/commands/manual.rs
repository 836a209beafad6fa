use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use crate::cli::{Cli, Context};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a shell's completions
    Completions { shell: Shell },
    /// Write a man page for each command
    Man {
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub fn run(command: &Command, context: &mut Context) -> Result<()> {
    let mut cli = Cli::command().bin_name("doberman");
    match command {
        Command::Completions { shell } => {
            cli.build();
            // The script is our own text, of many lines.
            shell.try_generate(&cli, &mut context.out.0)?;
        }
        Command::Man { out } => fs::create_dir_all(out)
            .and_then(|()| clap_mangen::generate_to(cli, out))
            .with_context(|| format!("could not write to {}", out.display()))?,
    }
    Ok(())
}
