//! Folding a batch equals observing its rows one at a time.

use std::collections::BTreeMap;

use bumpalo::Bump;
use doberman_guest::learn::baseline::{Baseline, Changes, Component, Count, Memory, Stored, Volume};
use doberman_guest::learn::classify::Classifier;
use doberman_guest::learn::shapes::recorded::Shaper;
use doberman_guest::learn::trace;
use doberman_guest::rules::operations::is_judged;
use doberman_guest::types::exported::baselines::{Chain, History, Score, Transition};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::{TestKey, seeded};

/// An entity's stored rows, written as the host writes them.
#[derive(Debug, Default, PartialEq)]
pub struct Tables {
    counts: BTreeMap<String, u64>,
    volume: Option<Volume>,
    transitions: BTreeMap<(String, String), u64>,
    chain: (Option<String>, Option<String>),
    history: Vec<Score>,
}

impl Tables {
    pub fn apply(&mut self, changes: Changes) {
        self.counts.extend(changes.counts.into_iter().map(|row| (row.key, row.count)));
        self.volume = changes.volume.or(self.volume);
        self.transitions.extend(changes.transitions.into_iter().map(|row| ((row.from_state, row.to_state), row.count)));
        self.chain = (changes.chain.last, changes.chain.previous);
        self.history.extend(changes.history);
        let mut newer = [0; 4];
        self.history.reverse();
        self.history.retain(|score| {
            newer[score.component as usize] += 1;
            newer[score.component as usize] <= changes.history_limit
        });
        self.history.reverse();
    }

    pub fn stored(&self) -> Stored {
        let values = |component| {
            self.history.iter().filter(|score| score.component == component).map(|score| score.value).collect()
        };
        Stored {
            counts: self.counts.clone().into_iter().map(|(key, count)| Count { key, count }).collect(),
            counts_left_out: 0,
            volume: self.volume,
            transitions: (self.transitions.clone().into_iter())
                .map(|((from_state, to_state), count)| Transition { from_state, to_state, count })
                .collect(),
            chain: Chain { last: self.chain.0.clone(), previous: self.chain.1.clone() },
            history: History {
                novelty: values(Component::Novelty),
                hst: values(Component::Hst),
                surprisal: values(Component::Surprisal),
                volume_z: values(Component::VolumeZ),
            },
            peers: Vec::new(),
        }
    }
}

/// Mostly one role and many keys, so that long files pass the cap and the history's limit.
fn line() -> impl Strategy<Value = String> {
    (
        select(&["a", "a", "a", "a", "a", "b"][..]),
        select(&["file_read", "file_write", "file_delete", "shell_exec", "network_request", "other"][..]),
        select(&["fs_read", "run_command", "send_mail", "grant_x", "plain"][..]),
        "d[0-9]{1,3}/(f\\.rs|\\.env|Makefile)|p[0-9]{2} -rf x|",
        proptest::option::weighted(0.2, "h[0-9]\\.example\\.com|localhost"),
        proptest::option::weighted(0.3, 1..100_u32),
    )
        .prop_map(|(role, action_type, tool, target, destination, count)| {
            let row = json!({
                "allowed": true, "agent_role": role, "action_type": action_type, "tool_name": tool,
                "target": target, "external_destination": destination, "target_count": count,
            });
            format!("{row}\n")
        })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn batches_of_any_size_equal_single_observations(lines in prop::collection::vec(line(), 0..1100), size in 1..900_usize) {
        let arena = Bump::new();
        let key = TestKey::default();
        let mut one_by_one: BTreeMap<String, Tables> = BTreeMap::new();
        for line in &lines {
            let action = trace::parse(line, &arena).unwrap().unwrap();
            let tables = one_by_one.entry(action.role.to_owned()).or_default();
            let mut baseline = Baseline::load(tables.stored());
            baseline.observe(&Classifier::new(&key).classify(&action).unwrap(), None);
            tables.apply(baseline.take_changes());
        }

        let mut memory = Memory::default();
        let (mut classifier, mut shaper) = (Classifier::new(&key), Shaper::new(&key, is_judged));
        for (role, tables) in &one_by_one {
            memory.expect(role, tables.counts["__total__"]);
        }
        for chunk in lines.chunks(size) {
            memory.observe(&trace::read(chunk.concat().as_bytes(), &mut classifier, &mut shaper).unwrap().batch);
        }
        for (role, expected) in one_by_one {
            let mut folded = Tables::default();
            folded.apply(memory.take_changes(&role));
            prop_assert_eq!(folded, expected);
        }
    }
}

#[test]
fn a_full_baseline_learns_the_same_whether_or_not_it_expects_more_rows() {
    let row = |number: usize| {
        let folder = if number.is_multiple_of(3) { number % 5 } else { number % 700 };
        let target = format!("part{folder}/file.ts");
        let row = serde_json::json!({ "allowed": true, "agent_role": "r", "action_type": "file_read", "tool_name": "fs_read", "target": target });
        format!("{row}\n")
    };
    let (lines, key): (Vec<String>, _) = ((0..6000).map(row).collect(), TestKey::default());
    let [told, untold] = [lines.len(), 0].map(|expected| {
        let (mut memory, mut folded) = (Memory::default(), Tables::default());
        let (mut classifier, mut shaper) = (Classifier::new(&key), Shaper::new(&key, is_judged));
        memory.expect("r", expected as u64);
        for chunk in lines.chunks(20) {
            memory.observe(&trace::read(chunk.concat().as_bytes(), &mut classifier, &mut shaper).unwrap().batch);
        }
        folded.apply(memory.take_changes("r"));
        folded
    });
    assert!(told.counts["__overflow__"] > 1000, "{:?}", told.counts.keys());
    assert_eq!(told, untold);
}
