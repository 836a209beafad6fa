//! What an action can do, by its type and by the words in its tool's name.

use super::Inferred;
use crate::model::action::{ActionType, Arguments, Capability};
use crate::text::holds;

/// In order of precedence: substrings, then words that `_`, `-` or an end must bound.
#[rustfmt::skip]
const KEYWORDS: &[(Capability, &[&str], &[&str])] = &[
    (Capability::Delete, &["delete", "remove", "drop", "destroy", "purge", "erase", "wipe"], &["rm"]),
    (Capability::Grant, &["grant", "chmod", "chown", "permission", "authoriz", "privilege", "sudo"], &[]),
    (Capability::Execute, &["exec", "shell", "spawn", "invoke", "launch"], &["run", "bash", "sh"]),
    (Capability::Send, &["send", "mail", "post", "publish", "upload", "share", "submit", "broadcast", "message", "tweet"], &[]),
    (Capability::Configure, &["config", "setting", "option", "toggle", "enable", "disable"], &[]),
    (Capability::Mutate, &["write", "update", "patch", "edit", "create", "insert", "append", "rename", "move", "copy"], &[]),
    (Capability::Read, &["read", "fetch", "view", "search", "query"], &["get", "list", "cat", "stat", "head"]),
];

/// The names of a tool and its arguments, as one text.
pub fn names(tool_name: &str, arguments: Option<&Arguments>) -> String {
    let names: Vec<&str> = arguments.into_iter().flat_map(Arguments::keys).map(String::as_str).collect();
    [tool_name, " ", &names.join(" ")].concat()
}

/// The capability that [`names`] suggest.
pub fn keyword(names: &str) -> Option<Capability> {
    let text = names.to_ascii_lowercase();
    let pieces: Vec<&str> = text.split(['_', '-']).collect();
    KEYWORDS.iter().find_map(|&(capability, substrings, words)| {
        let found = substrings.iter().any(|substring| holds(text.as_bytes(), substring.as_bytes()))
            || words.iter().any(|word| pieces.contains(word));
        found.then_some(capability)
    })
}

pub fn infer(action_type: ActionType, keyword: Option<Capability>) -> Inferred<Capability> {
    match (typed(action_type), keyword) {
        (Some(typed), Some(keyword)) if typed == keyword => (typed, 0.9),
        (Some(typed), Some(keyword)) => (typed.max(keyword), 0.5),
        (Some(only), None) | (None, Some(only)) => (only, 0.6),
        (None, None) => (Capability::Other, 0.2),
    }
}

fn typed(action_type: ActionType) -> Option<Capability> {
    match action_type {
        ActionType::FileRead => Some(Capability::Read),
        ActionType::FileWrite | ActionType::MemoryWrite => Some(Capability::Mutate),
        ActionType::FileDelete => Some(Capability::Delete),
        ActionType::ShellExec | ActionType::PackageInstall => Some(Capability::Execute),
        ActionType::NetworkRequest | ActionType::GitOp | ActionType::FinalOutput => Some(Capability::Send),
        ActionType::Other => None,
    }
}
