use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::trace_file;
use crate::base::entity::EntityId;
use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::guard::Surprise;
use crate::learn::memory::{Component, Part, kind};
use crate::learn::seed::Refusal;

#[derive(clap::Args)]
pub struct Args {
    /// The JSONL trace file, or - for standard input
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "its rows are written as they come")]
pub struct Report<'a> {
    rows: Vec<Row<'a>>,
    scored: u64,
}

// Fields are in sorted order, like the keys of all JSON output.
#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    #[schemars(range(min = 0, max = 1))]
    bonus: f64,
    calibrated: ByComponent,
    /// The first 12 characters of the entity's id.
    entity: &'a str,
    line: u64,
    #[schemars(range(min = 0, max = 1))]
    own: f64,
    #[schemars(range(min = 0, max = 1))]
    peer_prior: Option<f64>,
    raw: ByComponent,
    #[schemars(range(min = 0, max = 1))]
    surprise: f64,
    total: u64,
}

/// A component that abstains is left out.
#[derive(Serialize, JsonSchema)]
struct ByComponent {
    #[schemars(range(min = 0, max = 1))]
    novelty: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "f64", range(min = 0, max = 1))]
    surprisal: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "f64", range(min = 0, max = 1))]
    volume_z: Option<f64>,
}

impl ByComponent {
    fn of(parts: &[Part], value: fn(&Part) -> f64) -> Self {
        let of = |component| parts.iter().find(|part| part.component == component).map(value);
        Self {
            novelty: of(Component::Novelty).unwrap_or_default(),
            surprisal: of(Component::Surprisal),
            volume_z: of(Component::VolumeZ),
        }
    }
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let traces = trace_file::read(trace_file::open(&args.from)?, None).map_err(|error| {
        match error.downcast_ref::<Refusal>() {
            Some(refusal) => UserError {
                hints: refusal.hints(),
                ..UserError::new(format!("score refused - {refusal}; nothing scored"))
            }
            .into(),
            None => error.context("score failed"),
        }
    })?;
    let (out, rows) = (&mut context.out, traces.rows());
    // Rows are written as they come, so that a large file needs no more memory than a small one.
    let mut before_row = "{\"rows\":[";
    traces
        .score(&repository, |line, entity, surprise| {
            if !json {
                return text_row(out, line, entity, surprise);
            }
            out.write_all(std::mem::replace(&mut before_row, ",").as_bytes())?;
            output::json(out, &json_row(line, entity, surprise))
        })
        .context("score failed")?;
    if json {
        writeln!(out, "{}],\"scored\":{rows}}}", if rows == 0 { before_row } else { "" })?;
    } else {
        writeln!(out, "Scored {rows} trace(s); nothing observed.")?;
    }
    Ok(())
}

fn json_row<'a>(line: u64, entity: &'a EntityId, surprise: &'a Surprise) -> Row<'a> {
    Row {
        bonus: surprise.bonus,
        calibrated: ByComponent::of(&surprise.parts, |part| part.calibrated),
        entity: entity.shown(),
        line,
        own: surprise.own,
        peer_prior: surprise.peer_prior,
        raw: ByComponent::of(&surprise.parts, |part| part.raw),
        surprise: surprise.value,
        total: surprise.total,
    }
}

fn text_row(out: &mut impl Write, line: u64, entity: &EntityId, surprise: &Surprise) -> Result<()> {
    write!(out, "line {line}  entity {}...  surprise {:.3} ", entity.shown(), surprise.value)?;
    for part in &surprise.parts {
        write!(out, " {} {:.3}", kind(part.component), part.calibrated)?;
    }
    if surprise.bonus > 0.0 {
        write!(out, " unclassified +{}", surprise.bonus)?;
    }
    if !surprise.warm {
        write!(out, "  (cold: {:.3} by its own {} observation(s))", surprise.own, surprise.total)?;
    }
    Ok(writeln!(out)?)
}
