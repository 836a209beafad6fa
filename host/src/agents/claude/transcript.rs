//! Claude Code's transcripts.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::agents::transcripts::format::{Called, Fact, ListOrText, Outcome, Text, TranscriptFormat, opening};

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "user", "assistant", "system", "summary", "progress", "attachment", "file-history-snapshot",
    "queue-operation", "ai-title", "custom-title", "last-prompt", "permission-mode", "agent-name", "pr-link", "tag",
    "api-request", "api-request-blob", "api-request-route", "api-request-shape", "tools-used", "call-started",
    "atis-latch", "cost-state", "worktree-state", "mode",
];

pub struct Transcripts;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    #[serde(borrow, default)]
    cwd: Text<'a>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(rename = "toolDenialKind", borrow, default)]
    denial: Text<'a>,
    /// Only other formats have it.
    payload: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<ListOrText<Block<'a>>>,
    /// Only Qwen Code's lines have it, which are otherwise alike.
    parts: Option<IgnoredAny>,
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

impl TranscriptFormat for Transcripts {
    fn folders(&self) -> &'static [&'static str] {
        &["projects"]
    }

    fn read<'a>(&self, line: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line: Line = serde_json::from_str(line).ok()?;
        if !KINDS.contains(&&*line.kind.0)
            || line.payload.is_some()
            || line.message.as_ref().is_some_and(|it| it.parts.is_some())
        {
            return None;
        }
        facts.extend(Fact::time(line.timestamp));
        facts.extend(Fact::folder(line.cwd));
        for block in line.message.and_then(|message| message.content).map_or_else(Vec::new, |blocks| blocks.0) {
            match &*block.kind.0 {
                "tool_use" => facts.push(Fact::Call(Called::new(block.id.0, block.name.0, block.input))),
                "tool_result" => {
                    let (outcome, output) = (outcome(&line.denial.0, &block), block.content);
                    facts.push(Fact::Result { id: block.tool_use_id.0, outcome, is_firm: false, output });
                }
                _ => {}
            }
        }
        Some(())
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
