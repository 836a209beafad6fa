//! What the store says of the present: taint, and the latest decisions.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;

use super::seals::rows::text;
use crate::base::stamp::Stamp;

#[derive(Default, Serialize, JsonSchema)]
pub struct Lately {
    /// Counts by kind.
    #[schemars(with = "BTreeMap<String, u64>")]
    pub taint: BTreeMap<String, i64>,
    pub recent_decisions: Vec<Recent>,
    pub missed_challenges_24h: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Recent {
    pub ts: String,
    pub final_verdict: String,
    pub reason_codes: Vec<String>,
    pub source_context: Option<String>,
}

impl Lately {
    pub fn read(db: &Connection, now: Stamp) -> Result<Self> {
        // Migrated rows count each taint under the repository too.
        let mut query = db.prepare(
            "SELECT kind, max(total) FROM
             (SELECT kind, sum(count) AS total FROM session_taint GROUP BY kind, scope GLOB 'repo:*') GROUP BY kind",
        )?;
        let taint = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;

        let mut query = db.prepare(
            "SELECT ts, final_verdict, reason_codes_json, source_context FROM decisions ORDER BY id DESC LIMIT 5",
        )?;
        let recent = query.query_map([], |row| {
            let [ts, final_verdict, codes] = [0, 1, 2].map(|column| text(row, column).unwrap_or_default());
            let reason_codes = serde_json::from_str(&codes).unwrap_or_default();
            Ok(Recent { ts, final_verdict, reason_codes, source_context: text(row, 3) })
        })?;
        let recent_decisions = recent.collect::<Result<_, _>>()?;

        let mut query = db.prepare(
            "SELECT ts FROM (SELECT ts, auth_result FROM decisions ORDER BY id DESC LIMIT 200) WHERE auth_result = 'timeout'",
        )?;
        let times = query.query_map([], |row| Ok(text(row, 0).and_then(|ts| ts.parse::<Stamp>().ok())))?;
        let missed = times.collect::<Result<Vec<_>, _>>()?.into_iter().filter(|&ts| ts >= Some(now.days_before(1)));
        Ok(Self { taint, recent_decisions, missed_challenges_24h: missed.count() })
    }
}

/// It fails if the log cannot be read.
pub fn has_decisions(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare("SELECT 1 FROM decisions")?.exists([])
}
