//! The subjective layer: whether an action that breaks no rule is unusual enough to ask about.

use crate::model::action::{ActionType, Algebra, BlastRadius, Provenance, Reversibility, TargetClass};
use crate::model::verdict::{Mode, Reason, Risk, Verdict, Weights};
pub use crate::types::exported::decisions::EarlierStepUp;

/// Everything about a step-up but the surprise.
#[derive(Clone, Copy)]
pub struct Stakes {
    pub mode: Mode,
    pub weights: Weights,
    pub algebra: Algebra,
    pub reversibility: Reversibility,
    /// See [`is_quieted`].
    pub quieted: bool,
}

#[derive(Debug, PartialEq)]
pub struct StepUp {
    pub verdict: Verdict,
    pub risk: Risk,
    pub reasons: Vec<Reason>,
}

/// The prompt budget: an approval quiets step-ups of its own action type, while no recent one went unapproved.
pub fn is_quieted(action_type: ActionType, recent: &[EarlierStepUp], stands_refused: bool) -> bool {
    !stands_refused
        && recent.iter().all(|earlier| earlier.approved)
        && recent.iter().any(|earlier| earlier.action_type == Some(action_type))
}

impl Stakes {
    /// Returns nothing if the action passes.
    pub fn step_up(&self, surprise: f64) -> Option<StepUp> {
        if self.is_trifecta() {
            let (verdict, risk) =
                if self.mode >= Mode::Strict { (Verdict::Block, Risk::Critical) } else { (Verdict::Auth, Risk::High) };
            return Some(StepUp { verdict, risk, reasons: vec![Reason::LethalTrifecta] });
        }
        if self.mode == Mode::Light || self.quieted || self.score(surprise) < self.threshold() {
            return None;
        }
        let mut reasons = if surprise >= self.care() {
            vec![Reason::UnusualForDeployment, Reason::UnusualForWorkflow]
        } else if self.confidentiality() >= self.care() {
            vec![Reason::ConfidentialitySensitiveDestination]
        } else {
            vec![Reason::IrreversibleHighBlast]
        };
        if self.algebra.is_unclassified() {
            reasons.push(Reason::UnclassifiedAction);
        }
        let risk = if self.sensitivity() >= 0.7 { Risk::High } else { Risk::Medium };
        Some(StepUp { verdict: Verdict::Auth, risk, reasons })
    }

    pub fn score(&self, surprise: f64) -> f64 {
        libm::pow((surprise * self.sensitivity()) * self.care(), 1.0 / 3.0)
    }

    pub fn threshold(&self) -> f64 {
        let base = match self.mode {
            Mode::Light => 1.1,
            Mode::Balanced => 0.7,
            Mode::Strict => 0.5,
            Mode::Paranoid => 0.3,
        };
        (base * (1.5 - self.weights.interruption_tolerance)).clamp(0.2, 1.1)
    }

    pub fn sensitivity(&self) -> f64 {
        let of_target: f64 = match self.algebra.target_class {
            TargetClass::Public => 0.1,
            TargetClass::Internal => 0.4,
            TargetClass::Unknown => 0.6,
            TargetClass::Sensitive => 0.7,
            TargetClass::Secret => 1.0,
        };
        if self.algebra.is_unclassified() { of_target.max(0.6) } else { of_target }
    }

    pub fn care(&self) -> f64 {
        let blast = match self.algebra.blast_radius {
            BlastRadius::Single => 0.0,
            BlastRadius::Few => 0.2,
            BlastRadius::Unknown => 0.4,
            BlastRadius::Many => 0.7,
            BlastRadius::Mass => 1.0,
        };
        self.confidentiality()
            .max(self.weights.reversibility * self.reversibility.irreversibility())
            .max(self.weights.blast_radius * blast)
    }

    fn confidentiality(&self) -> f64 {
        let Algebra { target_class, destination_class, .. } = self.algebra;
        let signal = if target_class.is_confidential() || destination_class.is_external() {
            1.0
        } else if target_class == TargetClass::Unknown {
            0.5
        } else {
            0.0
        };
        self.weights.confidentiality * signal
    }

    /// Private data, untrusted instructions and a way out, all at once.
    fn is_trifecta(&self) -> bool {
        self.algebra.target_class.is_confidential()
            && self.algebra.provenance >= Provenance::Mixed
            && self.algebra.destination_class.is_external()
    }
}
