use std::io::Write;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::warmth;
use crate::base::names::Named;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::learn::memory::{self, Baseline, Count, Reach, ShapeCount, ShapeKind};

/// How many keys of a kind the text lists. JSON lists them all.
const LISTED: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct Shown<'a> {
    entities: Vec<Entity<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Entity<'a> {
    /// The first 12 characters of the entity's id.
    entity: &'a str,
    role: Option<&'a str>,
    total_observations: u64,
    warm: bool,
    full: bool,
    live: bool,
    orphaned: bool,
    last_seen: Option<&'a str>,
    tools: Vec<(&'a str, u64)>,
    commands: Vec<(&'a str, u64)>,
    path_classes: Vec<(&'a str, u64)>,
    shapes: Vec<Shape<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Shape<'a> {
    shape: &'a str,
    /// `consequential`, `script`, `service` or `host`.
    kind: &'a str,
    count: u64,
}

pub fn run(json: bool, context: &mut Context) -> Result<()> {
    let baselines = memory::show(&context.repository()?).context("memory show failed")?;
    let out = &mut context.out;
    if json {
        return output::json_line(out, Shown { entities: baselines.iter().map(entity).collect() });
    }
    output::heading(out, "Doberman baselines")?;
    if baselines.is_empty() {
        writeln!(out, "(nothing learned yet; start with `doberman memory seed --from FILE`)")?;
    }
    for Baseline { listed, profile, shapes, reach } in &baselines {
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
        write_shapes(out, shapes)?;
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

/// Every consequential one is listed, since each lets a call pass that would have asked.
fn write_shapes(out: &mut impl Write, shapes: &[ShapeCount]) -> Result<()> {
    let of = |kind| {
        let rows = shapes.iter().filter(move |row| row.shape.kind == kind);
        rows.map(|row| Count { key: row.shape.text.clone(), count: row.count }).collect::<Vec<_>>()
    };
    for (kind, label) in
        [(ShapeKind::Script, "scripts:"), (ShapeKind::Service, "services:"), (ShapeKind::Host, "hosts:")]
    {
        let rows = of(kind);
        if !rows.is_empty() {
            writeln!(out, "  {label:15}{}", familiar(&rows))?;
        }
    }
    let consequential = of(ShapeKind::Consequential);
    if !consequential.is_empty() {
        writeln!(out, "  consequential, and familiar (`doberman memory forget 'SHAPE'` makes one ask again):")?;
    }
    consequential.iter().try_for_each(|row| Ok(writeln!(out, "    {}  x{}", row.key, row.count)?))
}

fn entity(Baseline { listed, profile, shapes, reach }: &Baseline) -> Entity<'_> {
    fn pairs(counts: &[Count]) -> Vec<(&str, u64)> {
        counts.iter().map(|row| (row.key.as_str(), row.count)).collect()
    }
    let shapes =
        shapes.iter().map(|row| Shape { shape: &row.shape.text, kind: row.shape.kind.name(), count: row.count });
    Entity {
        entity: listed.entity.shown(),
        role: listed.role.as_deref(),
        total_observations: profile.total,
        warm: profile.warm,
        full: profile.full,
        live: *reach == Reach::Live,
        orphaned: *reach == Reach::Orphaned,
        last_seen: listed.last_seen.as_deref(),
        tools: pairs(&profile.tools),
        commands: pairs(&profile.commands),
        path_classes: pairs(&profile.path_classes),
        shapes: shapes.collect(),
    }
}
