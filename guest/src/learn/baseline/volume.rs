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

/// The statistics of the observations in `base` and `added`, without those in `removed`.
/// Their order is lost, so the recent variance starts again from the overall one.
pub fn combine(base: Volume, added: Option<Volume>, removed: Option<Volume>) -> Option<Volume> {
    let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (part, sign) in [(Some(base), 1.0), (added, 1.0), (removed, -1.0)] {
        if let Some(part) = part {
            // Measured from a nearby mean, so that large volumes do not cancel.
            let (weight, offset) = (sign * part.count as f64, part.mean - base.mean);
            count += weight;
            sum += weight * offset;
            squares += sign * part.m2 + weight * offset * offset;
        }
    }
    (count >= 1.0).then(|| {
        let m2 = (squares - sum * sum / count).max(0.0);
        Volume { count: count as u64, mean: (base.mean + sum / count).max(1.0), m2, ewma_var: m2 / count }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(volumes: &[f64]) -> Option<Volume> {
        volumes.iter().fold(None, |seen, &volume| Some(observe(seen, volume)))
    }

    #[test]
    fn combining_equals_having_seen_just_those_observations() {
        let merged = combine(of(&[1.0, 9.0]).unwrap(), of(&[4.0, 2.0]), None);
        let undone =
            combine(of(&[1.0, 9.0, 70.0, 30.0, 4.0, 2.0]).unwrap(), of(&[1.0, 9.0]), of(&[1.0, 9.0, 70.0, 30.0]));
        for found in [merged.unwrap(), undone.unwrap()] {
            assert!(found.count == 4 && (found.mean - 4.0).abs() < 1e-9 && (found.m2 - 38.0).abs() < 1e-9, "{found:?}");
        }
        assert_eq!(combine(of(&[3.0]).unwrap(), None, of(&[3.0])), None);
    }
}
