//! What is normal for an entity: learning it, and scoring an action against it.

mod batch;
mod counts;
pub mod drift;
pub mod forest;
mod history;
mod memory;
mod profile;
mod shapes;
mod surprise;
mod transitions;
mod volume;
pub mod watch;

pub use batch::{BatchWriter, pack};
use counts::{Counts, KeyId};
use history::History;
pub use memory::Memory;
pub use profile::describe;
use shapes::Shapes;
use transitions::Transitions;
pub use volume::combine as combine_volumes;

use crate::learn::classify::Features;
use crate::model::action::{Algebra, BlastRadius, Capability, DestinationClass, TargetClass};
pub use crate::types::exported::baselines::{Changes, Component, Count, Stored, Surprise, Volume};
use crate::types::names::WARM_AT;

/// This many later observations push a score out of the history. `surprisal` abstains the
/// most: once at the start, and once for each state.
const HISTORY_HORIZON: u64 = (history::KEPT + 1 + transitions::KNOWN_STATES + 1) as u64;

/// One entity's baseline.
#[derive(Default)]
pub struct Baseline {
    counts: Counts,
    volume: Option<Volume>,
    transitions: Transitions,
    history: History,
    shapes: Shapes,
    /// The summed counts of other entities with the same role.
    peers: Option<Counts>,
    /// Since it was loaded.
    observed: u64,
    /// Observations that are certain to come before anything is stored.
    expected: u64,
}

/// The classes of an action that the counts and the chain look at.
#[derive(Clone, Copy)]
struct Classes {
    capability: Capability,
    target: TargetClass,
    destination: DestinationClass,
    blast: BlastRadius,
    unclassified: bool,
}

/// An action with its keys looked up in one baseline.
struct Step {
    classes: Classes,
    /// The keys of the tool, the target and the destination.
    keys: [Option<KeyId>; 3],
    volume: f64,
}

impl Baseline {
    pub fn load(stored: Stored) -> Self {
        Self {
            counts: Counts::load(stored.counts, stored.counts_left_out as usize, stored.volume.is_some()),
            volume: stored.volume,
            transitions: Transitions::load(&stored.transitions, &stored.chain),
            history: History::load(stored.history),
            shapes: Shapes::default(),
            peers: (!stored.peers.is_empty()).then(|| Counts::load(stored.peers, 0, false)),
            observed: 0,
            expected: 0,
        }
    }

    /// Learns an allowed action. `hst` is its score by a warm forest, if this process keeps one.
    pub fn observe(&mut self, features: &Features, hst: Option<f64>) {
        let step = self.step(features);
        self.fold(&step, hst);
        self.shapes.observe_all(features.shapes);
    }

    pub fn surprise(&mut self, features: &Features, hst: Option<f64>) -> Surprise {
        let step = self.step(features);
        self.score(&step, hst)
    }

    pub fn novelty(&mut self, features: &Features) -> f64 {
        let step = self.step(features);
        self.counts.novelty(&step).0
    }

    pub fn total(&self) -> u64 {
        self.counts.total()
    }

    /// What was learned since the last call, or since loading.
    pub fn take_changes(&mut self) -> Changes {
        let observed = std::mem::take(&mut self.observed);
        Changes {
            observed,
            total: self.total(),
            warm: self.total() >= WARM_AT,
            counts: self.counts.take_changes(),
            volume: self.volume.filter(|_| observed > 0),
            transitions: self.transitions.take_changes(),
            chain: self.transitions.chain(),
            history: self.history.take_changes(),
            history_limit: history::KEPT as u32,
            shapes: self.shapes.take_changes(),
        }
    }

    /// Forgets half of every count, and all sequence and history. The caller deletes
    /// the stored transitions, state and history before it writes the changes.
    pub fn refresh(&mut self) {
        self.counts.halve();
        self.volume = self.volume.map(|volume| Volume { count: volume.count / 2, m2: 0.0, ewma_var: 0.0, ..volume });
        self.transitions = Transitions::default();
        self.history = History::default();
    }

    /// The one place where an action is counted.
    fn fold(&mut self, step: &Step, hst: Option<f64>) {
        self.expected = self.expected.saturating_sub(1);
        if self.expected < HISTORY_HORIZON {
            self.history.push(self.components(step, hst));
        }
        self.counts.observe(step);
        self.volume = Some(volume::observe(self.volume, step.volume));
        self.transitions.observe(step.classes);
        self.observed += 1;
    }

    /// The raw value of each [`Component`] that does not abstain.
    fn components(&self, step: &Step, hst: Option<f64>) -> [Option<f64>; 4] {
        [
            Some(self.counts.novelty(step).0),
            hst,
            self.transitions.surprisal(step.classes),
            self.volume.and_then(|volume| volume::z_score(&volume, step.volume)),
        ]
    }

    fn step(&mut self, features: &Features) -> Step {
        self.counts.forget_unlearned();
        Step {
            classes: Classes::of(&features.algebra),
            keys: features.open_keys().map(|key| Some(self.counts.id(key?))),
            volume: features.volume as f64,
        }
    }
}

impl Classes {
    fn of(algebra: &Algebra) -> Self {
        Self {
            capability: algebra.capability,
            target: algebra.target_class,
            destination: algebra.destination_class,
            blast: algebra.blast_radius,
            unclassified: algebra.is_unclassified(),
        }
    }
}

impl<'a> Features<'a> {
    /// Every feature key, in order.
    pub fn keys(&self) -> Vec<String> {
        let of_classes = counts::class_ids(Classes::of(&self.algebra)).map(counts::class_key);
        of_classes.into_iter().chain(self.open_keys().into_iter().flatten().map(str::to_owned)).collect()
    }

    /// The action's place in the chain of transitions.
    pub fn state(&self) -> String {
        transitions::state_name(self.algebra.capability, self.algebra.target_class)
    }

    /// The keys whose values are not from a fixed set.
    fn open_keys(&self) -> [Option<&'a str>; 3] {
        [Some(self.tool_key), self.target_key, self.destination_key]
    }
}
