use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory;

pub fn run(json: bool, context: &mut Context) -> Result<()> {
    let seed = memory::undo(&context.repository()?, &mut Terminal)
        .map_err(|error| if error.is::<UserError>() { error } else { error.context("memory undo failed") })?;
    let rows: i64 = seed.entities.iter().map(|entity| entity.seeded).sum();
    let out = &mut context.out;
    if json {
        let entities = seed.entities.iter().map(|entity| {
            json!({ "entity": entity.entity.shown(), "undone": entity.seeded, "total_observations": entity.total_left })
        });
        return output::json_line(
            out,
            json!({ "entities": entities.collect::<Value>(), "seeded_at": seed.stamp, "undone": rows }),
        );
    }
    writeln!(out, "Undid the seed of {rows} trace(s) stamped {}.", seed.stamp)?;
    for entity in &seed.entities {
        writeln!(
            out,
            "  entity {}...  -{} observation(s), total {}",
            entity.entity.shown(),
            entity.seeded,
            entity.total_left
        )?;
    }
    Ok(())
}
