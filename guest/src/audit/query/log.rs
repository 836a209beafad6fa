//! What a stretch of the decision log says of a period, in a size that does not grow with it.

use std::collections::BTreeMap;

use super::period::{Gaps, Period};
use crate::audit::VerdictCounts;
use crate::audit::documents::{GapKind, Uses};
use crate::audit::row::Decided;
use crate::audit::time::Time;
use crate::audit::versions::{Recomputed, Versions};

#[derive(Default)]
pub struct Stretch {
    /// Those with no stamp are under the empty name.
    pub by_version: BTreeMap<String, Uses>,
    pub allowances: BTreeMap<String, Uses>,
    pub verdicts: VerdictCounts,
    pub gaps: Gaps,
}

impl Stretch {
    pub fn append(&mut self, later: Self) {
        later.by_version.iter().for_each(|(version, uses)| add(&mut self.by_version, version, uses));
        later.allowances.iter().for_each(|(allowance, uses)| add(&mut self.allowances, allowance, uses));
        self.verdicts += later.verdicts;
        later.gaps.0.into_iter().for_each(|gap| self.gaps.push(gap));
    }
}

fn add(counts: &mut BTreeMap<String, Uses>, name: &str, more: &Uses) {
    match counts.get_mut(name) {
        Some(Uses { count, first, last }) => {
            (*count, *first, *last) = (*count + more.count, more.first.min(*first), more.last.max(*last));
        }
        None => drop(counts.insert(name.to_owned(), more.clone())),
    }
}

/// Reads a log in stretches. It is cut where an earlier export ended, which may have rows that were pruned since.
pub struct Log {
    period: Period,
    ended: Vec<Stretch>,
    stretch: Stretch,
    /// The last that is known of the time.
    clock: Time,
    /// The rows that are gone since then.
    pruned: u64,
}

impl Log {
    pub fn new(period: Period) -> Self {
        Self { period, ended: Vec::new(), stretch: Stretch::default(), clock: Time::START, pruned: 0 }
    }

    /// Returns its time. One that has none could be of any period, and is dated by the row before.
    pub fn decision(&mut self, row: &Decided, recomputed: Recomputed, versions: &Versions) -> Time {
        let time = Time::parse(&row.ts);
        time.into_iter().for_each(|time| self.reach(time));
        if time.is_none_or(|time| self.period.has(time)) {
            let once = &Uses { count: 1, first: self.clock, last: self.clock };
            add(&mut self.stretch.by_version, &row.policy_version, once);
            versions.allowances(row).iter().for_each(|allowance| add(&mut self.stretch.allowances, allowance, once));
            self.stretch.verdicts.count(recomputed);
        }
        self.clock
    }

    pub fn missing(&mut self) {
        self.pruned += 1;
    }

    /// The rows that are gone have no time, but lie between those that do.
    pub fn reach(&mut self, time: Time) {
        if self.pruned > 0 {
            let detail = format!("{} decision(s) were pruned", std::mem::take(&mut self.pruned));
            self.gap(GapKind::Pruned, [self.clock, time], detail);
        }
        self.clock = time;
    }

    pub fn gap(&mut self, kind: GapKind, span: [Time; 2], detail: impl Into<String>) {
        self.stretch.gaps.add(self.period, kind, span, detail);
    }

    /// Ends a stretch at an export of that time, and returns the number of the next.
    pub fn cut(&mut self, time: Time) -> usize {
        self.reach(time);
        self.ended.push(std::mem::take(&mut self.stretch));
        self.ended.len()
    }

    /// Appends the stretches from the one numbered `first` on.
    pub fn append_to(mut self, whole: &mut Stretch, first: usize, end: Time) {
        self.cut(end);
        self.ended.into_iter().skip(first).for_each(|stretch| whole.append(stretch));
    }
}
