//! What came of asking a person, for a caller that holds the call while it asks.

use anyhow::Result;

use super::{Guard, Next, Request, Ruling, usable};
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::Standing;
use crate::base::wit::verdicts::Verdict;
use crate::state::seals;
use crate::state::seals::decisions::Outcome;
use crate::state::store::approvals;
use crate::state::store::calls;
use crate::state::store::taint::{self, Stage};

/// What a person said to [`Next::Ask`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Run it, once.
    Yes,
    /// They refused, or the question was withdrawn.
    No,
    /// Nobody answered in time.
    Timeout,
}

impl Guard {
    /// Records the answer to a call that was `asked` about, and returns whether it may run.
    ///
    /// After a yes the call is judged again, since the policy or the session may have changed while
    /// the person thought. An approval covers only the reasons that were shown.
    pub fn answer(&mut self, request: Request, asked: &Ruling, answer: Answer) -> Result<bool> {
        self.reopen_if_replaced()?;
        let (keyed, now) = (self.keyed(request)?, Stamp::now());
        let (again, record) = self.judge_keyed(&keyed, (answer == Answer::Yes).then_some(&asked.action_id), now)?;
        let may_run = answer == Answer::Yes && asked.next == Next::Ask && asked.covers(&again);
        let (auth_result, auth_path) = match answer {
            Answer::Yes if may_run => ("soft_confirm", keyed.challenge_path()),
            Answer::Yes => ("blocked", "proxy_post_approval_gate"),
            Answer::No => ("denied", keyed.challenge_path()),
            Answer::Timeout => ("timeout", keyed.challenge_path()),
        };
        let outcome = Outcome {
            auth_result: Some(auth_result),
            auth_path: Some(auth_path),
            human_confirmed: Some(may_run),
            elevation_id: None,
        };
        let sandbox = &mut self.judge.sandbox;
        let recorded = usable(&mut self.store).and_then(|store| {
            store.write(|db| {
                let Some(call) = calls::find(db, &keyed.key)?.filter(|call| call.state == Standing::Asked) else {
                    return Ok(None);
                };
                calls::set_state(db, call.id, if may_run { Standing::Approved } else { Standing::Refused })?;
                if may_run {
                    taint::advance_clearances(db, keyed.scope(), keyed.key.action, Stage::Approved)?;
                }
                call.decision
                    .map(|id| seals::decisions::set_outcome(db, sandbox, &record.anchor, id, outcome))
                    .transpose()
            })
        });
        // As with any row, failing to write it changes no verdict. The call then stands as asked.
        recorded.and_then(|head| self.anchor_if_due(head)).ok();
        Ok(may_run)
    }

    /// Judges again a call that was `allowed` and has not ended, and records nothing.
    pub(crate) fn still_covers(&mut self, request: Request, allowed: &Ruling) -> Result<bool> {
        self.reopen_if_replaced()?;
        let keyed = self.keyed(request)?;
        Ok(allowed.covers(&self.judge_keyed(&keyed, None, Stamp::now())?.0))
    }

    /// Turns a question that nobody has answered into a refusal with a code, which can be answered later.
    pub(crate) fn offer_code(&mut self, request: Request, asked: &mut Ruling) -> Result<()> {
        asked.next = Next::Refuse { code: None };
        let keyed = self.keyed(request)?;
        let (subject, question) = (keyed.subject(&self.judge.key, asked), keyed.question(asked));
        let code = usable(&mut self.store)?.write(|db| {
            let decision = calls::find(db, &keyed.key)?.and_then(|call| call.decision);
            decision.map(|decision| approvals::request(db, &subject, decision, &question, Stamp::now())).transpose()
        })?;
        asked.next = Next::Refuse { code };
        Ok(())
    }
}

impl Ruling {
    fn covers(&self, again: &Ruling) -> bool {
        let (shown, decision) = (self, &again.decision);
        decision.acted != Verdict::Block
            && again.assessment.identity == shown.assessment.identity
            && (!decision.objective || decision.findings.iter().all(|it| shown.decision.findings.contains(it)))
    }
}
