//! The pieces of an outbound call that could equal a secret met earlier, however they are encoded.

use std::collections::BTreeSet;

use crate::detect::content;
use crate::syntax::posix::unescape;
use crate::text::{ByteSet, base64_value};

/// Each costs the host a fingerprint and a look-up.
pub const MOST_TOKENS: usize = 4096;
const SHORTEST_TOKEN: usize = 8;
const LONGEST_TOKEN: usize = 4096;
/// Such as base64 within a URL's escapes.
const MOST_LAYERS: u8 = 2;
/// A URL's path may hold this many pieces before base64 that has slashes of its own.
const MOST_STARTS: usize = 8;

/// The digits of every radix, and the line ends at which encoders wrap them.
static DIGITS: ByteSet = ByteSet::alphanumeric(b"+/_-\n");

/// A way to write bytes as digits.
struct Radix {
    bits: u32,
    value: fn(u8) -> Option<u8>,
}

const RADIXES: [Radix; 3] = [
    Radix { bits: 4, value: |digit| char::from(digit).to_digit(16).map(|value| value as u8) },
    Radix {
        bits: 5,
        value: |digit| match digit.to_ascii_uppercase() {
            letter @ b'A'..=b'Z' => Some(letter - b'A'),
            b'2'..=b'7' => Some(digit - b'2' + 26),
            _ => None,
        },
    },
    Radix { bits: 6, value: base64_value },
];

#[derive(Default)]
pub struct Tokens(BTreeSet<String>);

impl Tokens {
    pub fn add(&mut self, text: &str) {
        self.add_layers(text, MOST_LAYERS);
    }

    /// Whether some were left out.
    pub fn overflows(&self) -> bool {
        self.0.len() > MOST_TOKENS
    }

    /// Each token, forwards and backwards.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        self.0.iter().take(MOST_TOKENS).flat_map(|token| [token.clone(), token.chars().rev().collect()])
    }

    fn add_layers(&mut self, text: &str, layers: u8) {
        if text.len() < SHORTEST_TOKEN {
            return;
        }
        for token in candidates(text) {
            if self.overflows() {
                return;
            }
            self.0.insert(token.to_owned());
        }
        if let Some(inner) = layers.checked_sub(1) {
            decodings(text).for_each(|decoded| self.add_layers(&decoded, inner));
        }
    }
}

fn candidates(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || matches!(it, '\'' | '"' | '`'));
    let pieces = words.filter(|word| word.len() >= SHORTEST_TOKEN).flat_map(|word| {
        let fields =
            word.split(['&', '?', ';', ',']).map(|field| field.split_once('=').map_or(field, |(_, value)| value));
        let names = word.split(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '_' | '-'));
        let plain = word.split(|it: char| !it.is_ascii_alphanumeric());
        let after_name = word.split_once(['=', ':']).map(|(_, value)| value);
        // Prose and markup put these around a value.
        let bare = word
            .trim_start_matches(['(', '[', '{', '<', '*', '_', '~'])
            .trim_end_matches(|it| ")]}>*_~.,;:?".contains(it));
        let parts = fields.chain(names).chain(plain).chain(word.split('/')).filter(|part| content::is_literal(part));
        parts.chain(after_name.into_iter().chain([word, bare]).filter(|whole| may_be_password(whole)))
    });
    let shaped = content::secrets(text).filter_map(|range| text.get(range));
    pieces.filter(|piece| piece.len() <= LONGEST_TOKEN).chain(shaped)
}

/// A password may hold any symbol, and need not hold a digit.
fn may_be_password(word: &str) -> bool {
    let has_mark = word.bytes().any(|byte| byte.is_ascii_digit() || b"!#$%&*+@^~".contains(&byte));
    content::is_literal(word) || (word.len() >= SHORTEST_TOKEN && has_mark && word.contains(char::is_alphabetic))
}

/// What `text`, or any run of digits in it, says once one layer of encoding is undone.
fn decodings(text: &str) -> impl Iterator<Item = String> {
    let unescaped = text.contains('\\').then(|| unescape(text));
    let runs = DIGITS.runs(text.as_bytes(), SHORTEST_TOKEN).map(|run| &text.as_bytes()[run]).flat_map(|run| {
        let is_joint = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'+';
        let tails = (0..run.len()).filter(move |&at| is_joint(&run[at])).take(MOST_STARTS).map(|at| &run[at + 1..]);
        let pieces = run.split(is_joint).filter(|piece| piece.len() < run.len());
        [run].into_iter().chain(tails).chain(pieces).filter(|digits| digits.len() > SHORTEST_TOKEN)
    });
    let decoded = runs.flat_map(|digits| RADIXES.iter().filter_map(|radix| radix.decode(digits)));
    content::percent_decoded(text).into_iter().chain(unescaped).chain(decoded)
}

impl Radix {
    /// None unless the digits spell plain text, so ordinary words are given up on within a few bytes.
    fn decode(&self, digits: &[u8]) -> Option<String> {
        let (mut text, mut pending, mut pending_bits) = (String::new(), 0_u32, 0);
        for &digit in digits.iter().filter(|&&digit| digit != b'\n') {
            pending = pending << self.bits | u32::from((self.value)(digit)?);
            pending_bits += self.bits;
            if pending_bits >= 8 {
                pending_bits -= 8;
                let byte = (pending >> pending_bits) as u8;
                text.push((byte.is_ascii_graphic() || byte.is_ascii_whitespace()).then_some(char::from(byte))?);
            }
        }
        Some(text)
    }
}
