use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::cli::commands::audit::report;
use crate::cli::commands::policy_history::or_none;
use crate::cli::ui::output;
use crate::inspect::audit::{self, Verification};
use crate::state::Repository;

pub fn run(json: bool, repository: &Repository, out: &mut impl Write) -> Result<ExitCode> {
    let Verification { report, current } = audit::verify(repository)?;
    let is_recorded = report.recorded.as_ref() == Some(&current);
    let status = match (report.is_intact(), is_recorded) {
        (false, _) => "mismatch",
        (true, false) => "drift",
        (true, true) => "ok",
    };
    if json {
        let mut document = json!({
            "status": status,
            "versions": report.versions,
            "mismatched": report.mismatched,
            "current": current,
            "recorded": report.recorded,
        });
        for (name, found) in [("problems", &report.problems), ("gaps", &report.gaps)] {
            if !found.is_empty() {
                document[name] = json!(found);
            }
        }
        // Before the migration nothing is sealed, which the text on stderr says.
        if !report.unchecked.is_empty() && report.tallies.iter().any(|tally| tally.head.seq > 0) {
            document["unchecked"] = json!(report.unchecked);
        }
        output::json_line(out, document)?;
    } else if !report.is_intact() {
        report::mismatches(&report, out)?;
    } else if is_recorded {
        writeln!(out, "ok ({} version(s); current {current})", report.versions)?;
    } else {
        writeln!(
            out,
            "drift: the policy on disk is {current} but the last recorded version is {} (run `doberman doctor` to record it)",
            or_none(&report.recorded)
        )?;
    }
    if !json {
        report::gaps(&report, out)?;
    }
    out.flush()?;
    report::caveats(&report);
    Ok(ExitCode::from(u8::from(status != "ok")))
}
