//! From an assessment and the session's history to a verdict.

use crate::engine::assess::Assessment;
use crate::learn::baseline::Surprise;
use crate::learn::step_up::Stakes;
use crate::model::action::{ActionType, Algebra, Observation, Provenance};
use crate::model::verdict::{
    Mode,
    Reason::{self, *},
    Risk, Verdict,
};
use crate::rules::{Finding, Policy, session};
pub use crate::types::exported::decisions::{Decision, Taint, Tier};
use crate::types::imported::settings::Enforcement;
use crate::types::names::Named;

/// The only codes that the enforcement dial can soften.
const SOFT: &[Reason] = &[
    UnusualForWorkflow,
    UnusualForDeployment,
    UnclassifiedAction,
    SubjectiveBlockClamped,
    SensitivePathAccess,
    BulkOperation,
    RoleOutOfScope,
];
const DETECTORS: &[Reason] = &[AnomalousTokenPattern, OversizedEncodedBlob];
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

/// What earlier calls have left.
#[derive(Clone, Default)]
pub struct History {
    /// None, where it was needed, means that it could not be read.
    pub taint: Option<Taint>,
    /// None, where it was needed, counts as 1.
    pub surprise: Option<Surprise>,
    /// The prompt budget lets a step-up through.
    pub quieted: bool,
}

pub fn decide(assessment: &Assessment, policy: &Policy, history: &History) -> Decision {
    let &Assessment { ref observation, ref egress, action_type, needs_surprise, .. } = assessment;
    let mut findings = assessment.findings.clone();
    let taint = history.taint.as_ref().filter(|_| egress.as_ref().is_some_and(|it| !it.destinations.is_empty()));
    let mut objective = findings.iter().any(|finding| !finding.has_code(DETECTORS));

    let stakes = stakes(observation, policy, taint.is_some_and(|taint| taint.saw_untrusted), history.quieted);
    let surprise = history.surprise.as_ref().map_or(if needs_surprise { 1.0 } else { 0.0 }, |surprise| surprise.value);
    if let Some(step_up) = stakes.step_up(surprise) {
        // In the strict modes the trifecta is a rule, which holds whatever else was found.
        let is_rule = policy.mode >= Mode::Strict && step_up.reasons.contains(&LethalTrifecta);
        if is_rule || !objective {
            let least_familiar = history.surprise.as_ref().and_then(|surprise| surprise.least_familiar.as_deref());
            findings.extend(step_up.reasons.iter().map(|&reason| {
                let (why, instead) = explain(reason, least_familiar);
                let rule = reason.name().replace('_', "-");
                let (verdict, risk, code) = (step_up.verdict, step_up.risk, reason.name().to_owned());
                Finding { rule, verdict, risk, code, why, instead: instead.to_owned() }
            }));
        }
        objective |= is_rule;
    }
    let session::Objections { findings: objections, clearances } =
        egress.as_ref().map(|egress| session::judge(egress, history.taint.as_ref(), policy)).unwrap_or_default();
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
        history.taint.as_ref().is_some_and(|taint| taint.saw_secret || taint.withheld_secret || taint.carries_secret);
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
        clearances,
    }
}

/// Whether the greatest surprise would stop a call that breaks no rule.
pub fn surprise_matters(observation: &Observation, policy: &Policy) -> bool {
    stakes(observation, policy, false, false).step_up(1.0).is_some()
}

/// An observation always counts as untrusted, as a trace row does. A verdict goes by what the session has read.
fn stakes(observation: &Observation, policy: &Policy, saw_untrusted: bool, quieted: bool) -> Stakes {
    let provenance = if saw_untrusted { Provenance::UntrustedData } else { Provenance::Unknown };
    Stakes {
        mode: policy.mode,
        weights: policy.weights,
        algebra: Algebra { provenance, ..observation.algebra },
        reversibility: observation.reversibility,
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
