//! One policy deciding past calls in order, on scratch copies of all that a hook would change.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use rusqlite::Connection;

use super::Options;
use crate::guard::is_budget_spent;
use crate::key::Key;
use crate::plugins::Plugins;
use crate::repository::Repository;
use crate::sandbox::wit::actions::ActionType;
use crate::sandbox::wit::decisions::{Assessment, Call, Decision, History, Place};
use crate::sandbox::wit::policies::Resolved;
use crate::sandbox::wit::verdicts::Verdict;
use crate::sandbox::{Memory, Sandbox};
use crate::stamp::Stamp;
use crate::store::decisions::BUDGET_DECISIONS;
use crate::store::taint::{self, Scopes};
use crate::store::{self, Store, baselines};
use crate::transcripts::{Outcome, Past, RecordedCall};

pub struct Trial {
    pub policy: Resolved,
    pub totals: Totals,
    options: Options,
    sandbox: Sandbox,
    plugins: Plugins,
    memory: Memory,
    /// In memory. It holds the sessions' taint.
    scratch: Connection,
    /// For each of the newest decisions that was a step-up: its type, and whether it was approved.
    recent: VecDeque<Option<(Option<ActionType>, bool)>>,
}

/// By the verdict acted on.
#[derive(Default)]
pub struct Totals {
    pub pass: u64,
    pub auth: u64,
    pub block: u64,
    /// The calls stopped, by reason code. One call may have several.
    pub reasons: BTreeMap<String, u64>,
}

pub struct Ruled {
    pub assessment: Assessment,
    pub decision: Decision,
    pub surprise: Option<f64>,
}

impl Totals {
    pub fn calls(&self) -> u64 {
        self.pass + self.auth + self.block
    }

    fn add(&mut self, decision: &Decision) {
        *match decision.acted {
            Verdict::Pass => return self.pass += 1,
            Verdict::Auth => &mut self.auth,
            Verdict::Block => &mut self.block,
        } += 1;
        decision.codes.iter().for_each(|code| *self.reasons.entry(code.clone()).or_default() += 1);
    }
}

impl Trial {
    pub fn new(policy: Resolved, repository: &Repository, key: &Key, options: Options) -> Result<Self> {
        let mut sandbox = Sandbox::new(Some(key))?;
        sandbox.remember_paths();
        let role = policy.policy.role_name();
        let (memory, entity) = (sandbox.new_memory()?, sandbox.entity_id(role, repository)?);
        Store::read(repository, |db| sandbox.load(memory, role, &baselines::load_for_scoring(db, &entity, role)?))?;
        Ok(Self {
            plugins: Plugins::load(&policy.policy),
            policy,
            totals: Totals::default(),
            options,
            sandbox,
            memory,
            scratch: store::scratch()?,
            recent: VecDeque::new(),
        })
    }

    pub fn decide(&mut self, past: &Past, recorded: &RecordedCall, call: &Call, place: &Place) -> Result<Ruled> {
        let now = recorded.at.parse().unwrap_or_else(|_| Stamp::now());
        let scopes = Scopes { session: past.session.number.to_string(), repository: "repository".to_owned() };
        let policy = &self.policy.policy;
        let mut assessment = self.sandbox.assess(call, place, policy, &[], !self.plugins.is_empty())?;
        self.plugins.judge(call, place, policy, &mut assessment);
        let step_ups: Vec<_> = self.recent.iter().flatten().copied().collect();
        let is_scored = assessment.needs_surprise || self.options.always_scores;
        let history = History {
            taint: assessment
                .egress
                .as_ref()
                .map(|egress| taint::read(&self.scratch, &scopes, egress, now))
                .transpose()?,
            surprise: is_scored.then(|| self.sandbox.surprise(self.memory, &assessment.observation)).transpose()?,
            quieted: self.options.has_budget && is_budget_spent(&step_ups, assessment.action_type),
        };
        let decision = self.sandbox.decide(&assessment, policy, &history)?;
        self.totals.add(&decision);

        // Whoever let the call go ahead then is taken to approve it now.
        let is_approved = matches!(past.outcome, Outcome::Ran | Outcome::Failed) && decision.acted == Verdict::Auth;
        let is_step_up = decision.verdict == Verdict::Auth && !decision.objective;
        self.recent.push_front(is_step_up.then_some((Some(assessment.action_type), is_approved)));
        self.recent.truncate(BUDGET_DECISIONS);
        if is_approved || decision.acted == Verdict::Pass {
            assessment
                .egress
                .iter()
                .try_for_each(|egress| taint::record_egress(&self.scratch, &scopes.session, egress, now))?;
            let scan = recorded.output.as_ref().map(|output| self.sandbox.scan_output(call, output)).transpose()?;
            scan.iter().try_for_each(|scan| taint::record_output(&self.scratch, &scopes, scan, now))?;
            let is_released = past.outcome == Outcome::Ran && scan.is_none_or(|scan| scan.redacted.is_none());
            if self.options.learns && is_released && decision.acted == decision.verdict {
                let batch = self.sandbox.pack(std::slice::from_ref(&assessment.observation))?;
                self.sandbox.observe(self.memory, &batch)?;
            }
        }
        Ok(Ruled { assessment, decision, surprise: history.surprise.map(|surprise| surprise.value) })
    }
}
