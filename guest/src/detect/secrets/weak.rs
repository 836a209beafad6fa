//! Tokens that only look random.

use std::ops::Range;

use crate::text::{ByteSet, strip_prefix_folded, trim_end};

const SHORTEST_TOKEN: usize = 24;
const RANDOM_BITS_PER_BYTE: f64 = 3.6;
const UUID_LENGTH: usize = 36;

static TOKEN_BYTES: ByteSet = ByteSet::alphanumeric(b"+/=_-");
static SIGNS: ByteSet = ByteSet::of(b"+=");
static SEPARATORS: ByteSet = ByteSet::of(b"/_-");

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    TOKEN_BYTES.runs(text.as_bytes(), SHORTEST_TOKEN)
}

/// Where `text` holds a random-looking token that is no id, identifier, path or example.
pub fn weak_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text).filter(|token| is_weak(&text[token.clone()]))
}

pub(super) fn is_weak(token: &str) -> bool {
    let token = token.as_bytes();
    let value = match memchr::memrchr(b'=', token) {
        Some(last) if trim_end(token, |byte| byte == b'=').contains(&b'=') => &token[last + 1..],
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
    if !token.windows(UUID_LENGTH).any(|window| window[8] == b'-' && starts_with_uuid(window)) {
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
/// Every long path comes here, so it counts instead of branching.
fn all_words(token: &[u8]) -> bool {
    let (mut words, mut length, mut digits, mut digit_runs) = (0, 0_u32, 0, 0);
    let (mut was_digit, mut all) = (false, true);
    for &byte in token {
        let (in_word, is_digit) = (u32::from(!SEPARATORS.has(byte)), byte.is_ascii_digit());
        length = (length + 1) * in_word;
        digits = (digits + u32::from(is_digit)) * in_word;
        digit_runs = (digit_runs + u32::from(is_digit & !was_digit)) * in_word;
        was_digit = is_digit;
        words += u32::from(length == 1);
        let is_unmixed = (digits == 0) | (digits == length);
        all &= !SIGNS.has(byte) & (digit_runs <= 1) & (length <= 10 + 10 * u32::from(is_unmixed));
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
