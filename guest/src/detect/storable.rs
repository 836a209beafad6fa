//! Names that are stored in clear, unless they hold a credential.

use crate::detect::secrets::{SecretStrength, secrecy};
use crate::model::fingerprint::{Key, NoKey, fingerprint};

pub fn entity_id(key: &dyn Key, role: &str, root: &str) -> Result<String, NoKey> {
    fingerprint(key, &format!("{}|{root}", storable(key, role)?))
}

/// A role or a tool's name as it is stored: in clear, unless it holds a credential.
pub fn storable(key: &dyn Key, name: &str) -> Result<String, NoKey> {
    if secrecy(name) == SecretStrength::Strong { fingerprint(key, name) } else { Ok(name.to_owned()) }
}
