//! The engine's WIT world. Its records double as the guest's own types, so that
//! nothing is converted at the boundary.

mod baselines;
mod decisions;
mod pasts;
mod policies;
mod seals;
mod tools;
mod traces;

use crate::fingerprint::{Key, NoKey};

wit_bindgen::generate!({
    path: "../wit/engine",
    world: "engine",
    additional_derives: [PartialEq],
    generate_unused_types: true,
    pub_export_macro: true,
    default_bindings_module: "doberman_guest::bindings",
});

/// The types of interfaces that are imported, or only used.
pub use doberman::engine as imported;
/// The types of exported interfaces.
pub use exports::doberman::engine as exported;

/// Implements every exported interface.
pub struct Engine;

/// The user's key, which only the host holds.
struct HostKey;

impl Key for HostKey {
    fn hmac(&self, text: &str) -> Result<String, NoKey> {
        imported::fingerprints::fingerprint(text)
    }
}
