use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{trace_file, warmth};
use crate::base::error::{UserError, describe};
use crate::base::names::NO_ROLE;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::learn::memory;
use crate::learn::seed::{Refusal, Seeded};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// The JSONL trace file, or - for standard input
    #[arg(long, value_name = "FILE")]
    from: PathBuf,

    /// The ISO-8601 time to stamp every row with [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,

    /// Check the file and report what it would teach, but write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary<'a> {
    entities: Vec<Entity<'a>>,
    seeded: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("const" = true))]
    dry_run: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Entity<'a> {
    /// The first 12 characters of the entity's id.
    entity: &'a str,
    #[schemars(extend("const" = "in-process"))]
    hst: &'static str,
    seeded: u64,
    total_observations: u64,
    warm: bool,
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let now = stamp(args.now.as_deref())?;
    let traces = trace_file::read(trace_file::open(&args.from)?, Some(&repository)).map_err(nothing_observed)?;
    if args.dry_run && !traces.has_saved_key() && traces.rows() > 0 {
        output::tell("note", "there is no key yet, so a real seed will show other entity ids");
    }
    let seeded = if args.dry_run { traces.preview(&repository) } else { traces.seed(&repository, now) };
    let seeded = seeded.map_err(nothing_observed)?;

    if json {
        let summary =
            Summary { entities: entities(&seeded), seeded: seeded.rows(), dry_run: args.dry_run.then_some(true) };
        output::json_line(&mut context.out, summary)?;
    } else {
        let verb = if args.dry_run { "Would seed" } else { "Seeded" };
        writeln!(context.out, "{verb} {} allowed-action trace(s).", seeded.rows())?;
        write_entities(&mut context.out, &seeded)?;
    }
    context.out.flush()?;
    notes(&seeded, args.dry_run, &repository);
    Ok(())
}

pub(super) fn stamp(given: Option<&str>) -> Result<Stamp, UserError> {
    given.map_or_else(
        || Ok(Stamp::now()),
        |text| text.parse().map_err(|_| UserError::new(format!("--now '{text}' is not a valid ISO-8601 timestamp"))),
    )
}

pub(super) fn write_entities(out: &mut impl Write, seeded: &Seeded) -> Result<()> {
    for entity in &seeded.entities {
        let (id, added, total, warmth) = (entity.entity.shown(), entity.seeded, entity.total, warmth(entity.warm));
        writeln!(out, "  entity {id}...  +{added} observation(s), total {total} ({warmth}), HST in-process")?;
    }
    Ok(())
}

fn nothing_observed(error: anyhow::Error) -> UserError {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => UserError {
            hints: refusal.hints(),
            ..UserError::new(format!("seed refused - {refusal}; nothing observed"))
        },
        None => UserError::new(format!("seed failed: {}; nothing observed", describe(&error))),
    }
}

pub(super) fn entities(seeded: &Seeded) -> Vec<Entity<'_>> {
    let entities = seeded.entities.iter().map(|entity| Entity {
        entity: entity.entity.shown(),
        hst: "in-process",
        seeded: entity.seeded,
        total_observations: entity.total,
        warm: entity.warm,
    });
    entities.collect()
}

fn notes(seeded: &Seeded, dry_run: bool, repository: &Repository) {
    if let Some(stamp) = &seeded.seeded_before {
        let effect =
            if dry_run { "would count again" } else { "now count again; `doberman memory undo` takes that back" };
        output::tell("note", &format!("this file was already seeded here, stamped {stamp}, and its rows {effect}"));
    }
    // The rows have landed, so a policy that cannot be read is no reason to fail.
    let Ok(active) = memory::active_role(repository) else {
        return;
    };
    let live = active.as_deref().unwrap_or(NO_ROLE);
    let unused: u64 = seeded.entities.iter().filter(|entity| entity.role != live).map(|entity| entity.seeded).sum();
    if unused > 0 {
        let why = if active.is_none() { ", as no role is active" } else { "" };
        output::tell(
            "note",
            &format!(
                "{unused} row(s) are for another role than the one live calls use (`{live}`{why}); \
                 they count once .doberman/role.yaml makes their role the active one"
            ),
        );
    }
}
