//! Starting every chain again, over the rows as they are.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use rusqlite::Connection;

use crate::base::wit::policies::{Class, Step};
use crate::gate::{self, Prompt};
use crate::policy;
use crate::state::ledger::{self, Attempt, UNTRUSTED};
use crate::state::seals::{Anchor, Chain, Turn, Writer, rows};
use crate::state::store::Store;
use crate::state::{Repository, catalogue};

const REASON: &str = "doberman audit reseal";

/// Approvals stay as they are, except those whose rows are all gone: the gate shows these, and they are dropped.
pub fn reseal(repository: &Repository, problems: usize, prompt: &mut dyn Prompt) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let unreadable = "a database that cannot be read must be moved away before a reseal";
    catalogue::read(repository, |_| Ok(())).context(unreadable)?;
    let approved = Store::read(repository, approved_rows).context(unreadable)?.unwrap_or_default();
    let step =
        |rule: &str, before: &str, after: &str| Step { rule: rule.into(), before: before.into(), after: after.into() };
    let mut steps = vec![step("audit.reseal", &format!("{problems} problem(s)"), "accepted")];
    let floors = Anchor::load(repository, sandbox.key()).body.approved;
    let lost = floors.iter().filter(|(rule, _)| !approved.iter().any(|(_, (found, _))| found == rule));
    steps.extend(lost.map(|(rule, state)| step(rule, state, "(absent)")));
    steps.sort_by(|one, other| one.rule.cmp(&other.rule));
    let method = gate::approve(repository, &mut sandbox, &steps, REASON, prompt)?;

    let mut turn = Turn::take(repository, &mut sandbox)?;
    ledger::anchor(&mut turn)?;
    turn.anchor.body.approved.retain(|(rule, _)| steps.iter().all(|step| step.rule != *rule));
    let mut store = turn.store()?;
    let Turn { sandbox, anchor, .. } = &mut turn;
    let mut restart = |db: &Connection, chain, trusted: Option<BTreeSet<i64>>| -> Result<_> {
        let mut writer = Writer::restart(db, sandbox, anchor, chain)?;
        writer.seal_rest(|id| ("resealed", trusted.as_ref().filter(|ids| !ids.contains(&id)).map(|_| UNTRUSTED)))?;
        if chain != Chain::Decisions {
            db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [chain.table()])?;
            db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (chain.table(), writer.tail.last_row.max(0)))?;
        }
        Ok(writer.tail)
    };
    let timeline = catalogue::write(repository, |db| {
        restart(db, Chain::Timeline, None).and_then(|tail| tidy_versions(db).map(|()| tail))
    })?;
    let [ledger, decisions] = store.write(|db| {
        // A row that was edited or forged must not come to look approved.
        let standing = approved_rows(db)?.into_iter().filter(|(_, approval)| anchor.body.approved.contains(approval));
        Ok([
            restart(db, Chain::Ledger, Some(standing.map(|(id, _)| id).collect()))?,
            restart(db, Chain::Decisions, None)?,
        ])
    })?;
    anchor.body.ledger_row = ledger.last_row.max(0);
    anchor.body.recorded = None;
    [timeline, ledger, decisions].iter().for_each(|tail| anchor.set_head(tail.chain, &tail.head));
    turn.save()?;
    ledger::append(&mut turn, Attempt { steps, class: Class::Weaken, reason: REASON.to_owned(), method }).map(drop)
}

/// The id, the rule and the state of each approved row.
fn approved_rows(db: &Connection) -> Result<Vec<(i64, (String, String))>> {
    let mut query = db.prepare("SELECT id, rule_id, to_state FROM policy_changes WHERE approved IS 1")?;
    let text = |row: &rusqlite::Row, column| rows::text(row, column).unwrap_or_default();
    Ok(query.query_map([], |row| Ok((row.get(0)?, (text(row, 1), text(row, 2)))))?.collect::<Result<_, _>>()?)
}

/// No seal covers a version, whose id does that. One that is not what it claims, or was never in force, is dropped.
fn tidy_versions(db: &Connection) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let mut query = db.prepare("SELECT rowid, version, canonical FROM policy_versions")?;
    let versions = query.query_map([], |row| Ok((row.get(0)?, rows::text(row, 1), rows::text(row, 2))))?;
    for (row, version, canonical) in versions.collect::<Result<Vec<(i64, _, _)>, _>>()? {
        if !sandbox.is_version(&version.unwrap_or_default(), &canonical.unwrap_or_default())? {
            db.execute("DELETE FROM policy_versions WHERE rowid = ?", [row])?;
        }
    }
    db.execute("DELETE FROM policy_versions WHERE version NOT IN (SELECT version FROM policy_observations)", [])?;
    Ok(())
}
