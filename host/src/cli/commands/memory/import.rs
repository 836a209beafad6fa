use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::seed::{entities_json, stamp, write_entities};
use crate::base::bulk::Progress;
use crate::cli::Context;
use crate::cli::ui::{output, progress, sessions};
use crate::inspect::output_file::OutputFile;
use crate::learn::seed::{Import, Imported, Skip};

const CAUSES: [(Skip, &str, &str); 6] = [
    (Skip::AlreadyTaught, "already_taught", "taught before, by a hook or an import"),
    (Skip::Failed, "failed", "failed"),
    (Skip::Refused, "refused", "refused"),
    (Skip::UnknownOutcome, "unknown_outcome", "interrupted, or with no result"),
    (Skip::StoppedByRules, "stopped_by_rules", "not passed by today's rules"),
    (Skip::Unreadable, "unreadable", "with arguments that could not be read"),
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

pub fn run(args: &Args, json: bool, context: &mut Context) -> Result<()> {
    let (repository, now) = (context.repository()?, stamp(args.now.as_deref())?);
    let files = sessions::files(&args.files)?;
    let bar = progress::bar("reading sessions", Some(files.bytes()))?;
    let import = Import { repository: &repository, files, progress: Progress(&|bytes| bar.inc(bytes as u64)) };
    let imported = match &args.emit {
        Some(path) => emit(&import, path),
        None if args.dry_run => import.preview(),
        None => import.teach(now),
    };
    bar.finish_and_clear();
    let imported = imported.map_err(|error| sessions::failure("import", "nothing observed", error))?;

    let out = &mut context.out;
    if json {
        return output::json_line(out, summary(&imported, args));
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
    for (skip, _, words) in CAUSES {
        imported.skipped.get(&skip).map(|count| writeln!(out, "  skipped {count}: {words}")).transpose()?;
    }
    if imported.repeats > 0 {
        writeln!(out, "  {} more repeated the id of an earlier call", imported.repeats)?;
    }
    sessions::write_skipped(out, imported.read, args.files.is_empty())
}

fn emit(import: &Import, path: &Path) -> Result<Imported> {
    anyhow::ensure!(!import.files.holds(path), "--emit names a file that is being read");
    let mut rows = OutputFile::create(import.repository, path)?;
    let imported = import.emit(&mut rows)?;
    rows.finish()?;
    Ok(imported)
}

fn summary(imported: &Imported, args: &Args) -> Value {
    let skipped = CAUSES.map(|(skip, name, _)| (name, imported.skipped.get(&skip).copied().unwrap_or(0)));
    let mut summary = json!({
        "calls": imported.calls(),
        "seeded": imported.seeded.rows(),
        "skipped": skipped.into_iter().collect::<Value>(),
        "entities": entities_json(&imported.seeded),
        "files": imported.read.files,
        "other_files": imported.read.other_files,
        "repeats": imported.repeats,
        "skipped_lines": imported.read.skipped_lines,
    });
    if args.dry_run {
        summary["dry_run"] = true.into();
    }
    if args.emit.is_some() {
        summary["emitted"] = imported.kept.into();
    }
    summary
}
