//! Half-space trees: an anomaly model that lives only as long as its process.

use std::cell::RefCell;

use crate::Map;
use crate::learn::classify::Features;

const TREES: u64 = 25;
const HEIGHT: u32 = 15;
const WINDOW: u32 = 250;
const SEED: u64 = 42;
/// Scoring stops at a node that held fewer actions than this.
const SMALLEST_MASS: u32 = 25;
/// The share of a range, at each end, where no threshold falls.
const PADDING: f64 = 0.15;
/// Scores that are kept for the rest of a window.
const MOST_SCORES: usize = 1024;

type Point = [f64; 20];
type Bits = [u64; 20];

/// A node exists only once learning has visited it: whole trees would take hundreds of megabytes.
/// Actions fall on few distinct points, so each point walks the trees once in a window.
#[derive(Default)]
pub struct Forest {
    /// The mass of each node in the last full window.
    nodes: Map<u64, u32>,
    latest: Map<Bits, u32>,
    in_window: u32,
    scores: RefCell<Map<Bits, f64>>,
}

impl Forest {
    pub fn learn(&mut self, features: &Features) {
        *self.latest.entry(point(features).map(f64::to_bits)).or_default() += 1;
        self.in_window += 1;
        if self.in_window == WINDOW {
            for (bits, count) in std::mem::take(self).latest {
                let point = bits.map(f64::from_bits);
                for node in (0..TREES).flat_map(|tree| path(tree, &point)) {
                    *self.nodes.entry(node).or_default() += count;
                }
            }
        }
    }

    /// From 0 to 1. Abstains until one window was learned.
    pub fn score(&self, features: &Features) -> Option<f64> {
        if self.nodes.is_empty() {
            return None;
        }
        let (point, mut scores) = (point(features), self.scores.borrow_mut());
        if scores.len() == MOST_SCORES {
            scores.clear();
        }
        Some(*scores.entry(point.map(f64::to_bits)).or_insert_with(|| self.walk(&point)))
    }

    fn walk(&self, point: &Point) -> f64 {
        let mut sum = 0;
        for tree in 0..TREES {
            for (depth, node) in path(tree, point).enumerate() {
                let mass = self.nodes.get(&node).copied().unwrap_or(0);
                sum += u64::from(mass) << depth;
                if mass < SMALLEST_MASS {
                    break;
                }
            }
        }
        let largest = TREES * u64::from(WINDOW) * ((2 << HEIGHT) - 1);
        1.0 - sum as f64 / largest as f64
    }
}

fn point(features: &Features) -> Point {
    let algebra = features.algebra;
    let mut point = [0.0; 20];
    point[algebra.capability as usize] = 1.0;
    point[8 + algebra.provenance as usize] = 1.0;
    point[12 + algebra.destination_class as usize] = 1.0;
    point[16..].copy_from_slice(&[
        f64::from(algebra.target_class as u8) / 4.0,
        f64::from(algebra.blast_radius as u8) / 4.0,
        features.reversibility.irreversibility(),
        algebra.confidence,
    ]);
    point
}

/// The nodes from a tree's root to the leaf of `point`. Each split is drawn from the
/// node's own number, so the order of visits does not matter.
fn path(tree: u64, point: &Point) -> impl Iterator<Item = u64> {
    let mut ranges = [(0.0, 1.0); 20];
    let mut position = 1;
    (0..=HEIGHT).map(move |_| {
        let node = tree << 32 | position;
        let mut remaining = draw(node, 0) * ranges.iter().map(|(low, high)| high - low).sum::<f64>();
        let is_drawn = |&(low, high): &(f64, f64)| {
            remaining -= high - low;
            remaining < 0.0
        };
        let feature = ranges.iter().position(is_drawn).unwrap_or(ranges.len() - 1);
        let (low, high) = ranges[feature];
        let threshold = low + (PADDING + draw(node, 1) * (1.0 - 2.0 * PADDING)) * (high - low);
        let goes_left = point[feature] < threshold;
        ranges[feature] = if goes_left { (low, threshold) } else { (threshold, high) };
        position = 2 * position + u64::from(!goes_left);
        node
    })
}

/// A number in [0, 1), by SplitMix64.
fn draw(node: u64, which: u64) -> f64 {
    let mut bits = SEED.wrapping_add((node << 1 | which).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::action::{Algebra, Capability, DestinationClass, Reversibility, TargetClass};

    fn action(algebra: Algebra) -> Features<'static> {
        let reversibility = Reversibility::Medium;
        Features {
            role: "dev",
            algebra,
            reversibility,
            tool_key: "tool:t",
            target_key: None,
            destination_key: None,
            volume: 1,
            shapes: &[],
            address: None,
        }
    }

    fn usual() -> Features<'static> {
        action(Algebra { capability: Capability::Read, ..Algebra::default() })
    }

    fn odd() -> Features<'static> {
        action(Algebra {
            capability: Capability::Send,
            target_class: TargetClass::Secret,
            destination_class: DestinationClass::UnknownExternal,
            ..Algebra::default()
        })
    }

    fn taught<'a>(actions: impl IntoIterator<Item = Features<'a>>) -> Forest {
        let mut forest = Forest::default();
        actions.into_iter().for_each(|action| forest.learn(&action));
        forest
    }

    #[test]
    fn abstains_for_one_window_then_tells_odd_from_usual() {
        assert_eq!(taught([usual(); 249]).score(&usual()), None);
        let forest = taught([usual(); 250]);
        assert_eq!(forest.score(&usual()), Some(0.0));
        assert!(forest.score(&odd()).unwrap() > 0.9);
    }

    #[test]
    fn builds_only_the_nodes_that_learning_visits() {
        let forest = taught([usual(); 250]);
        forest.score(&odd());
        assert_eq!(forest.nodes.len(), 25 * 16);
    }

    #[test]
    fn a_new_window_replaces_the_old() {
        let forest = taught([usual(); 250].into_iter().chain([odd(); 250]));
        assert_eq!(forest.score(&odd()), Some(0.0));
        assert!(forest.score(&usual()).unwrap() > 0.9);
    }

    #[test]
    fn the_order_of_a_window_does_not_matter() {
        let forward = taught([usual(); 200].into_iter().chain([odd(); 50]));
        let backward = taught([odd(); 50].into_iter().chain([usual(); 200]));
        assert_eq!(forward.score(&odd()), backward.score(&odd()));
        assert!(forward.score(&odd()) > forward.score(&usual()));
    }
}
