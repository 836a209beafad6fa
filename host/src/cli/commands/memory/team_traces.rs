//! What `setup` does about a trace file that a team has committed.

use std::io::Write;

use anyhow::Result;

use super::{seed, trace_file};
use crate::base::error::describe;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::gate::Prompt;
use crate::learn::seed::Traces;
use crate::state::Repository;

/// At the top of the working tree.
const FILE: &str = "doberman.traces.jsonl";

/// The file came with a clone, and seeding quiets prompts. So only a person's yes seeds it, once they have seen
/// which consequential shapes would pass.
pub fn offer(asks: bool, repository: &Repository, context: &mut Context) -> Result<()> {
    let path = repository.worktree().join(FILE);
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Ok(());
    }
    let out = &mut context.out;
    let read = || -> Result<Traces> { trace_file::read(trace_file::open(&path)?, Some(repository)) };
    if asks {
        let preview = match read().and_then(|traces| traces.preview(repository)) {
            Ok(preview) if preview.seeded_before.is_some() || preview.rows() == 0 => return Ok(()),
            Ok(preview) => preview,
            Err(error) => {
                output::tell("warning", &format!("{FILE} cannot be seeded: {}", describe(&error)));
                return Ok(());
            }
        };
        writeln!(out, "{FILE} holds {} call(s) that its authors take to be normal here.", preview.rows())?;
        for entity in preview.entities.iter().filter(|entity| !entity.consequential.is_empty()) {
            writeln!(out, "For the role {:?}, these would then pass without a question:", entity.role)?;
            entity.consequential.iter().try_for_each(|shape| writeln!(out, "  {shape}"))?;
        }
        out.flush()?;
        if Terminal.confirm("Seed the baseline from it?") {
            let seeded = read()?.seed(repository, Stamp::now())?;
            writeln!(out, "Seeded {} allowed-action trace(s).", seeded.rows())?;
            return seed::write_entities(out, &seeded);
        }
    }
    Ok(writeln!(
        out,
        "This repository has a team's traces. Review them, then run `doberman memory seed --from {FILE}`."
    )?)
}
