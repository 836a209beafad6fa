//! Taking notes on one export while it is verified.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::changes::Changes;
use super::checkout::Checkout;
use super::log::Log;
use super::period::Period;
use crate::audit::Chain;
use crate::audit::chain::SealKind;
use crate::audit::documents::GapKind;
use crate::audit::link::Link;
use crate::audit::row::{Decided, Row};
use crate::audit::time::Time;
use crate::audit::verifier::Onlooker;
use crate::audit::versions::{Recomputed, Versions};
use crate::types::names::Named;

pub struct Reading {
    period: Period,
    pub changes: Changes,
    pub log: Log,
    /// The hash of the timeline's first link, which all exports of one history share.
    pub first_link: String,
    /// For each chain, the newest links of the checkouts that began alike, which are still to come. The next is last.
    awaited: [Vec<Awaited>; 3],
    /// With each of those, by its place among the known ones.
    overlaps: BTreeMap<usize, Overlap>,
}

/// A reading, beside the checkouts of the exports before it.
pub struct Compared<'a>(pub &'a mut Reading, pub &'a [Checkout]);

struct Awaited {
    seq: u64,
    hash: String,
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
    pub fn new(period: Period) -> Self {
        let (first_link, awaited, overlaps) = Default::default();
        Self { period, changes: Changes::new(period), log: Log::new(period), first_link, awaited, overlaps }
    }

    /// The known checkouts that this export has all of, each with the first stretch of its log that is new.
    pub fn continued(&self) -> impl Iterator<Item = (usize, usize)> {
        self.overlaps
            .iter()
            .filter(|(_, overlap)| overlap.unmet == 0)
            .map(|(&checkout, it)| (checkout, it.next_stretch))
    }

    fn begin_at(&mut self, first_link: &str, known: &[Checkout]) {
        first_link.clone_into(&mut self.first_link);
        for (checkout, known) in known.iter().enumerate().filter(|(_, known)| known.first_link == first_link) {
            for (awaited, head) in self.awaited.iter_mut().zip(&known.heads).filter(|(_, head)| head.seq > 0) {
                awaited.push(Awaited {
                    seq: head.seq,
                    hash: hex::encode(&head.hash),
                    checkout,
                    exported_at: known.exported_at,
                });
                self.overlaps.entry(checkout).or_default().unmet += 1;
            }
        }
        self.awaited.iter_mut().for_each(|links| links.sort_by_key(|link| Reverse(link.seq)));
    }

    fn pass(&mut self, link: &Link) {
        while let Some(awaited) = self.awaited[link.chain as usize].pop_if(|awaited| awaited.seq <= link.seq) {
            if awaited.hash == link.hash {
                let overlap = self.overlaps.entry(awaited.checkout).or_default();
                overlap.unmet -= 1;
                if link.chain == Chain::Decisions {
                    overlap.next_stretch = self.log.cut(awaited.exported_at);
                }
            }
        }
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

impl Onlooker for Compared<'_> {
    fn link(&mut self, link: &Link) {
        let Self(reading, known) = self;
        match link.hashed.kind {
            "pruned" | "restored" | "epoch" | "anchored" => reading.note(link),
            "outcome" => {}
            _ if link.chain == Chain::Decisions && link.row.is_none() => reading.log.missing(),
            _ => {}
        }
        if link.chain == Chain::Timeline && reading.first_link.is_empty() && !link.hash.is_empty() {
            reading.begin_at(link.hash, known);
        }
        reading.pass(link);
    }

    fn row(&mut self, chain: Chain, row: &Row, kind_of_seal: SealKind) {
        let changes = &mut self.0.changes;
        if chain == Chain::Timeline { changes.observation(row, kind_of_seal) } else { changes.ledger_row(row) }
    }

    fn decision(&mut self, row: &Decided, kind_of_seal: SealKind, recomputed: Recomputed, versions: &Versions) {
        let time = self.0.log.decision(row, recomputed, versions);
        if kind_of_seal == SealKind::Foreign {
            // The gap must take in the row's own instant.
            self.0.changes.unvouched_until(Time(time.0 + 1));
        }
    }
}
