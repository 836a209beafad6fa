//! Calls to the guest's `seals` interface.

use std::cell::Cell;
use std::iter::Peekable;
use std::sync::mpsc::{self, TrySendError};
use std::{panic, thread};

use anyhow::{Context, Result};

use super::{ENGINE, Sandbox};
use crate::base::bulk::ordered::{self, Source};
use crate::base::wit::seals::{Chain, Entry, Expectations, Head, Link, Question, Reply, Report};

/// How many chunks may wait for the verifier.
const WAITING_CHUNKS: usize = 4;
/// The links of a shorter chunk are not worth a second sandbox.
const LEAST_CHECKED_BYTES: usize = 64 << 10;

/// Takes the lines of an export, in chunks that may end anywhere.
pub type Feed<'a> = &'a mut dyn FnMut(Vec<u8>) -> Result<()>;

pub enum Piece {
    /// An export of this name follows.
    Start(String),
    Lines(Vec<u8>),
}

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
        let mut unstarted = Some(move || self.verify_chunks(expectations, chunks.into_iter().map(Ok)));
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

    pub fn verify_chunks(
        &mut self,
        expectations: &Expectations,
        chunks: impl Iterator<Item = Result<Vec<u8>>> + Send,
    ) -> Result<Report> {
        let (verifier, store) = (self.guest.doberman_engine_seals().verifier(), &mut self.store);
        let handle = verifier.call_constructor(&mut *store, ENGINE, expectations)?;
        check_links(chunks.map(|chunk| chunk.map(Piece::Lines)), |piece, checked| match piece {
            Piece::Start(_) => Ok(()),
            Piece::Lines(lines) => Ok(verifier.call_feed(&mut *store, handle, &lines, checked)?),
        })?;
        let report = verifier.call_finish(&mut *store, handle)?;
        handle.resource_drop(store)?;
        Ok(report)
    }

    pub fn exported_at(&mut self, start: &[u8]) -> Result<Option<i64>> {
        Ok(self.guest.doberman_engine_seals().call_exported_at(&mut self.store, start)?)
    }

    /// The inner error says what is wrong with the question.
    pub fn query(
        &mut self,
        question: &Question,
        pieces: impl Iterator<Item = Result<Piece>> + Send,
    ) -> Result<Result<Reply, String>> {
        let (query, store) = (self.guest.doberman_engine_seals().query(), &mut self.store);
        let handle = match query.call_ask(&mut *store, ENGINE, question)? {
            Ok(handle) => handle,
            Err(why) => return Ok(Err(why)),
        };
        check_links(pieces, |piece, checked| match piece {
            Piece::Start(name) => Ok(query.call_begin(&mut *store, handle, &name)?),
            Piece::Lines(lines) => Ok(query.call_feed(&mut *store, handle, &lines, checked)?),
        })?;
        let reply = query.call_finish(&mut *store, handle)?;
        handle.resource_drop(store)?;
        Ok(reply)
    }
}

/// Has the links of the pieces checked by a sandbox per core, and hands the pieces on in order.
fn check_links(
    pieces: impl Iterator<Item = Result<Piece>> + Send,
    mut take: impl FnMut(Piece, &[bool]) -> Result<()> + Send,
) -> Result<()> {
    let new_checker = || {
        let mut sandbox = None;
        Ok(move |job: &Cell<Option<Piece>>| {
            let piece = job.take().context("the job is empty")?;
            let checked = match &piece {
                Piece::Lines(lines) if lines.len() >= LEAST_CHECKED_BYTES => {
                    let Sandbox { guest, store } = match &mut sandbox {
                        Some(sandbox) => sandbox,
                        None => sandbox.insert(Sandbox::new(None)?),
                    };
                    guest.doberman_engine_seals().call_check_links(store, lines)?
                }
                _ => Vec::new(),
            };
            Ok((piece, checked))
        })
    };
    let mut source = Pieces { rest: pieces.peekable(), is_spent: false };
    ordered::run(&mut source, new_checker, |(piece, checked)| take(piece, &checked))
}

struct Pieces<I: Iterator> {
    rest: Peekable<I>,
    is_spent: bool,
}

impl<I: Iterator<Item = Result<Piece>> + Send> Source for Pieces<I> {
    type Buffer = Cell<Option<Piece>>;

    fn take(&mut self, job: &mut Self::Buffer) -> Result<bool> {
        *job.get_mut() = self.rest.next().transpose()?;
        self.is_spent = self.rest.peek().is_none();
        Ok(job.get_mut().is_some())
    }

    fn is_spent(&self) -> bool {
        self.is_spent
    }
}
