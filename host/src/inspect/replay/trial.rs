//! One policy deciding past calls in order, on scratch copies of all that a hook would change.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;
use rusqlite::Connection;

use super::Options;
use crate::agents::transcripts::{Outcome, Past, RecordedCall};
use crate::base::key::{Key, Mark};
use crate::base::stamp::Stamp;
use crate::base::wit::actions::{ActionType, Observation};
use crate::base::wit::baselines::Surprise;
use crate::base::wit::decisions::{Assessment, Call, Decision, EarlierStepUp, Egress, Exposure, Place, Scan, Taint};
use crate::base::wit::policies::Resolved;
use crate::base::wit::verdicts::Verdict;
use crate::guard::{Case, Records, Ruled};
use crate::plugins::Plugins;
use crate::sandbox::{Memory, Sandbox};
use crate::state::Repository;
use crate::state::store::decisions::BUDGET_DECISIONS;
use crate::state::store::taint::{self, Scopes, Stage};
use crate::state::store::{self, Store, baselines};

pub struct Trial {
    pub policy: Resolved,
    pub totals: Totals,
    options: Options,
    sandbox: Sandbox,
    plugins: Plugins,
    scratch: Scratch,
}

struct Scratch {
    baseline: Memory,
    /// In memory.
    taint: Connection,
    /// Those of the call that is being decided.
    scopes: Scopes,
    /// Stands for every call, since each has ended before the next is decided.
    action: Mark,
    now: Stamp,
    /// For each of the newest decisions, its step-up if it was one. It stays empty with no prompt budget.
    recent: VecDeque<Option<EarlierStepUp>>,
    /// The identities of the actions that were stopped the last time that they came.
    refused: HashSet<String>,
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
        let (memory, entity) = (sandbox.new_memory()?, sandbox.entity_id(role, &repository.root_text())?);
        Store::read(repository, |db| sandbox.load(memory, role, &baselines::load_for_scoring(db, &entity, role)?))?;
        let scratch = Scratch {
            baseline: memory,
            taint: store::scratch()?,
            scopes: Scopes { session: String::new(), repository: "repository".to_owned() },
            action: key.mark(&["replay"]),
            now: Stamp::now(),
            recent: VecDeque::new(),
            refused: HashSet::new(),
        };
        Ok(Self {
            plugins: Plugins::load(&policy.policy),
            policy,
            totals: Totals::default(),
            options,
            sandbox,
            scratch,
        })
    }

    pub fn decide(&mut self, past: &Past, recorded: &RecordedCall, call: &Call, place: &Place) -> Result<Ruled> {
        let Self { policy, options, sandbox, plugins, scratch, .. } = self;
        scratch.now = recorded.at.parse().unwrap_or_else(|_| Stamp::now());
        scratch.scopes.session = past.session.number.to_string();
        let (policy, always_scores) = (&policy.policy, options.always_scores);
        let ruled = Case {
            call,
            place,
            policy,
            plugins,
            always_scores,
            is_changed_tool: false,
            is_destructive_tool: false,
            fault: None,
        }
        .decide(sandbox, scratch)?;
        let Ruled { assessment, decision, .. } = &ruled;
        self.totals.add(decision);

        // Whoever let the call go ahead then is taken to approve it now.
        let approved = matches!(past.outcome, Outcome::Ran | Outcome::Failed) && decision.acted == Verdict::Auth;
        if options.has_budget {
            let is_step_up = decision.verdict == Verdict::Auth && !decision.objective;
            let step_up = EarlierStepUp { action_type: Some(assessment.action_type), approved };
            scratch.recent.push_front(is_step_up.then_some(step_up));
            scratch.recent.truncate(BUDGET_DECISIONS);
        }
        if !(approved || decision.acted == Verdict::Pass) {
            scratch.refused.insert(assessment.identity.clone());
            return Ok(ruled);
        }
        scratch.refused.remove(&assessment.identity);
        let Scratch { baseline, taint: db, scopes, action, now, .. } = &*scratch;
        if !decision.clearances.is_empty() {
            taint::record_clearances(db, &scopes.session, *action, &decision.clearances, Stage::Ran, *now)?;
        }
        assessment.egress.iter().try_for_each(|egress| taint::record_egress(db, &scopes.session, egress, *now))?;
        let failed = past.outcome == Outcome::Failed;
        let scan = recorded.output.as_ref().map(|output| sandbox.scan_output(call, output, failed)).transpose()?;
        let scan =
            scan.map(|scan| Scan { exposure: scan.exposure.or(scan.has_marker.then_some(Exposure::Withheld)), ..scan });
        scan.iter().try_for_each(|scan| taint::record_output(db, scopes, scan, *now))?;
        let is_released = past.outcome == Outcome::Ran && scan.is_none_or(|scan| scan.exposure.is_none());
        if options.learns && is_released && decision.acted == decision.verdict {
            let batch = sandbox.pack(std::slice::from_ref(&assessment.observation))?;
            sandbox.observe(*baseline, &batch)?;
        }
        Ok(ruled)
    }
}

impl Records for Scratch {
    /// Today's grants say nothing of what a policy does.
    fn elevations(&mut self, _: ActionType) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn taint(&mut self, egress: &Egress) -> Result<Taint> {
        taint::read(&self.taint, &self.scopes, egress, self.action, self.now)
    }

    fn surprise_ceiling(&mut self, _: &mut Sandbox, _: &Observation) -> Result<Option<Surprise>> {
        Ok(None)
    }

    fn surprise(&mut self, sandbox: &mut Sandbox, observation: &Observation) -> Result<Surprise> {
        sandbox.surprise(self.baseline, observation)
    }

    fn prompts(&mut self, _: &mut Sandbox, assessment: &Assessment) -> Result<(Vec<EarlierStepUp>, bool)> {
        Ok((self.recent.iter().flatten().copied().collect(), self.refused.contains(&assessment.identity)))
    }
}
