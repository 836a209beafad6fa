//! Taking notes on one export while it is verified.

use super::changes::Changes;
use super::checkout::Checkout;
use super::log::Log;
use super::period::Period;
use crate::audit::Chain;
use crate::audit::chain::SealKind;
use crate::audit::documents::GapKind;
use crate::audit::link::Link;
use crate::audit::row::Row;
use crate::audit::time::Time;
use crate::audit::verifier::Onlooker;
use crate::audit::versions::Recomputed;
use crate::types::names::Named;

pub struct Reading {
    period: Period,
    pub changes: Changes,
    pub log: Log,
    /// The hash of the timeline's first link, which all exports of one history share.
    pub first_link: String,
    /// For each chain, the newest links of the known checkouts, which are still to come. The next is last.
    awaited: [Vec<Awaited>; 3],
    /// For each known checkout.
    overlaps: Vec<Overlap>,
}

struct Awaited {
    seq: u64,
    hash: Vec<u8>,
    checkout: usize,
    exported_at: Time,
}

#[derive(Default)]
struct Overlap {
    /// How many of its chains end in a link that has not been met.
    unmet: usize,
    /// The first stretch of this log that it does not have.
    next_stretch: usize,
}

impl Reading {
    pub fn new(period: Period, known: &[Checkout]) -> Self {
        let (mut awaited, mut overlaps) = (<[Vec<Awaited>; 3]>::default(), Vec::new());
        for (checkout, Checkout { heads, exported_at, .. }) in known.iter().enumerate() {
            let mut overlap = Overlap::default();
            for (awaited, head) in awaited.iter_mut().zip(heads).filter(|(_, head)| head.seq > 0) {
                awaited.push(Awaited { seq: head.seq, hash: head.hash.clone(), checkout, exported_at: *exported_at });
                overlap.unmet += 1;
            }
            overlaps.push(overlap);
        }
        awaited.iter_mut().for_each(|links| links.sort_by_key(|link| std::cmp::Reverse(link.seq)));
        let (changes, log) = (Changes::new(period), Log::new(period));
        Self { period, changes, log, first_link: String::new(), awaited, overlaps }
    }

    /// If this export has all that the checkout had, the first stretch of its log that is new.
    pub fn continues(&self, checkout: usize) -> Option<usize> {
        let Overlap { unmet, next_stretch } = self.overlaps[checkout];
        (unmet == 0).then_some(next_stretch)
    }

    fn note(&mut self, link: &Link) {
        let note = link.note();
        let at = Time::parse(&note.at).unwrap_or(Time::END);
        match link.hashed.kind {
            "pruned" => self.log.reach(at),
            "restored" => {
                let span = [note.up_to.as_deref().and_then(Time::parse).unwrap_or(Time::START), at];
                let detail =
                    format!("state was restored from a copy, and later rows of the {} are lost", link.chain.name());
                if link.chain == Chain::Decisions {
                    self.log.gap(GapKind::Restored, span, detail);
                } else {
                    self.changes.gaps.add(self.period, GapKind::Restored, span, detail);
                }
            }
            _ => self.changes.unvouched_until(at),
        }
    }
}

impl Onlooker for Reading {
    fn link(&mut self, link: &Link) {
        match link.hashed.kind {
            "pruned" | "restored" | "epoch" | "anchored" => self.note(link),
            "outcome" => {}
            _ if link.chain == Chain::Decisions && link.row.is_none() => self.log.missing(),
            _ => {}
        }
        if link.chain == Chain::Timeline && self.first_link.is_empty() {
            link.hash.clone_into(&mut self.first_link);
        }
        while let Some(awaited) = self.awaited[link.chain as usize].pop_if(|awaited| awaited.seq <= link.seq) {
            if hex::encode(awaited.hash) == link.hash {
                let overlap = &mut self.overlaps[awaited.checkout];
                overlap.unmet -= 1;
                if link.chain == Chain::Decisions {
                    overlap.next_stretch = self.log.cut(awaited.exported_at);
                }
            }
        }
    }

    fn row(&mut self, chain: Chain, row: &Row, kind_of_seal: SealKind) {
        if chain == Chain::Timeline {
            self.changes.observation(row, kind_of_seal)
        } else {
            self.changes.ledger_row(row)
        }
    }

    fn decision(&mut self, row: &Row, kind_of_seal: SealKind, recomputed: Recomputed) {
        let time = self.log.decision(row, recomputed);
        if kind_of_seal == SealKind::Foreign {
            // The gap must take in the row's own instant.
            self.changes.unvouched_until(Time(time.0 + 1));
        }
    }
}
