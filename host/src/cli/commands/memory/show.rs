use std::io::Write;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::warmth;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::learn::memory::Count;
use crate::learn::memory::{self, Baseline, Reach};

/// How many keys of a kind the text lists. JSON lists them all.
const LISTED: usize = 8;

pub fn run(json: bool, context: &mut Context) -> Result<()> {
    let baselines = memory::show(&context.repository()?).context("memory show failed")?;
    let out = &mut context.out;
    if json {
        return output::json_line(out, json!({ "entities": baselines.iter().map(as_json).collect::<Value>() }));
    }
    output::heading(out, "Doberman baselines")?;
    if baselines.is_empty() {
        writeln!(out, "(nothing learned yet; start with `doberman memory seed --from FILE`)")?;
    }
    for Baseline { listed, profile, reach } in &baselines {
        let role = listed.role.as_deref().unwrap_or("-");
        writeln!(
            out,
            "entity {}...  role {role}, total {} ({})",
            listed.entity.shown(),
            profile.total,
            warmth(profile.warm)
        )?;
        let used = match reach {
            Reach::Live => "use it",
            Reach::OtherRole => "do not use it, as its role is not the active one",
            Reach::Orphaned => "do not use it, as it was learned in another folder or under another key",
        };
        writeln!(out, "  live calls:    {used}")?;
        writeln!(out, "  tools:         {}", familiar(&profile.tools))?;
        writeln!(out, "  commands:      {}", familiar(&profile.commands))?;
        writeln!(out, "  path classes:  {}", familiar(&profile.path_classes))?;
        if profile.full {
            writeln!(out, "  full:          it holds as many keys as it may, so new ones stay unfamiliar")?;
        }
    }
    Ok(())
}

fn familiar(counts: &[Count]) -> String {
    let mut listed: Vec<String> = counts.iter().take(LISTED).map(|row| format!("{} x{}", row.key, row.count)).collect();
    match counts.len() {
        0 => listed.push("(none familiar yet)".to_owned()),
        1..=LISTED => {}
        all => listed.push(format!("and {} more", all - LISTED)),
    }
    listed.join(", ")
}

fn as_json(Baseline { listed, profile, reach }: &Baseline) -> Value {
    let pairs = |counts: &[Count]| counts.iter().map(|row| json!([row.key, row.count])).collect::<Value>();
    json!({
        "entity": listed.entity.shown(),
        "role": listed.role,
        "total_observations": profile.total,
        "warm": profile.warm,
        "full": profile.full,
        "live": *reach == Reach::Live,
        "orphaned": *reach == Reach::Orphaned,
        "last_seen": listed.last_seen,
        "tools": pairs(&profile.tools),
        "commands": pairs(&profile.commands),
        "path_classes": pairs(&profile.path_classes),
    })
}
