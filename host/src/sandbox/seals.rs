//! Calls to the guest's `seals` interface.

use std::sync::mpsc::{self, TrySendError};
use std::{panic, thread};

use anyhow::{Context, Result};

use super::Sandbox;
use crate::base::wit::seals::{Chain, Entry, Expectations, Head, Link, Report};

/// How many chunks may wait for the verifier.
const WAITING_CHUNKS: usize = 4;

/// Takes the lines of an export, in chunks that may end anywhere.
pub type Feed<'a> = &'a mut dyn FnMut(Vec<u8>) -> Result<()>;

impl Sandbox {
    pub fn extend(&mut self, chain: Chain, after: &Head, entries: &[Entry]) -> Result<Vec<Link>> {
        Ok(self.guest.doberman_engine_seals().call_extend(&mut self.store, chain, after, entries)?)
    }

    /// Verifies all that `produce` feeds it. A long input is verified on another thread, while more is produced.
    pub fn verify<T>(
        &mut self,
        expectations: &Expectations,
        produce: impl FnOnce(Feed) -> Result<T>,
    ) -> Result<(Report, T)> {
        let (sender, chunks) = mpsc::sync_channel::<Vec<u8>>(WAITING_CHUNKS);
        let mut unstarted = Some(move || self.verify_chunks(expectations, chunks));
        thread::scope(|scope| {
            let mut started = None;
            let produced = produce(&mut |chunk| match sender.try_send(chunk) {
                Err(TrySendError::Full(chunk) | TrySendError::Disconnected(chunk)) => {
                    if let Some(verify) = unstarted.take() {
                        started = Some(thread::Builder::new().spawn_scoped(scope, verify));
                    }
                    sender.send(chunk).ok().context("the verifier stopped")
                }
                Ok(()) => Ok(()),
            });
            drop(sender);
            let report = match started.transpose().context("could not start a thread")? {
                Some(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?,
                None => unstarted.take().context("the verifier never ran")?()?,
            };
            Ok((report, produced?))
        })
    }

    fn verify_chunks(&mut self, expectations: &Expectations, chunks: mpsc::Receiver<Vec<u8>>) -> Result<Report> {
        let (verifier, store) = (self.guest.doberman_engine_seals().verifier(), &mut self.store);
        let handle = verifier.call_constructor(&mut *store, expectations)?;
        chunks.iter().try_for_each(|chunk| verifier.call_feed(&mut *store, handle, &chunk))?;
        let report = verifier.call_finish(&mut *store, handle)?;
        handle.resource_drop(store)?;
        Ok(report)
    }
}
