//! Where a value ends, with quotes or without.

use std::ops::Range;

use super::values::{LONGEST_PASSWORD, TOKEN_BYTES};
use super::words::{bytes_in_words, is_among, is_random, reads_as_words};
use crate::text::{ByteSet, is_space, is_word, run, trim_end};

static CODE_BYTES: ByteSet = ByteSet::of(b"()[]{}<>|;");

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// The word of a command line that starts at `at`, without its quotes.
pub fn word_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    string_at(text, at).or_else(|| bare_at(text, at))
}

/// The contents of a string that opens at `at`, and closes on its line. Its quotes may be escaped.
pub fn string_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    const ENTITY: &[u8] = b"&quot;";
    let rest = &text[at..];
    if let Some(inner) = rest.strip_prefix(ENTITY) {
        let start = at + ENTITY.len();
        return Some(start..start + run(inner, |byte| byte != b'&' && !is_space(byte)));
    }
    // As in `b"…"`, `r#"…"#`, `@"…"` and `N'…'`.
    let prefix = run(&rest[..rest.len().min(2)], |byte| b"bruUfLN@#$".contains(&byte));
    let escapes = run(&rest[prefix..], |byte| byte == b'\\');
    let opening = at + prefix + escapes;
    let quote = *text.get(opening).filter(|&&byte| is_quote(byte))?;
    let start = opening + if text[opening..].starts_with(&[quote; 3]) { 3 } else { 1 };
    let inner = &text[start..];
    let is_escaped = |end: usize| escapes == 0 && inner[..end].ends_with(b"\\") && !inner[..end].ends_with(b"\\\\");
    let end = memchr::memchr2_iter(quote, b'\n', inner).find(|&end| inner[end] == b'\n' || !is_escaped(end))?;
    let length = trim_end(&inner[..end], |byte| byte == b'\\' && escapes > 0).len();
    // What looks like a string may be the code between two: `"token=" + t2 + "&"`.
    let is_between =
        matches!(inner[..length], [b'+', .., b'+'] | [b'.', .., b'.'] | [b',' | b')' | b';', .., b'(' | b',']);
    (inner[end] == quote && !is_between).then_some(start..start + length)
}

/// An unquoted value. A password may hold any symbol, so only one that starts something else ends it.
pub fn bare_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let token_end = |from: usize| from + TOKEN_BYTES.span(&text[from..]);
    if text.get(at).copied().is_some_and(is_quote) {
        return None;
    }
    let first = token_end(at);
    let end = (first..=first + LONGEST_PASSWORD).find(|&end| ends_bare(&text[end..]));
    // Only a token with parts, such as `id:token`, is longer.
    end.or_else(|| Some(token_end(first + LONGEST_PASSWORD)).filter(|&end| ends_bare(&text[end..]))).map(|end| at..end)
}

fn ends_bare(rest: &[u8]) -> bool {
    let is_over = |rest: &[u8]| rest.first().is_none_or(|&byte| byte <= b' ');
    match rest {
        [b'"' | b'\'' | b'`', after @ ..] => is_over(after) || b",;:)]}>/.\\\"'".contains(&after[0]),
        [b'\\', b'n' | b'r' | b'"', ..] | [b'<', b'/', ..] | [b']', b']', b'>', ..] => true,
        [b'&', after @ ..] => opens_field(after) || after.starts_with(b"amp;"),
        [b',' | b';', after @ ..] => is_over(after) || is_quote(after[0]) || opens_field(after),
        _ => is_over(rest),
    }
}

/// Whether `text` starts with the next setting of a list, as in `Port=1` or `User Id=app`.
fn opens_field(text: &[u8]) -> bool {
    let field = &text[..run(&text[..text.len().min(40)], |byte| is_word(byte) || b"-. ".contains(&byte))];
    let is_name = || match field {
        [_] | [_, _] => field.iter().all(u8::is_ascii_lowercase),
        _ => reads_as_words(field) || is_among(field, &["uid", "pwd", "dsn", "ssl"]),
    };
    matches!(text.get(field.len()), Some(b'=' | b':')) && is_name() && !field.starts_with(b" ")
}

/// Whether a value without quotes is a call, a subscript, a type or the like. So may a random password seem.
pub fn is_code(value: &[u8]) -> bool {
    let has = |class: fn(&u8) -> bool| value.iter().any(class);
    let has_operator = || value.array_windows().any(|pair| matches!(pair, b"::" | b"?." | b"->" | b"&&"));
    let is_jumbled = || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && is_random(value);
    (has(|&byte| CODE_BYTES.has(byte)) || has_operator()) && (is_expression(value) || !is_jumbled())
}

/// Whether `value` starts with a word that is called or has members, or is mostly words.
fn is_expression(value: &[u8]) -> bool {
    let value = value.strip_prefix(b"[]").unwrap_or(value);
    let head = run(value, is_word);
    let is_used = matches!(value[head..], [b'(' | b'[' | b'<' | b'.', ..] | [b':', b':', ..] | [b'!', b'(', ..]);
    let has_argument = value.windows(2).any(|pair| matches!(pair, b"(\"" | b"('" | b"[\"" | b"['"));
    has_argument || (is_used && bytes_in_words(&value[..head]) >= 4) || bytes_in_words(value) * 5 >= value.len() * 2
}
