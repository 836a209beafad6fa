//! Scans of free text. All are linear.

mod characters;
mod credentials;
mod personal;

pub use characters::{Hiding, has_look_alike, hiding};
pub use credentials::{Certainty, Name, certainty, is_literal, secret_named, secrets};
pub use personal::has_personal_number;

use crate::text::ByteSet;

const SHORTEST_BLOB: usize = 1500;

static BASE64_DIGITS: ByteSet = ByteSet::alphanumeric(b"+/_-");

/// Whether `text` holds a long run of base64. An embedded image counts only on its way out.
pub fn has_blob(text: &str, is_outbound: bool) -> bool {
    let bytes = text.as_bytes();
    BASE64_DIGITS.runs(bytes, SHORTEST_BLOB).any(|run| {
        let mut seen = [false; 256];
        bytes[run.clone()].iter().for_each(|&byte| seen[usize::from(byte)] = true);
        let any_of = |first: u8, last: u8| seen[usize::from(first)..=usize::from(last)].contains(&true);
        let is_varied = seen.iter().filter(|&&is_seen| is_seen).count() >= 20;
        let is_embedded = bytes[..run.start].ends_with(b";base64,") && !is_outbound;
        is_varied && any_of(b'a', b'z') && any_of(b'A', b'Z') && any_of(b'0', b'9') && !is_embedded
    })
}

/// `text` with its `%XX` escapes decoded, if it has any.
pub fn percent_decoded(text: &str) -> Option<String> {
    match percent_encoding::percent_decode_str(text).into() {
        std::borrow::Cow::Owned(decoded) => Some(String::from_utf8_lossy(&decoded).into_owned()),
        std::borrow::Cow::Borrowed(_) => None,
    }
}
