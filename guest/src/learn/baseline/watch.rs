//! What a long-lived process keeps beside a baseline: the forest, the drift detector and the monitor.

use super::drift::{self, Detector};
use super::forest::Forest;
use super::history::KEPT;
use super::{Baseline, Changes, Stored, Surprise};
use crate::learn::classify::Features;
use crate::model::action::Observation;
pub use crate::types::exported::baselines::{Lesson, Monitor, Note, NoteKind};

const MONITOR_EVERY: u64 = 50;

#[derive(Default)]
pub struct Watched {
    baseline: Baseline,
    forest: Forest,
    detector: Detector,
    /// Oldest first.
    beliefs: Vec<f64>,
    is_flagged: bool,
    /// Since the last lesson was taken, each with its score by the forest.
    unsaved: Vec<(Observation, Option<f64>)>,
    notes: Vec<Note>,
    needs_refresh: bool,
}

impl Watched {
    /// Takes over rows that others may have added to, and learns what is unsaved on top of them.
    /// If they took some away, the models forget too.
    pub fn load(&mut self, stored: Stored, monitor: Monitor) {
        let total = self.baseline.total();
        (self.baseline, self.beliefs, self.is_flagged) = (Baseline::load(stored), monitor.beliefs, monitor.is_flagged);
        for (observation, hst) in &self.unsaved {
            if observation.only_shapes {
                self.baseline.shapes.observe_all(&observation.shapes);
            } else {
                self.baseline.observe(&observation.into(), *hst);
            }
        }
        std::mem::take(&mut self.notes).into_iter().for_each(|note| self.note(note.kind, note.value));
        if self.baseline.total() < total {
            (self.forest, self.detector, self.needs_refresh) = Default::default();
        }
    }

    pub fn surprise(&mut self, features: &Features) -> Surprise {
        self.baseline.surprise(features, self.forest.score(features))
    }

    pub fn observe(&mut self, observation: Observation) {
        if observation.only_shapes {
            self.baseline.shapes.observe_all(&observation.shapes);
            return self.unsaved.push((observation, None));
        }
        let features = &Features::from(&observation);
        let hst = self.forest.score(features);
        let belief = 1.0 - self.baseline.surprise(features, hst).value;
        self.baseline.observe(features, hst);
        self.forest.learn(features);
        self.needs_refresh |= self.detector.add(self.baseline.novelty(features));
        self.note(NoteKind::Belief, belief);
        if self.baseline.total().is_multiple_of(MONITOR_EVERY) {
            self.monitor();
        }
        self.unsaved.push((observation, hst));
    }

    pub fn take_lesson(&mut self) -> Lesson {
        self.unsaved.clear();
        let (changes, notes) = (self.baseline.take_changes(), std::mem::take(&mut self.notes));
        Lesson { changes, notes, refresh: self.needs_refresh.then(|| self.refresh()) }
    }

    fn note(&mut self, kind: NoteKind, value: f64) {
        self.notes.push(Note { kind, value });
        match kind {
            NoteKind::Belief => self.beliefs.push(value),
            NoteKind::Flag | NoteKind::Clear => self.is_flagged = kind == NoteKind::Flag,
            NoteKind::Review => {}
        }
        self.beliefs.drain(..self.beliefs.len().saturating_sub(KEPT));
    }

    /// Looks for a baseline that has come to believe only itself.
    fn monitor(&mut self) {
        let found = drift::entrenchment(&self.beliefs);
        let is_second_flag = self.is_flagged && found.is_entrenched;
        self.note(if found.is_entrenched { NoteKind::Flag } else { NoteKind::Clear }, found.slope);
        if is_second_flag && !found.beliefs_are_high {
            self.note(NoteKind::Review, found.slope);
        }
        self.needs_refresh |= is_second_flag && found.beliefs_are_high;
    }

    fn refresh(&mut self) -> Changes {
        *self = Self { baseline: std::mem::take(&mut self.baseline), ..Self::default() };
        self.baseline.refresh();
        Changes { volume: self.baseline.volume, ..self.baseline.take_changes() }
    }
}
