//! Taking over, once, what the Python release or 0.1 left. From then on, a row with no seal is a mismatch.

use anyhow::Result;
use rusqlite::Connection;

use super::seals::tail::Tail;
use super::seals::{Chain, Turn, Writer};
use super::{Database, catalogue, ledger, store, tally};
use crate::base::names::Named;
use crate::base::wit::verdicts::Verdict;
use crate::os::{self, whole_file};

/// Tables of the Python release that nothing here writes. Their rows stay.
pub const RETIRED_TABLES: [&str; 7] = [
    "activity_events",
    "cost_events",
    "monitor_state",
    "pending_approvals",
    "schema_version",
    "session_task_hosts",
    "shadow_adjudications",
];

/// Seals the rows that have no seal. The store's new layout is committed with its links, and ends the migration.
pub(super) fn run(turn: &mut Turn) -> Result<()> {
    let repository = turn.repository;
    let mut was_sealed = false;
    let mut adopt = |turn: &mut Turn, db: &Connection, chain: Chain| -> Result<()> {
        let note = if chain == Chain::Ledger { ledger::note_of_adoption(repository, db, &turn.anchor)? } else { None };
        let mut writer = Writer::open(db, turn.sandbox, &turn.anchor, chain)?;
        was_sealed |= writer.tail.head.seq > 0;
        writer.seal_rest(|_| ("adopted", note))
    };
    // A damaged catalogue is a finding, and must not stop calls from being judged.
    let is_needed = matches!(catalogue::read(repository, |db| Tail::read(db, Chain::Timeline)), Ok(Some(_)));
    if is_needed {
        catalogue::write(repository, |db| adopt(turn, db, Chain::Timeline))?;
    }
    if turn.location.path(Database::Store).exists() {
        turn.store()?.write(|db| adopt(turn, db, Chain::Ledger).and_then(|()| adopt(turn, db, Chain::Decisions)))?;
    }
    turn.anchor.is_first = !was_sealed;
    Ok(())
}

/// Adds the calls that the Python release counted on this device to ours.
pub fn totals() -> Result<()> {
    let done = os::user_dir()?.join("tally-migrated");
    if done.exists() {
        return Ok(());
    }
    let folder = os::path_from_env("DOBERMAN_HOME").or_else(os::home_dir).unwrap_or_default();
    let Some(db) = store::open_for_reading(&folder.join(".doberman/metrics.db"))? else {
        return Ok(());
    };
    let mut counted = db.prepare("SELECT total(count) FROM metrics WHERE verdict = ?")?;
    let mut count =
        |&verdict: &Verdict| Ok((verdict, counted.query_row([verdict.name()], |row| row.get::<_, f64>(0))?));
    let counts = Verdict::ALL.iter().map(&mut count).collect::<Result<Vec<_>>>()?;
    if whole_file::create(&done, b"")? {
        counts.into_iter().try_for_each(|(verdict, calls)| tally::add(verdict, calls as u64))?;
    }
    Ok(())
}
