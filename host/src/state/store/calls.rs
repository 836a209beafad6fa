//! The newest calls. They join the events of one call to each other, and to its decision.

use std::cell::LazyCell;

use anyhow::Result;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params, params_from_iter};

use super::seeds::SeedId;
use crate::base::call::Route;
use crate::base::entity::EntityId;
use crate::base::key::Mark;
use crate::base::names::{Named, named};
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{Pending, Standing};

const KEPT: i64 = 4096;
/// Hooks for one call fire together, so only this many calls, over this many seconds, come between them.
const REPEAT_CALLS: i64 = 128;
const REPEAT_SECONDS: i64 = 60;
/// Starting a statement costs more than a row does.
const MARKED_AT_ONCE: usize = 128;

const COLUMNS: &str = "id, decision_id, state, ended_at IS NOT NULL, approval, call, pending";

/// What tells one call from another.
#[derive(Clone, Copy)]
pub struct CallKey {
    pub session: Mark,
    /// Not every agent gives a call an id.
    pub call: Option<Mark>,
    /// The tool and its arguments.
    pub action: Mark,
    /// With no id, the event stands in for one. A row keeps that of its newest event.
    pub event: Option<Mark>,
    pub route: Route,
}

impl CallKey {
    /// What a row is known by once this hook has written it, and then once a hook of each other route has.
    fn names(&self) -> [Option<Mark>; 3] {
        let name = self.call.or(self.event);
        [0, 1, 2].map(|step| name.map(|name| name.sibling((self.route as u32 + step) % 3)))
    }

    /// Whether a hook of another route has dealt with this very event. One of this route does not count,
    /// since two calls with no id can come in one instant.
    pub fn repeats(&self, call: &Earlier) -> bool {
        call.name.is_some() && self.names()[1..].contains(&call.name)
    }
}

pub struct Earlier {
    pub id: i64,
    /// None where the dial is off, which logs nothing that it lets through.
    pub decision: Option<i64>,
    pub state: Standing,
    pub has_ended: bool,
    /// What an approval of it holds for.
    pub grant: Option<Mark>,
    pub pending: Pending,
    name: Option<Mark>,
}

/// When a channel, such as `claude`, last fired before and after a call.
pub struct Activity {
    pub channel: String,
    pub before: i64,
    pub after: Option<i64>,
}

named!(Standing { Passed = "passed", Softened = "softened", Asked = "asked", Approved = "approved", Refused = "refused" });

impl FromSql for Standing {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or(FromSqlError::InvalidType)
    }
}

/// A call that has just been decided.
pub struct NewCall<'a> {
    pub decision: Option<i64>,
    pub channel: &'a str,
    pub state: Standing,
    pub grant: Option<Mark>,
    pub pending: &'a Pending,
}

pub fn add(db: &Connection, key: &CallKey, call: NewCall, now: Stamp) -> Result<i64> {
    let NewCall { decision, channel, state, grant, pending } = call;
    db.prepare_cached("INSERT INTO calls (decision_id, session, call, action, channel, state, approval, pending, decided_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![decision, key.session, key.names()[0], key.action, channel, state.name(), grant, pending, now.timestamp().as_second()])?;
    let id = db.last_insert_rowid();
    // Now and then, so that most hooks write one page of this table.
    if id % 256 == 0 {
        db.execute("DELETE FROM calls WHERE id <= ?", [id - KEPT])?;
    }
    Ok(id)
}

/// The same call, if another hook has just announced it. With neither an id nor an event, any call fits.
pub fn just_announced(db: &Connection, key: &CallKey, now: Stamp) -> Result<Option<Earlier>> {
    let query = format!(
        "SELECT {COLUMNS} FROM calls WHERE id > (SELECT max(id) FROM calls) - {REPEAT_CALLS}
         AND session = ?1 AND action = ?2 AND call IN (coalesce(?3, call), ?4, ?5) AND decided_at > ?6 ORDER BY id DESC"
    );
    let [own, second, third] = key.names();
    let values = params![key.session, key.action, own, second, third, now.timestamp().as_second() - REPEAT_SECONDS];
    Ok(db.prepare_cached(&query)?.query_row(values, earlier).optional()?.filter(|earlier| !earlier.has_ended))
}

/// The call whose end is being reported. Its id tells. With none, it is the one that this event has already
/// ended, or else the oldest of its kind that may have run.
pub fn find(db: &Connection, key: &CallKey) -> Result<Option<Earlier>> {
    let which = match key.call {
        Some(_) => "call IN (?3, ?4, ?5) ORDER BY id DESC",
        None => "(call IN (?3, ?4, ?5) OR (ended_at IS NULL AND state != 'refused')) ORDER BY ended_at IS NULL, id",
    };
    let mut query =
        db.prepare_cached(&format!("SELECT {COLUMNS} FROM calls WHERE session = ?1 AND action = ?2 AND {which}"))?;
    let [own, second, third] = key.names();
    Ok(query.query_row(params![key.session, key.action, own, second, third], earlier).optional()?)
}

pub fn set_state(db: &Connection, id: i64, state: Standing) -> Result<()> {
    db.execute("UPDATE calls SET state = ? WHERE id = ?", (state.name(), id))?;
    Ok(())
}

pub fn end(db: &Connection, id: i64, key: &CallKey, now: Stamp) -> Result<()> {
    db.prepare_cached("UPDATE calls SET ended_at = ?, call = coalesce(?, call) WHERE id = ?")?.execute(params![
        now.timestamp().as_second(),
        key.names()[0],
        id
    ])?;
    Ok(())
}

/// Whether this action was stopped the last time that it came, and nobody has approved it since.
pub fn stands_refused(db: &Connection, action: Mark) -> Result<bool> {
    let latest =
        "SELECT state IN ('refused', 'asked') AND ended_at IS NULL FROM calls WHERE action = ? ORDER BY id DESC";
    Ok(db.prepare_cached(latest)?.query_row([action], |row| row.get(0)).optional()?.unwrap_or(false))
}

/// Notes that an entity has learned some calls. Like the next two, it returns for how many of them that is news.
pub fn mark_taught(db: &Connection, entity: &EntityId, calls: &[Mark], seed: Option<SeedId>) -> Result<usize> {
    let statement = |calls| {
        let rows = listed(calls, |call| format!("(?1, ?{call}, ?2, 0)"));
        format!("INSERT OR IGNORE INTO taught_calls (entity, call, seed_id, shaped_by) VALUES {rows}")
    };
    mark(db, statement, entity, calls, seed)
}

/// Notes that it has learned all of some calls but their shapes.
pub fn mark_counted(db: &Connection, entity: &EntityId, calls: &[Mark], seed: SeedId) -> Result<usize> {
    let statement = |calls| {
        let rows = listed(calls, |call| format!("(?1, ?{call}, ?2)"));
        format!("INSERT OR IGNORE INTO taught_calls (entity, call, seed_id) VALUES {rows}")
    };
    mark(db, statement, entity, calls, Some(seed))
}

/// Notes that it has now learned those too.
pub fn mark_shaped(db: &Connection, entity: &EntityId, calls: &[Mark], seed: SeedId) -> Result<usize> {
    let statement = |calls| {
        let calls = listed(calls, |call| format!("?{call}"));
        format!("UPDATE taught_calls SET shaped_by = ?2 WHERE entity = ?1 AND call IN ({calls}) AND shaped_by IS NULL")
    };
    mark(db, statement, entity, calls, Some(seed))
}

/// The parameters of a statement for so many calls are the entity, the seed and then the calls.
fn mark(
    db: &Connection,
    statement: impl Fn(usize) -> String,
    entity: &EntityId,
    calls: &[Mark],
    seed: Option<SeedId>,
) -> Result<usize> {
    let (entity, seed, whole) = (entity.digits(), seed.map(|seed| seed.0), LazyCell::new(|| statement(MARKED_AT_ONCE)));
    let mark = |calls: &[Mark]| {
        let text = if calls.len() == MARKED_AT_ONCE { &*whole } else { &statement(calls.len()) };
        let values = [&entity as &dyn ToSql, &seed].into_iter().chain(calls.iter().map(|call| call as &dyn ToSql));
        db.prepare_cached(text)?.execute(params_from_iter(values))
    };
    Ok(calls.chunks(MARKED_AT_ONCE).map(mark).sum::<Result<_, _>>()?)
}

/// An item for each call's parameter, by its number.
fn listed(calls: usize, item: impl Fn(usize) -> String) -> String {
    (3..calls + 3).map(item).collect::<Vec<_>>().join(", ")
}

/// The first of a numbered series that lies past all that an entity has learned.
pub fn next_untaught(db: &Connection, entity: &EntityId, series: Mark) -> Result<Mark> {
    let last: Option<Mark> = db
        .prepare_cached("SELECT max(call) FROM taught_calls WHERE entity = ? AND call BETWEEN ? AND ?")?
        .query_row(params![entity.digits(), series.numbered(0), series.numbered(u32::MAX)], |row| row.get(0))?;
    Ok(series.numbered(last.map_or(0, |last| last.number().saturating_add(1))))
}

/// The calls that an entity has learned, sorted, each with whether it taught its shapes.
pub fn taught(db: &Connection, entity: &EntityId) -> Result<Vec<(Mark, bool)>> {
    let mut query =
        db.prepare("SELECT call, shaped_by IS NOT NULL FROM taught_calls WHERE entity = ? ORDER BY call")?;
    Ok(query.query_map([entity.digits()], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

pub fn activity(db: &Connection) -> Result<Vec<Activity>> {
    let mut query = db.prepare("SELECT channel, max(decided_at), max(ended_at) FROM calls GROUP BY channel")?;
    let rows =
        query.query_map([], |row| Ok(Activity { channel: row.get(0)?, before: row.get(1)?, after: row.get(2)? }))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn earlier(row: &Row) -> rusqlite::Result<Earlier> {
    Ok(Earlier {
        id: row.get(0)?,
        decision: row.get(1)?,
        state: row.get(2)?,
        has_ended: row.get(3)?,
        grant: row.get(4)?,
        name: row.get(5)?,
        pending: row.get::<_, Option<_>>(6)?.unwrap_or_default(),
    })
}
