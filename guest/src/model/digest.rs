//! Hashes JSON so that no two values share their bytes, whatever the order of their members.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::model::action::Arguments;

pub fn hash_text(hash: &mut Sha256, text: &str) {
    hash.update(b"\"");
    hash.update((text.len() as u64).to_le_bytes());
    hash.update(text);
}

pub fn hash_members(hash: &mut Sha256, members: &Arguments) {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    hash.update(b"{");
    for (name, value) in members {
        hash_text(hash, name);
        hash_value(hash, value);
    }
    hash.update(b"}");
}

pub fn hash_value(hash: &mut Sha256, value: &Json) {
    match value {
        Json::String(text) => hash_text(hash, text),
        Json::Object(members) => hash_members(hash, members),
        Json::Array(items) => {
            hash.update(b"[");
            items.iter().for_each(|item| hash_value(hash, item));
            hash.update(b"]");
        }
        other => hash.update(format!("{other},")),
    }
}
