use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::short;
use crate::cli::commands::policy_history::authority;
use crate::cli::commands::schemas::VERSION_ID;
use crate::cli::ui::output;
use crate::cli::ui::settings::Change;
use crate::policy::{self, Class, history};
use crate::state::ledger::Row;
use crate::state::{Repository, catalogue};

/// `--diff`
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    #[schemars(pattern(VERSION_ID))]
    from: &'a str,
    #[schemars(pattern(VERSION_ID))]
    to: &'a str,
    changes: Vec<Authorised<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Authorised<'a> {
    #[serde(flatten)]
    change: Change<'a>,
    authorised_by: Option<&'a Row>,
}

pub fn run(from: &str, to: &str, json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let (from, to) = (catalogue::find(repository, &mut sandbox, from)?, catalogue::find(repository, &mut sandbox, to)?);
    let differences = history::diff(repository, &mut sandbox, &from, &to)?;
    if json {
        let changes = differences.iter().map(|(difference, row)| Authorised {
            change: Change::of(difference),
            authorised_by: row.as_ref().filter(|row| row.is_trusted),
        });
        return output::json_line(out, Report { from: &from.id, to: &to.id, changes: changes.collect() });
    }
    writeln!(out, "{}... -> {}...", short(&from.id), short(&to.id))?;
    for (difference, row) in &differences {
        let cause = match row {
            Some(row) => format!("  {}  at {}", authority(row), row.ts),
            None if difference.class == Class::Neutral => String::new(),
            None => "  [no ledger row]".to_owned(),
        };
        writeln!(out, "{}{cause}", Change::of(difference))?;
    }
    if differences.is_empty() {
        writeln!(out, "(no setting differs)")?;
    }
    Ok(())
}
