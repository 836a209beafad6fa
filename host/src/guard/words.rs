//! What an agent, or the person at its prompt, is told. No argument is ever quoted.

use super::{Next, Ruling};
use crate::sandbox::wit::decisions::Finding;
use crate::sandbox::wit::policies::Concern;
use crate::sandbox::wit::verdicts::Verdict;
use crate::store::approvals::LIFETIME;

/// More reasons than this only bury the first.
const REASONS_GIVEN: usize = 3;

impl Ruling {
    /// Why the call does not simply run, and what to do next.
    pub fn reason(&self) -> String {
        let (decision, policy) = (&self.judgement.decision, &self.judgement.policy);
        let opening = match (&self.next, decision.acted) {
            (Next::Ask, _) => "Doberman asks:",
            (_, Verdict::Block) => "Doberman blocked this call.",
            _ => "Doberman needs a person to approve this call.",
        };
        let mut sentences = vec![opening.to_owned()];
        let mut add = |sentence: String| {
            sentences.extend(Some(sentence).filter(|new| !new.is_empty() && !sentences.contains(new)))
        };
        // Unreadable state must be named, however many rules also object.
        let is_given = |&(place, finding): &(usize, &Finding)| place < REASONS_GIVEN || finding.code == "rule_error";
        decision.findings.iter().enumerate().filter(is_given).for_each(|(_, finding)| add(finding.why.clone()));
        decision.findings.iter().take(1).for_each(|finding| add(finding.instead.clone()));
        for warning in policy.warnings.iter().filter(|warning| warning.concern == Concern::Damaged) {
            add(format!("Also: {}.", warning.message.trim_end_matches('.')));
        }
        self.warning.iter().for_each(|warning| add(format!("Also: {warning}.")));
        if let Next::Refuse { code: Some(code) } = &self.next {
            add(format!(
                "To allow it once, the user runs `doberman approve {code}` in their own terminal within {} minutes; \
                 then retry the call unchanged.",
                LIFETIME.as_mins()
            ));
        }
        format!("{} (reasons: {}; action id: {})", sentences.join(" "), decision.codes.join(", "), self.action_id)
    }
}
