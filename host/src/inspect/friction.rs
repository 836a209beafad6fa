//! How often Doberman interrupts, for what, and which interruptions an allowance would end.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::ToSpan;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::stamp::Stamp;
use crate::base::terms::Terms;
use crate::state::Repository;
use crate::state::store::decisions::{self, Filter, Logged};
use crate::state::store::{Store, elevations};

const OUT_OF_SCOPE: &str = "role_out_of_scope";
const DAYS: u32 = 7;

#[derive(Serialize, JsonSchema)]
pub struct Friction {
    #[schemars(extend("const" = 1))]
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

#[derive(Default, Serialize, JsonSchema)]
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
#[derive(Default, Serialize, JsonSchema)]
pub struct Approvals {
    pub approved: u64,
    pub n: u64,
    pub rate: Option<f64>,
    #[serde(skip)]
    asked: u64,
    #[serde(skip)]
    has_other_reason: bool,
}

/// An allowance for the role to do one type of action to one class of paths, outside its scope.
#[derive(Serialize, JsonSchema)]
pub struct Proposal {
    pub id: String,
    #[schemars(extend("const" = "standing_elevation"))]
    kind: &'static str,
    action_type: String,
    target_path_class: String,
    occurrences: u64,
    approval_rate: f64,
    reason_codes: [&'static str; 1],
    pub ttl_days: u32,
    pub what_would_loosen: String,
    pub why: String,
    #[serde(skip)]
    pub terms: Terms,
}

impl Proposal {
    /// `target` is an action type and a path class, whose prompts were all approved.
    fn of(target: &str, occurrences: u64) -> Option<Self> {
        let (action_type, class) = target.split_once(' ').filter(|(_, class)| !class.starts_with("hmac:"))?;
        let verb = action_type.strip_prefix("file_")?;
        Some(Self {
            id: elevations::proposal_id(action_type, class),
            kind: "standing_elevation",
            action_type: action_type.to_owned(),
            target_path_class: class.to_owned(),
            occurrences,
            approval_rate: 1.0,
            reason_codes: [OUT_OF_SCOPE],
            ttl_days: DAYS,
            what_would_loosen: format!("for {DAYS} days, the role may {verb} {class} without asking"),
            why: format!("all {occurrences} prompts for {target} were approved"),
            terms: Terms::of_class(action_type, class)?,
        })
    }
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
