//! Instants, as rows and questions give them.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::syntax::instant;

const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;

/// In Unix microseconds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// The starts of the years 1 and 9999, which stand for a time that is not known.
    pub const START: Self = Self(-62_135_596_800 * SECOND);
    pub const END: Self = Self(253_370_764_800 * SECOND);

    pub fn parse(text: &str) -> Option<Self> {
        instant::parse(text).map(Self)
    }
}

/// To the second.
impl Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&instant::format(self.0.div_euclid(SECOND)))
    }
}

/// As the store has it, but always with decimals.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (seconds, fraction) = (self.to_string(), self.0.rem_euclid(SECOND));
        serializer.collect_str(&format_args!("{}.{fraction:06}+00:00", seconds.trim_end_matches('Z')))
    }
}
