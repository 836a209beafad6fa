//! Lines such as `export API_TOKEN=value`.

use std::ops::Range;

use crate::text::{contains_folded, is_space, is_word, run, scan, strip_prefix_folded, strip_suffix_folded, trim_end};

const SECRET_NAMES: [&str; 6] = ["key", "token", "secret", "pass", "credential", "private"];
const SHORTEST_VALUE: usize = 8;

#[rustfmt::skip]
const HARMLESS_STARTS: &[&str] = &[
    "/", "./", "../", "~/", "your_", "your-", "example_", "example-", "sample_", "sample-",
    "placeholder", "redacted", "dummy", "testkey", "test_key", "test-key", "testtoken",
    "test_token", "test-token", "testsecret", "test_secret", "test-secret",
];

/// Where `text` gives a secret-sounding name a value that is no path, URL or placeholder.
pub fn assigned_values(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut matched_until = 0;
    scan::places(bytes, |it| it.is(b'=')).filter_map(move |equals| {
        if !names_a_secret(bytes.get(matched_until..equals)?, matched_until == 0) {
            return None;
        }
        let mut start = equals + 1 + run(&bytes[equals + 1..], is_space);
        start += usize::from(matches!(bytes.get(start), Some(b'\'' | b'"')));
        let end = start + run(&bytes[start..], |byte| !is_space(byte) && !matches!(byte, b'\'' | b'"'));
        let value = &text[start..end];
        value.chars().nth(SHORTEST_VALUE - 1)?;
        matched_until = end;
        (!is_harmless(value.as_bytes())).then_some(start..end)
    })
}

/// Whether `before` ends in a secret's name that opens its line, or follows `export` there.
fn names_a_secret(before: &[u8], opens_text: bool) -> bool {
    let opens_line = |before: &[u8]| {
        let rest = trim_end(before, is_space);
        (opens_text && rest.is_empty()) || before[rest.len()..].contains(&b'\n')
    };
    let named = trim_end(before, is_space);
    let before_name = trim_end(named, is_word);
    let exported = || strip_suffix_folded(trim_end(before_name, is_space), "export").is_some_and(opens_line);
    (opens_line(before_name) || exported())
        && SECRET_NAMES.iter().any(|word| contains_folded(&named[before_name.len()..], word))
}

fn is_harmless(value: &[u8]) -> bool {
    let scheme = run(value, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'.' | b'-'));
    (value[0].is_ascii_alphabetic() && value[scheme..].starts_with(b"://"))
        || HARMLESS_STARTS.iter().any(|start| strip_prefix_folded(value, start).is_some())
        || ["_here", "-here"].iter().any(|end| strip_suffix_folded(value, end).is_some())
        || ["changeme", "change_me", "change-me"].iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
        || matches!(value, [b'<', .., b'>'] | [b'$', b'{', .., b'}'])
        || value.iter().all(|&byte| byte == b'*')
        || value.iter().all(|byte| byte.eq_ignore_ascii_case(&b'x'))
}
