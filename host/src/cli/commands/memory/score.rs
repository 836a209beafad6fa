use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde::{Serialize, Serializer};

use super::trace_file;
use crate::base::entity::EntityId;
use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::guard::Surprise;
use crate::learn::memory::Part;
use crate::learn::memory::kind;
use crate::learn::seed::Refusal;

#[derive(clap::Args)]
pub struct Args {
    /// The JSONL trace file, or - for standard input
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
}

/// Fields are in sorted order, like the keys of all JSON output.
#[derive(Serialize)]
struct Row<'a> {
    bonus: f64,
    calibrated: ByComponent<'a>,
    entity: &'a str,
    line: u64,
    own: f64,
    peer_prior: Option<f64>,
    raw: ByComponent<'a>,
    surprise: f64,
    total: u64,
}

struct ByComponent<'a>(&'a [Part], fn(&Part) -> f64);

impl Serialize for ByComponent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|part| (kind(part.component), self.1(part))))
    }
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let traces =
        trace_file::read(trace_file::open(&args.from)?).map_err(|error| match error.downcast_ref::<Refusal>() {
            Some(refusal) => UserError {
                hints: refusal.hints(),
                ..UserError::new(format!("score refused - {refusal}; nothing scored"))
            }
            .into(),
            None => error.context("score failed"),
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
        calibrated: ByComponent(&surprise.parts, |part| part.calibrated),
        entity: entity.shown(),
        line,
        own: surprise.own,
        peer_prior: surprise.peer_prior,
        raw: ByComponent(&surprise.parts, |part| part.raw),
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
