use std::io::Write;

use anyhow::Result;
use jiff::SignedDuration;

use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::cli::ui::arguments::{duration, in_any_case};
use crate::cli::ui::output;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::Edit;
use crate::policy::Enforcement;
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// enforce, monitor or off
    #[arg(value_parser = in_any_case::<Enforcement>)]
    state: Option<Enforcement>,

    /// Go back to enforce after this long, such as 30m, 2h or 1d
    #[arg(long = "for", value_name = "DURATION", requires = "state", value_parser = duration)]
    timer: Option<SignedDuration>,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let Some(state) = args.state else {
        let shown = Shown::load(repository)?;
        shown.timer().into_iter().for_each(|end| output::tell("note", &format!("its timer ends at {end}")));
        return Ok(writeln!(out, "{}", shown.policy.enforcement.name())?);
    };
    let end = args.timer.map(|timer| Stamp::now().plus(timer).unix_seconds().ceil());
    let has_changed = change(repository, Edit::Enforcement((state, end)), "doberman enforcement CLI")?;
    let until = end.and_then(Stamp::from_unix_seconds).map(|end| format!(" until {end}")).unwrap_or_default();
    Ok(writeln!(out, "enforcement {} {}{until}", if has_changed { "set to" } else { "already" }, state.name())?)
}
