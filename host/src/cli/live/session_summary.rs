use std::io::Write;

use anyhow::Result;
use doberman::sandbox::wit::verdicts::Verdict;
use doberman::tally;

use crate::Context;

/// Claude Code runs this as a session starts, and gives the output to the model, so it is one line.
pub fn run(context: &mut Context) -> Result<()> {
    let [passed, asked, blocked] = [Verdict::Pass, Verdict::Auth, Verdict::Block].map(tally::total);
    let total = passed + asked + blocked;
    Ok(writeln!(
        context.out,
        "Doberman has judged {total} call(s) on this device: {passed} passed, {asked} asked, {blocked} blocked."
    )?)
}
