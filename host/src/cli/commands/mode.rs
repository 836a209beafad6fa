use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::arguments::in_any_case;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::Mode;
use crate::policy::{Edit, File};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// light, balanced, strict or paranoid
    #[arg(value_parser = in_any_case::<Mode>)]
    name: Option<Mode>,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    if let Some(mode) = args.name {
        change(repository, Edit::Mode(mode), "doberman mode CLI")?;
        return Ok(writeln!(out, "mode set to {}", mode.name())?);
    }
    let Shown { policy, document, .. } = Shown::load(repository)?;
    let is_default = document == File::Absent && policy.mode == Mode::Balanced;
    Ok(writeln!(out, "{}{}", policy.mode.name(), if is_default { " (default)" } else { "" })?)
}
