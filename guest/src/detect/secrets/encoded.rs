//! Strong secrets under one layer of base64 or hex.

use std::ops::Range;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::is_strong;
use crate::text::{ByteSet, is_word, run};

const MOST_CANDIDATES: usize = 64;
const LONGEST_CANDIDATE: usize = 4096;

static BASE64_DIGITS: ByteSet = ByteSet::alphanumeric(b"+/_-");
static HEX_DIGITS: ByteSet = ByteSet::of(b"0123456789abcdefABCDEF");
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
    let standard = |digit: u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    let mut head = [0; 6];
    BASE64.decode_slice(digits.first_chunk::<8>()?.map(standard), &mut head).ok()?;
    may_start_text(&head).then(|| BASE64.decode(digits.iter().copied().map(standard).collect::<Vec<u8>>()).ok())?
}

fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let mut head = [0; 6];
    hex::decode_to_slice(digits.first_chunk::<12>()?, &mut head).ok()?;
    may_start_text(&head).then(|| hex::decode(digits).ok())?
}

/// Most candidates are paths and hashes, whose first bytes already decode to no UTF-8.
fn may_start_text(head: &[u8]) -> bool {
    !str::from_utf8(head).is_err_and(|error| error.error_len().is_some())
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
