//! Work on several threads whose results arrive in the order of its input.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use anyhow::Result;

/// More threads than this only wait for the reader, and each holds a sandbox.
const MOST_THREADS: usize = 8;

/// Hands out jobs, one at a time and in order.
pub trait Source: Send {
    /// Holds a job. A thread reuses its own.
    type Buffer: Default;

    /// Returns false if there was none left.
    fn take(&mut self, job: &mut Self::Buffer) -> Result<bool>;

    /// Whether it is known that no job is left, so that small inputs start no thread.
    fn is_spent(&self) -> bool;
}

struct Shared<'a, S, T, F> {
    /// The source, and the number of its next job. `None` once any thread has failed.
    source: Mutex<Option<(&'a mut S, usize)>>,
    /// Results that came early, the number of the next one due, and its taker.
    results: Mutex<(BTreeMap<usize, T>, usize, F)>,
}

/// Runs every job through a worker, and gives the results to `collect` in order.
/// `new_worker` is called once per thread. The first error stops all threads.
pub fn run<S: Source, T: Send, W: FnMut(&S::Buffer) -> Result<T>>(
    source: &mut S,
    new_worker: impl Fn() -> Result<W> + Sync,
    collect: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let shared = Shared { source: Mutex::new(Some((source, 0))), results: Mutex::new((BTreeMap::new(), 0, collect)) };
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        let own = shared.work(&new_worker, || {
            // Where no thread can start, this one does all the work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || shared.work(&new_worker, || {})).ok();
            helpers.extend((1..threads()).map_while(spawn));
        });
        let joined =
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.fold(own, Result::and)
    })
}

impl<S: Source, T, F: FnMut(T) -> Result<()>> Shared<'_, S, T, F> {
    fn work<W: FnMut(&S::Buffer) -> Result<T>>(
        &self,
        new_worker: &impl Fn() -> Result<W>,
        on_more: impl FnOnce(),
    ) -> Result<()> {
        let work = || {
            let mut on_more = Some(on_more);
            let mut worker = new_worker()?;
            let mut job = S::Buffer::default();
            while let Some((number, is_last)) = self.take(&mut job)? {
                if let Some(start_helpers) = on_more.take().filter(|_| !is_last) {
                    start_helpers();
                }
                self.deliver(number, worker(&job)?)?;
            }
            Ok(())
        };
        work().inspect_err(|_| *lock(&self.source) = None)
    }

    fn take(&self, job: &mut S::Buffer) -> Result<Option<(usize, bool)>> {
        let Some((source, next)) = &mut *lock(&self.source) else {
            return Ok(None);
        };
        *next += 1;
        Ok(source.take(job)?.then(|| (*next - 1, source.is_spent())))
    }

    fn deliver(&self, number: usize, result: T) -> Result<()> {
        let (early, due, collect) = &mut *lock(&self.results);
        early.insert(number, result);
        while let Some(result) = early.remove(due) {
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

/// A panic elsewhere is raised again when its thread is joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
