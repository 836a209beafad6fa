//! What a timeline and a ledger say of a period: the versions in force, the weakenings, and the gaps.

use std::collections::{BTreeMap, BTreeSet};

use super::period::{Gaps, Period};
use crate::audit::Engine;
use crate::audit::chain::SealKind;
use crate::audit::documents::{Attempt, GapKind, Interval, Weakening};
use crate::audit::hookless;
use crate::audit::row::Row;
use crate::audit::time::{MINUTE, Time};
use crate::audit::versions::Versions;
use crate::types::exported::policies::{Class, Difference};
use crate::types::names::{HOOKS_INSTALLED, Named};

/// Rows of processes that waited for each other, or of a clock that was corrected, are out of order by less.
const CLOCK_TOLERANCE: i64 = 10 * MINUTE;

struct Observation {
    at: Time,
    version: String,
    /// Of the ledger rows that brought it about.
    ledger_time: Option<Time>,
    is_adopted: bool,
}

#[derive(Default)]
struct Hooks {
    files: BTreeSet<String>,
    gone_since: Option<Time>,
}

pub struct Changes {
    period: Period,
    observations: Vec<Observation>,
    weakenings: Vec<Weakening>,
    /// By agent, which is guarded while any file has its hooks.
    hooks: BTreeMap<String, Hooks>,
    /// The time of the last row of the ledger.
    clock: Time,
    /// Up to here the history was sealed or anchored only after the fact.
    vouched_since: Time,
    pub gaps: Gaps,
}

/// Their part of an answer.
pub struct Told {
    /// When the first version was recorded.
    pub start: Time,
    pub timeline: Vec<Interval>,
    pub weakenings: Vec<Weakening>,
    pub gaps: Gaps,
    pub has_had_hooks: bool,
}

impl Changes {
    pub fn new(period: Period) -> Self {
        Self {
            period,
            observations: Vec::new(),
            weakenings: Vec::new(),
            hooks: BTreeMap::new(),
            clock: Time::START,
            vouched_since: Time::START,
            gaps: Gaps::default(),
        }
    }

    pub fn unvouched_until(&mut self, time: Time) {
        self.vouched_since = self.vouched_since.max(time);
    }

    pub fn observation(&mut self, row: &Row, kind_of_seal: SealKind) {
        // Only a reseal lets a row with no time verify, and that leaves a gap.
        self.observations.extend(Time::parse(&row.ts).map(|at| Observation {
            at,
            version: row.version.to_string(),
            ledger_time: row.ledger_ts.as_deref().and_then(Time::parse),
            is_adopted: kind_of_seal == SealKind::Foreign,
        }));
    }

    pub fn ledger_row(&mut self, row: &Row) {
        self.clock = Time::parse(&row.ts).unwrap_or(self.clock);
        let (at, approved) = (self.clock, row.approved == 1);
        if row.classification == Class::Weaken.name() {
            let (user, method, reason) = (row.os_user.clone(), row.approval_method.clone(), row.reason.clone());
            self.weakenings.push(Weakening {
                at,
                setting: row.rule_id.clone(),
                before: row.from_state.clone(),
                after: row.to_state.clone(),
                attempt: Some(Attempt { approved, user, method, reason }),
            });
        }
        let Some((agent, file)) = hookless::agent_and_file(row).filter(|_| approved) else { return };
        let hooks = self.hooks.entry(agent.to_owned()).or_default();
        if row.to_state == HOOKS_INSTALLED {
            hooks.files.insert(file.to_owned());
            if let Some(since) = hooks.gone_since.take() {
                self.gaps.add(self.period, GapKind::Hookless, [since, at], without_hooks(agent));
            }
        } else {
            hooks.files.remove(file);
            hooks.gone_since = hooks.gone_since.or(hooks.files.is_empty().then_some(at));
        }
    }

    /// `end` is the time of the export.
    pub fn tell(mut self, end: Time, engine: &Engine, versions: &Versions) -> Told {
        let (period, mut timeline) = (self.period, Vec::new());
        let ends = self.observations.iter().skip(1).map(|next| next.at).chain([end]);
        for (Observation { at, version, is_adopted, .. }, until) in self.observations.iter().zip(ends) {
            let (from, until) = (*at, until.max(*at));
            if period.meets(from, until) {
                timeline.push(Interval { version: version.clone(), from, until });
            }
            if *is_adopted {
                self.vouched_since = self.vouched_since.max(until);
            }
        }
        if self.vouched_since > Time::START {
            let detail = "the history was sealed, resealed or anchored only afterwards";
            self.gaps.add(period, GapKind::Unvouched, [Time::START, self.vouched_since], detail);
        }
        for (agent, since) in self.hooks.iter().filter_map(|(agent, hooks)| Some((agent, hooks.gone_since?))) {
            self.gaps.add(period, GapKind::Hookless, [since, end], without_hooks(agent));
        }
        self.check_clock(end);
        let unapproved = self.weakenings_off_the_ledger(engine, versions);
        self.weakenings.extend(unapproved);
        self.weakenings.retain(|weakening| period.has(weakening.at));
        self.weakenings.sort_by_key(|weakening| weakening.at);
        Told {
            start: self.observations.first().map_or(end, |first| first.at),
            timeline,
            weakenings: self.weakenings,
            gaps: self.gaps,
            has_had_hooks: !self.hooks.is_empty(),
        }
    }

    /// A row that is dated back could hide a weak version in an earlier time. It was written at some point
    /// before the next row that is in order again.
    fn check_clock(&mut self, end: Time) {
        let (mut latest, mut earliest_since) = (Time::START, None::<Time>);
        let detail = "the clock went back, so the timeline's dates cannot be relied on";
        for time in self.observations.iter().map(|observation| observation.at).chain([end]) {
            if time >= latest {
                latest = time;
                if let Some(earliest) = earliest_since.take() {
                    self.gaps.add(self.period, GapKind::Clock, [earliest, time], detail);
                }
            } else if latest.0 - time.0 > CLOCK_TOLERANCE {
                earliest_since = Some(earliest_since.map_or(time, |earliest| earliest.min(time)));
            }
        }
        if let Some(earliest) = earliest_since {
            self.gaps.add(self.period, GapKind::Clock, [earliest, latest], detail);
        }
    }

    /// Where a version is weaker than the one before it, and no approved row accounts for that.
    fn weakenings_off_the_ledger(&self, engine: &Engine, versions: &Versions) -> Vec<Weakening> {
        let mut approved: BTreeMap<Time, Vec<&Weakening>> = BTreeMap::new();
        for row in self.weakenings.iter().filter(|row| row.attempt.as_ref().is_some_and(|attempt| attempt.approved)) {
            approved.entry(row.at).or_default().push(row);
        }
        let mut found = Vec::new();
        for (before, after) in self.observations.iter().zip(self.observations.iter().skip(1)) {
            let is_approved = after.ledger_time.is_some_and(|time| approved.contains_key(&time));
            if is_approved || !self.period.has(after.at) {
                continue;
            }
            let Some((old, new)) = versions.by_id.get(&before.version).zip(versions.by_id.get(&after.version)) else {
                continue;
            };
            let meanwhile = || approved.range(before.at.min(after.at)..=after.at).flat_map(|(_, rows)| rows);
            let is_unexplained = |Difference { class, causes, .. }: &Difference| {
                let explains =
                    |row: &&Weakening| causes.iter().any(|(rule, to)| (rule, to) == (&row.setting, &row.after));
                *class == Class::Weaken && !meanwhile().any(explains)
            };
            let differences = (engine.compare)(&old.canonical, &new.canonical).unwrap_or_default();
            found.extend(differences.into_iter().filter(is_unexplained).map(|difference| Weakening {
                at: after.at,
                setting: difference.field,
                before: difference.before,
                after: difference.after,
                attempt: None,
            }));
        }
        found
    }
}

fn without_hooks(agent: &str) -> String {
    format!("{agent} had no hooks")
}
