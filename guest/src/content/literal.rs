//! Secrets that are really there. The baseline's format fixes what `crate::secrets` finds,
//! and that includes code which only speaks of a secret, so a verdict needs this second look.

use std::ops::Range;

use crate::secrets::{assigned_values, credentials, encoded_secrets, weak_tokens};
use crate::text::{contains_folded, is_space, is_word, run, starts_with_any, trim_end};

/// How far before a token its name may start.
const NAME_REACH: usize = 24;

/// Where `text` holds credentials. The ranges are in no order, and may overlap.
pub fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut covered_until = 0;
    let issued = credentials(text).filter_map(move |range| {
        let range = issued_extent(text, Some(range).filter(|range| range.start >= covered_until)?)?;
        covered_until = range.end;
        Some(range)
    });
    let assigned = assigned_values(text).filter(|range| is_assigned_literal(text.as_bytes(), range));
    issued.chain(assigned).chain(encoded_secrets(text))
}

/// All of the credential that starts with `range`, unless it is only the shape of one.
fn issued_extent(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let (found, after) = (text.get(range.clone())?, text.get(range.end..)?);
    if found.starts_with("-----") {
        let body =
            run(after.as_bytes(), |byte| byte.is_ascii_alphanumeric() || is_space(byte) || b"+/=\\:,".contains(&byte));
        let has_key = after[..body].split(|it: char| it.is_whitespace()).any(|line| line.len() >= 16 || line == "Proc");
        let is_encrypted = after.trim_start().starts_with("Proc-Type");
        let end = if is_encrypted { after.find("-----END").unwrap_or(after.len()) } else { body };
        return has_key.then(|| range.start..range.end + end);
    }
    if let Some((user, password)) = found.strip_suffix('@').and_then(|url| url.split_once("://")?.1.split_once(':')) {
        let is_local = starts_with_any(after, "localhost 127.0.0.1 db: db/ postgres: mysql: redis: mongo:");
        let is_stand_in =
            password == user || password.starts_with(['$', '{', '<', '%', '*']) || is_placeholder(password);
        return (!is_stand_in && (!is_local || is_literal(password))).then_some(range);
    }
    let is_mid_word =
        found.starts_with("sk") && text.as_bytes()[..range.start].last().is_some_and(u8::is_ascii_alphabetic);
    let is_filler = found.as_bytes().last_chunk::<12>().is_some_and(|end| end.iter().all(|byte| b"xX".contains(byte)));
    (!is_mid_word && !is_filler && !is_chance(text.as_bytes(), &range)).then_some(range)
}

/// Whether the shape of a Google key is only a stretch of base64. Its four letters turn up once in some 30 MB,
/// so without this a few images would sooner or later count as a secret.
fn is_chance(bytes: &[u8], range: &Range<usize>) -> bool {
    const KEY_LENGTH: usize = 39;
    const BASE64_LINE: usize = 64;
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let before = bytes[..range.start].iter().rev().take(BASE64_LINE).take_while(is_digit).count();
    let from_start = bytes[range.start..].iter().take(BASE64_LINE).take_while(is_digit).count();
    bytes[range.clone()].starts_with(b"AIza") && range.len() != KEY_LENGTH && before + from_start >= BASE64_LINE
}

fn is_placeholder(value: &str) -> bool {
    value.len() <= 12
        && ["pass", "secret", "pwd", "xxx", "changeme", "test"]
            .iter()
            .any(|word| contains_folded(value.as_bytes(), word))
        && !value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether `value` could be a secret itself, rather than code or a name.
pub fn is_literal(value: &str) -> bool {
    let bytes = value.as_bytes();
    bytes.len() >= 8
        && bytes.iter().any(u8::is_ascii_digit)
        && bytes.iter().any(u8::is_ascii_alphabetic)
        && !value.starts_with(['$', '%', '&', '*', '=', '-'])
        && !bytes.iter().any(|byte| b"()[]{}<>`\\".contains(byte))
}

fn is_assigned_literal(bytes: &[u8], range: &Range<usize>) -> bool {
    let value = &bytes[range.clone()];
    let before = trim_end(&bytes[..range.start], |byte| matches!(byte, b'\'' | b'"'));
    let is_quoted = before.len() < range.start;
    let named = trim_end(before, |byte| is_space(byte) || byte == b'=');
    let name = &named[trim_end(named, is_word).len()..];
    let is_setting = before.len() == named.len() + 1 && !name.iter().any(u8::is_ascii_lowercase);
    let is_password = is_setting && (contains_folded(name, "password") || contains_folded(name, "secret"));
    names_secret(name)
        && str::from_utf8(value).is_ok_and(is_literal)
        && (is_password || ((is_setting || is_quoted) && is_jumbled(value)))
}

/// Words and version numbers switch between letters and digits seldom, and random text often.
pub(super) fn is_jumbled(value: &[u8]) -> bool {
    value.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count() >= 4
}

/// Whether one of the words of `name` means a credential, which those of `monkey` and `cache_key` do not.
pub(super) fn names_secret(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_ascii_lowercase();
    let last = name.rsplit(['_', '-']).next().unwrap_or_default();
    let is_secret =
        ["token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "apikey", "bearer"]
            .iter()
            .any(|word| last.ends_with(word));
    (is_secret || matches!(last, "key" | "pass") || name.ends_with("secret_key_base"))
        && !crate::text::contains_any(&name, "public cache idempotency page next sort partition")
}

/// Whether a random-looking token directly follows the name of a credential.
pub fn has_named_token(text: &str) -> bool {
    let bytes = text.as_bytes();
    weak_tokens(text).any(|token| {
        let inner = bytes[token.clone()].iter().position(|&byte| byte == b'=').filter(|&at| at + 3 < token.len());
        let start = token.start + inner.map_or(0, |at| at + 1);
        let before = trim_end(&bytes[start.saturating_sub(NAME_REACH)..start], |byte| b" =:'\"".contains(&byte));
        let name = &before[trim_end(before, |byte| is_word(byte) || byte == b'-').len()..];
        names_secret(name) && !name.eq_ignore_ascii_case(b"key") && text.get(start..token.end).is_some_and(is_literal)
    })
}
