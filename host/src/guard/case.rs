//! The one way from a call to its decision, for live calls, `check` and `replay`. The guest
//! decides; this hands it the records that it asks for. Nothing is written.

use anyhow::Result;

use crate::base::error::describe;
use crate::base::wit::actions::{ActionType, Observation};
use crate::base::wit::baselines::Surprise;
use crate::base::wit::decisions::{
    Assessment, Call, Circumstance, Decision, EarlierStepUp, Egress, History, Place, Taint,
};
use crate::base::wit::settings::Policy;
use crate::base::wit::verdicts::Verdict;
use crate::plugins::{Plugins, Remark};
use crate::sandbox::Sandbox;

/// What earlier calls have left: in the store for a live call, and in scratch copies for a replay.
pub(crate) trait Records {
    /// The globs that the role reaches for now, beside its own.
    fn elevations(&mut self, action_type: ActionType) -> Result<Vec<String>>;

    fn taint(&mut self, egress: &Egress) -> Result<Taint>;

    /// A surprise that is no lower than the real one, if that takes less work.
    fn surprise_ceiling(&mut self, sandbox: &mut Sandbox, observation: &Observation) -> Result<Option<Surprise>>;

    fn surprise(&mut self, sandbox: &mut Sandbox, observation: &Observation) -> Result<Surprise>;

    /// The recent step-ups, and whether this very action stands refused.
    fn prompts(&mut self, sandbox: &mut Sandbox, assessment: &Assessment) -> Result<(Vec<EarlierStepUp>, bool)>;
}

pub(crate) struct Case<'a> {
    pub call: &'a Call,
    pub place: &'a Place,
    pub policy: &'a Policy,
    pub plugins: &'a Plugins,
    /// Work out the exact surprise and list the effects, even where that cannot change the verdict.
    pub always_scores: bool,
    pub is_changed_tool: bool,
    pub is_destructive_tool: bool,
    /// Why some state cannot be read. Such a call never passes.
    pub fault: Option<String>,
}

pub struct Ruled {
    pub assessment: Assessment,
    pub decision: Decision,
    /// Unless the case always scores, that of a call which passed may be too high, or missing.
    pub surprise: Option<Surprise>,
    pub remarks: Vec<Remark>,
}

const NO_HISTORY: History = History { taint: None, surprise: None, quieted: false };

impl Case<'_> {
    pub fn decide(mut self, sandbox: &mut Sandbox, records: &mut impl Records) -> Result<Ruled> {
        let mut assessment = self.assess(sandbox, records)?;
        let remarks = self.plugins.judge(sandbox, self.call, self.place, self.policy, &mut assessment)?;
        if self.is_changed_tool {
            assessment.findings.extend(sandbox.changed_tool(self.policy.mode)?);
        }
        if self.is_destructive_tool {
            assessment.findings.extend(sandbox.destructive_tool(&self.call.tool, self.policy.mode)?);
        }
        let history = self.history(sandbox, records, &assessment);
        let history = self.unless_unreadable(history).unwrap_or(NO_HISTORY);
        if let Some(cause) = self.fault {
            assessment.findings.push(sandbox.finding_for(&Circumstance::UnreadableState(cause))?);
        }

        let mut decision = sandbox.decide(&assessment, self.policy, &history)?;
        // The prompt budget is read only for a call that it could let through. Unread, it quiets nothing.
        if decision.verdict == Verdict::Auth
            && !decision.objective
            && let Ok((recent, stands_refused)) = records.prompts(sandbox, &assessment)
            && sandbox.is_quieted(assessment.action_type, &recent, stands_refused)?
        {
            decision = sandbox.decide(&assessment, self.policy, &History { quieted: true, ..history.clone() })?;
        }
        Ok(Ruled { assessment, decision, surprise: history.surprise, remarks })
    }

    /// An elevation is for one type of action, which only an assessment tells.
    fn assess(&mut self, sandbox: &mut Sandbox, records: &mut impl Records) -> Result<Assessment> {
        let Self { call, place, policy, plugins, .. } = *self;
        let with_effects = self.always_scores || !plugins.is_empty();
        let mut under = |elevations: &[String]| sandbox.assess(call, place, policy, elevations, with_effects);
        let assessment = under(&[])?;
        if policy.role.is_none() || assessment.findings.is_empty() {
            return Ok(assessment);
        }
        let elevations = self.unless_unreadable(records.elevations(assessment.action_type)).unwrap_or_default();
        if elevations.is_empty() { Ok(assessment) } else { under(&elevations) }
    }

    fn history(&self, sandbox: &mut Sandbox, records: &mut impl Records, assessment: &Assessment) -> Result<History> {
        let taint = assessment.egress.as_ref().map(|egress| records.taint(egress)).transpose()?;
        let mut history = History { taint, ..NO_HISTORY };
        if !self.always_scores {
            if !assessment.needs_surprise {
                return Ok(history);
            }
            history.surprise = records.surprise_ceiling(sandbox, &assessment.observation)?;
            if history.surprise.is_some() && sandbox.decide(assessment, self.policy, &history)?.verdict == Verdict::Pass
            {
                return Ok(history);
            }
        }
        Ok(History { surprise: Some(records.surprise(sandbox, &assessment.observation)?), ..history })
    }

    fn unless_unreadable<T>(&mut self, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.fault = Some(describe(&error))).ok()
    }
}
