//! Copilot CLI's `session-state/ID/events.jsonl`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::tells_of_failure;
use crate::agents::json;
use crate::agents::transcripts::format::{Called, Fact, Outcome, Text, TranscriptFormat};

pub struct Events;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    #[serde(borrow)]
    data: &'a RawValue,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(rename = "id")]
    _id: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow, default)]
    session_id: Text<'a>,
    #[serde(borrow)]
    context: Option<Box<Data<'a>>>,
    #[serde(borrow, default)]
    cwd: Text<'a>,
    #[serde(borrow, default)]
    tool_call_id: Text<'a>,
    #[serde(borrow, default)]
    tool_name: Text<'a>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    success: Option<bool>,
    #[serde(borrow)]
    result: Option<Told<'a>>,
    #[serde(borrow)]
    error: Option<Failure<'a>>,
}

#[derive(Deserialize)]
struct Told<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Failure<'a> {
    #[serde(borrow, default)]
    code: Text<'a>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

impl TranscriptFormat for Events {
    fn folders(&self) -> &'static [&'static str] {
        &["session-state"]
    }

    fn read<'a>(&self, line: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line: Line = serde_json::from_str(line).ok()?;
        let data = || serde_json::from_str::<Data>(line.data.get()).ok();
        match &*line.kind.0 {
            "session.start" => {
                let start = data()?;
                facts.push(Fact::Session(start.session_id.0));
                facts.extend(start.context.and_then(|context| Fact::folder(context.cwd)));
            }
            "session.context_changed" => facts.extend(Fact::folder(data()?.cwd)),
            "tool.execution_start" => {
                let call = data()?;
                facts.extend(Fact::time(line.timestamp));
                facts.push(Fact::Call(Called::new(call.tool_call_id.0, call.tool_name.0, call.arguments)));
            }
            "tool.execution_complete" => facts.push(result(data()?)),
            _ => {}
        }
        Some(())
    }
}

fn result(ended: Data<'_>) -> Fact<'_> {
    let content = ended.result.and_then(|result| result.content);
    let has_failed = |content: &RawValue| {
        json::parse(content.get().as_bytes()).is_ok_and(|it| it.as_str().is_some_and(tells_of_failure))
    };
    let outcome = match (ended.success, ended.error.as_ref().map(|error| &*error.code.0)) {
        (Some(true), _) if !content.is_some_and(has_failed) => Outcome::Ran,
        (_, Some("denied" | "rejected")) => Outcome::Refused,
        (Some(_), _) => Outcome::Failed,
        (None, _) => Outcome::Unknown,
    };
    let output = content.or_else(|| ended.error?.message);
    Fact::Result { id: ended.tool_call_id.0, outcome, is_firm: false, output }
}
