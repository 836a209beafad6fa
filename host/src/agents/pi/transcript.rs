//! pi's sessions: `sessions/PROJECT/NAME.jsonl`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::agents::transcripts::format::{Called, Fact, ListOrText, Outcome, Text, TranscriptFormat, opening};

pub struct Sessions;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    #[serde(rename = "id")]
    _id: IgnoredAny,
    #[serde(borrow)]
    timestamp: &'a RawValue,
    #[serde(borrow, default)]
    cwd: Text<'a>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Text<'a>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(borrow, default)]
    tool_call_id: Text<'a>,
    is_error: Option<bool>,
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
    arguments: Option<&'a RawValue>,
}

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "session", "message", "model_change", "thinking_level_change", "usage", "compaction", "context_edit", "branch_summary",
    "custom", "custom_message", "label", "session_info",
];

impl TranscriptFormat for Sessions {
    fn folders(&self) -> &'static [&'static str] {
        &["sessions"]
    }

    fn read<'a>(&self, line: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line = serde_json::from_str::<Line>(line).ok().filter(|line| KINDS.contains(&&*line.kind.0))?;
        let blocks = match &line.message {
            Some(Message { role, content: Some(content), .. }) if role.0 == "assistant" => {
                serde_json::from_str::<ListOrText<Block>>(content.get()).ok()?.0
            }
            _ => Vec::new(),
        };
        facts.extend(Fact::time(Some(line.timestamp)).into_iter().chain(Fact::folder(line.cwd)));
        let calls = blocks.into_iter().filter(|block| block.kind.0 == "toolCall");
        facts.extend(calls.map(|call| Fact::Call(Called::new(call.id.0, call.name.0, call.arguments))));
        if let Some(result) = line.message.filter(|message| message.role.0 == "toolResult") {
            let outcome = match result.is_error {
                Some(true) if result.content.map(opening).is_some_and(|text| is_refusal(&text)) => Outcome::Refused,
                Some(true) => Outcome::Failed,
                _ => Outcome::Ran,
            };
            facts.push(Fact::Result { id: result.tool_call_id.0, outcome, is_firm: false, output: result.content });
        }
        Some(())
    }
}

/// Another extension's refusal cannot be told from a failure.
fn is_refusal(error: &str) -> bool {
    error.starts_with("Doberman ") && !error.starts_with("Doberman removed")
}
