//! Secrets that are really there, known by their shape or by their name.
//!
//! `crate::detect::secrets` answers another question: what the baseline's format counts as a secret. That is fixed.

mod addresses;
mod arguments;
mod colours;
mod columns;
mod extents;
mod formats;
mod names;
mod options;
mod private_keys;
mod sieve;
mod stand_ins;
mod syntax;
mod values;
mod vocabulary;
mod words;

use std::ops::Range;

use names::Kind;
pub use names::Name;
use sieve::{Sieve, Topic};
pub use values::is_literal;
use values::{Footing, is_secret};

use crate::detect::secrets::{assigned_values, credentials, decoded_runs, weak_tokens};
use crate::text::memo::Memo;

/// How sure a find is. Anything is enough to hide a value in an output, which costs little. A prompt needs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Plausible,
    /// A long random token under the name of a credential.
    Likely,
    /// A known shape, the password in a database's address, or a line that assigns a secret.
    Certain,
}

#[derive(Clone)]
struct Found {
    range: Range<usize>,
    sign: Sign,
}

/// What gave a secret away.
#[derive(Clone, Copy)]
enum Sign {
    Shape,
    Name(Kind, Footing),
    /// It decodes to a text with a secret.
    Encoding(Certainty),
}

/// One text, and what has been found in it.
struct Search<'a> {
    text: &'a [u8],
    found: Vec<Found>,
    /// Names before this place have been read. Each reader goes on from where it stopped, which keeps the whole linear.
    names_from: usize,
}

impl<'a> Search<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), found: Vec::new(), names_from: 0 }
    }

    /// Keeps `range` if it could be the value of a name of this kind.
    fn offer(&mut self, range: Range<usize>, kind: Kind, footing: Footing) -> bool {
        let is_kept = is_secret(&self.text[range.clone()], kind, footing);
        if is_kept {
            self.keep(range, Sign::Name(kind, footing));
        }
        is_kept
    }

    fn keep(&mut self, range: Range<usize>, sign: Sign) {
        self.found.push(Found { range, sign });
    }

    /// The line before `at`, or its last `reach` bytes.
    fn line_before(&self, at: usize, reach: usize) -> &'a [u8] {
        let before = &self.text[at.saturating_sub(reach)..at];
        &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..]
    }

    /// The line from `at` on, or its first `reach` bytes.
    fn line_after(&self, at: usize, reach: usize) -> &'a [u8] {
        let after = &self.text[at..self.text.len().min(at + reach)];
        &after[..memchr::memchr(b'\n', after).unwrap_or(after.len())]
    }
}

static SIEVE: Sieve = formats::sieve()
    .and_in_any_case(Topic::Name, names::CUES)
    .and(Topic::Address, addresses::CUES)
    .and(Topic::Option, options::CUES)
    .and(Topic::Argument, arguments::CUES)
    .and(Topic::PrivateKey, private_keys::CUES);

/// Where `text` holds secrets. The ranges are in no order, and may overlap.
pub fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    whole_characters(text, find(text))
}

/// The part of `value` that is a secret, where a structure such as JSON gives it this name.
pub fn secret_named(name: Name, value: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    let mut search = Search::new(value);
    if name.is_explicit() {
        syntax::offer_string(&mut search, name, 0..value.len(), Footing::Quoted);
    }
    whole_characters(value, search.found)
}

/// A reader that stops at its reach may do so within a character.
fn whole_characters(text: &str, found: Vec<Found>) -> std::vec::IntoIter<Range<usize>> {
    let widen = |Found { range, .. }| text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    found.into_iter().map(widen).collect::<Vec<_>>().into_iter()
}

/// That of the surest secret in `text`.
pub fn certainty(text: &str) -> Option<Certainty> {
    surest(text, &find(text))
}

fn find(text: &str) -> Vec<Found> {
    let Some(plain) = colours::Plain::of(text) else { return find_with_encoded(text) };
    let in_original = |found: Found| Found { range: plain.original(found.range), ..found };
    find_with_encoded(&plain.text).into_iter().map(in_original).collect()
}

fn find_with_encoded(text: &str) -> Vec<Found> {
    let mut found = find_in_clear(text);
    found.extend(decoded_runs(text, usize::MAX).filter_map(|(range, decoded)| {
        Some(Found { range, sign: Sign::Encoding(surest(&decoded, &find_in_clear(&decoded))?) })
    }));
    found
}

fn find_in_clear(text: &str) -> Vec<Found> {
    let mut search = Search::new(text);
    let mut formats = formats::Matcher::default();
    let (mut tables_from, mut keys_from) = (0, 0);
    let mut known_names = Memo::default();
    SIEVE.sift(search.text, |at, topics| {
        let is_opening = topics.has(Topic::OpeningMark) && formats::opens_token(&search.text[..at]);
        if is_opening || topics.has(Topic::InnerMark) {
            formats.read(&mut search, at, is_opening);
        }
        if topics.has(Topic::Address) {
            addresses::read(&mut search, at);
        }
        if topics.has(Topic::Option) {
            options::read(&mut search, at);
        }
        if topics.has(Topic::Argument) {
            arguments::read(&mut search, at);
        }
        if topics.has(Topic::PrivateKey) && at >= keys_from {
            keys_from = private_keys::read(&mut search, at);
        }
        if topics.has(Topic::Name)
            && at >= search.names_from
            && let Some(place) = names::around(search.text, at)
        {
            search.names_from = place.end;
            let Some(name) = Name::in_text(text, place.clone(), &mut known_names) else { return };
            syntax::read(&mut search, name, place.clone());
            if place.start >= tables_from && name.is_explicit() {
                tables_from = columns::read(&mut search, place);
            }
        }
    });
    search.found
}

fn surest(text: &str, found: &[Found]) -> Option<Certainty> {
    if found.is_empty() {
        return None;
    }
    // The baseline's scanners mark the few syntaxes that leave no doubt.
    let (addresses, assigned): (Vec<_>, Vec<_>) = (credentials(text).collect(), assigned_values(text).collect());
    let covers = |ranges: &[Range<usize>], at: usize| {
        ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at)
    };
    let certainty = |Found { range, sign }: &Found| match *sign {
        Sign::Shape => Certainty::Certain,
        Sign::Encoding(inner) => inner,
        Sign::Name(kind, footing) => {
            let value = text.get(range.clone()).unwrap_or_default();
            let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
            let is_firm = (footing == Footing::Setting && kind == Kind::Password)
                || (footing >= Footing::Quoted && words::is_random(value.as_bytes()));
            if is_firm && covers(&addresses, range.start) {
                Certainty::Certain
            } else if !has_digit || kind == Kind::Hint {
                Certainty::Plausible
            } else if is_firm && covers(&assigned, range.start) {
                Certainty::Certain
            } else if weak_tokens(value).next().is_some() {
                Certainty::Likely
            } else {
                Certainty::Plausible
            }
        }
    };
    found.iter().map(certainty).max()
}
