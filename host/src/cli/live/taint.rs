use std::io::Write;

use anyhow::Result;
use clap::Subcommand;
use doberman::{gate, guard};

use crate::Context;
use crate::prompt::Terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Forget the secrets and outside content that this repository's sessions have seen; needs your password or 2FA
    Clear,
}

pub fn run(Command::Clear: &Command, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    gate::ask_factor("clearing taint", &mut Terminal).map_err(|denial| denial.into_error("taint clear"))?;
    let cleared = guard::clear_taint(&repository)?;
    Ok(writeln!(context.out, "Taint cleared ({cleared} row(s)).")?)
}
