//! The state of the seals, as `policy-versions --verify` finds it.

use anyhow::Result;

use super::Top;
use super::text::{Number, Text};
use crate::base::names::Named;
use crate::inspect::audit::{self, Verification};
use crate::state::Repository;
use crate::state::seals::CHAINS;

const FINDINGS: usize = 10;

pub struct Seals {
    pub state: State,
    /// The policy on disk is not the last recorded version.
    pub has_drifted: bool,
    pub chains: Vec<Chain>,
    pub problems: Top<Text>,
    pub gaps: Top<Text>,
    pub caveats: Top<Text>,
}

#[derive(Clone, Copy)]
pub enum State {
    Intact,
    /// Nothing is wrong, but not all of it is vouched for.
    Partial,
    Unsealed,
    Broken,
}

pub struct Chain {
    pub name: &'static str,
    pub rows: Number,
    pub adopted: Number,
    pub unsealed: Number,
    pub pruned: Number,
    pub head: Option<String>,
}

impl Seals {
    pub fn read(repository: &Repository) -> Result<Self> {
        let Verification { report, current } = audit::verify(repository)?;
        let state = if !report.is_intact() {
            State::Broken
        } else if report.tallies.iter().all(|tally| tally.head.seq == 0) {
            State::Unsealed
        } else if report.unchecked.is_empty() && report.tallies.iter().all(|tally| tally.unsealed == 0) {
            State::Intact
        } else {
            State::Partial
        };
        let chains = CHAINS.iter().zip(&report.tallies).map(|(chain, tally)| Chain {
            name: chain.name(),
            rows: Number(tally.rows),
            adopted: Number(tally.adopted),
            unsealed: Number(tally.unsealed),
            pruned: Number(tally.pruned),
            head: tally.head.hash.get(..8).filter(|_| tally.head.seq > 0).map(hex::encode),
        });
        let altered = report.mismatched.iter().map(|id| format!("stored content no longer hashes to {id}"));
        let unchecked = report.unchecked.iter().map(|gap| format!("could not check {gap}"));
        Ok(Self {
            state,
            has_drifted: report.recorded.is_some_and(|recorded| recorded != current),
            chains: chains.collect(),
            problems: findings(report.problems.into_iter().chain(altered).collect()),
            gaps: findings(report.gaps.into_iter().rev().collect()),
            caveats: findings(unchecked.chain(report.warnings).collect()),
        })
    }
}

fn findings(all: Vec<String>) -> Top<Text> {
    Top::of(all.iter().map(|finding| Text::long(finding)), FINDINGS)
}

impl State {
    pub fn class(&self) -> &'static str {
        ["intact", "partial", "partial", "broken"][*self as usize]
    }

    pub fn words(&self) -> &'static str {
        ["Seals intact", "Seals partly checked", "Nothing sealed yet", "Seals broken"][*self as usize]
    }
}
