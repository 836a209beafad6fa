//! The time that a question is about, and the gaps in it.

use crate::audit::documents::{Gap, GapKind};
use crate::audit::time::Time;

/// From this many gaps on, a new one widens the last of its kind.
const MOST_GAPS: usize = 100;

/// It takes in `since`, and ends just before `until`.
#[derive(Clone, Copy)]
pub struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Period {
    pub fn has(self, time: Time) -> bool {
        self.meets(time, time)
    }

    /// Whether it shares an instant with a span that ends just before `until`, or is only an instant long.
    pub fn meets(self, from: Time, until: Time) -> bool {
        self.since.is_none_or(|since| since < until || since <= from) && self.until.is_none_or(|end| from < end)
    }
}

/// The gaps that meet a period.
#[derive(Default)]
pub struct Gaps(pub Vec<Gap>);

impl Gaps {
    pub fn add(&mut self, period: Period, kind: GapKind, [one, other]: [Time; 2], detail: impl Into<String>) {
        let gap = Gap { kind, from: one.min(other), until: one.max(other), detail: detail.into() };
        if period.meets(gap.from, gap.until) {
            self.push(gap);
        }
    }

    pub fn push(&mut self, gap: Gap) {
        let is_full = self.0.len() >= MOST_GAPS;
        match self.0.iter_mut().rev().find(|known| is_full && known.kind == gap.kind) {
            Some(last) => {
                (last.from, last.until) = (last.from.min(gap.from), last.until.max(gap.until));
                "several, too many to tell apart".clone_into(&mut last.detail);
            }
            None => self.0.push(gap),
        }
    }
}
