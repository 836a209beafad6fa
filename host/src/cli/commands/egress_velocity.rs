use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::arguments::{hyphenated, in_any_case};
use crate::cli::ui::output;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::{Edit, Threshold};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// burst (calls), volume-bytes or fanout (hosts), each per session over 15 minutes
    #[arg(requires = "value", value_parser = in_any_case::<Threshold>)]
    knob: Option<Threshold>,

    /// At least 1; higher is weaker
    #[arg(allow_negative_numbers = true)]
    value: Option<u64>,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    if let Some((knob, value)) = args.knob.zip(args.value) {
        let name = hyphenated(knob);
        let reason = format!("doberman egress-velocity CLI: {name}={value}");
        change(repository, Edit::Threshold((knob, value)), &reason)?;
        return Ok(writeln!(out, "{name} set to {value}")?);
    }
    let Shown { policy, overview, .. } = Shown::load(repository)?;
    output::heading(out, "Egress-velocity thresholds")?;
    let values = [policy.egress.burst, policy.egress.volume_bytes, policy.egress.fanout];
    for ((&knob, value), built_in) in Threshold::ALL.iter().zip(values).zip(overview.built_in_thresholds) {
        writeln!(out, "{:23} {value}  (built-in: {built_in})", hyphenated(knob))?;
    }
    Ok(())
}
