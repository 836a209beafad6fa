//! What each session has seen and sent. A *scope* is a session, or the whole repository.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::SignedDuration;
use rusqlite::{Connection, params};

use crate::base::key::Mark;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{Egress, Exposure, Scan, Taint};

const EGRESS_WINDOW: SignedDuration = SignedDuration::from_mins(15);
const ADDRESS_DAYS: u64 = 7;
const APPROVAL_DAYS: u64 = 7;
const ADDRESSES_PER_SCOPE: u32 = 5000;

pub const NONE: Taint = Taint {
    saw_secret: false,
    withheld_secret: false,
    saw_untrusted: false,
    carries_secret: false,
    echoes_address: false,
    calls: 0,
    bytes: 0,
    hosts: Vec::new(),
};

/// What an output can leave on its session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    ShownSecret,
    WithheldSecret,
    OutsideText,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::ShownSecret, Self::WithheldSecret, Self::OutsideText];

    pub fn all_of(scan: &Scan) -> impl Iterator<Item = Self> {
        let secret = scan.exposure.map(|exposure| match exposure {
            Exposure::Shown => Self::ShownSecret,
            Exposure::Withheld => Self::WithheldSecret,
        });
        secret.into_iter().chain(scan.untrusted.then_some(Self::OutsideText))
    }

    pub fn flag(self, taint: &mut Taint) -> &mut bool {
        match self {
            Self::ShownSecret => &mut taint.saw_secret,
            Self::WithheldSecret => &mut taint.withheld_secret,
            Self::OutsideText => &mut taint.saw_untrusted,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::ShownSecret => "secret_access",
            Self::WithheldSecret => "secret_withheld",
            Self::OutsideText => "untrusted_read",
        }
    }
}

/// How far a call that needed a person has come.
#[derive(Clone, Copy)]
pub enum Stage {
    /// The answer is not known, so its clearances count for nothing.
    Asked,
    /// They count for other calls. Each hook that this one fires must still decide it as the first did.
    Approved,
    Ran,
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Asked => "asked",
            Self::Approved => "approved",
            Self::Ran => "ran",
        }
    }
}

/// Having seen a secret taints only its session. An exact match counts in the whole repository.
pub struct Scopes {
    pub session: String,
    pub repository: String,
}

pub fn read(db: &Connection, scopes: &Scopes, egress: &Egress, now: Stamp) -> Result<Taint> {
    let any_known = |table: &str, fingerprints: &[String], since: &str| -> Result<bool> {
        if fingerprints.is_empty() {
            return Ok(false);
        }
        let query =
            format!("SELECT 1 FROM {table} WHERE scope IN (?, ?) AND fingerprint = ? AND coalesce(first_seen >= ?, 1)");
        let mut query = db.prepare_cached(&query)?;
        for fingerprint in fingerprints {
            if query.exists([&scopes.session, &scopes.repository, fingerprint, since])? {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let mut taint = Taint {
        carries_secret: any_known("session_secret_fingerprints", &egress.tokens, "")?,
        echoes_address: any_known(
            "session_untrusted_value_fingerprints",
            &egress.addresses,
            &now.days_before(ADDRESS_DAYS).to_string(),
        )?,
        ..NONE
    };
    let mut kinds = db.prepare_cached("SELECT kind FROM session_taint WHERE scope = ?")?;
    let names: Vec<String> = kinds.query_map([&scopes.session], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for kind in Kind::ALL {
        *kind.flag(&mut taint) = names.iter().any(|name| name == kind.name());
    }
    if egress.untrusted_hosts.is_empty() {
        return Ok(taint);
    }
    let mut hosts = BTreeSet::new();
    let mut sent = db.prepare_cached("SELECT bytes, hosts_json FROM session_egress WHERE scope = ? AND ts > ?")?;
    for row in
        sent.query_map([&scopes.session, &now.plus(-EGRESS_WINDOW).to_string()], |row| <(i64, String)>::try_from(row))?
    {
        let (bytes, hosts_json) = row?;
        taint.calls += 1;
        taint.bytes += bytes.unsigned_abs();
        hosts.extend(serde_json::from_str::<Vec<String>>(&hosts_json)?);
    }
    taint.hosts.extend(hosts);
    Ok(taint)
}

/// What the session's approvals have settled. `action` is the call that is being decided.
pub fn clearances(db: &Connection, session: &str, action: Mark, now: Stamp) -> Result<Vec<String>> {
    let mut cleared = db.prepare_cached(
        "SELECT clearance FROM session_approvals WHERE scope = ? AND at >= ? AND (stage = ? OR stage = ? AND action != ?)",
    )?;
    let values =
        params![session, now.days_before(APPROVAL_DAYS).to_string(), Stage::Ran.name(), Stage::Approved.name(), action];
    Ok(cleared.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn record_egress(db: &Connection, session: &str, egress: &Egress, now: Stamp) -> Result<()> {
    if !egress.untrusted_hosts.is_empty() {
        db.execute("DELETE FROM session_egress WHERE ts <= ?", [now.plus(-EGRESS_WINDOW).to_string()])?;
        let hosts = serde_json::to_string(&egress.untrusted_hosts)?;
        db.execute(
            "INSERT INTO session_egress (scope, ts, bytes, hosts_json) VALUES (?, ?, ?, ?)",
            params![session, now.to_string(), i64::try_from(egress.bytes)?, hosts],
        )?;
    }
    Ok(())
}

/// Notes what an approval of `action` settles, in place of what an unanswered question about it would have.
pub fn record_clearances(
    db: &Connection,
    session: &str,
    action: Mark,
    clearances: &[String],
    stage: Stage,
    now: Stamp,
) -> Result<()> {
    db.execute(
        "DELETE FROM session_approvals WHERE at < ? OR (scope = ? AND action = ? AND stage = ?)",
        params![now.days_before(APPROVAL_DAYS).to_string(), session, action, Stage::Asked.name()],
    )?;
    for clearance in clearances {
        db.execute(
            "INSERT OR REPLACE INTO session_approvals (scope, clearance, action, stage, at) VALUES (?, ?, ?, ?, ?)",
            params![session, clearance, action, stage.name(), now.to_string()],
        )?;
    }
    Ok(())
}

pub fn advance_clearances(db: &Connection, session: &str, action: Mark, stage: Stage) -> Result<()> {
    let update = "UPDATE session_approvals SET stage = ?1 WHERE scope = ?2 AND action = ?3 AND stage != ?4";
    db.execute(update, params![stage.name(), session, action, Stage::Ran.name()])?;
    Ok(())
}

/// It has no timer, which an attacker could wait out.
pub fn record_kind(db: &Connection, session: &str, kind: Kind, now: Stamp) -> Result<()> {
    db.prepare_cached(
        "INSERT INTO session_taint (scope, kind, first_seen, last_seen, count) VALUES (?1, ?2, ?3, ?3, 1)
         ON CONFLICT DO UPDATE SET last_seen = ?3, count = count + 1",
    )?
    .execute([session, kind.name(), &now.to_string()])?;
    Ok(())
}

pub fn record_output(db: &Connection, scopes: &Scopes, scan: &Scan, now: Stamp) -> Result<()> {
    Kind::all_of(scan).try_for_each(|kind| record_kind(db, &scopes.session, kind, now))?;
    let stamp = now.to_string();
    let scope = &scopes.repository;
    for secret in &scan.secrets {
        db.prepare_cached(
            "INSERT OR IGNORE INTO session_secret_fingerprints (scope, fingerprint, first_seen) VALUES (?, ?, ?)",
        )?
        .execute([scope, secret, &stamp])?;
    }
    for address in &scan.addresses {
        db.prepare_cached("INSERT OR REPLACE INTO session_untrusted_value_fingerprints (scope, fingerprint, first_seen) VALUES (?, ?, ?)")?
            .execute([&scopes.session, address, &stamp])?;
    }
    if !scan.addresses.is_empty() {
        // Rows are in order of age, so only those that go are read.
        db.execute(
            "DELETE FROM session_untrusted_value_fingerprints WHERE first_seen < ?1 AND rowid <
             (SELECT rowid FROM session_untrusted_value_fingerprints WHERE first_seen >= ?1 ORDER BY rowid LIMIT 1)",
            [now.days_before(ADDRESS_DAYS).to_string()],
        )?;
        db.execute(
            "DELETE FROM session_untrusted_value_fingerprints WHERE rowid IN
             (SELECT rowid FROM session_untrusted_value_fingerprints WHERE scope = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            params![scopes.session, ADDRESSES_PER_SCOPE],
        )?;
    }
    Ok(())
}

/// Returns the number of rows deleted.
pub fn clear(db: &Connection) -> Result<usize> {
    let tables =
        ["session_taint", "session_secret_fingerprints", "session_untrusted_value_fingerprints", "session_approvals"];
    Ok(tables.into_iter().map(|table| db.execute(&format!("DELETE FROM {table}"), [])).sum::<Result<_, _>>()?)
}
