//! How stored text, numbers and times appear on the page.

use std::fmt::{self, Display};

use crate::base::stamp::Stamp;
use crate::base::text::Plain;

/// Stored text, cut to a length, with invisible characters spelled out. Markup is left to the
/// template engine, which escapes every value.
pub struct Text(String);

impl Text {
    /// A name.
    pub fn short(stored: &str) -> Self {
        Self::cut(stored, 100)
    }

    /// A sentence or a list.
    pub fn long(stored: &str) -> Self {
        Self::cut(stored, 320)
    }

    fn cut(stored: &str, most: usize) -> Self {
        let escaped = Plain(&stored.chars().take(most + 1).collect::<String>()).to_string();
        let mut visible = escaped.chars();
        let mut text: String = visible.by_ref().take(most).collect();
        text.extend(visible.next().map(|_| '…'));
        Self(text)
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A count, printed in groups of three digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(pub u64);

impl Number {
    pub fn any(&self) -> bool {
        self.0 > 0
    }

    /// With a noun, which takes an `s` unless there is one.
    pub fn of(&self, noun: &str) -> String {
        format!("{self} {noun}{}", if self.0 == 1 { "" } else { "s" })
    }

    pub fn share(self, whole: Self) -> Percent {
        Percent(100.0 * self.0 as f64 / whole.0.max(1) as f64)
    }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(formatter, "{small}"),
            large => write!(formatter, "{},{:03}", Self(large / 1000), large % 1000),
        }
    }
}

/// As a length, it lets a drawing stretch with the page while its lettering keeps its size.
#[derive(Clone, Copy)]
pub struct Percent(pub f64);

impl Percent {
    /// For reading. A share that is neither none nor all never rounds to either.
    pub fn rounded(&self) -> String {
        let is_part = self.0 > 0.0 && self.0 < 100.0;
        match self.0 {
            ..0.1 if is_part => "under 0.1%".to_owned(),
            99.9.. if is_part => "over 99.9%".to_owned(),
            share => format!("{share:.1}%"),
        }
    }
}

impl Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.2}%", self.0)
    }
}

pub fn minute(stamp: Stamp) -> String {
    stamp.timestamp().strftime("%-d %b %Y, %H:%M").to_string()
}

pub fn stored_time(stored: &str) -> String {
    stored.parse().map_or_else(|_| "an unreadable time".to_owned(), minute)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_invisible_characters_are_spelled_out() {
        assert_eq!(Text::short("é'\"\\<\0\u{1b}\u{202e}").0, r#"é'"\<\0\u{1b}\u{202e}"#);
        assert_eq!(Text::short(&"\n".repeat(999)).0, r"\n".repeat(50) + "…");
    }

    #[test]
    fn rare_events_are_not_rounded_away() {
        let million = Number(1_000_000);
        assert_eq!(million.of("call"), "1,000,000 calls");
        let shares = [0, 1, 999_999, 1_000_000].map(|part| Number(part).share(million).rounded());
        assert_eq!(shares, ["0.0%", "under 0.1%", "over 99.9%", "100.0%"]);
    }
}
