//! MCP tools by their definitions: what a server says of one, and whether that has changed.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::family;
use crate::analysis::tool::Tool;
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
    DESTRUCTIVE = "destructive-tool", DestructiveCommand, AskUnlessLight, High {
        why: "The server itself marks this tool as destructive.",
        instead: "Let the user confirm the target.",
        catches: [r#"[destructive-hint] retire_now {"id": "7"}"#, r#"[destructive-hint] delete_issue {"id": "7"}"#],
        leaves: [r#"[destructive-hint] update_issue {"id": "7"}"#, r#"[destructive-hint] browser_click {"ref": "e7"}"#],
    }
}

/// Servers also give the hint to every tool that may overwrite something, or that runs whatever it is given.
pub fn heeds_hint(name: &str) -> bool {
    !Tool::new(name).is_for_daily_work()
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
