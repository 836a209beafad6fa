//! One policy deciding past calls in order, on scratch copies of all that a hook would change.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;
use rusqlite::Connection;

use super::Options;
use crate::agents::transcripts::{Outcome, Past, RecordedCall};
use crate::base::key::{Key, Mark};
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::{
    Call, Consequences, Decision, EarlierStepUp, Ending, Evidence, Need, Output, Place, Prompts, Request, Ruling,
    Standing,
};
use crate::base::wit::policies::Resolved;
use crate::base::wit::verdicts::Verdict;
use crate::plugins::Plugins;
use crate::sandbox::{Memory, Sandbox};
use crate::state::Repository;
use crate::state::store::decisions::BUDGET_DECISIONS;
use crate::state::store::taint::{self, Scopes, Stage};
use crate::state::store::{self, Store, baselines, shapes};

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
    /// The texts of the shapes that are familiar.
    shapes: HashSet<String>,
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
        let shapes = Store::read(repository, |db| shapes::list(db, &entity))?.unwrap_or_default();
        let scratch = Scratch {
            baseline: memory,
            shapes: shapes.into_iter().map(|row| row.shape.text).collect(),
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

    pub fn decide(&mut self, past: &Past, recorded: &RecordedCall, call: &Call, place: &Place) -> Result<Ruling> {
        let Self { policy, options, sandbox, plugins, scratch, .. } = self;
        scratch.now = recorded.at().parse().unwrap_or_else(|_| Stamp::now());
        scratch.scopes.session = past.session.number.to_string();
        let request = Request {
            call: call.clone(),
            is_changed_tool: false,
            is_destructive_tool: false,
            fault: None,
            explains: options.always_scores,
        };
        let ruling = sandbox.rule(&request, place, &policy.policy, |sandbox, need| {
            Ok(match need {
                Need::Plugins(assessment) => plugins.judge(call, place, &policy.policy, &assessment, &mut Vec::new()),
                Need::Taint(egress) => {
                    Evidence::Taint(taint::read(&scratch.taint, &scratch.scopes, &egress, scratch.now)?)
                }
                Need::NewShapes(shapes) => {
                    Evidence::NewShapes(shapes.into_iter().filter(|it| !scratch.shapes.contains(&it.text)).collect())
                }
                Need::Keep(_) => Evidence::Keep(Ok(())),
                Need::Clearances => Evidence::Clearances(taint::clearances(
                    &scratch.taint,
                    &scratch.scopes.session,
                    scratch.action,
                    scratch.now,
                )?),
                Need::SurpriseCeiling(_) => Evidence::SurpriseCeiling(None),
                Need::Surprise(observation) => Evidence::Surprise(sandbox.surprise(scratch.baseline, &observation)?),
                Need::Prompts(assessment) => Evidence::Prompts(Prompts {
                    recent: scratch.recent.iter().flatten().copied().collect(),
                    stands_refused: scratch.refused.contains(&assessment.identity),
                }),
            })
        })?;
        let Ruling { assessment, decision, pending, .. } = &ruling;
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
            return Ok(ruling);
        }
        scratch.refused.remove(&assessment.identity);
        let Scratch { baseline, taint: db, scopes, action, now, .. } = &*scratch;
        assessment.egress.iter().try_for_each(|egress| taint::record_egress(db, &scopes.session, egress, *now))?;
        let failed = past.outcome == Outcome::Failed;
        let withholding = call.oversight.withholding;
        let output = recorded.output.clone().map(|text| Output { text, failed, withholding, is_recorded: true });
        let scan = output.map(|output| sandbox.scan_output(pending, &output)).transpose()?;
        scan.iter().try_for_each(|scan| taint::record_output(db, scopes, scan, *now))?;

        let standing = match decision.verdict {
            _ if approved => Standing::Approved,
            Verdict::Pass => Standing::Passed,
            _ => Standing::Softened,
        };
        let ending =
            Ending { standing, failed: past.outcome != Outcome::Ran, exposure: scan.and_then(|it| it.exposure) };
        let Some(Consequences { clears, lesson, .. }) = sandbox.settle(pending, ending)? else {
            return Ok(ruling);
        };
        if clears && !decision.clearances.is_empty() {
            taint::record_clearances(db, &scopes.session, *action, &decision.clearances, Stage::Ran, *now)?;
        }
        if let Some(lesson) = lesson.filter(|_| options.learns) {
            let batch = sandbox.pack(std::slice::from_ref(&lesson))?;
            sandbox.observe(*baseline, &batch)?;
            scratch.shapes.extend(lesson.shapes.into_iter().map(|shape| shape.text));
        }
        Ok(ruling)
    }
}
