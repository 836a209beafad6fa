//! One offline page about a repository: its decisions, versions, baselines and seals. Or one about a fleet.

mod asks;
mod axis;
mod baselines;
mod chart;
mod fleet;
mod log;
mod seals;
mod text;
mod versions;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use askama::Template;

use self::asks::Ranking;
use self::baselines::Baselines;
use self::chart::Chart;
use self::log::Log;
use self::seals::Seals;
use self::text::{Number, Text};
use self::versions::{Change, Versions};
use super::audit::documents::Answer;
use super::audit::files::{self, Question};
use super::output_file::OutputFile;
use crate::base::error::{UserError, describe};
use crate::base::stamp::Stamp;
use crate::sandbox::ENGINE;
use crate::state::Repository;

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page {
    name: Text,
    written: String,
    engine: &'static str,
    /// The parts that could not be read.
    faults: Vec<Text>,
    log: Log,
    chart: Option<Chart>,
    changes: Option<Top<Change>>,
    rankings: [Ranking; 2],
    baselines: Option<Baselines>,
    seals: Option<Seals>,
}

/// The start of a list. Every list on the page is one, which bounds the page's size.
struct Top<T> {
    shown: Vec<T>,
    left_out: Number,
}

impl<T> Top<T> {
    /// Only the items that are shown are taken from `all`.
    fn of(all: impl ExactSizeIterator<Item = T>, most: usize) -> Self {
        Self { left_out: Number(all.len().saturating_sub(most) as u64), shown: all.take(most).collect() }
    }
}

/// Writes the page to `out`, whole or not at all, and changes nothing else. An unreadable decision
/// log is an error. Other parts that cannot be read are named on the page, and returned.
pub fn write(repository: &Repository, out: &Path) -> Result<Vec<String>> {
    let mut file = create(repository, out)?;
    let page = Page::read(repository)?;
    file.write_all(page.render()?.as_bytes())?;
    file.finish()?;
    Ok(page.faults.iter().map(Text::to_string).collect())
}

/// Like [`write`], for the answer to a question about exports. It returns a warning for each that has a problem.
pub fn write_fleet(
    repository: &Repository,
    exports: &[PathBuf],
    question: &Question,
    out: &Path,
) -> Result<Vec<String>> {
    let mut file = create(repository, out)?;
    let answer: Answer = serde_json::from_str(&files::query(exports, question)?.json)?;
    file.write_all(fleet::Page::of(&answer).render()?.as_bytes())?;
    file.finish()?;
    let failed = answer.exports.iter().filter(|export| !export.problems.is_empty());
    Ok(failed.map(|export| format!("{} has a mismatch, which the page shows", export.name)).collect())
}

fn create(repository: &Repository, out: &Path) -> Result<OutputFile> {
    // `--out *.jsonl` is one forgotten word away.
    ensure!(!files::is_export(out), UserError::usage(format!("--out names an export, {}", out.display())));
    OutputFile::create(repository, out)
}

impl Page {
    fn read(repository: &Repository) -> Result<Self> {
        let mut faults = Vec::new();
        let mut versions = Versions::new(repository)?;
        let has_timeline = noting(&mut faults, "the policy versions", versions.load()).is_some();
        let log = Log::read(repository, &versions).context("could not read the decision log")?;
        Ok(Self {
            name: Text::short(&repository.root().file_name().unwrap_or_default().to_string_lossy()),
            written: text::minute(Stamp::now()),
            engine: ENGINE,
            chart: Chart::of(&log.dated, &mut versions),
            changes: has_timeline.then(|| versions.changes(&log.by_interval)),
            rankings: log.asks.rankings(),
            baselines: noting(&mut faults, "the baselines", Baselines::read(repository)),
            seals: noting(&mut faults, "the seals", Seals::read(repository)),
            log,
            faults,
        })
    }
}

fn noting<T>(faults: &mut Vec<Text>, part: &str, read: Result<T>) -> Option<T> {
    read.map_err(|error| faults.push(Text::long(&format!("could not read {part}: {}", describe(&error))))).ok()
}
