//! The interfaces that the guest exports, and the host's imports. There is no logic here.

mod baselines;
mod decisions;
mod pasts;
mod policies;
mod scripts;
mod seals;
mod stops;
mod tools;
mod traces;
mod work;

use crate::model::fingerprint::{Key, NoKey};
use crate::types::imported;

/// Implements every exported interface.
pub struct Engine;

/// The user's key, which only the host holds.
struct HostKey;

impl Key for HostKey {
    fn hmac(&self, text: &str) -> Result<String, NoKey> {
        imported::fingerprints::fingerprint(text)
    }
}
