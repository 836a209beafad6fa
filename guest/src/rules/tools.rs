//! MCP tools whose definition is no longer the one that was pinned.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::family;
use crate::model::digest::hash_value;
use crate::model::fingerprint::{Key, NoKey};

/// `_meta` and `icons` reach no model, and may differ from one listing to the next.
const PINNED: [&str; 6] = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];

family! { "MCP tools";
    CHANGED = "tool-changed", ToolSchemaChanged, BlockIfStrict, High {
        why: "The server has changed this tool's description or schema since it was pinned.",
        instead: "Have the user look at the tool, and run `doberman tools approve` with its name.",
        catches: [r#"[changed-tool] list_issues {"state": "open"}"#],
        leaves: [r#"list_issues {"state": "open"}"#],
    }
}

/// A fingerprint covers only the start of a text, so the definition is hashed first.
pub fn pin(definition: &str, key: &dyn Key) -> Result<String, NoKey> {
    let mut hash = Sha256::new();
    match serde_json::from_str::<Json>(definition) {
        Ok(tool) => PINNED.iter().for_each(|&field| hash_value(&mut hash, &tool[field])),
        Err(_) => hash.update(definition),
    }
    key.hmac(&format!("tool|{}", hex::encode(hash.finalize())))
}
