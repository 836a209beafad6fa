//! What asks a person most often.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Top;
use super::text::{Number, Percent, Text};
use crate::state::store::decisions::Logged;

const LISTED: usize = 7;

#[derive(Default)]
pub struct Asks {
    by_reason: HashMap<String, Answers>,
    by_target: HashMap<String, Answers>,
}

#[derive(Default)]
struct Answers {
    asked: Number,
    approved: Number,
}

pub struct Ranking {
    pub title: &'static str,
    pub rows: Top<Ranked>,
}

pub struct Ranked {
    pub name: Text,
    pub asked: Number,
    pub approved: Number,
    /// Of the longest bar.
    pub length: Percent,
    pub approved_length: Percent,
}

impl Asks {
    /// Counts a row, if it asked anybody.
    pub fn add(&mut self, row: &Logged) {
        if !row.is_prompt() || row.is_ambient() {
            return;
        }
        let count = |answers: &mut Answers| {
            answers.asked.0 += 1;
            answers.approved.0 += u64::from(row.was_approved());
        };
        row.codes.iter().for_each(|code| count(self.by_reason.entry(code.clone()).or_default()));
        let target = [row.action_type.as_deref().or(Some("unknown")), row.path_class.as_deref()];
        count(self.by_target.entry(target.into_iter().flatten().collect::<Vec<_>>().join(" ")).or_default());
    }

    pub fn rankings(&self) -> [Ranking; 2] {
        [ranking("By reason", &self.by_reason), ranking("By action and path class", &self.by_target)]
    }
}

fn ranking(title: &'static str, answers: &HashMap<String, Answers>) -> Ranking {
    let mut sorted: Vec<_> = answers.iter().collect();
    sorted.sort_unstable_by_key(|&(name, answers)| (Reverse(answers.asked), name));
    let most = sorted.first().map(|(_, answers)| answers.asked).unwrap_or_default();
    let rows = sorted.into_iter().map(|(name, &Answers { asked, approved })| Ranked {
        name: Text::short(name),
        asked,
        approved,
        length: asked.share(most),
        approved_length: approved.share(most),
    });
    Ranking { title, rows: Top::of(rows, LISTED) }
}
