//! Noticing that a baseline no longer fits: ADWIN over novelty, and a monitor over beliefs.

const DELTA: f64 = 0.002;
const BUCKETS_PER_SIZE: usize = 5;
const CHECK_EVERY: u64 = 32;
const SHORTEST_SIDE: f64 = 5.0;

const FEWEST_BELIEFS: usize = 31;
const RECENT_BELIEFS: usize = 30;
const HIGH_BELIEF: f64 = 0.7;

/// ADWIN2 (Bifet and Gavaldà, 2007). It starts afresh after each drift.
#[derive(Default)]
pub struct Detector {
    /// Oldest first, so sizes never grow along it.
    buckets: Vec<Bucket>,
    length: u64,
    mean: f64,
    squared_deviations: f64,
}

struct Bucket {
    size: u64,
    sum: f64,
}

impl Detector {
    /// Returns whether the stream's mean has changed.
    pub fn add(&mut self, value: f64) -> bool {
        self.length += 1;
        let delta = value - self.mean;
        self.mean += delta / self.length as f64;
        self.squared_deviations += delta * (value - self.mean);
        self.buckets.push(Bucket { size: 1, sum: value });
        self.merge();
        let drifted = self.length.is_multiple_of(CHECK_EVERY) && self.has_cut();
        if drifted {
            *self = Self::default();
        }
        drifted
    }

    fn merge(&mut self) {
        let mut newest = self.buckets.len() - 1;
        while let Some(oldest) = newest.checked_sub(BUCKETS_PER_SIZE)
            && self.buckets[oldest].size == self.buckets[newest].size
        {
            let second = self.buckets.remove(oldest + 1);
            self.buckets[oldest].size += second.size;
            self.buckets[oldest].sum += second.sum;
            newest = oldest;
        }
    }

    fn has_cut(&self) -> bool {
        let length = self.length as f64;
        let sum: f64 = self.buckets.iter().map(|bucket| bucket.sum).sum();
        let variance = self.squared_deviations / length;
        let confidence = libm::log(2.0 * libm::log(length) / DELTA);
        let (mut older, mut older_sum) = (0.0, 0.0);
        self.buckets.iter().any(|bucket| {
            older += bucket.size as f64;
            older_sum += bucket.sum;
            let newer = length - older;
            let m = 1.0 / (older - 4.0) + 1.0 / (newer - 4.0);
            older.min(newer) >= SHORTEST_SIDE
                && (older_sum / older - (sum - older_sum) / newer).abs()
                    > (2.0 * m * variance * confidence).sqrt() + (2.0 / 3.0) * confidence * m
        })
    }
}

/// Whether beliefs (1 - surprise) feed on themselves instead of following the evidence.
#[derive(Debug, PartialEq)]
pub struct Entrenchment {
    pub slope: f64,
    pub is_entrenched: bool,
    /// After two flags in a row, high beliefs call for a refresh and others for a review.
    pub beliefs_are_high: bool,
}

/// Regresses each change of belief on the belief before it. `beliefs` is oldest first.
pub fn entrenchment(beliefs: &[f64]) -> Entrenchment {
    let beliefs_are_high = mean(&beliefs[beliefs.len().saturating_sub(RECENT_BELIEFS)..]) >= HIGH_BELIEF;
    let found = |slope, is_entrenched| Entrenchment { slope, is_entrenched, beliefs_are_high };
    if beliefs.len() < FEWEST_BELIEFS {
        return found(0.0, false);
    }
    let levels = &beliefs[..beliefs.len() - 1];
    let changes: Vec<f64> = beliefs.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let spread = covariation(levels, levels);
    if spread < 1e-12 {
        return if mean(levels) >= HIGH_BELIEF { found(1.0, true) } else { found(0.0, false) };
    }
    let slope = covariation(levels, &changes) / spread;
    let freedom = levels.len() - 2;
    let residual = (covariation(&changes, &changes) - slope * slope * spread).max(0.0);
    let t = slope / (residual / freedom as f64 / spread).sqrt();
    found(slope, slope > 0.0 && two_sided_p(t, freedom) < 0.05)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariation(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum()
}

/// Student's t, by the finite series that whole degrees of freedom allow.
fn two_sided_p(t: f64, freedom: usize) -> f64 {
    let angle = libm::atan(t.abs() / (freedom as f64).sqrt());
    let (sin, cos) = libm::sincos(angle);
    let is_odd = freedom % 2 == 1;
    let mut term = if is_odd { cos } else { 1.0 };
    let mut series = 0.0;
    for power in (usize::from(is_odd)..freedom - 1).step_by(2) {
        series += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    1.0 - if is_odd { (angle + sin * series) * std::f64::consts::FRAC_2_PI } else { sin * series }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_meet_the_tabled_critical_points() {
        for (t, freedom) in [(2.048_407, 28), (2.045_230, 29), (1.983_972, 100)] {
            assert!((two_sided_p(t, freedom) - 0.05).abs() < 1e-6, "{freedom} degrees");
        }
    }

    #[test]
    fn beliefs_that_feed_on_themselves_are_entrenched() {
        let growing: Vec<f64> = (0..40).map(|step| 0.1 * 1.05_f64.powi(step)).collect();
        let found = entrenchment(&growing);
        assert!(found.is_entrenched && !found.beliefs_are_high && (found.slope - 0.05).abs() < 1e-9);
        assert!(!entrenchment(&growing[..30]).is_entrenched);
    }

    #[test]
    fn beliefs_that_return_to_their_mean_are_not() {
        let found = entrenchment(&[0.6, 0.9].repeat(20));
        assert!(!found.is_entrenched && found.slope < 0.0);
    }

    #[test]
    fn constant_beliefs_are_entrenched_only_if_high() {
        assert_eq!(entrenchment(&[0.9; 31]), Entrenchment { slope: 1.0, is_entrenched: true, beliefs_are_high: true });
        assert_eq!(
            entrenchment(&[0.5; 31]),
            Entrenchment { slope: 0.0, is_entrenched: false, beliefs_are_high: false }
        );
    }
}
