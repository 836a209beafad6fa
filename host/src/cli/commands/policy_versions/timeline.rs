use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::short;
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::cli::commands::policy_history::line;
use crate::cli::commands::schemas::VERSION_ID;
use crate::cli::ui::output;
use crate::policy::history::{self, Interval};
use crate::state::ledger::Row;
use crate::state::{Repository, catalogue};

#[derive(Serialize, JsonSchema)]
pub struct Span<'a> {
    #[schemars(pattern(VERSION_ID))]
    version: &'a str,
    from: &'a str,
    until: &'a Option<String>,
    origin: &'a str,
    ledger_ts: &'a Option<String>,
    ledger: &'a [Row],
    /// The ledger's rows about hooks in this interval. Missing if there are none.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hooks: &'a [Row],
}

/// `--at`
#[derive(Serialize, JsonSchema)]
pub struct Moment {
    #[schemars(pattern(VERSION_ID))]
    version: String,
    in_force_since: String,
    origin: String,
}

pub fn run(json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let intervals = history::intervals(repository)?;
    let hooks = history::hooks_by_interval(repository, &intervals)?;
    if json {
        let intervals = intervals.iter().zip(&hooks).map(|(Interval { start, until, rows }, hooks)| Span {
            version: &start.version,
            from: &start.ts,
            until,
            origin: &start.origin,
            ledger_ts: &start.ledger_ts,
            ledger: rows,
            hooks,
        });
        return output::json_line(out, Vec::from_iter(intervals));
    }
    if intervals.is_empty() {
        return Ok(writeln!(out, "(no policy versions recorded yet)")?);
    }
    output::heading(out, "Doberman policy timeline")?;
    for (Interval { start, until, rows }, hooks) in intervals.iter().zip(&hooks) {
        let until = until.as_deref().unwrap_or("now");
        writeln!(out, "{}...  from {}  until {until}  via {}", short(&start.version), start.ts, start.origin)?;
        rows.iter().chain(hooks).try_for_each(|row| writeln!(out, "    {}", line(row)))?;
    }
    Ok(())
}

pub fn at(time: Stamp, json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let seen = catalogue::read(repository, |db| catalogue::at(db, time))?.flatten().ok_or_else(|| {
        UserError::new(format!("no policy version was recorded at or before {time}"))
            .hint("run `doberman policy-versions --timeline` to see when the record starts")
    })?;
    if json {
        return output::json_line(out, Moment { version: seen.version, in_force_since: seen.ts, origin: seen.origin });
    }
    Ok(writeln!(out, "{}", seen.version)?)
}
