//! Secrets that only their place among a function's arguments gives away.

use super::Search;
use super::extents::{is_blank, is_quote, string_at};
use super::names::Kind;
use super::sieve::Cue;
use super::values::Footing;
use crate::text::run;

pub const CUES: &[Cue] = &[*b"nec", *b"jwt", *b"Hma", *b"ure"];

const REACH: usize = 200;

/// How a call opens, from its cue on, and how many arguments come before the secret.
const CALLS: &[(&str, usize)] = &[
    ("nect(", 2),
    ("nection(", 2),
    ("jwt.sign(", 1),
    ("jwt.verify(", 1),
    ("jwt.encode(", 1),
    ("jwt.decode(", 1),
    ("Hmac(", 1),
    ("ureString ", 0),
];

/// Looks for a call that has its cue at `at`.
pub fn read(search: &mut Search, at: usize) {
    let text = search.text;
    let opens = |opening: &str| opening.as_bytes()[0] == text[at] && text[at..].starts_with(opening.as_bytes());
    let Some(&(opening, mut before)) = CALLS.iter().find(|(opening, _)| opens(opening)) else { return };
    let (mut at, mut depth) = (at + opening.len(), 0);
    let line = &text[..at + search.line_after(at, REACH).len()];
    while before > 0 && at < line.len() {
        match line[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => return,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => before -= 1,
            byte if is_quote(byte) => at = string_at(line, at).map_or(at, |string| string.end),
            _ => {}
        }
        at += 1;
    }
    if let Some(string) = line.get(at..).and_then(|rest| string_at(line, at + run(rest, is_blank))) {
        search.offer(string, Kind::Password, Footing::Quoted);
    }
}
