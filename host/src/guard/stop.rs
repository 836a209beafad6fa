//! Keeping what a person needs in order to approve or allow a call that was stopped.

use anyhow::{Result, ensure};

use super::judge::Judge;
use super::{Keyed, Ruling};
use crate::agents;
use crate::base::terms::Terms;
use crate::base::wit::verdicts::Verdict;
use crate::state::stops::Stop;

/// A larger call is not read a second time.
const LARGEST_ARGUMENTS: usize = 1 << 20;

impl Judge {
    /// Returns whether `doberman allow` can let the call pass.
    pub fn keep_stop(&mut self, keyed: &Keyed, ruling: &Ruling) -> Result<bool> {
        let call = &keyed.for_guest.call;
        ensure!(call.arguments.len() <= LARGEST_ARGUMENTS, "the call is too large to keep");
        let findings = &ruling.decision.findings;
        let is_fault = findings.iter().any(|finding| finding.code == "rule_error");
        let rules = findings.iter().map(|finding| &finding.rule).chain(&ruling.masked);
        let rules: Vec<String> = rules.filter(|_| !is_fault).cloned().collect();
        let place = self.place.get_or_insert_with(|| agents::place(&self.repository));
        let allowances = self.sandbox.narrowest_allowances(call, place, &ruling.policy.policy, &rules)?;
        let stop = Stop {
            cwd: keyed.request.call.cwd.clone(),
            text: (ruling.verdict() == Verdict::Auth).then(|| self.sandbox.show(call)).transpose()?,
            allowances: allowances.iter().map(Terms::of).collect(),
        };
        stop.save(&ruling.action_id)?;
        Ok(!allowances.is_empty())
    }
}
