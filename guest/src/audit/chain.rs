//! Following one chain, link by link.

use std::collections::BTreeMap;

use super::findings::Notes;
use super::link::{Link, Note};
use super::prunings::Prunings;
use super::{Chain, Head, Tally};
use crate::types::names::Named;

/// Who vouches that a chain once ended at a certain link.
#[derive(Clone, Copy, PartialEq)]
pub enum Witness {
    Anchor,
    EarlierExport,
}

/// How a row came to be in the chain, if it did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SealKind {
    /// Sealed as it was written.
    Sealed,
    /// Written by another program, and sealed later or not yet.
    Foreign,
    /// Accepted as it was by a reseal.
    Resealed,
}

pub struct Follower {
    chain: Chain,
    expected: Option<(Witness, Head)>,
    seq: u64,
    hash: String,
    last_row: i64,
    /// Runs of rows that are gone, by first id. A later link may say that they were pruned.
    missing: BTreeMap<i64, i64>,
    /// Decisions whose outcome is not the one last sealed. A later link may seal it.
    other_outcomes: BTreeMap<i64, u64>,
    prunings: Prunings,
    tally: Tally,
    pub has_ended: bool,
}

impl Follower {
    pub fn new(chain: Chain, expected: Option<(Witness, Head)>) -> Self {
        let head = Head { seq: 0, hash: Vec::new() };
        Self {
            chain,
            expected: expected.filter(|(_, head)| head.seq > 0),
            seq: 0,
            hash: String::new(),
            last_row: 0,
            missing: BTreeMap::new(),
            other_outcomes: BTreeMap::new(),
            prunings: Prunings::default(),
            tally: Tally { head, rows: 0, adopted: 0, unsealed: 0, pruned: 0 },
            has_ended: false,
        }
    }

    /// Returns how the link seals a row, if it seals one. One that `is_checked` is not hashed again.
    pub fn link(&mut self, link: &Link, is_checked: bool, notes: &mut Notes) -> Option<SealKind> {
        let name = self.chain.name();
        let is_first = self.seq == 0;
        if link.hashed.kind == "restored" {
            self.skip_lost(link.note(), notes);
        }
        self.check_hash(link, is_checked, notes);
        if !is_checked && link.has_other_row() {
            notes.problems.add(format!("{name}: row {} was changed after it was sealed", link.row_id.unwrap_or(0)));
        }
        let kind_of_seal = match link.hashed.kind {
            "sealed" => SealKind::Sealed,
            "adopted" => SealKind::Foreign,
            "resealed" => SealKind::Resealed,
            kind => {
                match kind {
                    "restored" => {}
                    "outcome" => self.check_outcome(link),
                    "pruned" if self.chain == Chain::Decisions => self.forgive(link.note()),
                    "epoch" if is_first => self.begin_epoch(link.note(), notes),
                    "anchored" => notes.unchecked.add(format!(
                        "whether a chain was cut off or rebuilt before {}, when the history was given a new anchor",
                        link.note().at
                    )),
                    "break" => {
                        let Note { at, cause, .. } = link.note();
                        notes.problems.add(format!("{name}: link {} records a break found at {at}: {cause}", link.seq));
                    }
                    _ => notes.problems.add(format!("{name}: link {} is of a kind that cannot stand there", link.seq)),
                }
                return None;
            }
        };
        self.check_row(link, notes);
        self.tally.adopted += u64::from(kind_of_seal == SealKind::Foreign && link.row.is_some());
        Some(kind_of_seal)
    }

    fn skip_lost(&mut self, Note { at, lost, up_to, .. }: Note, notes: &mut Notes) {
        self.seq = self.seq.saturating_add(lost);
        // The anchor may still name one of them. An earlier export that does is not continued.
        self.expected.take_if(|(witness, head)| *witness == Witness::Anchor && head.seq <= self.seq);
        let kept = up_to.map_or_else(|| "with no row".to_owned(), |ts| format!("up to the row of {ts}"));
        let later = if lost > 0 {
            format!("at least {lost} later link(s) are lost")
        } else {
            "any later call is lost".to_owned()
        };
        notes.gaps.add(format!("{}: restored at {at}, {kept}; {later}", self.chain.name()));
    }

    fn check_hash(&mut self, link: &Link, is_checked: bool, notes: &mut Notes) {
        let (name, seq) = (self.chain.name(), link.seq);
        // An epoch goes on counting from the chain that it replaces.
        if Some(seq) != self.seq.checked_add(1) && !(self.seq == 0 && link.hashed.kind == "epoch") {
            notes.problems.add(format!("{name}: link {seq} follows link {}, so links were removed", self.seq));
        } else if !is_checked && !link.follows(&self.hash) {
            notes.problems.add(format!("{name}: link {seq} does not follow from the link before it"));
        }
        if let Some((witness, head)) = self.expected.take_if(|(_, head)| head.seq == seq)
            && hex::encode(head.hash) != link.hash
        {
            notes.problems.add(format!("{name}: link {seq} is not the one that {} names", describe(witness)));
        }
        self.seq = seq;
        link.hash.clone_into(&mut self.hash);
    }

    fn check_row(&mut self, link: &Link, notes: &mut Notes) {
        let (name, id) = (self.chain.name(), link.row_id.unwrap_or(0));
        if id <= self.last_row {
            notes.problems.add(format!("{name}: row {id} is sealed out of order, by link {}", link.seq));
        }
        self.last_row = self.last_row.max(id);
        if link.row.is_none() {
            match self.missing.last_entry().filter(|run| run.get().checked_add(1) == Some(id)) {
                Some(mut run) => *run.get_mut() = id,
                None => drop(self.missing.insert(id, id)),
            }
            return;
        }
        self.tally.rows += 1;
        if self.chain == Chain::Decisions {
            self.check_outcome(link);
        }
    }

    fn check_outcome(&mut self, link: &Link) {
        let id = link.row_id.unwrap_or(0);
        let is_gone = self.missing.range(..=id).next_back().is_some_and(|(_, &last)| id <= last);
        if is_gone || link.has_sealed_outcome() {
            self.other_outcomes.remove(&id);
        } else {
            self.other_outcomes.insert(id, link.seq);
        }
    }

    fn forgive(&mut self, Note { rows, at, .. }: Note) {
        let before = self.tally.pruned;
        for (first, last) in rows {
            while let Some((&start, &end)) = self.missing.range(..=last).next_back().filter(|&(_, &end)| end >= first)
                && first <= last
            {
                self.missing.remove(&start);
                self.tally.pruned = self.tally.pruned.saturating_add(end.min(last).abs_diff(start.max(first)) + 1);
                self.missing.extend((start < first).then(|| (start, first - 1)));
                self.missing.extend((end > last).then(|| (last + 1, end)));
            }
        }
        self.prunings.add(self.tally.pruned - before, at);
    }

    fn begin_epoch(&mut self, note: Note, notes: &mut Notes) {
        let name = self.chain.name();
        notes.warnings.add(format!("{name}: resealed at {}; older rows are vouched for only since then", note.at));
        // A reseal that was killed before it could move the anchor.
        self.expected
            .take_if(|(witness, head)| *witness == Witness::Anchor && note.replaces == Some(hex::encode(&head.hash)));
    }

    pub fn unsealed(&mut self, id: i64, notes: &mut Notes) {
        self.tally.rows += 1;
        self.tally.unsealed += 1;
        if id <= self.last_row {
            notes.problems.add(format!("{}: row {id} has no seal, though later rows do", self.chain.name()));
        }
    }

    pub fn finish(&mut self, notes: &mut Notes) -> Tally {
        let name = self.chain.name();
        for (first, last) in &self.missing {
            let rows = if first == last { format!("row {first} was") } else { format!("rows {first} to {last} were") };
            notes.problems.add(format!("{name}: {rows} deleted"));
        }
        for (id, seq) in &self.other_outcomes {
            notes.problems.add(format!("{name}: the outcome of row {id} is not the one sealed by link {seq}"));
        }
        if let Some((witness, head)) = &self.expected {
            notes.problems.add(format!(
                "{name}: link {}, which {} names, is gone, so the chain was cut off or replaced",
                head.seq,
                describe(*witness)
            ));
        }
        self.prunings.finish(notes);
        let Tally { adopted, unsealed, .. } = self.tally;
        if adopted > 0 {
            notes
                .warnings
                .add(format!("{name}: {adopted} row(s) were adopted: sealed when first seen, not when written"));
        }
        if unsealed > 0 {
            notes.unchecked.add(format!("{unsealed} row(s) of the {name}, which have no seal yet"));
        }
        Tally { head: Head { seq: self.seq, hash: hex::decode(&self.hash).unwrap_or_default() }, ..self.tally }
    }
}

fn describe(witness: Witness) -> &'static str {
    match witness {
        Witness::Anchor => "the anchor",
        Witness::EarlierExport => "the earlier export",
    }
}
