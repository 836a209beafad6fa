//! The shapes in which providers issue credentials, from `data/credentials.yaml`.

use std::ops::Range;

use super::sieve::{Sieve, Topic};
use super::stand_ins::is_made_up;
use super::{Search, Sign, words};
use crate::text::run;

include!(concat!(env!("OUT_DIR"), "/credentials.rs"));

struct Mark {
    /// The first three bytes of its text, by which `MARKS` is sorted.
    cue: u32,
    text: &'static [u8],
    format: u16,
}

struct Format {
    before: &'static [Piece],
    after: &'static [Piece],
}

enum Piece {
    Text(&'static [u8]),
    Blank { alphabet: &'static Alphabet, least: u16, most: Option<u16> },
}

/// One bit for each ASCII character.
struct Alphabet([u64; 2]);

impl Alphabet {
    fn has(&self, byte: u8) -> bool {
        self.0.get(usize::from(byte / 64)).is_some_and(|bits| bits >> (byte % 64) & 1 != 0)
    }
}

pub const fn sieve() -> Sieve {
    let (mut sieve, mut marks) = (Sieve::EMPTY, MARKS.as_slice());
    while let [Mark { text, format, .. }, rest @ ..] = marks {
        let topic = if FORMATS[*format as usize].before.is_empty() { Topic::OpeningMark } else { Topic::InnerMark };
        sieve = sieve.and(topic, &[[text[0], text[1], text[2]]]);
        marks = rest;
    }
    sieve
}

#[derive(Default)]
pub struct Matcher {
    /// For each format, where its last endless blank stopped. A mark before that place would only read the
    /// same bytes again, and `eyJ-eyJ-eyJ-…` would take quadratic time.
    read_until: Vec<usize>,
}

impl Matcher {
    /// Looks for a token whose mark starts at `at`.
    pub fn read(&mut self, search: &mut Search, at: usize, is_opening: bool) {
        let text = search.text;
        let sought = u32::from_be_bytes([0, text[at], text[at + 1], text[at + 2]]);
        let marks = &MARKS[MARKS.partition_point(|mark| mark.cue < sought)..];
        for mark in marks.iter().take_while(|mark| mark.cue == sought) {
            let row = usize::from(mark.format);
            if (is_opening || !FORMATS[row].before.is_empty())
                && text.get(at + mark.text.len() - 1) == mark.text.last()
                && text[at..].starts_with(mark.text)
                && let Some(token) = self.token(text, row, at..at + mark.text.len())
            {
                let body = [&text[token.start..at], &text[at + mark.text.len()..token.end]].concat();
                if !words::reads_as_words(&body) && !is_made_up(&body) && !is_within_base64(text, &token) {
                    search.keep(token, Sign::Shape);
                }
            }
        }
    }

    fn token(&mut self, text: &[u8], row: usize, mark: Range<usize>) -> Option<Range<usize>> {
        let (Range { mut start, mut end }, format) = (mark, &FORMATS[row]);
        if self.read_until.get(row).is_some_and(|&until| start < until) {
            return None;
        }
        if let [Piece::Blank { alphabet, least, most }] = format.before {
            let reach = text[..start].iter().rev().take(usize::from((*most)?));
            let length = reach.take_while(|&&byte| alphabet.has(byte)).count();
            // An escape before the token is no part of it.
            let escape = match text[..start - length] {
                [.., b'\\'] => 1,
                [.., b'%'] => 2,
                _ => 0,
            };
            start -= length.saturating_sub(escape).max(length.min(usize::from(*least)));
            (length >= usize::from(*least) && opens_token(&text[..start])).then_some(())?;
        }
        for piece in format.after {
            let rest = &text[end..];
            match *piece {
                Piece::Text(expected) => end += rest.starts_with(expected).then_some(expected.len())?,
                Piece::Blank { alphabet, least, most } => {
                    let reach = most.map_or(rest.len(), |most| rest.len().min(usize::from(most)));
                    let length = run(&rest[..reach], |byte| alphabet.has(byte));
                    end += (length >= usize::from(least)).then_some(length)?;
                    if most.is_none() {
                        self.read_until.resize(FORMATS.len(), 0);
                        self.read_until[row] = end;
                    }
                }
            }
        }
        let is_whole = !text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        // A full stop ends the sentence.
        is_whole.then(|| start..end - usize::from(text[end - 1] == b'.'))
    }
}

/// Whether a token can start after `before`: not within a word, though after an escape such as `\n` or `%3D`.
pub fn opens_token(before: &[u8]) -> bool {
    !before.last().is_some_and(u8::is_ascii_alphanumeric)
        || matches!(
            before,
            [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [.., b'\\', b'u', _, _, _, _]
        )
}

/// Short marks turn up by chance in large images and archives, with more of the same on both sides.
fn is_within_base64(text: &[u8], token: &Range<usize>) -> bool {
    const REACH: usize = 128;
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let before = text[..token.start].iter().rev().take(REACH).take_while(is_digit).count();
    let after = text[token.end..].iter().take(REACH).take_while(is_digit).count();
    before + after >= REACH + REACH / 2 && text[token.clone()].iter().all(|byte| is_digit(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_that_every_hook_copies_stay_under_48_kilobytes() {
        let text = |piece: &Piece| if let Piece::Text(text) = piece { text.len() } else { 0 };
        let pieces = FORMATS.iter().flat_map(|format| format.before.iter().chain(format.after));
        let bytes = size_of::<Sieve>()
            + size_of_val(&FORMATS)
            + pieces.map(|piece| size_of::<Piece>() + text(piece)).sum::<usize>()
            + MARKS.iter().map(|mark| size_of::<Mark>() + mark.text.len()).sum::<usize>();
        // With this machine's pointers, which are no smaller than the sandbox's.
        assert!(bytes <= 48_000, "{bytes}");
    }
}
