//! How many decisions were pruned, and when.

use std::collections::VecDeque;

use super::findings::Notes;

/// Older prunings are told in one line, since a job may prune every day.
const MOST_TOLD: usize = 10;

#[derive(Default)]
pub struct Prunings {
    older: Option<Span>,
    newest: VecDeque<Span>,
}

struct Span {
    rows: u64,
    from: String,
    until: String,
}

impl Prunings {
    pub fn add(&mut self, rows: u64, at: String) {
        self.newest.push_back(Span { rows, from: at.clone(), until: at });
        if self.newest.len() > MOST_TOLD
            && let Some(oldest) = self.newest.pop_front()
        {
            self.older = Some(match self.older.take() {
                Some(older) => Span { rows: older.rows.saturating_add(oldest.rows), from: older.from, ..oldest },
                None => oldest,
            });
        }
    }

    pub fn finish(&self, notes: &mut Notes) {
        for Span { rows, from, until } in self.older.iter().chain(&self.newest) {
            let when = if from == until { format!("at {from}") } else { format!("between {from} and {until}") };
            notes.gaps.add(format!("decisions: {rows} row(s) were pruned {when}"));
        }
    }
}
