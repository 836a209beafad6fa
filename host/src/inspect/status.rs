//! What the store says of the present: elevations, taint and the latest decisions.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::stamp::Stamp;
use crate::base::terms::OUT_OF_SCOPE_RULE;
use crate::policy::{self, Allowance};
use crate::state::Repository;
use crate::state::seals::rows::text;
use crate::state::store::Store;

#[derive(Default, Serialize, JsonSchema)]
pub struct Activity {
    pub elevations: Vec<Elevation>,
    /// Counts by kind.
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

/// An allowance that lets a role reach outside its scope for a while.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Elevation {
    pub id: String,
    pub scope_glob: String,
    pub expires_at: String,
    /// Always false.
    single_use: bool,
}

impl Activity {
    pub fn of(repository: &Repository) -> Result<Self> {
        let elevation = |Allowance { id, rule, path, until, .. }| {
            let (scope_glob, expires_at) = path.zip(until).filter(|_| rule == OUT_OF_SCOPE_RULE)?;
            Some(Elevation { id, scope_glob, expires_at, single_use: false })
        };
        let elevations = policy::current(repository)?.policy.allowances.into_iter().filter_map(elevation).collect();
        Ok(Self { elevations, ..Store::read(repository, |db| Self::read(db, Stamp::now()))?.unwrap_or_default() })
    }

    fn read(db: &Connection, now: Stamp) -> Result<Self> {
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
        Ok(Self { elevations: Vec::new(), taint, recent_decisions, missed_challenges_24h: missed.count() })
    }
}
