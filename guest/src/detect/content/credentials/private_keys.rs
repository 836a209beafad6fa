//! The bodies of private keys, line by line, so that line numbers and quotes around them stay.

use std::ops::Range;

use super::sieve::Cue;
use super::stand_ins::has_marker;
use super::words::reads_as_words;
use super::{Search, Sign};
use crate::text::{ByteSet, holds, run};

pub const CUES: &[Cue] = &[*b"BEG", *b"-Li", *b"-EN"];

/// A full line has 64 digits or more, but any tool may cut it.
const SHORTEST_LINE: usize = 32;
/// Room for headers and for what a tool puts before each line.
const WIDEST_GAP: usize = 400;

static DIGITS: ByteSet = ByteSet::alphanumeric(b"+/=");

/// Looks for a key whose header holds `at`, and returns how far it has read.
pub fn read(search: &mut Search, at: usize) -> usize {
    let text = search.text;
    let Some(start) = after_header(text, at) else {
        if text[at..].strip_prefix(b"-END").is_some_and(|label| private_label(label).is_some()) {
            read_back(search, at);
        }
        return at;
    };
    let is_added = search.line_before(at, WIDEST_GAP).starts_with(b"+");
    let (mut place, mut last_line) = (start, None);
    let mut short_runs: Vec<Range<usize>> = Vec::new();
    while place < text.len() && place <= last_line.unwrap_or(start) + WIDEST_GAP {
        let mut digits = place..place + DIGITS.span(&text[place..]);
        place = digits.end + 1;
        let is_escape = text[..digits.start].ends_with(b"\\") && matches!(text.get(digits.start), Some(b'n' | b'r'));
        let is_diff_mark = is_added && text[digits.start - 1..].starts_with(b"\n+");
        digits.start += usize::from(is_escape || is_diff_mark);
        let line = &text[digits.clone()];
        if line == b"END" || line == b"MAC" {
            if last_line.is_some() {
                last_of_body(text, &short_runs, digits.start)
                    .into_iter()
                    .for_each(|tail| search.keep(tail, Sign::Shape));
            }
            break;
        } else if line == b"BEGIN" {
            return digits.start;
        } else if line.len() >= SHORTEST_LINE && is_mixed(line) && !has_marker(line) {
            last_line = Some(digits.end);
            short_runs.clear();
            search.keep(digits, Sign::Shape);
        } else if line.len() >= 4 {
            short_runs.push(digits);
        }
    }
    place
}

/// The whole lines of digits above a footer whose header is gone, as `cut -d= -f1` leaves those of a `.env`.
fn read_back(search: &mut Search, footer: usize) {
    let text = search.text;
    let Some(mut end) = text[..footer].strip_suffix(b"\n----").map(<[u8]>::len) else { return };
    let mut lines = Vec::new();
    loop {
        let last = end - usize::from(text[..end].ends_with(b"\r"));
        let start = last - text[..last].iter().rev().take_while(|&&byte| DIGITS.has(byte)).count();
        let is_full = last - start >= SHORTEST_LINE && is_mixed(&text[start..last]);
        if !matches!(text[..start].last(), None | Some(b'\n')) || !(is_full || lines.is_empty()) {
            break;
        }
        lines.push((start..last, is_full));
        let Some(above) = start.checked_sub(1) else { break };
        end = above;
    }
    if lines.iter().any(|(_, is_full)| *is_full) {
        lines.into_iter().filter(|(line, _)| !line.is_empty()).for_each(|(line, _)| search.keep(line, Sign::Shape));
    }
}

fn after_header(text: &[u8], at: usize) -> Option<usize> {
    // PuTTY's files count the lines in a header.
    if text[at..].starts_with(b"-Lines:") && text[..at].ends_with(b"Private") {
        return Some(at + "-Lines:".len());
    }
    let label = text[at..].strip_prefix(b"BEGIN").filter(|_| matches!(text[..at], [.., b'-', b'-' | b' ']))?;
    Some(at + "BEGIN".len() + private_label(label)?.len())
}

/// The words that `text` starts with, if they name a private key.
fn private_label(text: &[u8]) -> Option<&[u8]> {
    let label = &text[..run(text, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ')];
    (holds(label, b"PRIVATE KEY") || holds(label, b"SECRET KEY")).then_some(label)
}

/// The body's short last lines: each run that ends a line before the footer's.
fn last_of_body(text: &[u8], runs: &[Range<usize>], footer: usize) -> Vec<Range<usize>> {
    let ends_line = |digits: &&Range<usize>| {
        let after = &text[digits.end..footer];
        let after = &after[run(after, |byte| b" \r\"',+".contains(&byte))..];
        matches!(after, [b'\n' | b'\\', ..] | [b'-', b'-', ..])
    };
    runs.iter().filter(ends_line).cloned().collect()
}

/// Paths, rulers and long names are not.
fn is_mixed(line: &[u8]) -> bool {
    line.iter().filter(|byte| byte.is_ascii_uppercase()).count() * 8 >= line.len() && !reads_as_words(line)
}
