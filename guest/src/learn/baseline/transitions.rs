//! Which kind of action follows which.

use super::Classes;
use crate::Map;
use crate::model::action::{Capability, TargetClass};
use crate::types::exported::baselines::{Chain, Transition};
use crate::types::names::Named;

/// A capability and a target class or, from [`KNOWN_STATES`] up, a stored name that is neither.
type State = u16;

pub const KNOWN_STATES: usize = Capability::ALL.len() * TargetClass::ALL.len();
/// Stands for the state before the last in a first-order transition.
const NO_STATE: State = State::MAX;

#[derive(Default)]
pub struct Transitions {
    edges: Map<u64, Edge>,
    /// By state: the sum of the counts of its first-order rows, plus their number.
    weights: Vec<u64>,
    other_states: Vec<String>,
    last: Option<State>,
    previous: Option<State>,
}

#[derive(Default)]
struct Edge {
    count: u64,
    changed: bool,
}

impl Transitions {
    pub fn load(stored: &[Transition], chain: &Chain) -> Self {
        let mut loaded = Self::default();
        for Transition { from_state, to_state, count } in stored {
            let (before, from) = match from_state.split_once(':') {
                Some(("1", last)) => (NO_STATE, loaded.state(last)),
                Some(("2", both)) => match both.split_once('>') {
                    Some((previous, last)) => (loaded.state(previous), loaded.state(last)),
                    None => continue,
                },
                _ => continue,
            };
            let to = loaded.state(to_state);
            loaded.edges.insert(edge_key([before, from, to]), Edge { count: *count, changed: false });
            if before == NO_STATE {
                *loaded.weight(from) += count + 1;
            }
        }
        let mut state = |name: &Option<String>| name.as_deref().map(|name| loaded.state(name));
        (loaded.last, loaded.previous) = (state(&chain.last), state(&chain.previous));
        loaded
    }

    /// How unlikely `classes` is after the last action, eight bits being 1.
    pub fn surprisal(&self, classes: Classes) -> Option<f64> {
        let last = self.last?;
        let weight = self.weights.get(usize::from(last)).filter(|&&weight| weight > 0)?;
        let count = self.edges.get(&edge_key([NO_STATE, last, state_of(classes)])).map_or(0, |edge| edge.count);
        Some((-libm::log2((count + 1) as f64 / (weight + 1) as f64) / 8.0).min(1.0))
    }

    pub fn observe(&mut self, classes: Classes) {
        let state = state_of(classes);
        if let Some(last) = self.last {
            let is_new = self.add([NO_STATE, last, state]);
            *self.weight(last) += 1 + u64::from(is_new);
            if let Some(previous) = self.previous {
                self.add([previous, last, state]);
            }
        }
        self.previous = self.last.replace(state);
    }

    pub fn chain(&self) -> Chain {
        Chain { last: self.last.map(|state| self.name(state)), previous: self.previous.map(|state| self.name(state)) }
    }

    pub fn take_changes(&mut self) -> Vec<Transition> {
        let changed = self
            .edges
            .iter_mut()
            .filter_map(|(&key, edge)| std::mem::take(&mut edge.changed).then_some((key, edge.count)));
        let mut changed: Vec<(u64, u64)> = changed.collect();
        changed.sort_unstable();
        let row = |(key, count): (u64, u64)| {
            let [before, from, to] = [32, 16, 0].map(|shift| (key >> shift) as State);
            let from_state = match before {
                NO_STATE => format!("1:{}", self.name(from)),
                _ => format!("2:{}>{}", self.name(before), self.name(from)),
            };
            Transition { from_state, to_state: self.name(to), count }
        };
        changed.into_iter().map(row).collect()
    }

    /// Returns whether the transition is new.
    fn add(&mut self, states: [State; 3]) -> bool {
        let known = self.edges.len();
        let edge = self.edges.entry(edge_key(states)).or_default();
        edge.count += 1;
        edge.changed = true;
        self.edges.len() > known
    }

    fn weight(&mut self, state: State) -> &mut u64 {
        if self.weights.len() <= usize::from(state) {
            self.weights.resize(usize::from(state) + 1, 0);
        }
        &mut self.weights[usize::from(state)]
    }

    fn state(&mut self, name: &str) -> State {
        let known = name
            .split_once('|')
            .and_then(|(capability, target)| Some(number(Named::parse(capability)?, Named::parse(target)?)));
        known.unwrap_or_else(|| {
            let place = self.other_states.iter().position(|other| other == name).unwrap_or_else(|| {
                self.other_states.push(name.to_owned());
                self.other_states.len() - 1
            });
            (KNOWN_STATES + place) as State
        })
    }

    fn name(&self, state: State) -> String {
        let (state, targets) = (usize::from(state), TargetClass::ALL.len());
        match state.checked_sub(KNOWN_STATES) {
            Some(other) => self.other_states[other].clone(),
            None => state_name(Capability::ALL[state / targets], TargetClass::ALL[state % targets]),
        }
    }
}

pub fn state_name(capability: Capability, target: TargetClass) -> String {
    [capability.name(), "|", target.name()].concat()
}

fn state_of(classes: Classes) -> State {
    number(classes.capability, classes.target)
}

fn number(capability: Capability, target: TargetClass) -> State {
    capability as State * TargetClass::ALL.len() as State + target as State
}

fn edge_key([before, from, to]: [State; 3]) -> u64 {
    u64::from(before) << 32 | u64::from(from) << 16 | u64::from(to)
}
