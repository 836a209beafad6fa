//! Tokens that only look random.

use std::ops::Range;

use crate::text::{ByteSet, scan, strip_prefix_folded, trim_end};

const SHORTEST_TOKEN: usize = 24;
const RANDOM_BITS_PER_BYTE: f64 = 3.6;
const UUID_LENGTH: usize = 36;

static TOKEN_BYTES: ByteSet = ByteSet::alphanumeric(b"+/=_-");

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    TOKEN_BYTES.runs(text.as_bytes(), SHORTEST_TOKEN)
}

/// Where `text` holds a random-looking token that is no id, identifier, path or example.
pub fn weak_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text).filter(|token| is_weak(&text[token.clone()]))
}

pub(super) fn is_weak(token: &str) -> bool {
    let token = token.as_bytes();
    let value = match scan::after_last(token, |it| it.is(b'=')) {
        after @ 1.. if trim_end(token, |byte| byte == b'=').contains(&b'=') => &token[after..],
        _ => token,
    };
    if is_made_of_words(value) || is_id(value) {
        return false;
    }
    let random = if value.starts_with(b"/") {
        value.split(|&byte| byte == b'/').any(|piece| is_random(piece) && !is_id(piece))
    } else {
        is_random(value)
    };
    random && {
        let rest = without_filler(value);
        rest.len() == value.len() || is_random(&rest)
    }
}

/// Whether `token` is long, and its Shannon entropy high.
fn is_random(token: &[u8]) -> bool {
    if token.len() < SHORTEST_TOKEN {
        return false;
    }
    let mut counts = [0_u32; 256];
    for &byte in token {
        counts[byte as usize] += 1;
    }
    let mut entropy = 0.0;
    for &byte in token {
        let count = std::mem::take(&mut counts[byte as usize]);
        if count > 0 {
            let share = f64::from(count) / token.len() as f64;
            entropy -= share * libm::log2(share);
        }
    }
    entropy >= RANDOM_BITS_PER_BYTE
}

fn is_id(token: &[u8]) -> bool {
    (token.len() >= 32 && token.iter().all(u8::is_ascii_hexdigit))
        || (token.len() == UUID_LENGTH && starts_with_uuid(token))
}

fn starts_with_uuid(bytes: &[u8]) -> bool {
    bytes.first_chunk::<UUID_LENGTH>().is_some_and(|uuid| {
        uuid.iter().enumerate().all(|(place, byte)| match place {
            8 | 13 | 18 | 23 => *byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
    })
}

/// Whether `token` is two or more word-like pieces, a UUID counting as a word.
fn is_made_of_words(token: &[u8]) -> bool {
    if !scan::places_from(token, 8, |it| it.is(b'-')).any(|dash| starts_with_uuid(&token[dash - 8..])) {
        return all_words(token);
    }
    let mut replaced = Vec::new();
    let mut rest = token;
    while let Some((&first, tail)) = rest.split_first() {
        if starts_with_uuid(rest) {
            replaced.extend(b"uuid");
            rest = &rest[UUID_LENGTH..];
        } else {
            replaced.push(first);
            rest = tail;
        }
    }
    all_words(&replaced)
}

/// A word is up to 20 letters or 20 digits, or up to 10 of both with the digits in one run.
/// Every long path comes here, so it looks at a word as a whole: a bit for each byte.
fn all_words(token: &[u8]) -> bool {
    let (mut words, mut start) = (0, 0);
    let mut all = !scan::has(token, |it| it.is(b'+') | it.is(b'='));
    for end in scan::places(token, |it| it.is(b'/') | it.is(b'_') | it.is(b'-')).chain([token.len()]) {
        let length = (end - start).min(31);
        let digits_from = |start: usize| scan::marked(token, start.min(end), |it| it.is_within(b'0', b'9'));
        let digits = (digits_from(start) | digits_from(start + 16) << 16) & ((1 << length) - 1);
        let is_unmixed = (digits == 0) | (digits.count_ones() as usize == length);
        all &= ((digits & !(digits << 1)).count_ones() <= 1) & (length <= if is_unmixed { 20 } else { 10 });
        words += usize::from(length > 0);
        start = end + 1;
    }
    all && words >= 2
}

/// `token` less the words and alphabet runs that people type into examples.
fn without_filler(token: &[u8]) -> Vec<u8> {
    let mut unmarked = Vec::with_capacity(token.len());
    let mut rest = token;
    while let Some((&first, tail)) = rest.split_first() {
        let after_mark = ["example", "sample", "fake", "dummy"].iter().find_map(|mark| strip_prefix_folded(rest, mark));
        if after_mark.is_none() {
            unmarked.push(first);
        }
        rest = after_mark.unwrap_or(tail);
    }
    let climbs = |&from: &u8, &to: &u8| {
        (from, to) == (b'9', b'a') || (from.is_ascii_alphanumeric() && to.is_ascii_alphanumeric() && to == from + 1)
    };
    unmarked.chunk_by(climbs).filter(|climb| climb.len() < 8).flatten().copied().collect()
}
