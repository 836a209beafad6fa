//! Claude Code's transcripts.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Outcome;
use super::line::{Fact, Line, ListOrText, Text, opening};
use crate::agents::Agent;

#[rustfmt::skip]
pub const KINDS: &[&str] = &[
    "user", "assistant", "system", "summary", "progress", "attachment", "file-history-snapshot",
    "queue-operation", "ai-title", "custom-title", "last-prompt", "permission-mode", "agent-name", "pr-link", "tag",
];

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow)]
    content: Option<ListOrText<Block<'a>>>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Text<'a>,
    #[serde(borrow, default)]
    id: Text<'a>,
    #[serde(borrow, default)]
    name: Text<'a>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow, default)]
    tool_use_id: Text<'a>,
    is_error: Option<bool>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

pub fn read<'a>(line: Line<'a>, facts: &mut Vec<Fact<'a>>) {
    if !line.cwd.0.is_empty() {
        facts.push(Fact::Folder(line.cwd.0));
    }
    for block in line.message.and_then(|message| message.content).map_or_else(Vec::new, |blocks| blocks.0) {
        match &*block.kind.0 {
            "tool_use" => {
                let input = block.input.map_or("null", RawValue::get).into();
                facts.push(Fact::Call { agent: Agent::ClaudeCode, id: block.id.0, tool: block.name.0, input });
            }
            "tool_result" => {
                let outcome = outcome(&line.denial.0, &block);
                facts.push(Fact::Result { id: block.tool_use_id.0, outcome, is_firm: false, output: block.content });
            }
            _ => {}
        }
    }
}

fn outcome(denial: &str, result: &Block) -> Outcome {
    match denial {
        "" if result.is_error != Some(true) => Outcome::Ran,
        "" => {
            let text = result.content.map(opening).unwrap_or_default();
            let refused = ["The user doesn't want to", "[Request interrupted by user"]
                .iter()
                .any(|start| text.starts_with(start));
            if refused { Outcome::Refused } else { Outcome::Failed }
        }
        "interrupted" | "cancelled" => Outcome::Unknown,
        // A kind of denial that is new is still a denial.
        _ => Outcome::Refused,
    }
}
