use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::commands::audit::report;
use crate::cli::commands::policy_history::or_none;
use crate::cli::commands::schemas::VERSION_ID;
use crate::cli::ui::output;
use crate::inspect::audit::{self, Verification};
use crate::state::Repository;

/// `--verify`
#[derive(Serialize, JsonSchema)]
pub struct Outcome<'a> {
    #[schemars(extend("enum" = ["ok", "drift", "mismatch"]))]
    status: &'a str,
    versions: u64,
    mismatched: &'a [String],
    #[schemars(pattern(VERSION_ID))]
    current: &'a str,
    recorded: &'a Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    problems: &'a [String],
    /// Pruned rows, restored state and time without hooks. Missing if there are none.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    gaps: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unchecked: &'a [String],
}

pub fn run(json: bool, repository: &Repository, out: &mut impl Write) -> Result<ExitCode> {
    let Verification { report, current } = audit::verify(repository)?;
    let is_recorded = report.recorded.as_ref() == Some(&current);
    let status = match (report.is_intact(), is_recorded) {
        (false, _) => "mismatch",
        (true, false) => "drift",
        (true, true) => "ok",
    };
    if json {
        // Before the migration nothing is sealed, which the text on stderr says.
        let is_sealed = report.tallies.iter().any(|tally| tally.head.seq > 0);
        let outcome = Outcome {
            status,
            versions: report.versions,
            mismatched: &report.mismatched,
            current: &current,
            recorded: &report.recorded,
            problems: &report.problems,
            gaps: &report.gaps,
            unchecked: if is_sealed { &report.unchecked } else { &[] },
        };
        output::json_line(out, outcome)?;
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
