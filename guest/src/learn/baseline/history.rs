//! The newest raw scores of each component, which calibrate the next.

use std::collections::VecDeque;

use super::Component;
use crate::types::exported::baselines::{History as Stored, Score};

pub const KEPT: usize = 500;
const FEWEST_TO_CALIBRATE: usize = 20;

pub const COMPONENTS: [Component; 4] = [Component::Novelty, Component::Hst, Component::Surprisal, Component::VolumeZ];

#[derive(Default)]
pub struct History {
    /// By component, oldest first: the observation that gave a value, and the value.
    values: [VecDeque<(u64, f64)>; 4],
    /// Observations are numbered from 1. Loaded values have 0.
    newest: u64,
    newest_stored: u64,
}

impl History {
    pub fn load(stored: Stored) -> Self {
        let values = [stored.novelty, stored.hst, stored.surprisal, stored.volume_z]
            .map(|values| values[values.len().saturating_sub(KEPT)..].iter().map(|&value| (0, value)).collect());
        Self { values, newest: 0, newest_stored: 0 }
    }

    pub fn push(&mut self, components: [Option<f64>; 4]) {
        self.newest += 1;
        for (values, value) in self.values.iter_mut().zip(components) {
            if let Some(value) = value {
                if values.len() == KEPT {
                    values.pop_front();
                }
                values.push_back((self.newest, value));
            }
        }
    }

    /// `raw`, scaled by its rank among the kept values.
    pub fn calibrate(&self, component: Component, raw: f64) -> f64 {
        let values = &self.values[component as usize];
        if values.len() < FEWEST_TO_CALIBRATE || raw == 0.0 {
            return raw;
        }
        let half_ranks: u32 = values.iter().map(|&(_, value)| u32::from(value < raw) + u32::from(value <= raw)).sum();
        raw * (f64::from(half_ranks) / 2.0 / values.len() as f64)
    }

    /// The new values that are still kept, in the order in which they arose.
    pub fn take_changes(&mut self) -> Vec<Score> {
        let stored = std::mem::replace(&mut self.newest_stored, self.newest);
        let mut new = Vec::new();
        for (component, values) in COMPONENTS.into_iter().zip(&self.values) {
            let values = values.iter().rev().take_while(|(observation, _)| *observation > stored);
            new.extend(values.map(|&(observation, value)| (observation, Score { component, value })));
        }
        new.sort_by_key(|&(observation, _)| observation);
        new.into_iter().map(|(_, score)| score).collect()
    }
}
