//! Strong secrets under one layer of base64 or hex.

use std::ops::Range;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::is_strong;
use crate::text::{ByteSet, base64_value, is_word, run};

const MOST_CANDIDATES: usize = 64;
const LONGEST_CANDIDATE: usize = 4096;

static BASE64_DIGITS: ByteSet = ByteSet::alphanumeric(b"+/_-");
static HEX_DIGITS: ByteSet = ByteSet::of(b"0123456789abcdefABCDEF");
static SEXTETS: [u8; 256] = {
    let (mut sextets, mut digit) = ([0; 256], 0);
    while digit < sextets.len() {
        if let Some(value) = base64_value(digit as u8) {
            sextets[digit] = value;
        }
        digit += 1;
    }
    sextets
};
static BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

/// Where `text` holds an encoded secret. Only the first 64 candidates are tried.
pub fn encoded_secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    decoded_runs(text, MOST_CANDIDATES).filter_map(|(digits, decoded)| is_strong(&decoded).then_some(digits))
}

/// The runs of base64 and hex that decode to text, among the first `most_candidates`.
pub fn decoded_runs(text: &str, most_candidates: usize) -> impl Iterator<Item = (Range<usize>, String)> {
    type Decode = fn(&[u8]) -> Option<Vec<u8>>;
    let bytes = text.as_bytes();
    let base64 = BASE64_DIGITS.runs(bytes, 24).map(|digits| {
        let padding = run(&bytes[digits.end..], |byte| byte == b'=').min(2);
        (digits, padding, decode_base64 as Decode)
    });
    let word_at = |place: usize| bytes.get(place).copied().is_some_and(is_word);
    let hex = HEX_DIGITS
        .runs(bytes, 40)
        .filter(move |digits| !word_at(digits.start.wrapping_sub(1)) && !word_at(digits.end))
        .map(|digits| (digits, 0, decode_hex as Decode));
    base64.chain(hex).take(most_candidates).filter_map(|(digits, padding, decode)| {
        if digits.len() + padding > LONGEST_CANDIDATE {
            return None;
        }
        let decoded = String::from_utf8(decode(&bytes[digits.clone()])?).ok()?;
        is_printable(&decoded).then_some((digits, decoded))
    })
}

fn decode_base64(digits: &[u8]) -> Option<Vec<u8>> {
    let standard = |&digit: &u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    // Most candidates are paths and hashes, whose first bytes already decode to no UTF-8.
    let head =
        digits.first_chunk::<8>()?.iter().fold(0, |bits, &digit| bits << 6 | u64::from(SEXTETS[usize::from(digit)]));
    may_start_text(head).then(|| BASE64.decode(digits.iter().map(standard).collect::<Vec<u8>>()).ok())?
}

fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let mut head = [0; 8];
    hex::decode_to_slice(digits.first_chunk::<12>()?, &mut head[2..]).ok()?;
    may_start_text(u64::from_be_bytes(head)).then(|| hex::decode(digits).ok())?
}

/// Of six bytes: whether just those continue a character that the bytes before them call for.
fn may_start_text(head: u64) -> bool {
    const TOP_BITS: u64 = 0x8080_8080_8080;
    let (high, leads) = (head & TOP_BITS, head & head << 1 & TOP_BITS);
    let called_for = leads >> 8 | (leads & head << 2) >> 16 | (leads & head << 2 & head << 3) >> 24;
    high & !leads == called_for
}

fn is_printable(text: &str) -> bool {
    let printable = |character: &char| {
        matches!(character, ' ' | '\t' | '\r' | '\n')
            || !matches!(
                character.general_category_group(),
                GeneralCategoryGroup::Other | GeneralCategoryGroup::Separator
            )
    };
    text.chars().filter(printable).count() * 10 >= text.chars().count() * 9
}
