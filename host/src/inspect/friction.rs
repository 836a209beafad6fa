//! How often Doberman interrupts, for what, and which interruptions a standing elevation would end.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::ToSpan;
use jiff::tz::Offset;
use serde::Serialize;

use crate::base::stamp::Stamp;
use crate::guard::elevation::{OUT_OF_SCOPE, Proposal};
use crate::state::Repository;
use crate::state::store::Store;
use crate::state::store::decisions::{self, Filter, Logged};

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
        let always_approved =
            frequent.filter(|(_, approvals)| approvals.approved == approvals.asked && !approvals.has_other_reason);
        friction.proposals =
            always_approved.filter_map(|(target, approvals)| Proposal::of(target, approvals.asked)).collect();
        Ok(friction)
    }

    fn add(&mut self, row: &Logged) {
        if row.is_ambient() {
            return;
        }
        let is_prompt = row.is_prompt();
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
        if row.auth_result.is_some() {
            self.n += 1;
            self.approved += u64::from(row.was_approved());
            self.rate = Some(self.approved as f64 / self.n as f64);
        }
    }
}
