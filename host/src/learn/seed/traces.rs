//! Reading a trace file: decode, validate, classify and spool, with no lock held.

use std::fs::File;
use std::io::{Seek, Write};

use anyhow::{Context, Result, ensure};

use super::fold::{Fold, HeadStart};
use super::pending::{Marks, PendingSeed, Seeded};
use super::refusal::{InvalidRows, MOST_ROLES, Refusal};
use crate::base::bulk::ordered;
use crate::base::bulk::{Chunks, Progress, Spool, text_of};
use crate::base::entity::EntityId;
use crate::base::key::{Fingerprint, Key, Saved};
use crate::base::stamp::Stamp;
use crate::base::wit::baselines::Surprise;
use crate::sandbox::Sandbox;
use crate::state::Repository;

/// More than the longest line that the guest accepts, so that it still refuses a cut one.
const KEPT_OF_LINE: usize = 2 << 20;

/// A trace file in which every row is valid.
pub struct Traces {
    spool: Spool,
    started: Option<Fold>,
    key: Key,
    digest: blake3::Hash,
    /// The input again, while the key is a draft that another process may yet overrule.
    second_reading: Option<File>,
}

impl Repository {
    /// Warms the baselines from a file of allowed actions, as `doberman memory seed` does: every row or none.
    pub fn seed(&self, traces: File) -> Result<Seeded> {
        Traces::read(traces, Some(self), Progress::NONE)?.seed(self, Stamp::now())
    }
}

impl Traces {
    /// Fails with a [`Refusal`] if any row is invalid. It creates nothing, not even the key.
    /// `learner` is the repository that is to learn the rows, if any is.
    pub fn read(mut file: File, learner: Option<&Repository>, progress: Progress) -> Result<Self> {
        let key = Key::load_or_draft()?;
        if key.is_saved() {
            return Self::read_with(key, &file, None, learner, progress);
        }
        if file.metadata()?.is_file() && file.stream_position()? == 0 {
            return Ok(Self::read_with(key, &file, None, learner, progress)?.with_second_reading(file));
        }
        let copy = tempfile::tempfile().context("could not write to the temporary folder")?;
        Ok(Self::read_with(key, &file, Some(&copy), learner, progress)?.with_second_reading(copy))
    }

    pub fn rows(&self) -> u64 {
        self.spool.rows()
    }

    /// Without a saved key, entity ids are not the ones that a seed would use.
    pub fn has_saved_key(&self) -> bool {
        self.key.is_saved()
    }

    /// Observes every row, under one stamp and in one transaction. No rows create nothing.
    pub fn seed(self, repository: &Repository, now: Stamp) -> Result<Seeded> {
        if self.rows() == 0 {
            return Ok(Seeded::default());
        }
        let traces = self.save_key()?;
        let (file, Self { spool, started, key, .. }) = (traces.fingerprint(), traces);
        PendingSeed { spool, started, key: &key, repository }.teach(&file, &Marks::default(), now)
    }

    /// What [`Self::seed`] would report. It writes nothing.
    pub fn preview(self, repository: &Repository) -> Result<Seeded> {
        let (file, Self { spool, started, key, .. }) = (self.fingerprint(), self);
        PendingSeed { spool, started, key: &key, repository }.preview(&file)
    }

    /// Visits each row's line, entity and surprise, all against the baselines as they stand.
    pub fn score(
        mut self,
        repository: &Repository,
        visit: impl FnMut(u64, &EntityId, &Surprise) -> Result<()>,
    ) -> Result<()> {
        Fold::new(&self.key, repository)?.score(&mut self.spool, repository, visit)
    }

    fn save_key(mut self) -> Result<Self> {
        match (self.key.save()?, self.second_reading.take()) {
            (Saved::Replaced, Some(mut file)) => {
                file.rewind()?;
                Self::read_with(self.key, &file, None, None, Progress::NONE)
            }
            _ => Ok(self),
        }
    }

    fn fingerprint(&self) -> Fingerprint {
        self.key.fingerprint(format!("trace-file:{}", self.digest).as_bytes())
    }

    fn with_second_reading(self, file: File) -> Self {
        Self { second_reading: Some(file), ..self }
    }

    fn read_with(
        key: Key,
        file: &File,
        copy: Option<&File>,
        learner: Option<&Repository>,
        progress: Progress,
    ) -> Result<Self> {
        let (mut chunks, mut digest) =
            (Chunks::new(text_of(progress.watch(file)), KEPT_OF_LINE), blake3::Hasher::new());
        let (mut spool, mut invalid, mut lines_before) = (Spool::default(), InvalidRows::default(), 0);
        let mut head_start = HeadStart::default();
        ordered::run(
            |submit| {
                while let Some(lines) = chunks.next_owned().context("could not read the file")? {
                    digest.update(&lines);
                    copy.map_or(Ok(()), |mut copy| copy.write_all(&lines))
                        .context("could not write to the temporary folder")?;
                    submit(lines)?;
                }
                Ok(())
            },
            || {
                let mut sandbox = Sandbox::new(Some(&key))?;
                Ok(move |lines: Vec<u8>| sandbox.read_traces(&lines))
            },
            |chunk| {
                invalid.add(&chunk, lines_before);
                if invalid.count() == 0 {
                    spool.push(&chunk.batch, chunk.roles, lines_before)?;
                    ensure!(spool.roles().len() <= MOST_ROLES, Refusal::TooManyRoles);
                    if let Some(repository) = learner {
                        head_start.follow(&mut spool, &key, repository);
                    }
                }
                lines_before += u64::from(chunk.lines);
                Ok(())
            },
        )?;
        ensure!(invalid.count() == 0, Refusal::InvalidRows(invalid));
        Ok(Self { spool, started: head_start.fold, key, digest: digest.finalize(), second_reading: None })
    }
}
