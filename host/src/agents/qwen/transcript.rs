//! Qwen Code's chats: `projects/PROJECT/chats/SESSION.jsonl`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::agents::transcripts::format::{Called, Fact, Outcome, Text, TranscriptFormat};

pub struct Chats;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(borrow)]
    cwd: Text<'a>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    system_payload: Option<IgnoredAny>,
    #[serde(borrow, default)]
    tool_call_result: Ending<'a>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    parts: Vec<Part<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    function_call: Option<Function<'a>>,
    #[serde(borrow)]
    function_response: Option<Function<'a>>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow, default)]
    id: Text<'a>,
    #[serde(borrow, default)]
    name: Text<'a>,
    #[serde(borrow, alias = "response")]
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ending<'a> {
    #[serde(borrow, default)]
    status: Text<'a>,
    #[serde(borrow, default)]
    execution_status: Text<'a>,
    #[serde(borrow, default)]
    error_type: Text<'a>,
}

impl TranscriptFormat for Chats {
    fn folders(&self) -> &'static [&'static str] {
        &["projects"]
    }

    fn read<'a>(&self, line: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line: Line = serde_json::from_str(line).ok()?;
        if line.message.is_none() && line.system_payload.is_none() {
            return None;
        }
        let Ending { status, execution_status, error_type } = &line.tool_call_result;
        let outcome = match (&*status.0, &*execution_status.0) {
            ("success", _) => Outcome::Ran,
            ("cancelled", "not_started") => Outcome::Refused,
            ("error", "not_started") if error_type.0 == "execution_denied" => Outcome::Refused,
            ("error", _) => Outcome::Failed,
            _ => Outcome::Unknown,
        };
        facts.extend(Fact::time(line.timestamp).into_iter().chain(Fact::folder(line.cwd)));
        for part in line.message.into_iter().flat_map(|message| message.parts) {
            facts.extend(part.function_call.map(|call| Fact::Call(Called::new(call.id.0, call.name.0, call.args))));
            let result =
                |told: Function<'a>| Fact::Result { id: told.id.0, outcome, is_firm: false, output: told.args };
            facts.extend(part.function_response.map(result));
        }
        Some(())
    }
}
