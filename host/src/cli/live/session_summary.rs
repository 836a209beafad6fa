use std::io::Write;

use anyhow::Result;
use doberman::error::describe;
use doberman::{hook, tally};

use crate::{Context, output};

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
