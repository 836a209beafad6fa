//! Secrets that only their name gives away, as in `"SecretAccessKey": "…"`.

use std::ops::Range;

use super::literal::{is_jumbled, is_literal, names_secret};
use crate::text::{contains_any, is_space, run};

const LONGEST_NAME: usize = 64;
const SHORTEST_VALUE: usize = 12;

/// Whether a JSON member holds a credential.
pub fn is_secret_member(name: &str, value: &str) -> bool {
    let is_one_token = || value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.contains("://");
    if name.len() > LONGEST_NAME || value.len() < SHORTEST_VALUE || !is_one_token() || !is_literal(value) {
        return false;
    }
    let name = name.to_ascii_lowercase();
    // APIs call many things a key or a token: objects, places in a listing, coins.
    let is_credential = match name.strip_suffix("key") {
        Some(kind) => contains_any(kind, "api secret access private"),
        None => names_secret(name.as_bytes()) && !contains_any(&name, "continuation sync resume progress"),
    };
    is_credential && !value.starts_with("0x") && (is_jumbled(value.as_bytes()) || name.ends_with("accesskey"))
}

/// The values of such members, where `text` holds JSON.
pub fn member_secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, b"\":").filter_map(move |name_end| {
        let opening = name_end + 2 + run(&bytes[name_end + 2..], is_space);
        let start = (bytes.get(opening) == Some(&b'"')).then_some(opening + 1)?;
        let end = start + memchr::memchr(b'"', &bytes[start..])?;
        let name_start = memchr::memrchr(b'"', &bytes[..name_end])? + 1;
        is_secret_member(&text[name_start..name_end], &text[start..end]).then_some(start..end)
    })
}
