//! What a long-lived process keeps beside a baseline: the forest, the drift detector and the monitor.

use super::drift::{self, Detector};
use super::forest::Forest;
use super::history::KEPT;
use super::{Baseline, Changes, Stored, Surprise};
pub use crate::bindings::exported::baselines::{Lesson, Monitor, Note, NoteKind};
use crate::classify::Features;

const MONITOR_EVERY: u64 = 50;

#[derive(Default)]
pub struct Watched {
    baseline: Baseline,
    forest: Forest,
    detector: Detector,
    /// Oldest first.
    beliefs: Vec<f64>,
    is_flagged: bool,
}

impl Watched {
    /// Takes over rows that others may have added to. If they took some away, the models forget too.
    pub fn load(&mut self, stored: Stored, monitor: Monitor) {
        let baseline = Baseline::load(stored);
        if baseline.total() < self.baseline.total() {
            *self = Self::default();
        }
        (self.baseline, self.beliefs, self.is_flagged) = (baseline, monitor.beliefs, monitor.is_flagged);
    }

    pub fn surprise(&mut self, features: &Features) -> Surprise {
        self.baseline.surprise(features, self.forest.score(features))
    }

    pub fn observe(&mut self, features: &Features) -> Lesson {
        let hst = self.forest.score(features);
        let belief = 1.0 - self.baseline.surprise(features, hst).value;
        self.baseline.observe(features, hst);
        self.forest.learn(features);
        let has_drifted = self.detector.add(self.baseline.novelty(features));

        self.beliefs.push(belief);
        self.beliefs.drain(..self.beliefs.len().saturating_sub(KEPT));
        let mut notes = vec![Note { kind: NoteKind::Belief, value: belief }];
        let is_stale = has_drifted || (self.baseline.total().is_multiple_of(MONITOR_EVERY) && self.monitor(&mut notes));
        Lesson { changes: self.baseline.take_changes(), notes, refresh: is_stale.then(|| self.refresh()) }
    }

    /// Returns whether the baseline has come to believe only itself.
    fn monitor(&mut self, notes: &mut Vec<Note>) -> bool {
        let found = drift::entrenchment(&self.beliefs);
        let is_second_flag = std::mem::replace(&mut self.is_flagged, found.is_entrenched) && found.is_entrenched;
        let kind = if found.is_entrenched { NoteKind::Flag } else { NoteKind::Clear };
        notes.push(Note { kind, value: found.slope });
        if is_second_flag && !found.beliefs_are_high {
            notes.push(Note { kind: NoteKind::Review, value: found.slope });
        }
        is_second_flag && found.beliefs_are_high
    }

    fn refresh(&mut self) -> Changes {
        *self = Self { baseline: std::mem::take(&mut self.baseline), ..Self::default() };
        self.baseline.refresh();
        Changes { volume: self.baseline.volume, ..self.baseline.take_changes() }
    }
}
