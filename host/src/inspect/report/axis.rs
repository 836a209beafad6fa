//! The time axis of a drawing.

use jiff::Timestamp;

use super::text::{Number, Percent};
use crate::base::stamp::Stamp;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const STEPS: [i64; 10] = [1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY];
const FEWEST_COLUMNS: i64 = 12;
const MOST_COLUMNS: i64 = 96;
const TICKS: usize = 6;

/// Equal columns of time, in Unix seconds.
pub struct Axis {
    start: i64,
    step: i64,
    pub columns: i64,
}

impl Axis {
    pub fn between(first: Stamp, last: Stamp) -> Self {
        Self::over(second(first), second(last))
    }

    fn over(first: i64, last: i64) -> Self {
        // Starting on a whole step can cost a column.
        let least = (last - first) / (MOST_COLUMNS - 1) + 1;
        let step = STEPS.into_iter().find(|&step| step >= least).unwrap_or((least + DAY - 1) / DAY * DAY);
        let start = first - first.rem_euclid(step);
        let used = (last - start) / step + 1;
        let columns = used.max(FEWEST_COLUMNS);
        Self { start: start - (columns - used) / 2 * step, step, columns }
    }

    pub fn column(&self, time: Stamp) -> usize {
        ((second(time) - self.start) / self.step) as usize
    }

    pub fn ticks(&self) -> Vec<(Percent, String)> {
        // A label stands to the right of its tick, and needs room there.
        let ticks = (0..self.columns * 7 / 8).step_by((self.columns as usize).div_ceil(TICKS));
        ticks.map(|column| (self.x(column as f64), self.label(column))).collect()
    }

    pub fn x(&self, column: f64) -> Percent {
        Percent(100.0 * column / self.columns as f64)
    }

    pub fn place(&self, time: Stamp) -> f64 {
        self.x((time.unix_seconds() - self.start as f64) / self.step as f64).0.clamp(0.0, 100.0)
    }

    pub fn label(&self, column: i64) -> String {
        let format = match self.step {
            ..MINUTE => "%H:%M:%S",
            MINUTE..DAY => "%-d %b %H:%M",
            _ if self.step * self.columns < 365 * DAY => "%-d %b",
            _ => "%-d %b %Y",
        };
        let time = Timestamp::from_second(self.start + column * self.step);
        time.map(|time| time.strftime(format).to_string()).unwrap_or_default()
    }

    pub fn step_in_words(&self) -> String {
        let units = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")];
        let (length, unit) = units.into_iter().find(|&(length, _)| self.step >= length).unwrap_or((1, "second"));
        Number((self.step / length).unsigned_abs()).of(unit)
    }
}

fn second(stamp: Stamp) -> i64 {
    stamp.timestamp().as_second()
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn the_columns_are_few_and_cover_every_time(first in -(1_i64 << 36)..1 << 37, span in 0_i64..1 << 38, scale in 0..38) {
            let last = first + (span >> scale);
            let Axis { start, step, columns } = Axis::over(first, last);
            assert!(start <= first && last < start + step * columns);
            assert!((FEWEST_COLUMNS..=MOST_COLUMNS).contains(&columns));
        }
    }
}
