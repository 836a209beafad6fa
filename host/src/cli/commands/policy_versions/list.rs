use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::short;
use crate::base::error::describe;
use crate::cli::commands::policy_history::or_none;
use crate::cli::commands::schemas::VERSION_ID;
use crate::cli::ui::output;
use crate::policy;
use crate::state::{Repository, catalogue};

#[derive(Serialize, JsonSchema)]
pub struct Version<'a> {
    #[schemars(pattern(VERSION_ID))]
    version: &'a str,
    first_seen: &'a str,
    engine: &'a Option<String>,
    schema: Option<i64>,
    in_force: bool,
    in_force_since: &'a Option<String>,
    origin: &'a Option<String>,
}

pub fn run(json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let (resolved, recorded) = policy::observe(repository)?;
    output::warn_about(&resolved);
    let versions = catalogue::read(repository, catalogue::list)?.unwrap_or_default();
    if let Err(error) = recorded {
        output::tell("warning", &format!("the present state was not recorded in full: {}", describe(&error)));
    }

    let current = &resolved.version;
    if json {
        let versions = versions.iter().map(|listed| Version {
            version: &listed.version,
            first_seen: &listed.first_seen,
            engine: &listed.engine,
            schema: listed.schema,
            in_force: listed.version == *current,
            in_force_since: &listed.in_force_since,
            origin: &listed.origin,
        });
        return output::json_line(out, Vec::from_iter(versions));
    }
    if versions.is_empty() {
        return Ok(writeln!(out, "(no policy versions recorded yet)")?);
    }
    writeln!(out, "Doberman policy versions")?;
    writeln!(out, "{}", "=".repeat(24))?;
    for listed in &versions {
        let [engine, since, origin] = [&listed.engine, &listed.in_force_since, &listed.origin].map(or_none);
        let (id, first_seen) = (short(&listed.version), &listed.first_seen);
        let line = format!("{id}...  first seen {first_seen}  engine {engine}  in force since {since}  via {origin}");
        writeln!(out, "{line}{}", if listed.version == *current { "  (current)" } else { "" })?;
    }
    Ok(())
}
