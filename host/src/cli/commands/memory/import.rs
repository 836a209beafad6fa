use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::seed::{Entity, entities, stamp, write_entities};
use crate::agents::transcripts::Files;
use crate::base::bulk::Progress;
use crate::cli::Context;
use crate::cli::ui::{output, progress, sessions};
use crate::inspect::output_file::OutputFile;
use crate::inspect::replay::{Candidate, Options, Replay};
use crate::learn::seed::{Import, Imported, Skip};
use crate::state::Repository;

/// How many calls of the newest sessions show what an import bought. A replay is far slower than an import.
const REPLAYED: u64 = 500;

const CAUSES: [(Skip, &str); 6] = [
    (Skip::AlreadyTaught, "taught before, by a hook or an import"),
    (Skip::Failed, "failed"),
    (Skip::Refused, "refused"),
    (Skip::UnknownOutcome, "interrupted, or with no result"),
    (Skip::StoppedByRules, "not passed by today's rules"),
    (Skip::Unreadable, "with arguments that could not be read"),
];

#[derive(clap::Args, Default)]
pub struct Args {
    /// Transcripts, logs or folders of them [default: the sessions that your agents keep of this repository]
    #[arg(value_name = "FILE|DIR")]
    files: Vec<PathBuf>,

    /// The ISO-8601 time to stamp every row with [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,

    /// Report what it would teach, but write nothing
    #[arg(long)]
    dry_run: bool,

    /// Write class-level trace rows for `memory seed`, instead of teaching
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    emit: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary<'a> {
    /// The distinct calls found.
    calls: u64,
    seeded: u64,
    /// Calls that were counted before, and now taught their shapes.
    shaped: u64,
    skipped: Skipped,
    entities: Vec<Entity<'a>>,
    files: u64,
    other_files: u64,
    /// Further copies of calls.
    repeats: u64,
    skipped_lines: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    bought: Option<Bought>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("const" = true))]
    dry_run: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emitted: Option<u64>,
}

/// The calls that taught nothing, by cause.
#[derive(Serialize, JsonSchema)]
struct Skipped {
    already_taught: u64,
    failed: u64,
    refused: u64,
    unknown_outcome: u64,
    stopped_by_rules: u64,
    unreadable: u64,
}

/// What the policy in force does to the calls of the newest sessions, if they come again.
#[derive(Clone, Copy, Serialize, JsonSchema)]
struct Bought {
    calls: u64,
    stopped_before: u64,
    stopped_after: u64,
}

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let (repository, now) = (context.repository()?, stamp(args.now.as_deref())?);
    let files = sessions::files(&args.files)?;
    let bar = progress::bar("reading sessions", Some(files.bytes()))?;
    let newest = (args.emit.is_none() && !args.dry_run).then(|| files.newest_first());
    let before = newest.as_ref().and_then(|files| stops(&repository, files));
    let import = Import { repository: &repository, files, progress: Progress(&|bytes| bar.inc(bytes as u64)) };
    let imported = match &args.emit {
        Some(path) => emit(&import, path),
        None if args.dry_run => import.preview(),
        None => import.teach(now),
    };
    bar.finish_and_clear();
    let imported = imported.map_err(|error| sessions::failure("import", "nothing observed", error))?;
    let has_taught = imported.kept + imported.shaped > 0;
    let bought = before.zip(newest).filter(|_| has_taught).and_then(|((calls, stopped_before), files)| {
        Some(Bought { calls, stopped_before, stopped_after: stops(&repository, &files)?.1 })
    });

    let out = &mut context.out;
    if json {
        return output::json_line(out, summary(&imported, bought, args));
    }
    let (kept, calls, files) = (imported.kept, imported.calls(), imported.read.files);
    match &args.emit {
        Some(path) => writeln!(out, "Wrote {kept} of {calls} call(s) from {files} file(s) to {}.", path.display())?,
        None => writeln!(
            out,
            "{} {kept} of {calls} call(s) from {files} file(s).",
            if args.dry_run { "Would seed" } else { "Seeded" }
        )?,
    }
    write_entities(out, &imported.seeded)?;
    for (skip, words) in CAUSES {
        imported.skipped.get(&skip).map(|count| writeln!(out, "  skipped {count}: {words}")).transpose()?;
    }
    if imported.repeats > 0 {
        writeln!(out, "  {} more repeated the id of an earlier call", imported.repeats)?;
    }
    if imported.shaped > 0 {
        writeln!(out, "  {} of those taught before had no shapes yet, and teach them now", imported.shaped)?;
    }
    sessions::write_skipped(out, imported.read, args.files.is_empty())?;
    if let Some(Bought { calls, stopped_before, stopped_after }) = bought {
        writeln!(
            out,
            "If {calls} call(s) of the newest sessions came again, {stopped_after} would be stopped; before, {stopped_before}."
        )?;
    }
    let consequential: usize = imported.seeded.entities.iter().map(|entity| entity.consequential.len()).sum();
    if consequential > 0 && !args.dry_run {
        writeln!(out, "{consequential} consequential shape(s) now pass. Review them with `doberman memory show`.")?;
    }
    Ok(())
}

fn emit(import: &Import, path: &Path) -> Result<Imported> {
    anyhow::ensure!(!import.files.holds(path), "--emit names a file that is being read");
    let mut rows = OutputFile::create(import.repository, path)?;
    let imported = import.emit(&mut rows)?;
    rows.finish()?;
    Ok(imported)
}

/// The calls replayed, and how many of them the policy in force stops. None if they cannot be replayed, which the
/// import itself then tells of.
fn stops(repository: &Repository, files: &Files) -> Option<(u64, u64)> {
    let options = Options { learns: true, has_budget: true, always_scores: false, most_calls: Some(REPLAYED) };
    let (files, candidate) = (files.clone(), Candidate::InForce);
    let totals =
        Replay { repository, files, progress: Progress::NONE, candidate, options }.run(|_, _| Ok(())).ok()?.totals;
    Some((totals.calls(), totals.calls() - totals.pass)).filter(|(calls, _)| *calls > 0)
}

fn summary<'a>(imported: &'a Imported, bought: Option<Bought>, args: &Args) -> Summary<'a> {
    let skipped = |cause| imported.skipped.get(&cause).copied().unwrap_or(0);
    Summary {
        calls: imported.calls(),
        seeded: imported.seeded.rows(),
        shaped: imported.shaped,
        skipped: Skipped {
            already_taught: skipped(Skip::AlreadyTaught),
            failed: skipped(Skip::Failed),
            refused: skipped(Skip::Refused),
            unknown_outcome: skipped(Skip::UnknownOutcome),
            stopped_by_rules: skipped(Skip::StoppedByRules),
            unreadable: skipped(Skip::Unreadable),
        },
        entities: entities(&imported.seeded),
        files: imported.read.files,
        other_files: imported.read.other_files,
        repeats: imported.repeats,
        skipped_lines: imported.read.skipped_lines,
        bought,
        dry_run: args.dry_run.then_some(true),
        emitted: args.emit.is_some().then_some(imported.kept),
    }
}
