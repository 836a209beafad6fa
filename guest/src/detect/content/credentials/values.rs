//! Whether the value that a name is given could be a secret.

use super::extents::is_code;
use super::names::Kind;
use super::stand_ins::{is_made_up, is_reference, is_throw_away};
use super::vocabulary;
use super::words::{is_among, is_random, is_separator, reads_as_words, words};
use crate::text::{ByteSet, run};

const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_CREDENTIAL: usize = 8;
const SHORTEST_KEY: usize = 12;
/// No identifier looks random for this long.
const UNMISTAKABLE: usize = 20;
pub const LONGEST_PASSWORD: usize = 128;

/// What machines make tokens of.
pub static TOKEN_BYTES: ByteSet = ByteSet::alphanumeric(b"_-+/.~%");

/// Words of sentences, which passphrases lack.
#[rustfmt::skip]
const GRAMMAR: &[&str] = &[
    "the", "and", "for", "not", "you", "are", "was", "has", "must", "with", "that", "this", "from", "should", "will",
    "can", "enter", "please", "when", "used", "use",
];

/// How surely the syntax makes some text a value, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// It only stands near the name: in prose, or as an argument in code.
    Loose,
    /// It follows a sign without quotes, so it may be code.
    Bare,
    Quoted,
    /// It is in a place that holds nothing but values, as in `NAME=value` or a URL.
    Setting,
}

pub fn shortest(kind: Kind) -> usize {
    match kind {
        Kind::Hint => UNMISTAKABLE,
        Kind::Key => SHORTEST_KEY,
        Kind::Credential => SHORTEST_CREDENTIAL,
        Kind::Password => SHORTEST_PASSWORD,
    }
}

pub fn is_secret(value: &[u8], kind: Kind, footing: Footing) -> bool {
    let fits = || {
        if value.iter().any(u8::is_ascii_whitespace) {
            kind == Kind::Password && footing > Footing::Loose && is_spaced_password(value, footing)
        } else {
            !is_numeral(value) && (is_generated(value, kind, footing) || is_chosen(value, kind, footing))
        }
    };
    value.len() >= shortest(kind) && fits() && !is_stand_in(value) && !(footing <= Footing::Bare && is_variable(value))
}

/// Such as `hashedPassword2`, which code assigns without quotes.
fn is_variable(value: &[u8]) -> bool {
    value[0].is_ascii_lowercase()
        && value.iter().all(u8::is_ascii_alphanumeric)
        && words(value).skip(1).any(|word| matches!(word, b"Password" | b"Passphrase" | b"Secret" | b"Token"))
}

/// Whether `value` is a password where nothing else can stand, and on a machine that others can reach.
pub fn is_remote_password(value: &[u8]) -> bool {
    value.len() >= SHORTEST_PASSWORD && value.iter().all(u8::is_ascii_alphanumeric) && !is_stand_in(value)
}

fn is_stand_in(value: &[u8]) -> bool {
    is_reference(value) || is_made_up(value) || is_throw_away(value)
}

/// Whether a piece of an outbound call could be a secret that was hidden, rather than a word or a number.
pub fn is_literal(value: &str) -> bool {
    let value = value.as_bytes();
    let is_mixed = || has(value, u8::is_ascii_digit) && has(value, u8::is_ascii_alphabetic);
    // Each piece costs a fingerprint, so code's `&name` and `long_snake_case` stay out.
    let is_chosen = || has_symbol(&value[1..]) || (!value.contains(&b'_') && is_phrase(value, 3));
    value.len() >= SHORTEST_CREDENTIAL && (is_mixed() || is_random(value) || is_chosen()) && !is_code(value)
}

fn has(value: &[u8], class: fn(&u8) -> bool) -> bool {
    value.iter().any(class)
}

/// One that people put into passwords, and not into names.
fn has_symbol(value: &[u8]) -> bool {
    has(value, |byte| b"!@#$%^&*".contains(byte)) && has(value, u8::is_ascii_alphabetic)
}

/// A version, a date, or a number or address in hex. With 64 digits, the last is a wallet's key.
fn is_numeral(value: &[u8]) -> bool {
    if let Some(digits) = value.strip_prefix(b"0x") {
        return digits.len() != 64 && digits.iter().all(|&byte| byte.is_ascii_hexdigit() || b"_uUlL".contains(&byte));
    }
    let value = &value[run(value, |byte| b"^~<>=v".contains(&byte))..];
    let first = run(value, |byte| byte.is_ascii_digit());
    let second = value.get(first + 1..).map_or(0, |rest| run(rest, |byte| byte.is_ascii_digit()));
    matches!(
        (first, value.get(first), second, value.get(first + 1 + second)),
        (1..=4, Some(b'.'), 1..=3, Some(b'.') | None) | (4, Some(b'-'), 2, Some(b'-'))
    )
}

fn is_generated(value: &[u8], kind: Kind, footing: Footing) -> bool {
    if !has(value, u8::is_ascii_alphabetic) {
        return false;
    }
    let is_token = value.iter().all(|&byte| TOKEN_BYTES.has(byte) || b"=:,|".contains(&byte));
    let has_digit = has(value, u8::is_ascii_digit);
    if !is_token {
        let may_have_symbols = kind > Kind::Key || (kind == Kind::Key && footing >= Footing::Quoted);
        return may_have_symbols
            && value.len() <= LONGEST_PASSWORD
            && is_random(value)
            && (has_digit || footing > Footing::Loose);
    }
    let parts = || value.split(|&byte| !byte.is_ascii_alphanumeric());
    if parts().any(|part| part.len() >= UNMISTAKABLE && is_random(part)) {
        return true;
    }
    // Names of constants and functions are short, abbreviated words with separators.
    let is_identifier =
        parts().count() > 1 && parts().all(|part| part.len() <= 4 || reads_as_words(part) || is_numbered(part));
    let is_grouped = parts().count() >= 4 && parts().all(|part| part.len() >= 4);
    let is_plain = has_digit || footing >= Footing::Quoted || value.len() >= 16;
    is_random(value) && is_plain && (!is_identifier || is_grouped)
}

/// `word2` or `2word`
fn is_numbered(part: &[u8]) -> bool {
    words(part).count() <= 2
}

/// Whether a person could have thought `value` up.
fn is_chosen(value: &[u8], kind: Kind, footing: Footing) -> bool {
    let is_strong = || {
        has_symbol(value)
            && has(value, u8::is_ascii_digit)
            && has(value, u8::is_ascii_uppercase)
            && !value.contains(&b'(')
    };
    if kind == Kind::Hint
        || (kind == Kind::Key && !(footing > Footing::Loose && is_strong()))
        || value.len() > LONGEST_PASSWORD
    {
        return false;
    }
    let is_password = kind == Kind::Password;
    if value.iter().all(u8::is_ascii_digit) {
        return footing > Footing::Loose && value.len() >= if is_password { 8 } else { 16 };
    }
    let all: Vec<_> = words(value).collect();
    let is_own_number = |(place, word): (usize, &&[u8])| {
        word[0].is_ascii_digit()
            && !place.checked_sub(1).is_some_and(|before| is_among(all[before], vocabulary::NUMBERED))
    };
    let has_number = all.iter().enumerate().any(is_own_number)
        && all.iter().any(|word| word.len() >= 2 && !word[0].is_ascii_digit());
    // Resources and fields are named so: `db-creds-2`, `settings.key2`, `PIN_2`.
    let is_name = value.iter().any(|&byte| is_separator(byte))
        && value.iter().all(|&byte| byte.is_ascii_alphanumeric() || is_separator(byte))
        && !(has(value, u8::is_ascii_lowercase) && has(value, u8::is_ascii_uppercase) && !value.contains(&b'.'));
    match footing {
        Footing::Loose if !has_number => is_password && value.contains(&b'-') && is_phrase(value, 4),
        Footing::Loose => !is_name && value.len() >= SHORTEST_CREDENTIAL && (is_password || has_symbol(value)),
        _ if has_number => !is_name || is_password || footing == Footing::Setting,
        _ if has_symbol(value) => {
            value.len() >= SHORTEST_CREDENTIAL && has(value, u8::is_ascii_lowercase) && !value.ends_with(b"**")
        }
        Footing::Setting => {
            (is_password && value.len() >= 10 && has(value, u8::is_ascii_lowercase)) || is_phrase(value, 4)
        }
        Footing::Quoted if is_password && value.iter().all(u8::is_ascii_alphabetic) => {
            // Translations of the word itself are shorter, or one capitalised word.
            (value.len() >= 10 && all.len() > 1) || (value.len() >= 12 && value[0].is_ascii_lowercase())
        }
        _ => is_password && is_phrase(value, 3),
    }
}

/// Words such as `plum-otter-canyon`, or a long word that no one would type as a name.
fn is_phrase(value: &[u8], fewest_words: usize) -> bool {
    let is_word = |word: &[u8]| word.len() >= 3 && has(word, u8::is_ascii_lowercase) && !is_among(word, GRAMMAR);
    value.len() >= 15
        && value.iter().all(|&byte| byte.is_ascii_alphabetic() || (is_separator(byte) && byte != b'/'))
        && words(value).all(is_word)
        && (words(value).count() >= fewest_words || (value.len() >= 20 && value.iter().all(u8::is_ascii_lowercase)))
}

/// Most values with spaces are labels and messages.
fn is_spaced_password(value: &[u8], footing: Footing) -> bool {
    let is_small = !has(value, u8::is_ascii_uppercase);
    let is_marked = footing == Footing::Setting && has(value, u8::is_ascii_digit) && !value.contains(&b'$');
    // Mail providers issue passwords for apps as four groups of four letters.
    let is_grouped = value.len() == 19 && value.split(|&byte| byte == b' ').all(|group| group.len() == 4);
    value.len() <= 2 * LONGEST_PASSWORD && (is_marked || (is_small && (is_grouped || is_phrase(value, 4))))
}
