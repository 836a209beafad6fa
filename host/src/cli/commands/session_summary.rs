use std::io::Write;

use anyhow::Result;

use crate::base::error::describe;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::hook;
use crate::state::tally;

/// Claude Code runs this as a session starts, and gives the output to the model, so it is one line.
pub fn run(context: &mut Context) -> Result<()> {
    // The last session may have been killed before it could save.
    if let Err(error) = context.repository().and_then(|repository| hook::save(&repository)) {
        output::tell("warning", &describe(&error));
    }
    let [passed, asked, blocked] = tally::totals();
    let total = passed + asked + blocked;
    Ok(writeln!(
        context.out,
        "Doberman has judged {total} call(s) on this device: {passed} passed, {asked} asked, {blocked} blocked."
    )?)
}
