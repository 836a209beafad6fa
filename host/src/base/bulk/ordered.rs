//! Work on several threads whose results arrive in the order of its input.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, TrySendError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use anyhow::{Error, Result, ensure};

/// More threads than this only wait for the producer, and each holds a sandbox.
const MOST_THREADS: usize = 8;
const MOST_QUEUED: usize = 8;
/// Until this many results wait, a thread leaves its own to the one that is collecting, and works on.
const MOST_WAITING: usize = 8;

/// Takes the next job. After an error, no more should be made.
pub type Submit<'a, J> = &'a mut dyn FnMut(J) -> Result<()>;

struct Shared<J, T, N, C> {
    /// Each job with its number.
    queue: Mutex<Receiver<(usize, J)>>,
    new_worker: N,
    /// Results that are not collected yet, by the number of their job.
    waiting: Mutex<BTreeMap<usize, T>>,
    /// The number of the next result due, and its taker.
    collector: Mutex<(usize, C)>,
    failure: Mutex<Option<Error>>,
}

/// Runs every job that `produce` submits through a worker, and gives the results to `collect` in order.
/// `new_worker` is called at most once per thread. The first error stops all threads.
///
/// The producer works too, whenever the queue is full. With a thread of its own it would take turns with the
/// workers, who would then wait for it.
pub fn run<J: Send, T: Send, W: FnMut(J) -> Result<T>, R>(
    produce: impl FnOnce(Submit<J>) -> Result<R>,
    new_worker: impl Fn() -> Result<W> + Sync,
    collect: impl FnMut(T) -> Result<()> + Send,
) -> Result<R> {
    let (sender, queue) = mpsc::sync_channel(MOST_QUEUED);
    let (queue, collector) = (Mutex::new(queue), Mutex::new((0, collect)));
    let shared = Shared { queue, new_worker, waiting: Mutex::default(), collector, failure: Mutex::default() };
    let produced = thread::scope(|scope| {
        let (mut worker, mut submitted) = (None, 0);
        let produced = produce(&mut |job| {
            if submitted == 1 {
                // Where no thread can start, this one does all the work.
                let start = |_| thread::Builder::new().spawn_scoped(scope, || shared.drain(&mut None)).is_ok();
                (1..threads()).all(start);
            }
            let mut job = (submitted, job);
            submitted += 1;
            while let Err(TrySendError::Full(refused)) = sender.try_send(job) {
                job = refused;
                // A helper holds the lock while it waits, and may have emptied the queue by now.
                match shared.queue.try_lock().ok().and_then(|queue| queue.try_recv().ok()) {
                    Some(oldest) => shared.work(&mut worker, oldest),
                    None => thread::yield_now(),
                }
            }
            ensure!(lock(&shared.failure).is_none(), "the work was stopped");
            Ok(())
        });
        drop(sender);
        shared.drain(&mut worker);
        produced
    });
    lock(&shared.failure).take().map_or(Ok(()), Err)?;
    shared.collect(lock(&shared.collector)).and(produced)
}

impl<J, T, W: FnMut(J) -> Result<T>, N: Fn() -> Result<W>, C: FnMut(T) -> Result<()>> Shared<J, T, N, C> {
    fn drain(&self, worker: &mut Option<W>) {
        std::iter::from_fn(|| lock(&self.queue).recv().ok()).for_each(|job| self.work(worker, job));
    }

    fn work(&self, worker: &mut Option<W>, (number, job): (usize, J)) {
        let work = || {
            let worker = match worker {
                Some(worker) => worker,
                None => worker.insert((self.new_worker)()?),
            };
            self.deliver(number, worker(job)?)
        };
        let has_failed = lock(&self.failure).is_some();
        if !has_failed {
            work().unwrap_or_else(|error| self.fail(error));
        }
    }

    fn fail(&self, error: Error) {
        lock(&self.failure).get_or_insert(error);
    }

    fn deliver(&self, number: usize, result: T) -> Result<()> {
        let mut waiting = lock(&self.waiting);
        waiting.insert(number, result);
        let must_collect = waiting.len() >= MOST_WAITING;
        drop(waiting);
        let collector = if must_collect { Some(lock(&self.collector)) } else { self.collector.try_lock().ok() };
        collector.map_or(Ok(()), |collector| self.collect(collector))
    }

    fn collect(&self, mut collector: MutexGuard<(usize, C)>) -> Result<()> {
        let (due, collect) = &mut *collector;
        let take = |due: &usize| lock(&self.waiting).remove(due);
        while let Some(result) = take(due) {
            collect(result)?;
            *due += 1;
        }
        Ok(())
    }
}

fn threads() -> usize {
    let asked = env::var("DOBERMAN_THREADS").ok().and_then(|count| count.parse::<NonZero<usize>>().ok());
    asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get).min(MOST_THREADS)
}

/// A panic elsewhere is raised again when the threads are joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    /// What was collected of `jobs` numbers, if one step fails at a number, and the error.
    fn collected(jobs: u32, failing: (&str, u32)) -> (Vec<u32>, Option<String>) {
        let step = |name, number| if (name, number) == failing { bail!("{name} {number}") } else { Ok(number) };
        let uneven = |number: u32| {
            (0..number % 7).for_each(|_| thread::yield_now());
            step("work", number)
        };
        let mut results = Vec::new();
        let outcome = run(
            |submit| (0..jobs).try_for_each(|number| submit(step("produce", number)?)),
            || Ok(uneven),
            |number| step("collect", number).map(|number| results.push(number)),
        );
        (results, outcome.err().map(|error| error.to_string()))
    }

    #[test]
    fn every_result_arrives_in_order() {
        for jobs in [0, 1, 2, 9, 10, 5000] {
            assert_eq!(collected(jobs, ("none", 0)), ((0..jobs).collect(), None));
        }
    }

    #[test]
    fn the_cause_of_a_failure_is_told_and_nothing_after_it_is_collected() {
        for name in ["produce", "work", "collect"] {
            for at in [0, 1, 30, 99] {
                let (results, error) = collected(100, (name, at));
                assert_eq!(error, Some(format!("{name} {at}")));
                assert!(Vec::from_iter(0..at).starts_with(&results), "{name} {at}: {results:?}");
            }
        }
    }
}
