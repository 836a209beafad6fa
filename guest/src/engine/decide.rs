//! From the basis of a verdict, and a policy, to the verdict.

use crate::engine::basis::Basis;
use crate::learn::step_up::Stakes;
use crate::model::action::{ActionType, Algebra, Observation, Provenance, Reversibility};
use crate::model::verdict::{
    Mode,
    Reason::{self, *},
    Risk, Verdict,
};
use crate::rules::settled::{Question, Sieve};
use crate::rules::{Finding, Policy, session};
pub use crate::types::exported::decisions::{Decision, Taint, Tier};
use crate::types::imported::settings::Enforcement;
use crate::types::names::Named;

/// The only codes that the enforcement dial can soften.
const SOFT: &[Reason] = &[
    UnusualForWorkflow,
    UnusualForDeployment,
    UnclassifiedAction,
    UnfamiliarOperation,
    SubjectiveBlockClamped,
    SensitivePathAccess,
    BulkOperation,
    RoleOutOfScope,
];
/// The objections that no objective rule makes.
const SUBJECTIVE: &[Reason] = &[AnomalousTokenPattern, OversizedEncodedBlob, UnfamiliarOperation];
/// An earlier approval never stands in for these.
const ALWAYS_FRESH: &[Reason] = &[
    RoleOutOfScope,
    EncodedExfiltration,
    OpaqueCommand,
    ProtectedPathBlocked,
    DestructiveCommand,
    BulkOperation,
    IrreversibleHighBlast,
    CorrelatedDestructiveFlow,
    PluginObjection,
    RuleError,
    ToolSchemaChanged,
];

/// Verifiers call this too, on the basis that was stored.
pub fn decide(basis: &Basis, policy: &Policy) -> Decision {
    let &Basis { action_type, algebra, reversibility, ref egress, ref taint, surprise, quieted, .. } = basis;
    let mut found: Vec<Finding> = basis.objections.iter().filter_map(|objection| objection.finding(policy)).collect();
    for (rule, place) in &basis.places {
        found.iter_mut().filter(|finding| finding.rule == *rule).for_each(|finding| finding.why.extend([" ", place]));
    }
    let mut sieve = Sieve::new(policy, &basis.waivers, &basis.clearances);
    let unless_settled = |finding: Finding| match basis.questions.iter().find(|it| it.rule == finding.rule) {
        Some(Question { rule, kind, scopes }) => sieve.unless_cleared(finding, rule, *kind, scopes.iter().map(Some)),
        None => sieve.unless_allowed(finding),
    };
    let mut findings: Vec<Finding> = found.into_iter().filter_map(unless_settled).collect();
    let can_leave = egress.as_ref().is_some_and(|it| !it.destinations.is_empty());
    let mut objective = findings.iter().any(|finding| !finding.has_code(SUBJECTIVE));

    let saw_untrusted = can_leave && basis.may_leak && taint.as_ref().is_some_and(|taint| taint.saw_untrusted);
    let quieted = quieted || (basis.is_routine && policy.mode < Mode::Paranoid);
    let stakes = stakes(algebra, reversibility, policy, saw_untrusted, quieted);
    if let Some(step_up) = stakes.step_up(surprise) {
        // In the strict modes the trifecta is a rule, which holds whatever else was found.
        let is_rule = policy.mode >= Mode::Strict && step_up.reasons.contains(&LethalTrifecta);
        if is_rule || !objective {
            findings.extend(step_up.reasons.iter().filter_map(|&reason| {
                let (why, instead) = explain(reason, basis.least_familiar.as_deref());
                let rule = reason.name().replace('_', "-");
                let (verdict, risk, code) = (step_up.verdict, step_up.risk, reason.name().to_owned());
                sieve.unless_allowed(Finding { rule, verdict, risk, code, why, instead: instead.to_owned() })
            }));
        }
        objective |= is_rule && findings.iter().any(|finding| finding.has_code(&[LethalTrifecta]));
    }
    let objections =
        egress.as_ref().map(|egress| session::judge(egress, taint.as_ref(), policy, &mut sieve)).unwrap_or_default();
    objective |= !objections.is_empty();
    findings.extend(objections);

    findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
    let verdict = findings.first().map_or(Verdict::Pass, |finding| finding.verdict);
    let risk = findings.iter().map(|finding| finding.risk).max().unwrap_or(Risk::Low);
    let mut codes: Vec<String> = Vec::new();
    for finding in &findings {
        if !codes.contains(&finding.code) {
            codes.push(finding.code.clone());
        }
    }
    let has_any = |codes| findings.iter().any(|finding| finding.has_code(codes));
    let is_softened =
        policy.enforcement != Enforcement::Enforce && findings.iter().all(|finding| finding.has_code(SOFT));
    let is_tainted =
        taint.as_ref().is_some_and(|taint| taint.saw_secret || taint.withheld_secret || taint.carries_secret);
    Decision {
        verdict,
        acted: if is_softened { Verdict::Pass } else { verdict },
        risk,
        codes,
        objective,
        tier: tier(risk, &findings),
        may_remember: verdict == Verdict::Auth
            && policy.approval_memory_seconds > 0
            && action_type != ActionType::FileDelete
            && risk != Risk::Critical
            && !is_tainted
            && !has_any(ALWAYS_FRESH),
        findings,
        clearances: sieve.clearances,
        allowances: sieve.allowances,
    }
}

/// Whether the greatest surprise would stop a call that breaks no rule.
pub fn surprise_matters(observation: &Observation, policy: &Policy) -> bool {
    stakes(observation.algebra, observation.reversibility, policy, false, false).step_up(1.0).is_some()
}

/// An observation always counts as untrusted, as a trace row does. A verdict goes by what the session has read.
fn stakes(
    algebra: Algebra,
    reversibility: Reversibility,
    policy: &Policy,
    saw_untrusted: bool,
    quieted: bool,
) -> Stakes {
    let provenance = if saw_untrusted { Provenance::UntrustedData } else { Provenance::Unknown };
    Stakes {
        mode: policy.mode,
        weights: policy.weights,
        algebra: Algebra { provenance, ..algebra },
        reversibility,
        quieted,
    }
}

fn tier(risk: Risk, findings: &[Finding]) -> Tier {
    let by_risk = match risk {
        Risk::Low => Tier::SoftConfirm,
        Risk::Medium => Tier::LocalAuth,
        Risk::High | Risk::Critical => Tier::TwoFactor,
    };
    let by_code = findings.iter().map(|finding| match Reason::parse(&finding.code) {
        Some(RoleOutOfScope) => Tier::RoleElevation,
        Some(PolicySourceSensitive | SensitiveSecretAccess | OpaqueCommand | EncodedExfiltration) => Tier::TwoFactor,
        Some(UnknownExternalDestination | SensitivePathAccess | BulkOperation) => Tier::LocalAuth,
        _ => Tier::SoftConfirm,
    });
    by_code.fold(by_risk, Tier::max)
}

/// Why the subjective layer stepped up, and what to do about it.
fn explain(reason: Reason, least_familiar: Option<&str>) -> (String, &'static str) {
    const TEACH: &str = "Approve it, and it becomes familiar. `doberman memory seed` teaches routine work in advance.";
    let why = match reason {
        LethalTrifecta => {
            let why = "This sends something confidential off the machine, after the session has read outside text.";
            return (why.to_owned(), "Leave the confidential part out, or do it in a new session.");
        }
        UnusualForWorkflow => {
            let kind = match least_familiar.and_then(|key| key.split(':').next()) {
                Some("tool") => "This tool",
                Some("command") => "This program",
                Some("path_class") => "This kind of file, in this folder,",
                Some("destination") => "This destination",
                Some(_) => "This kind of action",
                None => "This step",
            };
            return (format!("{kind} is not yet familiar for this role."), TEACH);
        }
        UnusualForDeployment => "This call is unlike what usually happens in this repository.",
        ConfidentialitySensitiveDestination => {
            "This unfamiliar call may touch confidential data or an outside destination."
        }
        IrreversibleHighBlast => "This unfamiliar call is hard to undo, or touches many things.",
        _ => "Too little is known about this tool to tell what the call does.",
    };
    (why.to_owned(), TEACH)
}
