//! The baselines of one repository, by role.

use unicode_normalization::UnicodeNormalization;

use super::batch::{self, Entry};
use super::counts::KeyId;
use super::{Baseline, Changes, HISTORY_HORIZON, Step, Stored};
use crate::Map;
use crate::learn::shapes::Kind;
use crate::types::exported::baselines::ScoredRow;

/// What one run may add, over all roles, which bounds its memory. Further shapes stay new.
const MOST_NEW_SHAPES: usize = 1 << 16;

#[derive(Default)]
pub struct Memory {
    baselines: Vec<Baseline>,
    places: Map<String, usize>,
    new_shapes: usize,
}

impl Memory {
    pub fn load(&mut self, role: &str, stored: Stored) {
        *self.baseline(role) = Baseline::load(stored);
    }

    pub fn baseline(&mut self, role: &str) -> &mut Baseline {
        let place = self.place(role);
        &mut self.baselines[place]
    }

    pub fn expect(&mut self, role: &str, observations: u64) {
        self.baseline(role).expected += observations;
    }

    pub fn observe(&mut self, batch: &[u8]) {
        let mut new_shapes = self.new_shapes;
        self.each_step(
            batch,
            // Only the last rows are scored for the history.
            |baseline, key| match baseline.expected >= HISTORY_HORIZON + batch::most_rows(batch) {
                true => baseline.counts.id_for_counting(key),
                false => baseline.counts.id(key),
            },
            |_, _, baseline, step| baseline.fold(step, None),
            |baseline, kind, text| {
                new_shapes += usize::from(baseline.shapes.observe(kind, text, new_shapes < MOST_NEW_SHAPES));
            },
        );
        self.new_shapes = new_shapes;
    }

    pub fn score(&mut self, batch: &[u8]) -> Vec<ScoredRow> {
        let mut rows = Vec::new();
        let score = |line, role: &str, baseline: &mut Baseline, step: &Step| {
            rows.push(ScoredRow { line, role: role.to_owned(), surprise: baseline.score(step, None) });
        };
        self.each_step(batch, |baseline, key| baseline.counts.id(key), score, |_, _, _| {});
        rows
    }

    pub fn take_changes(&mut self, role: &str) -> Changes {
        self.baseline(role).take_changes()
    }

    /// Entity ids normalise the role, so its Unicode forms share a baseline.
    fn place(&mut self, role: &str) -> usize {
        if let Some(&place) = self.places.get(role) {
            return place;
        }
        *self.places.entry(role.nfc().collect()).or_insert_with(|| {
            self.baselines.push(Baseline::default());
            self.baselines.len() - 1
        })
    }

    fn each_step(
        &mut self,
        batch: &[u8],
        id_of: impl Fn(&mut Baseline, &str) -> KeyId,
        mut visit: impl FnMut(u32, &str, &mut Baseline, &Step),
        mut visit_shape: impl FnMut(&mut Baseline, Kind, &str),
    ) {
        let mut roles = Vec::new();
        let mut keys = vec![None];
        let mut line = 0;
        for entry in batch::entries(batch) {
            match entry {
                Entry::Role(role) => roles.push((role, self.place(role))),
                Entry::Key { role, key } => keys.push(Some(id_of(&mut self.baselines[roles[role as usize].1], key))),
                Entry::Shape { role, kind, text } => {
                    visit_shape(&mut self.baselines[roles[role as usize].1], kind, text)
                }
                Entry::Row(row) => {
                    line += row.lines_since_last;
                    let (role, place) = roles[row.role as usize];
                    let keys = row.keys.map(|key| keys[key as usize]);
                    let step = Step { classes: row.classes(), keys, volume: row.volume as f64 };
                    visit(line, role, &mut self.baselines[place], &step);
                }
            }
        }
        for (_, place) in roles {
            self.baselines[place].counts.forget_unlearned();
        }
    }
}
