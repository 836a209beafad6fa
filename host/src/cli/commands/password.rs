use std::io::Write;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::gate::password;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Set the password
    Set {
        /// Replace the password, after asking for the present one
        #[arg(long)]
        force: bool,
    },
}

pub fn run(&Command::Set { force }: &Command, context: &mut Context) -> Result<()> {
    password::set(force, &mut Terminal)?;
    Ok(writeln!(context.out, "Password set.")?)
}
