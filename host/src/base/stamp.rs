//! Instants as they are stored.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// An instant, to the microsecond. It prints as `2026-03-01T10:00:00.250000+00:00`,
/// with no fraction if that is zero, so that stamps also sort as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(Timestamp);

#[derive(Debug, PartialEq, Eq)]
pub struct NotAStamp;

impl Stamp {
    pub fn now() -> Self {
        Self::cut(Timestamp::now())
    }

    pub fn timestamp(self) -> Timestamp {
        self.0
    }

    pub fn unix_seconds(self) -> f64 {
        self.0.as_duration().as_secs_f64()
    }

    pub fn from_unix_seconds(seconds: f64) -> Option<Self> {
        Timestamp::from_duration(SignedDuration::try_from_secs_f64(seconds).ok()?).ok().map(Self::cut)
    }

    /// Stops at the ends of the representable range.
    pub fn plus(self, duration: SignedDuration) -> Self {
        Self::cut(self.0.saturating_add(duration).unwrap_or(self.0))
    }

    pub fn days_before(self, days: u64) -> Self {
        self.plus(-SignedDuration::from_secs(i64::try_from(days).unwrap_or(i64::MAX).saturating_mul(24 * 60 * 60)))
    }

    fn cut(instant: Timestamp) -> Self {
        Self(instant - SignedDuration::from_nanos(instant.subsec_nanosecond().rem_euclid(1000).into()))
    }
}

impl FromStr for Stamp {
    type Err = NotAStamp;

    /// Reads ISO 8601. No time means midnight, and no zone means UTC.
    fn from_str(text: &str) -> Result<Self, NotAStamp> {
        // jiff would also take a leap second and a bracketed zone, but no more than nine decimals.
        if text.get(16..19) == Some(":60") || text.contains('[') {
            return Err(NotAStamp);
        }
        let mut text = text.to_owned();
        if let Some(point) = text.find('.') {
            let digits = text[point + 1..].bytes().take_while(u8::is_ascii_digit).count();
            text.drain(point + 1 + digits.min(6)..point + 1 + digits);
        }
        let pieces = Pieces::parse(&text).map_err(|_| NotAStamp)?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let instant = pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(local).map_err(|_| NotAStamp)?;
        if Offset::UTC.to_datetime(instant).year() < 1 {
            return Err(NotAStamp);
        }
        Ok(Self::cut(instant))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let utc = Offset::UTC.to_datetime(self.0);
        let decimals = if utc.subsec_nanosecond() == 0 { 0 } else { 6 };
        write!(formatter, "{utc:.decimals$}+00:00")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_accepted_form_is_stored_as_utc() {
        for (given, stored) in [
            ("2026-06-09", "2026-06-09T00:00:00+00:00"),
            ("2026-06-09t10:30z", "2026-06-09T10:30:00+00:00"),
            ("2026-06-09 10:30:05", "2026-06-09T10:30:05+00:00"),
            ("2026-06-09T10:30:05.25+02", "2026-06-09T08:30:05.250000+00:00"),
            ("2026-06-09T23:30:05.123456789999-0130", "2026-06-10T01:00:05.123456+00:00"),
            ("2026-06-09T10:30:05.0000009+00:00", "2026-06-09T10:30:05+00:00"),
            ("1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500000+00:00"),
        ] {
            assert_eq!(given.parse::<Stamp>().unwrap().to_string(), stored);
        }
    }

    #[test]
    fn impossible_times_are_refused() {
        for given in [
            "",
            "junk",
            "2026-02-30",
            "2026-06-09T24:00",
            "2026-06-09T23:59:60Z",
            "0000-01-01",
            "2026-06-09T10:00[Asia/Tokyo]",
        ] {
            assert_eq!(given.parse::<Stamp>(), Err(NotAStamp), "{given}");
        }
    }
}
