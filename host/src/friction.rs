//! How often Doberman interrupts, for what, and which interruptions a standing elevation would end.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::ToSpan;
use jiff::tz::Offset;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::gate::{self, Prompt};
use crate::guard::REDEEMED;
use crate::repository::Repository;
use crate::sandbox::wit::policies::Step;
use crate::stamp::Stamp;
use crate::store::decisions::{self, Filter, Logged};
use crate::store::{Store, elevations};

const OUT_OF_SCOPE: &str = "role_out_of_scope";
const ELEVATION_DAYS: u32 = 7;

#[derive(Serialize)]
pub struct Friction {
    version: u32,
    #[serde(flatten)]
    pub overall: Totals,
    pub unsessioned_decisions: u64,
    pub top_auth_reason_codes: Vec<(String, u64)>,
    pub approval_rate_by_reason: BTreeMap<String, Approvals>,
    pub approval_rate_by_target: BTreeMap<String, Approvals>,
    /// By each week's Monday.
    pub trend: BTreeMap<String, Totals>,
    pub proposals: Vec<Proposal>,
}

#[derive(Default, Serialize)]
pub struct Totals {
    pub decisions: u64,
    pub interventions: u64,
    pub sessions: usize,
    pub interventions_per_session: Option<f64>,
    #[serde(skip)]
    session_ids: BTreeSet<String>,
    #[serde(skip)]
    sessioned_interventions: u64,
}

/// Of the AUTH rows that have an outcome.
#[derive(Default, Serialize)]
pub struct Approvals {
    pub approved: u64,
    pub n: u64,
    pub rate: Option<f64>,
    #[serde(skip)]
    asked: u64,
    #[serde(skip)]
    has_other_reason: bool,
}

#[derive(Serialize)]
pub struct Proposal {
    pub id: String,
    kind: &'static str,
    action_type: String,
    target_path_class: String,
    occurrences: u64,
    approval_rate: f64,
    reason_codes: [&'static str; 1],
    ttl_days: u32,
    pub what_would_loosen: String,
    pub why: String,
}

impl Friction {
    /// Over the newest `rows` decisions. A proposal needs `fewest` prompts, all of them approved.
    pub fn read(repository: &Repository, rows: u64, fewest: u64) -> Result<Self> {
        let mut friction = Self {
            version: 1,
            overall: Totals::default(),
            unsessioned_decisions: 0,
            top_auth_reason_codes: Vec::new(),
            approval_rate_by_reason: BTreeMap::new(),
            approval_rate_by_target: BTreeMap::new(),
            trend: BTreeMap::new(),
            proposals: Vec::new(),
        };
        Store::read(repository, |db| {
            decisions::each(db, &Filter::default(), rows, |row| {
                friction.add(&row);
                Ok(())
            })
        })?;
        let by_reason = friction.approval_rate_by_reason.iter();
        friction.top_auth_reason_codes = by_reason.map(|(code, approvals)| (code.clone(), approvals.asked)).collect();
        friction.top_auth_reason_codes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let frequent = friction.approval_rate_by_target.iter().filter(|(_, approvals)| approvals.asked >= fewest);
        friction.proposals = frequent.filter_map(|(target, approvals)| Proposal::of(target, approvals)).collect();
        Ok(friction)
    }

    fn add(&mut self, row: &Logged) {
        if row.source_context.as_ref().is_some_and(|source| source.starts_with("ambient:")) {
            return;
        }
        let is_prompt =
            row.verdict == "AUTH" && !row.auth_result.as_ref().is_some_and(|result| result.ends_with(REDEEMED));
        self.overall.add(row, is_prompt);
        self.unsessioned_decisions += u64::from(row.session.is_none());
        if let Ok(stamp) = row.ts.parse::<Stamp>() {
            let day = Offset::UTC.to_datetime(stamp.timestamp()).date();
            let monday = day.saturating_sub(day.weekday().to_monday_zero_offset().days());
            self.trend.entry(monday.to_string()).or_default().add(row, is_prompt);
        }
        if is_prompt {
            row.codes.iter().for_each(|code| self.approval_rate_by_reason.entry(code.clone()).or_default().add(row));
            if let (Some(action_type), Some(class)) = (&row.action_type, &row.path_class) {
                self.approval_rate_by_target.entry(format!("{action_type} {class}")).or_default().add(row);
            }
        }
    }
}

impl Totals {
    fn add(&mut self, row: &Logged, is_prompt: bool) {
        self.decisions += 1;
        self.interventions += u64::from(is_prompt);
        if let Some(session) = &row.session {
            self.session_ids.insert(session.clone());
            self.sessions = self.session_ids.len();
            self.sessioned_interventions += u64::from(is_prompt);
            self.interventions_per_session = Some(self.sessioned_interventions as f64 / self.sessions as f64);
        }
    }
}

impl Approvals {
    fn add(&mut self, row: &Logged) {
        self.asked += 1;
        self.has_other_reason |= row.codes != [OUT_OF_SCOPE];
        if let Some(result) = &row.auth_result {
            self.n += 1;
            self.approved += u64::from(row.human_confirmed == Some(1) || result == "approved");
            self.rate = Some(self.approved as f64 / self.n as f64);
        }
    }
}

impl Proposal {
    fn of(target: &str, approvals: &Approvals) -> Option<Self> {
        let (action_type, class) = target.split_once(' ')?;
        // A top-level class such as `*.py` would match in every folder.
        let is_narrow = (class.contains('/') || !class.contains('*')) && !class.starts_with("hmac:");
        let occurrences = approvals.asked;
        (action_type.starts_with("file_")
            && is_narrow
            && approvals.approved == occurrences
            && !approvals.has_other_reason)
            .then(|| Self {
                id: hex::encode(&Sha256::digest(format!("{action_type}|{class}|{OUT_OF_SCOPE}"))[..5]),
                kind: "standing_elevation",
                action_type: action_type.to_owned(),
                target_path_class: class.to_owned(),
                occurrences,
                approval_rate: 1.0,
                reason_codes: [OUT_OF_SCOPE],
                ttl_days: ELEVATION_DAYS,
                what_would_loosen: format!("for {ELEVATION_DAYS} days, the role reaches {class} without asking"),
                why: format!("all {occurrences} prompts for {target} were approved"),
            })
    }

    /// Passes the gate, then grants the elevation. Returns its id.
    pub fn accept(&self, repository: &Repository, prompt: &mut dyn Prompt) -> Result<String> {
        let step = Step {
            rule: format!("standing_elevation:{}", self.target_path_class),
            before: "auth_required".to_owned(),
            after: format!("standing_elevation({ELEVATION_DAYS}d)"),
        };
        gate::weaken(repository, vec![step], &format!("doberman tune accept {}", self.id), prompt)?;
        let now = Stamp::now();
        let until = now.plus(jiff::SignedDuration::from_hours(i64::from(ELEVATION_DAYS) * 24));
        Store::open(repository)?
            .write(|db| elevations::grant(db, &self.target_path_class, &format!("tune:{}", self.id), now, until))
    }
}
