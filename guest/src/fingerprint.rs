//! Keyed fingerprints: values that can be compared, but not read.

use unicode_normalization::UnicodeNormalization;

pub use crate::bindings::imported::fingerprints::Failure as NoKey;
use crate::secrets::{Secrecy, secrecy};
use crate::text::first_chars;

/// Stored fingerprints cover this many code points, so the length is part of the format.
const FINGERPRINTED_CHARS: usize = 8192;

/// The use of a key that the guest cannot see.
pub trait Key {
    /// `hmac:` and the hex HMAC-SHA256 of exactly `text`.
    fn hmac(&self, text: &str) -> Result<String, NoKey>;
}

pub fn fingerprint(key: &dyn Key, text: &str) -> Result<String, NoKey> {
    if text.is_ascii() {
        return key.hmac(first_chars(text, FINGERPRINTED_CHARS));
    }
    key.hmac(&text.nfc().take(FINGERPRINTED_CHARS).collect::<String>())
}

pub fn entity_id(key: &dyn Key, role: &str, root: &str) -> Result<String, NoKey> {
    fingerprint(key, &format!("{}|{root}", storable(key, role)?))
}

/// A role or a tool's name as it is stored: in clear, unless it holds a credential.
pub fn storable(key: &dyn Key, name: &str) -> Result<String, NoKey> {
    if secrecy(name) == Secrecy::Strong { fingerprint(key, name) } else { Ok(name.to_owned()) }
}
