//! Calls to the guest's `seals` interface.

use anyhow::Result;

use super::{ENGINE, Sandbox};
use crate::base::bulk::ordered::{self, Submit};
use crate::base::wit::seals::{Chain, Entry, Expectations, Head, Link, Question, Reply, Report};

/// The links of a shorter chunk are not worth a second sandbox.
const LEAST_CHECKED_BYTES: usize = 64 << 10;

/// Takes the lines of an export, in chunks that may end anywhere.
pub type Feed<'a> = Submit<'a, Vec<u8>>;

pub enum Piece {
    /// An export of this name follows.
    Start(String),
    Lines(Vec<u8>),
}

impl Sandbox {
    pub fn extend(&mut self, chain: Chain, after: &Head, entries: &[Entry]) -> Result<Vec<Link>> {
        Ok(self.guest.doberman_engine_seals().call_extend(&mut self.store, chain, after, entries)?)
    }

    /// Verifies all that `produce` feeds it.
    pub fn verify<T>(
        &mut self,
        expectations: &Expectations,
        produce: impl FnOnce(Feed) -> Result<T>,
    ) -> Result<(Report, T)> {
        let (verifier, store) = (self.guest.doberman_engine_seals().verifier(), &mut self.store);
        let handle = verifier.call_constructor(&mut *store, ENGINE, expectations)?;
        let as_pieces = |submit: Submit<Piece>| produce(&mut |lines| submit(Piece::Lines(lines)));
        let produced = check_links(as_pieces, |piece, checked| match piece {
            Piece::Start(_) => Ok(()),
            Piece::Lines(lines) => Ok(verifier.call_feed(&mut *store, handle, &lines, checked)?),
        })?;
        let report = verifier.call_finish(&mut *store, handle)?;
        handle.resource_drop(store)?;
        Ok((report, produced))
    }

    pub fn exported_at(&mut self, start: &[u8]) -> Result<Option<i64>> {
        Ok(self.guest.doberman_engine_seals().call_exported_at(&mut self.store, start)?)
    }

    /// The inner error says what is wrong with the question.
    pub fn query(
        &mut self,
        question: &Question,
        produce: impl FnOnce(Submit<Piece>) -> Result<()>,
    ) -> Result<Result<Reply, String>> {
        let (query, store) = (self.guest.doberman_engine_seals().query(), &mut self.store);
        let handle = match query.call_ask(&mut *store, ENGINE, question)? {
            Ok(handle) => handle,
            Err(why) => return Ok(Err(why)),
        };
        check_links(produce, |piece, checked| match piece {
            Piece::Start(name) => Ok(query.call_begin(&mut *store, handle, &name)?),
            Piece::Lines(lines) => Ok(query.call_feed(&mut *store, handle, &lines, checked)?),
        })?;
        let reply = query.call_finish(&mut *store, handle)?;
        handle.resource_drop(store)?;
        Ok(reply)
    }
}

/// Has the links of the pieces checked by a sandbox per core, and hands the pieces on in order.
fn check_links<T>(
    produce: impl FnOnce(Submit<Piece>) -> Result<T>,
    mut take: impl FnMut(Piece, &[bool]) -> Result<()> + Send,
) -> Result<T> {
    let new_checker = || {
        let mut sandbox = None;
        Ok(move |piece: Piece| {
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
    ordered::run(produce, new_checker, |(piece, checked)| take(piece, &checked))
}
