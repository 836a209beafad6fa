use std::io::Write;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::policy::allowances;
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// As `doberman allow --list` shows it
    id: String,
}

pub fn run(Args { id }: &Args, context: &mut Context) -> Result<()> {
    end(&context.repository()?, id, &mut context.out)
}

pub fn end(repository: &Repository, id: &str, out: &mut impl Write) -> Result<()> {
    output::warn(&allowances::revoke(repository, id, &mut Terminal)?.warnings);
    Ok(writeln!(out, "Allowance {id} revoked.")?)
}
