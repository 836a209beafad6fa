//! The timeline joined with the ledger: what was in force when, and on whose word.

use std::collections::HashMap;

use anyhow::Result;

use crate::base::names::HOOKS_RULE;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::Difference;
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::catalogue::{self, Observation, Version};
use crate::state::ledger::{self, Row};

pub struct Interval {
    pub start: Observation,
    /// Nothing for the one that still lasts.
    pub until: Option<String>,
    /// The ledger rows that brought it about.
    pub rows: Vec<Row>,
}

/// Oldest first.
pub fn intervals(repository: &Repository) -> Result<Vec<Interval>> {
    let timeline = catalogue::read(repository, catalogue::timeline)?.unwrap_or_default();
    let mut by_time: HashMap<String, Vec<Row>> = HashMap::new();
    for row in approved_rows(repository)?.into_iter().rev() {
        by_time.entry(row.ts.clone()).or_default().push(row);
    }
    let ends: Vec<Option<String>> = timeline.iter().skip(1).map(|next| Some(next.ts.clone())).chain([None]).collect();
    let interval = |(start, until): (Observation, _)| {
        let rows = start.ledger_ts.as_ref().and_then(|ts| by_time.remove(ts)).unwrap_or_default();
        Interval { start, until, rows }
    };
    Ok(timeline.into_iter().zip(ends).map(interval).collect())
}

/// How two versions differ, each field with the ledger row that set it, if one did.
pub fn diff(
    repository: &Repository,
    sandbox: &mut Sandbox,
    from: &Version,
    to: &Version,
) -> Result<Vec<(Difference, Option<Row>)>> {
    let timeline = catalogue::read(repository, catalogue::timeline)?.unwrap_or_default();
    let (start, end) = latest_passage(&timeline, &from.id, &to.id);
    let mut rows = approved_rows(repository)?;
    rows.retain(|row| row.ts.parse::<Stamp>().is_ok_and(|ts| start < Some(ts) && Some(ts) <= end));
    let authorised = |difference: Difference| {
        // A row that a later one overrode did not set the field, even if a hand edit went back to its value.
        let row = difference.causes.iter().find_map(|(rule, state)| {
            rows.iter()
                .find(|row| row.rule_id.as_ref() == Some(rule))
                .filter(|row| row.to_state.as_ref() == Some(state))
        });
        (difference, row.cloned())
    };
    Ok(sandbox.compare(&from.canonical, &to.canonical)?.into_iter().map(authorised).collect())
}

/// When `from` last came into force before `to` did, and when `to` then did. If `to` never
/// followed `from`, the passage has no start, and ends when `to` last came into force.
fn latest_passage(timeline: &[Observation], from: &str, to: &str) -> (Option<Stamp>, Option<Stamp>) {
    let last_to = timeline.iter().rposition(|seen| seen.version == to);
    let start = last_to.and_then(|last| timeline[..last].iter().rposition(|seen| seen.version == from));
    let end = start.and_then(|start| Some(start + timeline[start..].iter().position(|seen| seen.version == to)?));
    let time = |position: Option<usize>| timeline[position?].ts.parse().ok();
    (time(start), time(end.or(last_to)))
}

/// Newest first.
fn approved_rows(repository: &Repository) -> Result<Vec<Row>> {
    let mut rows = ledger::newest(repository, u64::MAX)?;
    rows.retain(|row| row.approved == 1);
    Ok(rows)
}

/// The ledger's rows about hooks, by the interval that each fell into. The first also has those before it.
pub fn hooks_by_interval(repository: &Repository, intervals: &[Interval]) -> Result<Vec<Vec<Row>>> {
    let mut rows = approved_rows(repository)?;
    rows.retain(|row| row.rule_id.as_ref().is_some_and(|rule| rule.starts_with(HOOKS_RULE)));
    let mut rows = rows.into_iter().rev().peekable();
    let take = |interval: &Interval| {
        let end = interval.until.as_ref().and_then(|until| until.parse::<Stamp>().ok());
        std::iter::from_fn(|| rows.next_if(|row| end.is_none() || row.ts.parse().ok() < end)).collect()
    };
    Ok(intervals.iter().map(take).collect())
}
