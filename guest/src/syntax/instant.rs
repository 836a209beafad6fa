//! Times in the form of RFC 3339.

use std::ops::RangeInclusive;

const SECONDS_A_DAY: i64 = 86_400;
const EPOCH_DAY: i64 = days_to(1970 * 12 - 2);

/// The days before a month. Months count from the March of year 0, so that a leap day comes last.
const fn days_to(months: i64) -> i64 {
    let (year, month) = (months / 12, months % 12);
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
}

fn number(text: &str, at: usize, digits: usize, range: RangeInclusive<i64>) -> Option<i64> {
    let add = |number: i64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
    text.as_bytes().get(at..at + digits)?.iter().try_fold(0, add).filter(|number| range.contains(number))
}

/// In Unix microseconds. A time with no zone is in UTC, and a date alone stands for its start.
pub fn parse(text: &str) -> Option<i64> {
    let (date, rest) = text.split_at_checked(10)?;
    let &[_, _, _, _, b'-', _, _, b'-', _, _] = date.as_bytes() else {
        return None;
    };
    let months = number(date, 0, 4, 1..=9999)? * 12 + number(date, 5, 2, 1..=12)? - 3;
    let day = days_to(months) + number(date, 8, 2, 1..=days_to(months + 1) - days_to(months))? - 1;
    let time = if rest.is_empty() { 0 } else { time_of_day(rest.strip_prefix(['T', ' '])?)? };
    Some((day - EPOCH_DAY) * SECONDS_A_DAY * 1_000_000 + time)
}

fn time_of_day(text: &str) -> Option<i64> {
    let (clock, zone) = text.split_at(text.find(['+', '-', 'Z']).unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let second = match clock.as_bytes() {
        [_, _, b':', _, _] => 0,
        [_, _, b':', _, _, b':', _, _] => number(clock, 6, 2, 0..=59)?,
        _ => return None,
    };
    let minutes = |text, at| Some(number(text, at, 2, 0..=23)? * 60 + number(text, at + 3, 2, 0..=59)?);
    let offset = match zone.as_bytes() {
        [] | [b'Z'] => 0,
        [b'+', _, _, b':', _, _] => minutes(zone, 1)?,
        [b'-', _, _, b':', _, _] => -minutes(zone, 1)?,
        _ => return None,
    };
    let digits = fraction.len().min(6);
    let microseconds =
        if digits == 0 { 0 } else { number(fraction, 0, digits, 0..=999_999)? * 10_i64.pow(6 - digits as u32) };
    Some(((minutes(clock, 0)? - offset) * 60 + second) * 1_000_000 + microseconds)
}

/// Unix seconds as `2027-01-03T10:00:00Z`. Such texts sort as their times do.
pub fn format(seconds: i64) -> String {
    let (day, second) = (seconds.div_euclid(SECONDS_A_DAY) + EPOCH_DAY, seconds.rem_euclid(SECONDS_A_DAY));
    let mut months = day * 12 / 366;
    while days_to(months + 1) <= day {
        months += 1;
    }
    let (year, month, day) = ((months + 2) / 12, (months + 2) % 12 + 1, day - days_to(months) + 1);
    format!("{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}Z", second / 3600, second / 60 % 60, second % 60)
}
