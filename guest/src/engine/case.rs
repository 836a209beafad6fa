//! The one way from a call to its verdict. It asks for each piece of evidence only when that could matter.

use std::mem;

use super::assess::{Assessment, Assessor};
use super::basis::{Basis, Objection};
use super::decide::{Decision, decide};
use super::{circumstance, new_shapes};
use crate::learn::baseline::Surprise;
use crate::learn::shapes::Shape;
use crate::learn::step_up;
use crate::model::files::{Disk, Place, Site};
use crate::model::fingerprint::{Key, NoKey};
use crate::model::verdict::Verdict;
use crate::rules::loss::{self, Stakes};
use crate::rules::{Policy, tools};
pub use crate::types::exported::decisions::{Evidence, Keeping, Need, Progress, Request, Ruling};

/// In order. Each asks for one need, or none.
#[derive(Clone, Copy)]
enum Step {
    Plugins,
    Taint,
    Clearances,
    NewShapes,
    SurpriseCeiling,
    Surprise,
    Prompts,
    Keep,
}

const STEPS: &[Step] = &[
    Step::Plugins,
    Step::Taint,
    Step::Clearances,
    Step::NewShapes,
    Step::SurpriseCeiling,
    Step::Surprise,
    Step::Prompts,
    Step::Keep,
];

pub struct Case {
    request: Request,
    place: Place,
    policy: Policy,
    /// None until the call has been analysed.
    inquiry: Option<Inquiry>,
}

struct Inquiry {
    assessment: Assessment,
    pending: Vec<u8>,
    basis: Basis,
    stakes: Stakes,
    surprise: Option<Surprise>,
    new_shapes: Vec<Shape>,
    steps: &'static [Step],
}

impl Case {
    pub fn new(request: Request, place: Place, policy: Policy) -> Self {
        Self { request, place, policy, inquiry: None }
    }

    pub fn advance(&mut self, evidence: Option<Evidence>, disk: &dyn Disk, key: &dyn Key) -> Result<Progress, NoKey> {
        let mut inquiry = match self.inquiry.take() {
            Some(inquiry) => inquiry,
            None => self.open(disk, key)?,
        };
        evidence.into_iter().for_each(|evidence| inquiry.take_in(evidence, &self.policy));
        while let Some((&step, rest)) = inquiry.steps.split_first() {
            inquiry.steps = rest;
            if let Some(need) = self.need(step, &inquiry) {
                self.inquiry = Some(inquiry);
                return Ok(Progress::Needs(need));
            }
        }
        let decision = decide(&inquiry.basis, &self.policy);
        let masked = inquiry.masked_by(&decision, &self.policy);
        let Inquiry { assessment, pending, basis, surprise, .. } = inquiry;
        Ok(Progress::Ruled(Ruling { assessment, decision, masked, basis: basis.stored(), surprise, pending }))
    }

    fn open(&self, disk: &dyn Disk, key: &dyn Key) -> Result<Inquiry, NoKey> {
        let Self { request, place, policy, .. } = self;
        let site = Site::new(place, disk).working_in(&request.call.cwd);
        let (assessment, mut basis, pending, stakes) = Assessor { site: &site, place, key, policy }
            .assess(&request.call, request.explains || !policy.plugins.is_empty())?;
        let is_destructive = request.is_destructive_tool && tools::heeds_hint(&request.call.tool);
        basis.objections.extend(request.is_changed_tool.then_some(Objection::Rule(&tools::CHANGED)));
        basis.objections.extend(is_destructive.then_some(Objection::Rule(&tools::DESTRUCTIVE)));
        basis.objections.extend(request.fault.as_deref().map(circumstance::unreadable_state).map(Objection::Found));
        let pending = pending.stored();
        Ok(Inquiry { assessment, pending, basis, stakes, surprise: None, new_shapes: Vec::new(), steps: STEPS })
    }

    fn need(&self, step: Step, Inquiry { assessment, basis, surprise, stakes, .. }: &Inquiry) -> Option<Need> {
        let (explains, so_far) = (self.request.explains, || decide(basis, &self.policy));
        match step {
            Step::Plugins => (!self.policy.plugins.is_empty()).then(|| Need::Plugins(assessment.clone())),
            Step::Taint => assessment.egress.clone().map(Need::Taint),
            Step::Clearances => {
                let may_ask = !basis.questions.is_empty() || basis.egress.is_some();
                (may_ask && !so_far().clearances.is_empty()).then_some(Need::Clearances)
            }
            Step::NewShapes => {
                let shapes = assessment.observation.shapes.iter().filter(|it| it.kind.asks_in(self.policy.mode));
                let shapes: Vec<_> = shapes.cloned().collect();
                (!shapes.is_empty()).then_some(Need::NewShapes(shapes))
            }
            Step::SurpriseCeiling => {
                (assessment.needs_surprise && !explains).then(|| Need::SurpriseCeiling(assessment.observation.clone()))
            }
            Step::Surprise => {
                let is_open = || surprise.is_none() || so_far().verdict != Verdict::Pass;
                (explains || (assessment.needs_surprise && is_open()))
                    .then(|| Need::Surprise(assessment.observation.clone()))
            }
            Step::Prompts => {
                let decision = so_far();
                (decision.verdict == Verdict::Auth && !decision.objective).then(|| Need::Prompts(assessment.clone()))
            }
            Step::Keep => {
                let Stakes { copied, changed, .. } = stakes;
                (!(copied.is_empty() && changed.is_empty()) && so_far().acted != Verdict::Block)
                    .then(|| Need::Keep(Keeping { copied: copied.clone(), changed: changed.clone() }))
            }
        }
    }
}

impl Inquiry {
    /// Decides as if the call broke no rule, in a session that has no taint.
    fn masked_by(&mut self, decision: &Decision, policy: &Policy) -> Vec<String> {
        if !decision.objective {
            return Vec::new();
        }
        let Self { basis, new_shapes, .. } = self;
        let of_shapes = new_shapes::findings(new_shapes).map(Objection::Found).collect();
        let set_aside = (mem::replace(&mut basis.objections, of_shapes), basis.egress.take());
        let learned = decide(basis, policy).findings;
        (basis.objections, basis.egress) = set_aside;
        let rules = learned.into_iter().map(|finding| finding.rule);
        rules.filter(|rule| decision.findings.iter().all(|shown| shown.rule != *rule)).collect()
    }

    fn take_in(&mut self, evidence: Evidence, policy: &Policy) {
        let Self { assessment, basis, stakes, .. } = self;
        match evidence {
            Evidence::SurpriseCeiling(None) => {}
            Evidence::Clearances(clearances) => basis.clearances = clearances,
            Evidence::Plugins(answers) => {
                basis.objections.extend(answers.into_iter().map(circumstance::of_plugin).map(Objection::Found));
            }
            Evidence::Taint(taint) => basis.taint = Some(taint),
            Evidence::NewShapes(new) => {
                // A refusal must not say that an approval would help.
                if !new.is_empty() && decide(basis, policy).verdict != Verdict::Block {
                    basis.objections.extend(new_shapes::findings(&new).map(Objection::Found));
                }
                self.new_shapes = new;
            }
            Evidence::SurpriseCeiling(Some(surprise)) | Evidence::Surprise(surprise) => {
                (basis.surprise, basis.least_familiar) = (surprise.value, surprise.least_familiar.clone());
                basis.is_routine = surprise.is_routine;
                self.surprise = Some(surprise);
            }
            Evidence::Prompts(prompts) => {
                basis.quieted = step_up::is_quieted(assessment.action_type, &prompts.recent, prompts.stands_refused);
            }
            Evidence::Keep(Err(cause)) if stakes.needs_copy && stakes.obstacle.is_none() => {
                basis.objections.push(Objection::Rule(&loss::NO_COPY));
                basis.places.push(loss::why_no_copy(&cause));
            }
            Evidence::Keep(_) => {}
            Evidence::Unreadable(cause) => {
                let finding = circumstance::unreadable_state(&cause);
                if !basis
                    .objections
                    .iter()
                    .any(|it| matches!(it, Objection::Found(known) if known.rule == finding.rule))
                {
                    basis.objections.push(Objection::Found(finding));
                }
            }
        }
    }
}
