use std::io::Write;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::guard;

#[derive(Subcommand)]
pub enum Command {
    /// Forget the secrets and outside content that this repository's sessions have seen; needs your password or 2FA
    Clear,
}

pub fn run(Command::Clear: &Command, context: &mut Context) -> Result<()> {
    let cleared = guard::clear_taint(&context.repository()?, &mut Terminal)?;
    Ok(writeln!(context.out, "Taint cleared ({cleared} row(s)).")?)
}
