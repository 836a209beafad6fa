//! Values that stand where a secret would: references, placeholders, documentation's keys and throw-away passwords.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::vocabulary;
use super::words::{is_among, is_random, reads_as_words, words};
use crate::text::{holds, is_word, run, strip_prefix_folded, strip_suffix_folded};

/// One of these anywhere makes a value a placeholder.
#[rustfmt::skip]
const MARKERS: &[&str] = &[
    "example", "sample", "placeholder", "redacted", "changeme", "changeit", "replace", "dummy", "fake", "your", "xxxxx",
    "insert", "removed", "notreal", "deadbeef",
];

/// So do these, as words of their own.
const MARKER_WORDS: &[&str] =
    &["here", "change", "todo", "tbd", "fixme", "xxx", "xxxx", "mock", "invalid", "wrong", "not"];

/// How people spell those words to get past a rule.
const RESPELT: &[(&str, &str)] = &[
    ("p@ssw0rd", "password"),
    ("passw0rd", "password"),
    ("p@ssword", "password"),
    ("s3cr3t", "secret"),
    ("s3cret", "secret"),
];

/// Parts of the keys that providers and standards print in their documentation, and that emulators share.
#[rustfmt::skip]
const PUBLISHED: &[&str] = &[
    "eyJzdWIiOiIxMjM0NTY3ODkw", "4eC39HqLyjWDarjt", "BQokikJOvBiI2HlW", "16C7e42F292c6912", "Eby8vdM02xNOcqFl",
    "C2y6yDjf5/R+ob0N", "2YotnFZFEjr1zCsi", "tGzv3JOkF0XG5Qx2", "7Fjfp0ZBr1KtDRbn", "mF_9.B5f-4.1JqM",
    "czZCaGRSa3F0Mzpn", "JBSWY3DPEHPK3PXP", "123e4567-e89b", "550e8400-e29b", "ABC-DEF1234ghIkl",
    "eyJpc3MiOiJzdXBhYmFzZS1kZW1v",
    "GEZDGNBVGY3TQOJQ",
];

const FILE_ENDINGS: &[&str] = &[
    ".pem", ".key", ".crt", ".p12", ".pfx", ".jks", ".pub", ".gpg", ".json", ".txt", ".yaml", ".yml", ".js", ".ts",
    ".py", ".rs", ".html", ".md", ".com", ".org", ".net",
];

/// Whether `value` says where the secret is, or is a template or a pattern for one.
pub fn is_reference(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let is_spelt_so = name.iter().all(|&byte| is_word(byte) || b".:/-".contains(&byte));
        is_spelt_so
            && (!name.iter().any(u8::is_ascii_lowercase)
                || !name.iter().any(u8::is_ascii_digit)
                || name.contains(&b'_'))
    };
    let is_opened = match value {
        [b'$', b'(', ..] | [b'$', b'{', b'{' | b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] | [b'$', b'{', .., b'}'] => true,
        [b'{', b'{' | b'%' | b'"' | b'\\', ..] | [b'%' | b'#', b'(' | b'{', ..] => true,
        [b'<', b'%' | b'?' | b'<', ..] | [b'[', b'"' | b'\'', ..] | [b'[', b'f', b'"' | b'\'', ..] => true,
        [b'<', inner @ .., b'>'] | [b'[', inner @ .., b']'] | [b'(', inner @ .., b')'] | [b'{', inner @ .., b'}'] => {
            !is_random(inner)
        }
        [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] | [b'_', b'_', name @ .., b'_', b'_'] => is_variable(name),
        [b'$' | b'@' | b'*' | b'&' | b'!' | b':', name @ ..] => {
            is_variable(name) && (!is_random(name) || name.contains(&b'_'))
        }
        [b'/', path @ ..] => reads_as_words(&path[..run(path, |byte| byte != b'/')]) && path.contains(&b'/'),
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_uppercase(),
        _ => false,
    };
    let has_field = || {
        let is_jumbled = value.contains(&b'{') && is_random(value);
        memchr::memchr_iter(b'{', value).any(|open| {
            let name = run(&value[open + 1..], |byte| is_word(byte) || byte == b'.');
            let is_name = name >= 3 && reads_as_words(&value[open + 1..][..name]);
            let is_closed = value.get(open + 1 + name) == Some(&b'}');
            (is_closed && (is_name || !is_jumbled)) || (value[..open].ends_with(b"$") && (is_closed || is_name))
        })
    };
    is_opened
        || vocabulary::POINTERS.iter().any(|start| strip_prefix_folded(value, start).is_some())
        || FILE_ENDINGS.iter().any(|end| strip_suffix_folded(value, end).is_some())
        || ["://", "[a-z", "[A-Z", "[0-9", "(?=", "(?:", "\\d+", "\\w+", "a-z]", "A-Z]", "0-9]", "z-]", "\\u", "\\x"]
            .iter()
            .any(|part| holds(value, part.as_bytes()))
        || has_field()
}

/// Whether a value of any kind was typed to fill a gap.
pub fn is_made_up(value: &[u8]) -> bool {
    has_marker(value)
        || is_mostly_filler(value)
        || ["***", "...", "…", "••"].iter().chain(PUBLISHED).any(|part| holds(value, part.as_bytes()))
}

/// A marker in jumbled case is chance, and so is a very short one in the middle of a token.
pub fn has_marker(value: &[u8]) -> bool {
    let is_marker = |start: usize, marker: &[u8]| {
        value.get(start..start + marker.len()).is_some_and(|word| {
            let is_joined = |at: usize| value.get(at).is_some_and(u8::is_ascii_alphanumeric);
            word.eq_ignore_ascii_case(marker)
                && (word.len() > 4 || !is_joined(start.wrapping_sub(1)) || !is_joined(start + word.len()))
                && (word.len() > 6 || word[1..] == marker[1..] || !word.iter().any(u8::is_ascii_lowercase))
        })
    };
    MARKERS.iter().map(|marker| marker.as_bytes()).any(|marker| {
        memchr::memchr2_iter(marker[0], marker[0].to_ascii_uppercase(), value).any(|start| is_marker(start, marker))
    })
}

/// Whether most of `value` counts up, as in `abc123`, or repeats one character.
fn is_mostly_filler(value: &[u8]) -> bool {
    let goes_on = |&from: &u8, &to: &u8| {
        let (from, to) = (from.to_ascii_lowercase(), to.to_ascii_lowercase());
        to == from || to == from.wrapping_add(1) || (from, to) == (b'9', b'0')
    };
    let counted = |text: &[u8]| text.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    value.chunk_by(goes_on).filter(|run| run.len() >= 3).map(counted).sum::<usize>() * 3 >= counted(value) * 2
}

/// Whether `value` is a password such as `admin123`, or describes a secret as `my-signing-key` does.
pub fn is_throw_away(value: &[u8]) -> bool {
    const LONGEST: usize = 80;
    let in_base64 = || {
        let decoded = BASE64_STANDARD.decode(value).unwrap_or_default();
        decoded.len() >= 4
            && decoded.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n'))
            && (is_trivial(&decoded) || has_marker(&decoded))
    };
    value.len() <= LONGEST && (is_trivial(value) || in_base64())
}

fn is_trivial(value: &[u8]) -> bool {
    let respelt =
        RESPELT.iter().find_map(|(odd, plain)| Some([plain.as_bytes(), strip_prefix_folded(value, odd)?].concat()));
    let value = respelt.as_deref().unwrap_or(value);
    let (numbers, names): (Vec<_>, Vec<_>) = words(value).partition(|word| word[0].is_ascii_digit());
    if names.iter().any(|word| is_among(word, MARKER_WORDS)) && !is_random(value) {
        return true;
    }
    let is_easy = |number: &&[u8]| number.len() == 1 || matches!(*number, b"12" | b"01") || is_mostly_filler(number);
    let has_symbol = value.iter().any(|byte| byte.is_ascii_punctuation() && !b"_-.:/".contains(byte));
    // Whoever joins several words, digits and a symbol means it.
    if !numbers.iter().all(is_easy) || (has_symbol && names.len() > 1 && !numbers.is_empty()) {
        return false;
    }
    let describes = |word: &&[u8]| is_among(word, &["password", "secret", "token", "key", "passphrase", "credentials"]);
    (!names.is_empty() && names.iter().all(|word| is_spelt_from_list(word)))
        || (numbers.is_empty() && !has_symbol && names.iter().any(describes) && !is_random(value))
}

/// Whether `word` is some of [`vocabulary::THROW_AWAY`] run together.
fn is_spelt_from_list(word: &[u8]) -> bool {
    let mut is_reached = vec![false; word.len() + 1];
    is_reached[0] = true;
    for start in 0..word.len() {
        if is_reached[start] {
            let rests = vocabulary::THROW_AWAY.iter().filter_map(|part| strip_prefix_folded(&word[start..], part));
            rests.for_each(|rest| is_reached[word.len() - rest.len()] = true);
        }
    }
    is_reached[word.len()] || is_mostly_filler(word)
}
