//! From raw components to one surprise.

use super::counts::{self, FAMILIAR_AT};
use super::history::COMPONENTS;
use super::{Baseline, Component, Step, Surprise};
use crate::types::exported::baselines::Part;
use crate::types::names::WARM_AT;

const UNCLASSIFIED_BONUS: f64 = 0.2;
const PRIOR_WITHOUT_PEERS: f64 = 0.5;
/// Three deviations from the mean volume.
const OUTSIZED: f64 = 0.5;

impl Baseline {
    pub(super) fn score(&self, step: &Step, hst: Option<f64>) -> Surprise {
        let parts: Vec<Part> = COMPONENTS
            .into_iter()
            .zip(self.components(step, hst))
            .filter_map(|(component, raw)| {
                Some(Part { component, raw: raw?, calibrated: self.history.calibrate(component, raw?) })
            })
            .collect();
        let bonus = if step.classes.unclassified { UNCLASSIFIED_BONUS } else { 0.0 };
        let mean = parts.iter().map(|part| part.calibrated).sum::<f64>() / parts.len() as f64;
        let own = (mean + bonus).clamp(0.0, 1.0);

        let total = self.total();
        let peer_prior = self.peer_prior(step);
        let warm = total >= WARM_AT;
        let value = if warm {
            own
        } else {
            let weight = total as f64 / WARM_AT as f64;
            (weight * own + (1.0 - weight) * peer_prior.unwrap_or(PRIOR_WITHOUT_PEERS)).clamp(0.0, 1.0)
        };
        let least_familiar = self.counts.novelty(step).1.map(|id| self.counts.key(id).to_owned());
        let is_outsized = parts.iter().any(|part| part.component == Component::VolumeZ && part.raw >= OUTSIZED);
        let is_routine = warm && !is_outsized && !self.counts.has_new_key(step);
        Surprise { value, parts, bonus, own, total, warm, peer_prior, least_familiar, is_routine }
    }

    fn peer_prior(&self, step: &Step) -> Option<f64> {
        let peers = self.peers.as_ref()?;
        let mut prior: f64 = 0.0;
        step.each_key(|id| prior = prior.max(counts::novelty(peers.count_of(self.counts.key(id)), FAMILIAR_AT)));
        Some(prior)
    }
}
