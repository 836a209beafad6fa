use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::learn::memory;

#[derive(Serialize, JsonSchema)]
pub struct Undone<'a> {
    entities: Vec<Entity<'a>>,
    /// The seed's stamp.
    seeded_at: &'a str,
    /// How many observations were taken back in all.
    undone: i64,
}

#[derive(Serialize, JsonSchema)]
struct Entity<'a> {
    /// The first 12 characters of the entity's id.
    entity: &'a str,
    /// How many observations it has left.
    total_observations: i64,
    undone: i64,
}

pub fn run(json: bool, context: &mut Context) -> Result<()> {
    let seed = memory::undo(&context.repository()?, &mut Terminal)
        .map_err(|error| if error.is::<UserError>() { error } else { error.context("memory undo failed") })?;
    let rows: i64 = seed.entities.iter().map(|entity| entity.seeded).sum();
    let out = &mut context.out;
    if json {
        let entities = seed.entities.iter().map(|entity| Entity {
            entity: entity.entity.shown(),
            total_observations: entity.total_left,
            undone: entity.seeded,
        });
        return output::json_line(out, Undone { entities: entities.collect(), seeded_at: &seed.stamp, undone: rows });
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
