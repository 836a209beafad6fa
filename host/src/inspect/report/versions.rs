//! The timeline of policy versions, and what each step along it changed.

use std::collections::HashMap;

use anyhow::Result;

use super::Top;
use super::log::Mix;
use super::text::{self, Text};
use crate::base::error::describe;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Difference};
use crate::policy::history::{self, Interval};
use crate::policy::{self};
use crate::sandbox::Sandbox;
use crate::state::ledger::Row;
use crate::state::{Repository, catalogue};

const CHANGES: usize = 12;
const FIELDS: usize = 8;

pub struct Versions<'a> {
    repository: &'a Repository,
    sandbox: Sandbox,
    intervals: Vec<Interval>,
    /// Each interval's version, numbered from 1 by first appearance.
    numbers: Vec<usize>,
    /// The intervals whose start can be read, by time.
    starts: Vec<(Stamp, usize)>,
}

pub struct Change {
    pub number: usize,
    pub id: Text,
    pub mode: Option<&'static str>,
    pub since: String,
    pub is_first: bool,
    pub was_saved: bool,
    pub approval: Option<Approval>,
    /// Or why the two versions cannot be compared.
    pub fields: Result<Top<Field>, Text>,
    pub mix: Mix,
}

pub struct Approval {
    pub method: Option<Text>,
    pub user: Option<Text>,
    pub reason: Option<Text>,
    pub is_trusted: bool,
}

pub struct Field {
    pub name: Text,
    pub before: Text,
    pub after: Text,
    pub direction: &'static str,
}

impl<'a> Versions<'a> {
    /// With an empty timeline.
    pub fn new(repository: &'a Repository) -> Result<Self> {
        let sandbox = policy::sandbox()?;
        Ok(Self { repository, sandbox, intervals: Vec::new(), numbers: Vec::new(), starts: Vec::new() })
    }

    pub fn load(&mut self) -> Result<()> {
        self.intervals = history::intervals(self.repository)?;
        let mut numbers = HashMap::new();
        for (position, Interval { start, .. }) in self.intervals.iter().enumerate() {
            let next = numbers.len() + 1;
            self.numbers.push(*numbers.entry(&start.version).or_insert(next));
            self.starts.extend(start.ts.parse().ok().map(|stamp| (stamp, position)));
        }
        self.starts.sort_unstable();
        Ok(())
    }

    pub fn starts(&self) -> &[(Stamp, usize)] {
        &self.starts
    }

    /// The interval in force at a time.
    pub fn at(&self, time: Stamp) -> Option<usize> {
        self.starts[..self.starts.partition_point(|&(start, _)| start <= time)].last().map(|&(_, interval)| interval)
    }

    pub fn id(&self, interval: usize) -> &str {
        &self.intervals[interval].start.version
    }

    pub fn number(&self, interval: usize) -> usize {
        self.numbers[interval]
    }

    /// Nothing if the stored snapshot is missing or was altered.
    pub fn mode(&mut self, interval: usize) -> Option<&'static str> {
        let canonical = self.canonical(interval).ok()?;
        Some(self.sandbox.restore(&canonical).ok()?.mode.name())
    }

    /// Newest first.
    pub fn changes(&mut self, mixes: &HashMap<usize, Mix>) -> Top<Change> {
        let count = self.intervals.len();
        let change = |interval: usize| {
            let (mode, fields) = (self.mode(interval), self.fields(interval));
            let Interval { start, rows, .. } = &self.intervals[interval];
            Change {
                number: self.number(interval),
                id: Text::short(start.version.get(..16).unwrap_or(&start.version)),
                mode,
                since: text::stored_time(&start.ts),
                is_first: interval == 0,
                was_saved: start.origin == "change",
                // The rows of one save share their approval.
                approval: rows.iter().min_by_key(|row| row.is_trusted).map(Approval::of),
                fields: fields.map_err(|error| Text::long(&describe(&error))),
                mix: mixes.get(&interval).copied().unwrap_or_default(),
            }
        };
        Top::of((0..count).rev().map(change), CHANGES)
    }

    fn fields(&mut self, interval: usize) -> Result<Top<Field>> {
        let (before, after) = (self.canonical(interval.saturating_sub(1))?, self.canonical(interval)?);
        let mut differences = self.sandbox.compare(&before, &after)?;
        // What was loosened must not be what is left out.
        differences.sort_by_key(|difference| difference.class != Class::Weaken);
        Ok(Top::of(differences.iter().map(Field::of), FIELDS))
    }

    fn canonical(&mut self, interval: usize) -> Result<String> {
        Ok(catalogue::find(self.repository, &mut self.sandbox, &self.intervals[interval].start.version)?.canonical)
    }
}

impl Approval {
    fn of(row: &Row) -> Self {
        Self {
            method: row.approval_method.as_deref().map(Text::short),
            user: row.os_user.as_deref().map(Text::short),
            reason: row.reason.as_deref().map(Text::long),
            is_trusted: row.is_trusted,
        }
    }
}

impl Field {
    fn of(Difference { field, before, after, class, .. }: &Difference) -> Self {
        let direction = match class {
            Class::Weaken => "weaker",
            Class::Strengthen => "stronger",
            Class::Neutral => "neutral",
        };
        Self { name: Text::short(field), before: Text::long(before), after: Text::long(after), direction }
    }
}
