//! How a verification is told.

use std::io::{self, Write};

use crate::cli::ui::output;
use crate::inspect::audit::Report;

pub fn mismatches(report: &Report, out: &mut impl Write) -> io::Result<()> {
    if !report.mismatched.is_empty() {
        writeln!(out, "mismatch: stored content no longer hashes to {}", report.mismatched.join(", "))?;
    }
    report.problems.iter().try_for_each(|problem| writeln!(out, "mismatch: {problem}"))
}

/// They belong beside the verdict, which alone would say that nothing is missing.
pub fn gaps(report: &Report, out: &mut impl Write) -> io::Result<()> {
    report.gaps.iter().try_for_each(|gap| writeln!(out, "gap: {gap}"))
}

/// What is no mismatch, but limits what was shown. It goes to stderr.
pub fn caveats(report: &Report) {
    output::warn(&report.warnings);
    report.unchecked.iter().for_each(|gap| output::tell("note", &format!("could not check {gap}")));
}

pub fn contents(report: &Report) -> String {
    let rows = report.tallies.iter().zip(["observation(s)", "ledger row(s)", "decision(s)"]);
    let rows: Vec<String> = rows.map(|(tally, name)| format!("{} {name}", tally.rows)).collect();
    format!("{} version(s), {}", report.versions, rows.join(", "))
}
