//! The decision logs of one or all repositories as OTLP JSON lines, for a collector to ship.

mod cursor;
mod record;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
pub use cursor::Cursor;
use cursor::LogId;
pub use record::Line;
use record::Resource;

use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::os::{self, FileState};
use crate::state::Repository;
use crate::state::feed::{self, Event, Kind, Position, Step};
use crate::state::labels::Labels;

/// A store's files change a moment before its commit shows, so one more look follows each change.
const LOOKS_AFTER_CHANGE: u32 = 2;
/// A store whose files seem untouched is still read this often.
const LOOKS_PER_READ: u32 = 60;

pub struct Export {
    /// None for all.
    only: Option<Repository>,
    /// In Unix microseconds.
    since: i64,
    user: String,
    cursor: Cursor,
    /// The state of each store's files, and at how many looks in a row they have had it.
    quiet: HashMap<LogId, ([Option<FileState>; 2], u32)>,
}

/// One repository's log, as it is being read.
struct Source {
    repository: Repository,
    id: LogId,
    resource: Resource,
    /// Of the last step that was taken.
    position: Position,
    ahead: VecDeque<Step>,
}

impl Export {
    pub fn new(only: Option<Repository>, after: Cursor, since: Option<Stamp>) -> Result<Self> {
        ensure!(
            after.is_empty() || only.as_ref().is_none_or(|it| after.position(LogId::of(it)).is_some()),
            UserError::usage("that cursor is from another repository").hint("run this there, or with --all-repos")
        );
        let since = since.map_or(i64::MIN, |since| since.timestamp().as_microsecond());
        Ok(Self { only, since, user: os::user_name(), cursor: after, quiet: HashMap::new() })
    }

    /// Writes all that is new, oldest first. A log that cannot be read holds up no other, and its error is returned.
    pub fn catch_up(&mut self, mut write: impl FnMut(&Line) -> Result<()>) -> Result<Vec<anyhow::Error>> {
        let (mut sources, mut failures) = (self.sources()?, Vec::new());
        let mut next_of = |place: usize, source: &mut Source| {
            let at = source.next_time().unwrap_or_else(|error| {
                failures.push(error);
                None
            });
            at.map(|at| Reverse((at, place)))
        };
        let mut turns: BinaryHeap<_> =
            sources.iter_mut().enumerate().filter_map(|(place, source)| next_of(place, source)).collect();
        while let Some(Reverse((_, place))) = turns.pop() {
            let source = &mut sources[place];
            if let Some((position, event)) = source.ahead.pop_front() {
                source.position = position;
                self.cursor.set(source.id, position);
                if let Some(event) = event.filter(|event| event.at >= self.since && is_news(event)) {
                    write(&Line::new(&source.resource, &event, &self.cursor))?;
                }
            }
            turns.extend(next_of(place, source));
        }
        Ok(failures)
    }

    /// They are found afresh each time, since a checkout may be new, moved or restored.
    fn sources(&mut self) -> Result<Vec<Source>> {
        let repositories = match &self.only {
            Some(only) => vec![Repository::at(only.root().to_owned())],
            None => feed::repositories()?,
        };
        let mut sources: Vec<Source> = Vec::new();
        for repository in repositories {
            let (id, state) = (LogId::of(&repository), feed::files_state(&repository));
            let looks: u32 = self.quiet.get(&id).filter(|(last, _)| *last == state).map_or(0, |(_, looks)| looks + 1);
            self.quiet.insert(id, (state, looks));
            // The record of a folder that has since become a worktree leads to that of the main one.
            if (looks < LOOKS_AFTER_CHANGE || looks.is_multiple_of(LOOKS_PER_READ))
                && sources.iter().all(|it| it.id != id)
            {
                let resource = Resource::new(&Labels::of(&repository)?, &self.user);
                let position = self.cursor.position(id).unwrap_or_default();
                sources.push(Source { repository, id, resource, position, ahead: VecDeque::new() });
            }
        }
        Ok(sources)
    }
}

impl Source {
    /// When its next step happened. A step with no event is taken at once.
    fn next_time(&mut self) -> Result<Option<i64>> {
        if self.ahead.is_empty() {
            let unreadable = || format!("could not read the log of {}", self.repository.root().display());
            self.ahead = feed::page(&self.repository, self.position).with_context(unreadable)?.into();
        }
        Ok(self.ahead.front().map(|(_, event)| event.as_ref().map_or(i64::MIN, |event| event.at)))
    }
}

/// That a call which passed has also ended would double the output, and say nothing.
fn is_news(event: &Event) -> bool {
    !matches!(&event.kind, Kind::Outcome(row) if row.verdict == "PASS" && row.auth_result.as_deref() != Some("blocked"))
}
