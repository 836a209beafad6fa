//! What each session has seen and sent. A *scope* is a session, or the whole repository.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::SignedDuration;
use rusqlite::{Connection, params};

use crate::sandbox::wit::decisions::{Egress, Scan, Taint};
use crate::stamp::Stamp;

const SECRET_KIND: &str = "secret_access";
const UNTRUSTED_KIND: &str = "untrusted_read";

const EGRESS_WINDOW: SignedDuration = SignedDuration::from_mins(15);
const ADDRESS_DAYS: u64 = 7;
const ADDRESSES_PER_SCOPE: u32 = 5000;

pub const NONE: Taint = Taint {
    saw_secret: false,
    saw_untrusted: false,
    carries_secret: false,
    echoes_address: false,
    calls: 0,
    bytes: 0,
    hosts: Vec::new(),
};

/// Having seen a secret taints only its session. An exact match counts in the whole repository.
pub struct Scopes {
    pub session: String,
    pub repository: String,
}

pub fn read(db: &Connection, scopes: &Scopes, egress: &Egress, now: Stamp) -> Result<Taint> {
    let saw = |kind: &str| {
        db.prepare_cached("SELECT 1 FROM session_taint WHERE scope = ? AND kind = ?")?.exists([&scopes.session, kind])
    };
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
        saw_secret: saw(SECRET_KIND)?,
        saw_untrusted: saw(UNTRUSTED_KIND)?,
        carries_secret: any_known("session_secret_fingerprints", &egress.tokens, "")?,
        echoes_address: any_known(
            "session_untrusted_value_fingerprints",
            &egress.addresses,
            &now.days_before(ADDRESS_DAYS).to_string(),
        )?,
        ..NONE
    };
    if egress.untrusted_hosts.is_empty() || !super::has_table(db, "session_egress")? {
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

/// Secret taint has no timer, which an attacker could wait out.
pub fn record_output(db: &Connection, scopes: &Scopes, scan: &Scan, now: Stamp) -> Result<()> {
    let stamp = now.to_string();
    for (kind, seen) in [(SECRET_KIND, scan.exposure.is_some()), (UNTRUSTED_KIND, scan.untrusted)] {
        if seen {
            db.execute(
                "INSERT INTO session_taint (scope, kind, first_seen, last_seen, count) VALUES (?1, ?2, ?3, ?3, 1)
                 ON CONFLICT DO UPDATE SET last_seen = ?3, count = count + 1",
                [&scopes.session, kind, &stamp],
            )?;
        }
    }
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
    let tables = ["session_taint", "session_secret_fingerprints", "session_untrusted_value_fingerprints"];
    Ok(tables.into_iter().map(|table| db.execute(&format!("DELETE FROM {table}"), [])).sum::<Result<_, _>>()?)
}
