//! Keyed fingerprints: values that can be compared, but not read.

use unicode_normalization::UnicodeNormalization;

use crate::text::first_chars;
pub use crate::types::imported::fingerprints::Failure as NoKey;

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
