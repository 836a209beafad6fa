//! The one pass over the decision log.

use std::collections::HashMap;

use anyhow::Result;

use super::asks::Asks;
use super::text::{Number, Percent};
use super::versions::Versions;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::verdicts::Verdict;
use crate::state::Repository;
use crate::state::store::Store;
use crate::state::store::decisions::{self, Filter, Logged};

#[derive(Default)]
pub struct Log {
    pub mix: Mix,
    pub dated: Vec<(Stamp, Verdict)>,
    /// By position in the timeline.
    pub by_interval: HashMap<usize, Mix>,
    pub asks: Asks,
    pub undated: Number,
    pub unknown_verdicts: Number,
    pub unstamped: Number,
    /// Rows that name a version other than the timeline's at their time.
    pub off_band: Number,
}

/// Decisions by verdict.
#[derive(Clone, Copy, Default)]
pub struct Mix([Number; 3]);

pub struct Part {
    pub verdict: &'static str,
    pub count: Number,
    pub share: Percent,
}

impl Mix {
    pub fn add(&mut self, verdict: Verdict) {
        self.0[verdict as usize].0 += 1;
    }

    pub fn count(&self, verdict: Verdict) -> Number {
        self.0[verdict as usize]
    }

    pub fn total(&self) -> Number {
        Number(self.0.iter().map(|count| count.0).sum())
    }

    pub fn parts(&self) -> Vec<Part> {
        let counts = Verdict::ALL.iter().zip(self.0);
        counts
            .map(|(verdict, count)| Part { verdict: verdict.name(), count, share: count.share(self.total()) })
            .collect()
    }
}

impl Log {
    pub fn read(repository: &Repository, versions: &Versions) -> Result<Self> {
        let mut log = Self::default();
        Store::read(repository, |db| {
            decisions::each(db, &Filter::default(), u64::MAX, |row| {
                log.add(&row, versions);
                Ok(())
            })
        })?;
        Ok(log)
    }

    fn add(&mut self, row: &Logged, versions: &Versions) {
        let Some(verdict) = Verdict::parse(&row.verdict) else {
            self.unknown_verdicts.0 += 1;
            return;
        };
        self.mix.add(verdict);
        self.unstamped.0 += u64::from(row.policy_version.is_none());
        self.asks.add(row);
        let Ok(stamp) = row.ts.parse() else {
            self.undated.0 += 1;
            return;
        };
        self.dated.push((stamp, verdict));
        let Some(interval) = versions.at(stamp) else { return };
        if row.policy_version.as_ref().is_some_and(|named| named != versions.id(interval)) {
            self.off_band.0 += 1;
        } else {
            self.by_interval.entry(interval).or_default().add(verdict);
        }
    }
}
