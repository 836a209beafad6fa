use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::arguments::exactly;
use crate::cli::ui::output;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::{Edit, Weight};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// confidentiality, reversibility, interruption_tolerance or blast_radius
    #[arg(requires = "value", value_parser = exactly::<Weight>)]
    name: Option<Weight>,

    /// From 0 to 1; lower is weaker
    #[arg(allow_negative_numbers = true)]
    value: Option<f64>,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    if let Some((weight, value)) = args.name.zip(args.value) {
        change(repository, Edit::Weight((weight, value)), "doberman prefs CLI")?;
        return Ok(writeln!(out, "{} set to {:.2}", weight.name(), value.abs())?);
    }
    let Shown { policy, overview, .. } = Shown::load(repository)?;
    output::heading(out, "Doberman preference vector")?;
    for (weight, value) in policy.weights.each() {
        writeln!(out, "{:23} {value:.2}", weight.name())?;
    }
    Ok(writeln!(out, "preset: {}", overview.preset.map_or("(custom mix)", Named::name))?)
}
