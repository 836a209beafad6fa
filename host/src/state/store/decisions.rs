//! The decision log: one redacted row per call.

use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row, Statement, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::entity::EntityId;
use crate::base::key::Fingerprint;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::actions::ActionType;
use crate::base::wit::decisions::{Assessment, Decision, EarlierStepUp};
use crate::base::wit::verdicts::Verdict;
use crate::state::seals::decisions::Outcome;

/// Ends the `auth_result` of the retry that an approval let through.
pub const REDEEMED: &str = "+code";
/// The prompt budget looks at this many of an entity's newest decisions.
pub const BUDGET_DECISIONS: usize = 20;
/// How far back to look for them, so that a new entity does not read the whole log.
const BUDGET_SEARCH: u32 = 2000;
const PAGE_ROWS: u64 = 256;
/// An agent never reports an ask that was declined. After this many days, no answer is still to come.
const DAYS_TO_ANSWER: u64 = 1;

/// A row to be. It is made of classes, fingerprints and fixed words only.
pub struct NewRow<'a> {
    pub at: Stamp,
    pub action_id: &'a str,
    pub assessment: &'a Assessment,
    pub decision: &'a Decision,
    pub feature_keys: &'a [String],
    pub entity: &'a EntityId,
    pub session: Option<&'a str>,
    pub call: &'a Fingerprint,
    pub policy_version: &'a str,
    /// The way by which the call came: an agent's name, `mcp` or `library`.
    pub agent: &'a str,
    /// All that the verdict came from, beside the policy, as the guest spells it.
    pub evidence: &'a str,
    pub outcome: Outcome<'a>,
}

/// A row, whichever release wrote it.
pub struct Logged {
    pub id: i64,
    pub ts: String,
    pub action_id: String,
    pub role: Option<String>,
    pub action_type: Option<String>,
    pub path_class: Option<String>,
    pub risk: Option<String>,
    pub source_context: Option<String>,
    pub verdict: String,
    pub codes: Vec<String>,
    pub auth_result: Option<String>,
    pub auth_path: Option<String>,
    pub human_confirmed: Option<i64>,
    pub entity: Option<EntityId>,
    pub session: Option<String>,
    pub policy_version: Option<String>,
    pub feature_keys: Option<Vec<String>>,
    pub call_fp: Option<String>,
    pub explanations: Vec<Explanation>,
    pub agent: Option<String>,
    /// The ids of those that lifted a rule.
    pub allowances: Vec<String>,
}

/// A rule's fixed words, as they were when it decided.
#[derive(Serialize, Deserialize)]
pub struct Explanation {
    pub rule: String,
    pub why: String,
    pub instead: String,
}

#[derive(Default)]
pub struct Filter {
    pub since: Option<Stamp>,
    pub policy_version: Option<String>,
    pub verdict: Option<Verdict>,
    /// The start of a session's id.
    pub session: Option<String>,
    /// The start of an action's id.
    pub action: Option<String>,
    /// Only the rows older than the one with this id.
    pub before: Option<i64>,
}

#[derive(Default)]
pub struct Prunable {
    pub too_old: Vec<i64>,
    pub too_many: Vec<i64>,
    /// The time of the newest of them all.
    pub newest: Option<Stamp>,
}

impl Logged {
    /// A person was needed. The retry that an approval let through does not count again.
    pub fn is_prompt(&self) -> bool {
        self.verdict == "AUTH" && !self.auth_result.as_ref().is_some_and(|result| result.ends_with(REDEEMED))
    }

    pub fn was_approved(&self) -> bool {
        self.human_confirmed == Some(1) || self.auth_result.as_deref() == Some("approved")
    }

    /// The Python release's monitor saw it happen, and nothing was guarded.
    pub fn is_ambient(&self) -> bool {
        self.source_context.as_ref().is_some_and(|source| source.starts_with("ambient:"))
    }
}

pub fn insert(db: &Connection, row: &NewRow) -> Result<i64> {
    let NewRow { assessment, decision, outcome, .. } = row;
    let explanations: Vec<Explanation> = (decision.findings.iter().cloned())
        .map(|finding| Explanation { rule: finding.rule, why: finding.why, instead: finding.instead })
        .collect();
    db.prepare_cached(
        "INSERT INTO decisions (ts, action_id, agent_role, action_type, target_path_class, risk, source_context, final_verdict,
         decided_layer, reason_codes_json, auth_required, auth_result, auth_path, human_confirmed, entity_id, session_id,
         policy_version, feature_keys_json, call_fp, explanations_json, agent, evidence, allowances_json)
         VALUES (?, ?, ?, ?, ?, ?, 'unknown', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        row.at.to_string(),
        row.action_id,
        assessment.observation.role,
        assessment.action_type.name(),
        assessment.path_class,
        decision.risk.name(),
        decision.verdict.name(),
        if decision.objective { "objective" } else { "combined" },
        serde_json::to_string(&decision.codes)?,
        decision.verdict == Verdict::Auth,
        outcome.auth_result,
        outcome.auth_path,
        outcome.human_confirmed,
        row.entity.as_str(),
        row.session,
        row.policy_version,
        serde_json::to_string(row.feature_keys)?,
        row.call.as_str(),
        (!explanations.is_empty()).then(|| serde_json::to_string(&explanations)).transpose()?,
        row.agent,
        row.evidence,
        (!decision.allowances.is_empty()).then(|| serde_json::to_string(&decision.allowances)).transpose()?,
    ])?;
    Ok(db.last_insert_rowid())
}

pub fn get(db: &Connection, id: i64) -> Result<Option<Logged>> {
    let mut query = db.prepare_cached("SELECT * FROM decisions WHERE id = ?")?;
    let positions = Positions::of(&query);
    Ok(query.query_row([id], |row| positions.read(row)).optional()?)
}

/// Visits up to `limit` rows, newest first.
pub fn each(db: &Connection, filter: &Filter, limit: u64, mut visit: impl FnMut(Logged) -> Result<()>) -> Result<()> {
    // Stamps in UTC sort as text, which is far cheaper than reading them.
    let mut query = db.prepare(
        "SELECT * FROM decisions WHERE (?1 IS NULL OR iif(substr(ts, -6) = '+00:00', ts >= ?1, julianday(ts) >= julianday(?1)))
         AND (?2 IS NULL OR policy_version = ?2) AND (?5 IS NULL OR final_verdict = ?5)
         AND (?6 IS NULL OR instr(session_id, ?6) = 1) AND (?7 IS NULL OR instr(action_id, ?7) = 1)
         AND id < ?4 ORDER BY id DESC LIMIT ?3"
    )?;
    let values = params![
        filter.since.map(|since| since.to_string()),
        filter.policy_version,
        i64::try_from(limit).unwrap_or(-1),
        filter.before.unwrap_or(i64::MAX),
        filter.verdict.map(Verdict::name),
        filter.session,
        filter.action
    ];
    let positions = Positions::of(&query);
    query.query_map(values, |row| positions.read(row))?.try_for_each(|row| visit(row?))
}

/// Like [`each`], for a visitor that may wait, as on a pager. No view of the store is open while it
/// runs, which would keep the write-ahead log from being emptied.
pub fn each_unhurried(
    db: &Connection,
    mut filter: Filter,
    mut limit: u64,
    mut visit: impl FnMut(Logged) -> Result<()>,
) -> Result<()> {
    while limit > 0 {
        let (wanted, mut page) = (limit.min(PAGE_ROWS), Vec::new());
        each(db, &filter, wanted, |row| {
            page.push(row);
            Ok(())
        })?;
        limit = if page.len() as u64 == wanted { limit - wanted } else { 0 };
        filter.before = page.last().map(|row| row.id);
        page.into_iter().try_for_each(&mut visit)?;
    }
    Ok(())
}

/// The step-ups among an entity's newest decisions.
pub fn recent_step_ups(db: &Connection, entity: &EntityId) -> Result<Vec<EarlierStepUp>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT final_verdict = 'AUTH' AND decided_layer IS 'combined', action_type, human_confirmed IS 1 FROM decisions
         WHERE entity_id = ? AND id > (SELECT max(id) FROM decisions) - {BUDGET_SEARCH} ORDER BY id DESC LIMIT {BUDGET_DECISIONS}"
    ))?;
    let rows: Vec<(bool, Option<String>, bool)> =
        query.query_map([entity.as_str()], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let step_ups = rows.into_iter().filter(|(is_step_up, ..)| *is_step_up);
    Ok(step_ups
        .map(|(_, kind, approved)| EarlierStepUp { action_type: kind.as_deref().and_then(ActionType::parse), approved })
        .collect())
}

/// The resolved rows that are older than `cutoff`, and those beyond the newest `most` of the rest.
/// A row whose time cannot be read is never too old.
pub fn prunable(db: &Connection, cutoff: Option<Stamp>, most: Option<u64>, now: Stamp) -> Result<Prunable> {
    let (mut found, mut kept) = (Prunable::default(), 0);
    let mut query =
        db.prepare("SELECT id, ts, final_verdict = 'AUTH' AND auth_result IS NULL FROM decisions ORDER BY id DESC")?;
    let (mut rows, answered_by) = (query.query([])?, now.days_before(DAYS_TO_ANSWER));
    while let Some(row) = rows.next()? {
        let stamp = row.get_ref_unwrap(1).as_str().ok().and_then(|ts| ts.parse().ok()).unwrap_or(now);
        if row.get(2)? && stamp >= answered_by {
            continue;
        }
        if cutoff.is_some_and(|cutoff| stamp < cutoff) {
            found.too_old.push(row.get(0)?);
        } else if most == Some(kept) {
            found.too_many.push(row.get(0)?);
        } else {
            kept += 1;
            continue;
        }
        found.newest = found.newest.max(Some(stamp));
    }
    Ok(found)
}

/// Whether a session's id is one that can be stored and shown as it is.
pub fn is_plain_session(id: &str) -> bool {
    id.len() <= 128
        && id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b':' | b'-'))
}

/// Where a query has each of [`Self::COLUMNS`], whose order depends on the release that made the table.
struct Positions([Option<usize>; Positions::COLUMNS.len()]);

impl Positions {
    const COLUMNS: [&str; 21] = [
        "id",
        "human_confirmed",
        "ts",
        "action_id",
        "agent_role",
        "action_type",
        "target_path_class",
        "risk",
        "source_context",
        "final_verdict",
        "reason_codes_json",
        "auth_result",
        "auth_path",
        "entity_id",
        "session_id",
        "policy_version",
        "feature_keys_json",
        "call_fp",
        "explanations_json",
        "agent",
        "allowances_json",
    ];

    fn of(query: &Statement) -> Self {
        Self(Self::COLUMNS.map(|name| query.column_index(name).ok()))
    }

    fn read(&self, row: &Row) -> rusqlite::Result<Logged> {
        let [id, human_confirmed, texts @ ..] =
            self.0.map(|position| position.map_or(ValueRef::Null, |position| row.get_ref_unwrap(position)));
        let [
            ts,
            action_id,
            role,
            action_type,
            path_class,
            risk,
            source_context,
            verdict,
            codes,
            auth_result,
            auth_path,
            entity,
            session,
            policy_version,
            feature_keys,
            call_fp,
            explanations,
            agent,
            allowances,
        ] = texts.map(|value| value.as_str().ok().map(str::to_owned));
        Ok(Logged {
            id: id.as_i64()?,
            ts: ts.unwrap_or_default(),
            action_id: action_id.unwrap_or_default(),
            role,
            action_type,
            path_class,
            risk,
            source_context,
            verdict: verdict.unwrap_or_default(),
            codes: from_json(codes).unwrap_or_default(),
            auth_result,
            auth_path,
            human_confirmed: human_confirmed.as_i64().ok(),
            entity: entity.map(EntityId),
            session: session.filter(|id| is_plain_session(id)),
            policy_version,
            feature_keys: from_json(feature_keys),
            call_fp,
            explanations: from_json(explanations).unwrap_or_default(),
            agent,
            allowances: from_json(allowances).unwrap_or_default(),
        })
    }
}

fn from_json<T: DeserializeOwned>(text: Option<String>) -> Option<T> {
    serde_json::from_str(&text?).ok()
}
