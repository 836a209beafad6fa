//! Teaching a baseline from transcripts and logs. A call teaches only if it ran, and if today's
//! objective rules pass it.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::pending::{Marks, Overtaken, PendingSeed, Seeded};
use crate::agents::transcripts::{Counts, Files, Outcome, Past, Reader, Record};
use crate::base::bulk::ordered::{self, Submit};
use crate::base::bulk::{Map, Progress, Spool};
use crate::base::key::{Key, Mark, Saved};
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::Place;
use crate::base::wit::pasts::{self, Fate, Screened};
use crate::base::wit::policies::Concern;
use crate::base::wit::settings::Policy;
use crate::base::wit::traces::RoleRows;
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::store::{Store, calls};
use crate::{agents, policy};

/// How many calls, or bytes of them, cross into a sandbox at once.
const JOB_CALLS: usize = 1024;
const JOB_BYTES: usize = 1 << 20;
const ATTEMPTS: usize = 4;

/// Calls under one root.
#[derive(Default)]
struct Job {
    root: PathBuf,
    calls: Vec<(Candidate, Record)>,
}

#[derive(Clone, Copy)]
struct Candidate {
    id: Mark,
    lesson: Lesson,
}

/// What a call has to teach.
#[derive(Clone, Copy, PartialEq)]
enum Lesson {
    Whole,
    /// It is a row of a log.
    Counts,
    /// It was counted before.
    Shapes,
}

/// Why a call taught nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    AlreadyTaught,
    Failed,
    Refused,
    UnknownOutcome,
    StoppedByRules,
    Unreadable,
}

pub struct Import<'a> {
    pub repository: &'a Repository,
    pub files: Files,
    pub progress: Progress<'a>,
}

#[derive(Default)]
pub struct Imported {
    pub read: Counts,
    /// The calls that teach.
    pub kept: u64,
    /// Those that were counted before, and now taught their shapes. They are among the skipped.
    pub shaped: u64,
    pub skipped: BTreeMap<Skip, u64>,
    /// Further copies of a call, as resumed and forked sessions hold.
    pub repeats: u64,
    pub seeded: Seeded,
}

/// The calls that passed, ready to be learned.
struct Kept {
    summary: Imported,
    spool: Spool,
    marks: Marks,
}

impl Imported {
    /// The distinct calls found.
    pub fn calls(&self) -> u64 {
        self.kept + self.skipped.values().sum::<u64>()
    }
}

impl Import<'_> {
    /// Teaches the active role's baseline, all at once or not at all, as a seed that can be undone.
    pub fn teach(&self, now: Stamp) -> Result<Imported> {
        let mut attempts = 1;
        loop {
            match self.try_to_teach(now) {
                Err(error) if error.is::<Overtaken>() && attempts < ATTEMPTS => attempts += 1,
                outcome => return outcome,
            }
        }
    }

    /// What [`Self::teach`] would report. It writes nothing.
    pub fn preview(&self) -> Result<Imported> {
        let key = Key::load_or_draft()?;
        let Kept { summary, spool, .. } = self.screen(&key, None)?;
        let pending = PendingSeed { spool, started: None, key: &key, repository: self.repository };
        Ok(Imported { seeded: pending.preview(&key.fingerprint(b"import"))?, ..summary })
    }

    /// Writes class-level trace rows instead of teaching, whether or not the calls were taught here.
    pub fn emit(&self, out: &mut (dyn Write + Send)) -> Result<Imported> {
        Ok(self.screen(&Key::load_or_draft()?, Some(out))?.summary)
    }

    fn try_to_teach(&self, now: Stamp) -> Result<Imported> {
        let mut key = Key::load_or_draft()?;
        let Kept { summary, spool, mut marks } = self.screen(&key, None)?;
        if marks.len() == 0 {
            return Ok(summary);
        }
        ensure!(key.save()? == Saved::Unchanged, Overtaken);
        [&mut marks.calls, &mut marks.logged, &mut marks.counted].into_iter().for_each(|ids| ids.sort_unstable());
        let pending = PendingSeed { spool, started: None, key: &key, repository: self.repository };
        Ok(Imported { seeded: pending.teach(&key.fingerprint(b"import"), &marks, now)?, ..summary })
    }

    fn screen(&self, key: &Key, mut rows: Option<&mut (dyn Write + Send)>) -> Result<Kept> {
        let (repository, with_rows) = (self.repository, rows.is_some());
        let mut sandbox = Sandbox::new(Some(key))?;
        let resolved = policy::in_force(&mut sandbox, repository, None, Stamp::now())?.resolved;
        // A damaged policy stands in as another, whose role may not be the user's.
        if let Some(damage) = resolved.warnings.iter().find(|warning| warning.concern == Concern::Damaged) {
            anyhow::bail!("{}", damage.message);
        }
        let policy = resolved.policy;
        let entity = sandbox.entity_id(policy.role_name(), &repository.root_text())?;
        let taught = if with_rows { None } else { Store::read(repository, |db| calls::taught(db, &entity))? };

        let reader = Reader::new(self.files.clone(), repository, false, self.progress);
        let mut jobs = Jobs {
            reader,
            key,
            taught: taught.unwrap_or_default(),
            seen: Map::default(),
            numbered: Map::default(),
            summary: Imported::default(),
        };
        let (mut spool, mut marks, mut skipped) = (Spool::default(), Marks::default(), Vec::new());
        let place = agents::place(repository);
        ordered::run(
            |submit| jobs.submit_all(submit),
            || {
                let mut sandbox = Sandbox::new(Some(key))?;
                sandbox.remember_paths();
                let (place, policy) = (&place, &policy);
                Ok(move |job: Job| screen_job(&mut sandbox, &job, place, policy, with_rows))
            },
            |(fates, screened)| {
                let (before, counted) = (marks.len(), marks.counted.len());
                for (Candidate { id, lesson }, fate) in fates {
                    match (fate, lesson) {
                        (Fate::Taught, Lesson::Whole) => marks.calls.push(id),
                        (Fate::Taught, Lesson::Counts) => marks.logged.push(id),
                        (Fate::Taught, Lesson::Shapes) => marks.counted.push(id),
                        (_, Lesson::Shapes) => {}
                        (Fate::Stopped, _) => skipped.push(Skip::StoppedByRules),
                        (Fate::Unusable, _) => skipped.push(Skip::Unreadable),
                    }
                }
                rows.iter_mut().try_for_each(|out| out.write_all(screened.rows.as_bytes()))?;
                let new = marks.len() - before - (marks.counted.len() - counted);
                let role = RoleRows { role: screened.role, rows: u32::try_from(new)? };
                if marks.len() > before { spool.push(&screened.batch, vec![role], 0) } else { Ok(()) }
            },
        )?;
        skipped.into_iter().for_each(|skip| jobs.skip(skip));
        jobs.summary.skipped.retain(|_, count| *count > 0);
        let (kept, shaped) = (spool.rows(), marks.counted.len() as u64);
        Ok(Kept { summary: Imported { read: jobs.reader.counts, kept, shaped, ..jobs.summary }, spool, marks })
    }
}

fn screen_job(
    sandbox: &mut Sandbox,
    job: &Job,
    place: &Place,
    policy: &Policy,
    with_rows: bool,
) -> Result<(Vec<(Candidate, Fate)>, Screened)> {
    let (mut readable, mut ids, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
    for (id, record) in &job.calls {
        let as_past = if id.lesson == Lesson::Shapes { pasts::Past::Counted } else { pasts::Past::Call };
        let for_guest = match record {
            Record::Call(recorded) => recorded.call().and_then(|call| call.for_guest()).map(as_past),
            Record::Logged(row) => Ok(pasts::Past::Logged(row.clone())),
        };
        match for_guest {
            Ok(past) => {
                readable.push(past);
                ids.push(*id);
            }
            Err(_) => unreadable.push((*id, Fate::Unusable)),
        }
    }
    let screened = sandbox.screen(&readable, &place.rooted_at(&job.root), policy, with_rows)?;
    Ok((ids.into_iter().zip(screened.fates.iter().copied()).chain(unreadable).collect(), screened))
}

/// Cuts the calls that ran, and are new, into jobs.
struct Jobs<'a> {
    reader: Reader<'a>,
    key: &'a Key,
    /// Sorted, each with whether it taught its shapes.
    taught: Vec<(Mark, bool)>,
    /// By call: whether its outcome is known.
    seen: Map<Mark, bool>,
    /// Of each series of equal calls that hooks see with no id: how many have run.
    numbered: Map<Mark, u32>,
    summary: Imported,
}

impl Jobs<'_> {
    fn submit_all(&mut self, submit: Submit<Job>) -> Result<()> {
        let (mut job, mut bytes) = (Job::default(), 0);
        let mut submit = |job: Job| if job.calls.is_empty() { Ok(()) } else { submit(job) };
        while let Some((candidate, past)) = self.next_candidate()? {
            let root = &past.session.root;
            if job.calls.len() == JOB_CALLS || bytes >= JOB_BYTES || job.root.as_os_str() != root.as_os_str() {
                submit(std::mem::replace(&mut job, Job { root: root.clone(), calls: Vec::new() }))?;
                bytes = 0;
            }
            bytes += past.bytes();
            job.calls.push((candidate, past.record));
        }
        submit(job)
    }

    fn next_candidate(&mut self) -> Result<Option<(Candidate, Past)>> {
        while let Some(past) = self.reader.next_call()? {
            let (id, is_known) = (past.id.mark(self.key), past.outcome != Outcome::Unknown);
            match self.seen.entry(id) {
                Entry::Vacant(first) => drop(first.insert(is_known)),
                Entry::Occupied(mut earlier) => {
                    self.summary.repeats += 1;
                    if *earlier.get() || !is_known {
                        continue;
                    }
                    // A resumed session holds the result that the first copy lacked.
                    earlier.insert(true);
                    self.summary.skipped.entry(Skip::UnknownOutcome).and_modify(|count| *count -= 1);
                }
            }
            let id = self.as_hooks_know(&past).unwrap_or(id);
            match past.outcome {
                Outcome::Ran => {
                    if let Some(lesson) = self.lesson(id, &past) {
                        return Ok(Some((Candidate { id, lesson }, past)));
                    }
                }
                Outcome::Failed => self.skip(Skip::Failed),
                Outcome::Refused => self.skip(Skip::Refused),
                Outcome::Unknown => self.skip(Skip::UnknownOutcome),
            }
        }
        Ok(None)
    }

    /// That of a call which ran.
    fn lesson(&mut self, id: Mark, past: &Past) -> Option<Lesson> {
        let has_arguments = matches!(past.record, Record::Call(_));
        let Ok(place) = self.taught.binary_search_by_key(&id, |(id, _)| *id) else {
            return Some(if has_arguments { Lesson::Whole } else { Lesson::Counts });
        };
        self.skip(Skip::AlreadyTaught);
        (has_arguments && !self.taught[place].1).then_some(Lesson::Shapes)
    }

    /// The mark that a hook leaves for a call that ran, where it gets no id.
    fn as_hooks_know(&mut self, past: &Past) -> Option<Mark> {
        let (Some(session), Record::Call(recorded), Outcome::Ran) = (&past.session.id, &past.record, past.outcome)
        else {
            return None;
        };
        let series = recorded.call().ok()?.mark_in(session, self.key);
        Some(series.numbered(*self.numbered.entry(series).and_modify(|number| *number += 1).or_default()))
    }

    fn skip(&mut self, why: Skip) {
        *self.summary.skipped.entry(why).or_default() += 1;
    }
}
