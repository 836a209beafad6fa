use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::learn::memory;

#[derive(Serialize, JsonSchema)]
pub struct Totals<'a> {
    #[schemars(with = "u64")]
    decisions: i64,
    #[schemars(with = "u64")]
    secrets_seen: i64,
    #[schemars(with = "Vec<(String, u64)>")]
    top_path_classes: &'a [(String, i64)],
    #[schemars(with = "BTreeMap<String, u64>")]
    verdicts: BTreeMap<String, i64>,
}

pub fn run(json: bool, context: &mut Context) -> Result<()> {
    let summary = memory::summary(&context.repository()?).context("memory summary failed")?;
    let out = &mut context.out;
    if json {
        let document = Totals {
            decisions: summary.decisions(),
            secrets_seen: summary.secrets_seen,
            top_path_classes: &summary.top_path_classes,
            verdicts: summary.verdicts.iter().cloned().collect(),
        };
        return output::json_line(out, document);
    }
    output::heading(out, "Doberman learned memory")?;
    writeln!(out, "Decisions recorded: {}", summary.decisions())?;
    if !summary.verdicts.is_empty() {
        let mix: Vec<String> = summary.verdicts.iter().map(|(verdict, count)| format!("{verdict}={count}")).collect();
        writeln!(out, "Verdict mix:        {}", mix.join(", "))?;
    }
    if !summary.top_path_classes.is_empty() {
        writeln!(out, "Most-touched path classes:")?;
    }
    for (class, count) in &summary.top_path_classes {
        writeln!(out, "  {class}  x{count}")?;
    }
    Ok(writeln!(out, "Distinct secrets seen (count only, never stored): {}", summary.secrets_seen)?)
}
