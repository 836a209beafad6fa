//! Running statistics of how many things an action touches.

use super::Volume;

pub fn observe(before: Option<Volume>, volume: f64) -> Volume {
    let Some(before) = before else {
        return Volume { count: 1, mean: volume, m2: 0.0, ewma_var: 0.0 };
    };
    let count = before.count + 1;
    let delta = volume - before.mean;
    let mean = before.mean + delta / count as f64;
    Volume {
        count,
        mean,
        m2: before.m2 + delta * (volume - mean),
        ewma_var: 0.1 * (delta * delta) + 0.9 * before.ewma_var,
    }
}

/// The distance from the mean, six standard deviations being 1.
pub fn z_score(seen: &Volume, volume: f64) -> Option<f64> {
    (seen.count >= 3).then(|| ((volume - seen.mean).abs() / seen.ewma_var.max(1e-6).sqrt() / 6.0).min(1.0))
}
