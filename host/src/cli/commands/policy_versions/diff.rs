use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use super::short;
use crate::cli::commands::policy_history::authority;
use crate::cli::ui::output;
use crate::policy::{self, history};
use crate::policy::{Class, Difference};
use crate::state::{Repository, catalogue};

pub fn run(from: &str, to: &str, json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let (from, to) = (catalogue::find(repository, &mut sandbox, from)?, catalogue::find(repository, &mut sandbox, to)?);
    let differences = history::diff(repository, &mut sandbox, &from, &to)?;
    if json {
        let changes = differences.iter().map(|(Difference { field, before, after, class, .. }, row)| {
            let authorised_by = row.as_ref().filter(|row| row.is_trusted);
            json!({ "field": field, "from": before, "to": after, "direction": direction(*class), "authorised_by": authorised_by })
        });
        return output::json_line(out, json!({ "from": from.id, "to": to.id, "changes": changes.collect::<Value>() }));
    }
    writeln!(out, "{}... -> {}...", short(&from.id), short(&to.id))?;
    for (Difference { field, before, after, class, .. }, row) in &differences {
        let cause = match row {
            Some(row) => format!("  {}  at {}", authority(row), row.ts),
            None if *class == Class::Neutral => String::new(),
            None => "  [no ledger row]".to_owned(),
        };
        writeln!(out, "{:8} {field}: {before} -> {after}{cause}", direction(*class))?;
    }
    if differences.is_empty() {
        writeln!(out, "(no setting differs)")?;
    }
    Ok(())
}

fn direction(class: Class) -> &'static str {
    match class {
        Class::Neutral => "neutral",
        Class::Strengthen => "stronger",
        Class::Weaken => "weaker",
    }
}
