//! Codes by which a person approves one refused call, and the memory of recent approvals.

use anyhow::{Context, Result};
use jiff::SignedDuration;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::base::key::Fingerprint;
use crate::base::stamp::Stamp;

/// How long a code waits for a person, at most.
const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
/// How long an approval waits for the agent to retry, and a code for a session that has ended.
const GRACE: SignedDuration = SignedDuration::from_mins(10);

/// Without the letters and digits that people confuse.
const CODE_ALPHABET: &[u8] = b"ABCDEFGHJKMNPQRSTVWXYZ23456789";
const CODE_LENGTH: usize = 8;

/// What a person is shown. Like all that is stored, it holds no argument.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub channel: String,
    pub action_type: String,
    /// The feature keys of the tool and its target.
    pub keys: Vec<String>,
    pub risk: String,
    /// Each reason's code and explanation.
    pub reasons: Vec<(String, String)>,
    pub wants_factor: bool,
    /// Seconds for which an approval lets the identical action do with a confirmation. May be 0.
    pub remembered_for: u32,
    /// The fingerprint of the action alone.
    pub identity: String,
}

pub struct Pending {
    pub code: String,
    pub decision: i64,
    pub question: Question,
    pub expires_at: String,
}

/// Uses up the approval of `subject`, if there is one, and returns its method.
pub fn redeem(db: &Connection, subject: &Fingerprint, now: Stamp) -> Result<Option<String>> {
    let delete =
        "DELETE FROM approval_codes WHERE subject = ? AND method IS NOT NULL AND expires_at > ? RETURNING method";
    Ok(db.query_row(delete, [subject.as_str(), &now.to_string()], |row| row.get(0)).optional()?)
}

/// The code that already waits for `subject`, or a new one.
pub fn request(
    db: &Connection,
    subject: &Fingerprint,
    decision: i64,
    question: &Question,
    now: Stamp,
) -> Result<String> {
    db.execute("DELETE FROM approval_codes WHERE expires_at <= ?", [now.to_string()])?;
    let waiting =
        "UPDATE approval_codes SET decision_id = ?, expires_at = ? WHERE subject = ? AND method IS NULL RETURNING code";
    let end = now.plus(LIFETIME).to_string();
    if let Some(code) = db.query_row(waiting, params![decision, end, subject.as_str()], |row| row.get(0)).optional()? {
        return Ok(code);
    }
    let mut random = [0; CODE_LENGTH];
    getrandom::fill(&mut random).context("no randomness for an approval code")?;
    let code: String =
        random.map(|byte| char::from(CODE_ALPHABET[usize::from(byte) % CODE_ALPHABET.len()])).iter().collect();
    db.execute(
        "INSERT INTO approval_codes (code, subject, decision_id, question_json, expires_at) VALUES (?, ?, ?, ?, ?)",
        params![code, subject.as_str(), decision, serde_json::to_string(question)?, end],
    )?;
    Ok(code)
}

/// The codes that wait for a person, oldest first.
pub fn pending(db: &Connection, now: Stamp) -> Result<Vec<Pending>> {
    let mut query = db.prepare(
        "SELECT code, decision_id, question_json, expires_at FROM approval_codes WHERE method IS NULL AND expires_at > ? ORDER BY 2",
    )?;
    let rows = query.query_map([now.to_string()], |row| <(String, i64, String, String)>::try_from(row))?;
    rows.map(|row| {
        let (code, decision, question, expires_at) = row?;
        Ok(Pending { code, decision, question: serde_json::from_str(&question)?, expires_at })
    })
    .collect()
}

pub fn grant(db: &Connection, pending: &Pending, method: &str, now: Stamp) -> Result<()> {
    let update = "UPDATE approval_codes SET method = ?, expires_at = ? WHERE code = ?";
    db.execute(update, [method, &now.plus(GRACE).to_string(), &pending.code])?;
    Ok(())
}

pub fn end_session(db: &Connection, session: &str, now: Stamp) -> Result<()> {
    db.execute(
        "UPDATE approval_codes SET expires_at = min(expires_at, ?)
         WHERE (SELECT session_id FROM decisions WHERE id = decision_id) = ?",
        [&now.plus(GRACE).to_string(), session],
    )?;
    Ok(())
}

pub fn withdraw(db: &Connection, code: &str) -> Result<()> {
    db.execute("DELETE FROM approval_codes WHERE code = ?", [code])?;
    Ok(())
}

pub fn remember(db: &Connection, question: &Question, method: &str, now: Stamp) -> Result<()> {
    let until = now.plus(SignedDuration::from_secs(question.remembered_for.into()));
    db.execute("DELETE FROM approval_memory WHERE expires_at <= ?", [now.to_string()])?;
    db.execute(
        "INSERT OR REPLACE INTO approval_memory (fingerprint, action_type, method, approved_at, expires_at) VALUES (?, ?, ?, ?, ?)",
        [&question.identity, &question.action_type, method, &now.to_string(), &until.to_string()],
    )?;
    Ok(())
}

pub fn is_remembered(db: &Connection, question: &Question, now: Stamp) -> Result<bool> {
    // The time that applies now may be shorter than the one that applied then.
    let since = now.plus(-SignedDuration::from_secs(question.remembered_for.into()));
    let mut query =
        db.prepare("SELECT 1 FROM approval_memory WHERE fingerprint = ? AND expires_at > ? AND approved_at > ?")?;
    Ok(query.exists([&question.identity, &now.to_string(), &since.to_string()])?)
}

pub fn remembered(db: &Connection, now: Stamp) -> Result<i64> {
    Ok(db.query_row("SELECT count(*) FROM approval_memory WHERE expires_at > ?", [now.to_string()], |row| row.get(0))?)
}

/// Forgets every approval and withdraws every code. Returns how many there were.
pub fn clear(db: &Connection) -> Result<usize> {
    Ok(db.execute("DELETE FROM approval_memory", [])? + db.execute("DELETE FROM approval_codes", [])?)
}
