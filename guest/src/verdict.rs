//! The terms in which a call is judged.

pub use crate::bindings::imported::verdicts::{Mode, Risk, Verdict, Weights};
use crate::names::named;

/// Why a call did not simply pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    LethalTrifecta,
    UnusualForDeployment,
    UnusualForWorkflow,
    ConfidentialitySensitiveDestination,
    IrreversibleHighBlast,
    UnclassifiedAction,
}

named!(Reason {
    LethalTrifecta = "lethal_trifecta",
    UnusualForDeployment = "unusual_for_deployment",
    UnusualForWorkflow = "unusual_for_workflow",
    ConfidentialitySensitiveDestination = "confidentiality_sensitive_destination",
    IrreversibleHighBlast = "irreversible_high_blast",
    UnclassifiedAction = "unclassified_action",
});
named!(Verdict { Pass = "PASS", Auth = "AUTH", Block = "BLOCK" });
named!(Risk { Low = "low", Medium = "medium", High = "high", Critical = "critical" });
named!(Mode { Light = "light", Balanced = "balanced", Strict = "strict", Paranoid = "paranoid" });

impl Mode {
    /// The weights that apply while the policy sets none.
    pub fn preset(self) -> Weights {
        let (care, interruption_tolerance) = match self {
            Self::Light => (0.2, 0.1),
            Self::Balanced => (0.5, 0.5),
            Self::Strict => (0.7, 0.7),
            Self::Paranoid => (0.9, 0.9),
        };
        Weights { confidentiality: care, reversibility: care, interruption_tolerance, blast_radius: care }
    }
}
