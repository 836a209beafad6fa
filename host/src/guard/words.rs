//! What an agent, or the person at its prompt, is told. Only a plugin can quote an argument.

use super::{Next, Ruling};
use crate::base::text::Plain;
use crate::base::wit::decisions::Finding;
use crate::base::wit::policies::Concern;
use crate::base::wit::verdicts::Verdict;

/// More reasons than this only bury the first.
const REASONS_GIVEN: usize = 3;

pub const HIDDEN_SECRET: &str =
    "Doberman removed a secret from this output. Do not write the placeholder back over the real value.";
pub const SHOWN_SECRET: &str = "Doberman: this output holds a secret. Do not repeat it, store it or send it anywhere.";

impl Ruling {
    /// A finding's explanation, with its plugin's own words. Show it; never store it.
    pub(crate) fn why(&self, finding: &Finding) -> String {
        match self.remarks.iter().find(|remark| remark.rule == finding.rule) {
            Some(remark) => format!("{} It says: \"{}\"", finding.why, remark.reason),
            None => finding.why.clone(),
        }
    }

    /// The verdict that is acted on.
    #[expect(clippy::misnamed_getters, reason = "the field of that name is the verdict before the dial")]
    pub fn verdict(&self) -> Verdict {
        self.decision.acted
    }

    /// Each reason not to pass, the strictest first.
    pub fn findings(&self) -> &[Finding] {
        &self.decision.findings
    }

    /// The `pv1:` id of the very policy that decided.
    pub fn policy_version(&self) -> &str {
        &self.policy.version
    }

    /// Why the call does not simply run, and what to do next. It is one line, and safe to print.
    pub fn reason(&self) -> String {
        let (decision, policy) = (&self.decision, &self.policy);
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
        decision.findings.iter().enumerate().filter(is_given).for_each(|(_, finding)| add(self.why(finding)));
        decision.findings.iter().take(1).for_each(|finding| add(finding.instead.clone()));
        let rules: Vec<&str> = decision.findings.iter().map(|finding| finding.rule.as_str()).collect();
        add(format!("{}: {}.", if rules.len() == 1 { "Rule" } else { "Rules" }, rules.join(", ")));
        for warning in policy.warnings.iter().filter(|warning| warning.concern == Concern::Damaged) {
            add(format!("Also: {}.", warning.message.trim_end_matches('.')));
        }
        self.warning.iter().for_each(|warning| add(format!("Also: {warning}.")));
        if let Next::Refuse { code: Some(code) } = &self.next {
            add(format!(
                "To allow it once, the user runs `doberman approve {code}` in their own terminal; then retry the call unchanged."
            ));
        }
        // One approval already ends a step-up for good.
        if self.is_allowable && decision.objective && !self.policy.policy.forbids_allowances {
            add(format!("If it is a false alarm, the user can end it with `doberman allow {:.12}`.", self.action_id));
        }
        format!(
            "{} (reasons: {}; action id: {})",
            Plain(&sentences.join(" ")),
            decision.codes.join(", "),
            self.action_id
        )
    }
}
