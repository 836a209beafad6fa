//! The ledger: every attempt to change the policy, and the approvals that follow from them.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde_json::json;

use super::Repository;
use super::repository::came_with_clone;
use super::seals::tail::Tail;
use super::seals::{Anchor, AnchorState, Chain, Head, Turn, Writer, rows};
use super::store::Store;
use crate::base::key::Key;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Approval, Class, Step};
use crate::os;

/// The note on the link of a row that is not known to have passed this user's gate.
pub(crate) const UNTRUSTED: &str = r#"{"trusted":false}"#;

/// One try at a change. It makes a row of each step.
pub struct Attempt {
    pub steps: Vec<Step>,
    pub class: Class,
    pub reason: String,
    pub method: Method,
}

impl Attempt {
    /// Something that is put on record, and is neither stronger nor weaker.
    pub fn neutral(rule: &str, before: &str, after: &str, reason: &str, method: Method) -> Self {
        let step = Step { rule: rule.to_owned(), before: before.to_owned(), after: after.to_owned() };
        Self { steps: vec![step], class: Class::Neutral, reason: reason.to_owned(), method }
    }
}

#[derive(Clone, Serialize, schemars::JsonSchema)]
pub struct Row {
    pub ts: String,
    pub rule_id: Option<String>,
    pub from_state: Option<String>,
    pub to_state: Option<String>,
    pub classification: Option<String>,
    pub reason: Option<String>,
    pub approval_method: Option<String>,
    #[schemars(extend("enum" = [0, 1]))]
    pub approved: i64,
    pub approved_by: Option<String>,
    /// The Python release records none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os_user: Option<String>,
    /// Whether it may have loosened anything.
    #[serde(skip)]
    pub is_trusted: bool,
    /// It passed the gate of another key, and so loosens nothing for this one.
    #[serde(skip)]
    pub is_foreign: bool,
}

/// The newest rows, newest first.
pub fn newest(repository: &Repository, count: u64) -> Result<Vec<Row>> {
    let anchor = &Anchor::load(repository, Key::if_usable().as_ref());
    let listed = Store::read(repository, |db| {
        let trust = Trust::of(repository, db, anchor)?;
        let mut query = db.prepare(
            "SELECT ts, rule_id, from_state, to_state, classification, reason, approval_method, approved IS 1,
                    approved_by, os_user, id FROM policy_changes ORDER BY id DESC LIMIT ?",
        )?;
        let listed = query.query_map([i64::try_from(count).unwrap_or(i64::MAX)], |row| {
            let approver = trust.approver(row.get(10)?);
            Ok(Row {
                ts: rows::text(row, 0).unwrap_or_default(),
                rule_id: rows::text(row, 1),
                from_state: rows::text(row, 2),
                to_state: rows::text(row, 3),
                classification: rows::text(row, 4),
                reason: rows::text(row, 5),
                approval_method: rows::text(row, 6),
                approved: row.get(7)?,
                approved_by: rows::text(row, 8),
                os_user: rows::text(row, 9),
                is_trusted: approver.is_some(),
                is_foreign: approver == Some(Approver::OtherKey),
            })
        })?;
        Ok(listed.collect::<Result<_, _>>()?)
    })?;
    Ok(listed.unwrap_or_default())
}

/// What the newest approved row of a rule set it to.
pub(super) fn newest_state(db: &Connection, rule: &str) -> Result<Option<String>> {
    let newest = "SELECT to_state FROM policy_changes WHERE rule_id = ? AND approved IS 1 ORDER BY id DESC";
    Ok(db.query_row(newest, [rule], |row| Ok(rows::text(row, 0))).optional()?.flatten())
}

pub(crate) struct Approvals {
    pub list: Vec<Approval>,
    pub has_unanchored_rows: bool,
}

impl Approvals {
    /// What the anchor alone holds. One that cannot be believed still tightens.
    pub fn anchored(anchor: &Anchor) -> Self {
        let trusted = anchor.state == AnchorState::Valid;
        let approval =
            |(rule, state): &(String, String)| Approval { rule: rule.clone(), state: state.clone(), trusted };
        Self { list: anchor.body.approved.iter().map(approval).collect(), has_unanchored_rows: false }
    }
}

/// With a valid anchor this reads only the rows after it, of which there are usually none, and
/// trusts none of those. So neither a forged row nor an edited one loosens anything.
pub(crate) fn approvals(repository: &Repository, store: Option<&Connection>, anchor: &Anchor) -> Result<Approvals> {
    let mut approvals = Approvals::anchored(anchor);
    let Some(db) = store else {
        return Ok(Store::read(repository, |db| self::approvals(repository, Some(db), anchor))?.unwrap_or(approvals));
    };
    let is_anchored = anchor.state == AnchorState::Valid;
    let (trust, after) =
        if is_anchored { (Trust::None, anchor.body.ledger_row) } else { (Trust::of(repository, db, anchor)?, 0) };
    let mut query =
        db.prepare("SELECT rule_id, to_state, approved IS 1, id FROM policy_changes WHERE id > ? ORDER BY id DESC")?;
    let (mut stored, mut found, mut set_later) = (query.query([after])?, Vec::new(), HashSet::new());
    while let Some(row) = stored.next()? {
        approvals.has_unanchored_rows = true;
        if let (Some(rule), Some(state), true) = (rows::text(row, 0), rows::text(row, 1), row.get(2)?) {
            let approver = trust.approver(row.get(3)?);
            let is_newest = approver.is_some() && set_later.insert(rule.clone());
            // Another key's rows can only tighten, so one that was taken back since would hold for good.
            if is_newest || approver != Some(Approver::OtherKey) {
                found.push(Approval { rule, state, trusted: approver == Some(Approver::ThisKey) });
            }
        }
    }
    found.reverse();
    // What is trusted comes first, and the rest may tighten it.
    let position = if is_anchored { approvals.list.len() } else { 0 };
    approvals.list.splice(position..position, found);
    Ok(approvals)
}

/// Whose gate a row has passed.
#[derive(Clone, Copy, PartialEq)]
enum Approver {
    ThisKey,
    /// Anyone can make such a row, and ship it in an archive or a copied folder.
    OtherKey,
}

/// The rows that are taken to have passed a gate.
#[derive(PartialEq)]
enum Trust {
    None,
    /// By their ids.
    Sealed(HashMap<i64, Approver>),
    All,
}

impl Trust {
    fn of(repository: &Repository, db: &Connection, anchor: &Anchor) -> Result<Self> {
        let is_sealed = Tail::read(db, Chain::Ledger)?.head.seq > 0;
        Ok(match anchor.state {
            AnchorState::Damaged => Self::None,
            AnchorState::Valid | AnchorState::OtherKey if !is_sealed => Self::None,
            AnchorState::Missing | AnchorState::OtherKey if has_rows(db) && came_with_clone(repository.root()) => {
                Self::None
            }
            _ if is_sealed => Self::Sealed(approvers(db, anchor)?),
            _ if repository.location().is_unmigrated() => Self::All,
            _ => Self::None,
        })
    }

    fn approver(&self, row: i64) -> Option<Approver> {
        match self {
            Self::None => None,
            Self::Sealed(approvers) => approvers.get(&row).copied(),
            Self::All => Some(Approver::ThisKey),
        }
    }
}

/// Who sealed each row that is sealed as trusted.
fn approvers(db: &Connection, anchor: &Anchor) -> Result<HashMap<i64, Approver>> {
    let mut query =
        db.prepare("SELECT row_id, hash, mac FROM ledger_seals WHERE note IS NULL AND typeof(row_id) = 'integer'")?;
    let links = query.query_map([], |link| {
        let own_mac = anchor.link_mac(&Head { hash: rows::bytes(link, 1).to_vec(), seq: 0 });
        let is_own = own_mac.is_some() && own_mac == rows::text(link, 2);
        Ok((link.get(0)?, if is_own { Approver::ThisKey } else { Approver::OtherKey }))
    })?;
    Ok(links.collect::<Result<_, _>>()?)
}

/// The note on the links of rows that the migration seals.
pub(crate) fn note_of_adoption(
    repository: &Repository,
    db: &Connection,
    anchor: &Anchor,
) -> Result<Option<&'static str>> {
    Ok((Trust::of(repository, db, anchor)? != Trust::All).then_some(UNTRUSTED))
}

/// Whether an approved row of `rule` is sealed as trusted, under this user's key.
pub(crate) fn has_approved(db: &Connection, anchor: &Anchor, rule: &str) -> Result<bool> {
    let approvers = approvers(db, anchor)?;
    let mut query = db.prepare("SELECT id FROM policy_changes WHERE rule_id = ? AND approved IS 1")?;
    let ids = query.query_map([rule], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
    Ok(ids.iter().any(|id| approvers.get(id) == Some(&Approver::ThisKey)))
}

fn has_rows(db: &Connection) -> bool {
    db.prepare("SELECT 1 FROM policy_changes").and_then(|mut query| query.exists([])).unwrap_or(false)
}

/// Writes an attempt's rows, sealed and anchored, and returns their `ts`.
pub fn append(turn: &mut Turn, attempt: Attempt) -> Result<Stamp> {
    append_after(turn, |_| Ok(Some(attempt)))
}

/// Records any break, and anchors the ledger. Rows that lack a seal can tighten the approvals, and no more.
pub(crate) fn anchor(turn: &mut Turn) -> Result<()> {
    append_after(turn, |_| Ok(None)).map(drop)
}

/// Like [`append`], for an attempt that `work` carries out in the same transaction.
pub fn append_after(turn: &mut Turn, work: impl FnOnce(&Connection) -> Result<Option<Attempt>>) -> Result<Stamp> {
    let mut store = turn.store()?;
    let Turn { repository, sandbox, anchor, .. } = turn;
    let now = Stamp::now();
    let (approvals, head, last_row) = store.write(|db| {
        let mut approvals = approvals(repository, Some(db), anchor)?.list;
        let attempt = work(db)?;
        let reason = attempt.as_ref().map(|attempt| sandbox.ledger_reason(&attempt.reason)).transpose()?;
        let mut writer = Writer::open(db, sandbox, anchor, Chain::Ledger)?;
        if anchor.state == AnchorState::Damaged {
            writer.record_break("the anchor was altered")?;
        } else if anchor.comes_late(&writer.tail.head) {
            writer.note("anchored", json!({}))?;
        }
        for (attempt, Step { rule, before, after }) in
            attempt.iter().flat_map(|attempt| attempt.steps.iter().map(move |step| (attempt, step)))
        {
            let (class, method, approved) = (attempt.class.name(), attempt.method.name(), attempt.method.approves());
            let (by, user) = (approved.then_some("local"), os::user_name());
            db.execute(
                "INSERT INTO policy_changes (ts, rule_id, from_state, to_state, classification, reason, approval_method,
                 approved, approved_by, os_user) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (now.to_string(), rule, before, after, class, &reason, method, approved, by, user),
            )?;
            writer.seal_from(db.last_insert_rowid())?;
            approvals.extend(approved.then(|| Approval { rule: rule.clone(), state: after.clone(), trusted: true }));
        }
        let last_row = db.query_row("SELECT coalesce(max(id), 0) FROM policy_changes", [], |row| row.get(0))?;
        Ok((approvals, writer.tail.head, last_row))
    })?;
    let standing = sandbox.standing(&approvals)?;
    anchor.body.approved = standing.into_iter().map(|approval| (approval.rule, approval.state)).collect();
    anchor.body.ledger_row = last_row;
    anchor.set_head(Chain::Ledger, &head);
    turn.save()?;
    Ok(now)
}

/// How an attempt was approved, or why it was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Auto,
    Logged,
    Password,
    TwoFactor,
    Denied,
    NoFactorEnrolled,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["auto", "logged", "password", "two_factor", "denied", "no_factor_enrolled"][self as usize]
    }

    pub fn approves(self) -> bool {
        !matches!(self, Self::Denied | Self::NoFactorEnrolled)
    }
}
