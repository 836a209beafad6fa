//! Findings that a person has settled: for good by an allowance, or for a session by an approval.

use serde::{Deserialize, Serialize};

use super::scopes::ScopeKind;
use super::{Finding, Policy};
use crate::model::verdict::{Reason, Verdict};

/// Allowances that, together, lift a rule for one call.
#[derive(Serialize, Deserialize)]
pub struct Waiver {
    pub rule: String,
    /// Their ids.
    pub allowances: Vec<String>,
}

/// A rule that only asks whether the session may work in some scopes.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub rule: String,
    pub kind: ScopeKind,
    /// Fingerprints.
    pub scopes: Vec<String>,
}

/// Sifts one call's findings.
pub struct Sieve<'a> {
    policy: &'a Policy,
    waivers: &'a [Waiver],
    /// Those of the session's calls that were approved.
    given: &'a [String],
    /// What an approval of this call would settle: a rule and a scope each.
    pub clearances: Vec<String>,
    /// The ids of those that have lifted a finding.
    pub allowances: Vec<String>,
}

impl<'a> Sieve<'a> {
    pub fn new(policy: &'a Policy, waivers: &'a [Waiver], given: &'a [String]) -> Self {
        Self { policy, waivers, given, clearances: Vec::new(), allowances: Vec::new() }
    }

    /// A fault is never lifted, since nothing is known of what it hides.
    pub fn unless_allowed(&mut self, finding: Finding) -> Option<Finding> {
        let is_in_force =
            |id: &String| self.policy.allowances.iter().any(|it| it.id == *id && it.may_lift(&finding.rule));
        let waiver = self.waivers.iter().find(|it| it.rule == finding.rule && it.allowances.iter().all(is_in_force));
        let Some(waiver) = waiver.filter(|_| !finding.has_code(&[Reason::RuleError])) else { return Some(finding) };
        self.allowances.extend_from_slice(&waiver.allowances);
        None
    }

    /// Also none if an approval under the rule `cleared_by` holds for each of the `scopes`. No approval clears a
    /// block, or a scope that is not known.
    pub fn unless_cleared<'s>(
        &mut self,
        finding: Finding,
        cleared_by: &str,
        kind: ScopeKind,
        scopes: impl Iterator<Item = Option<&'s String>>,
    ) -> Option<Finding> {
        let asks = finding.verdict == Verdict::Auth;
        let open: Vec<Option<String>> = scopes
            .map(|scope| scope.filter(|_| asks).map(|scope| format!("{cleared_by} {scope}")))
            .filter(|clearance| clearance.as_ref().is_none_or(|it| !self.given.contains(it)))
            .collect();
        let mut finding = self.unless_allowed(Some(finding).filter(|_| !open.is_empty())?)?;
        if let Some(clearances) = open.into_iter().collect::<Option<Vec<_>>>() {
            if self.clearances.is_empty() {
                finding.why.push_str(&kind.promise());
            }
            self.clearances.extend(clearances);
        }
        Some(finding)
    }
}
