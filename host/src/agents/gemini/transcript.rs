//! Gemini CLI's chats: `PROJECT/chats/NAME.jsonl`, and for a subagent `PROJECT/chats/SESSION/NAME.jsonl`.
//! A message is written again, whole, each time that one of its calls moves on.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::tells_of_failure;
use crate::agents::json;
use crate::agents::tool::mcp_name;
use crate::agents::transcripts::format::{Called, Fact, Outcome, Text, TranscriptFormat};
use crate::os::small_file;

pub struct Chats;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(rename = "type", borrow, default)]
    message_kind: Text<'a>,
    id: Option<IgnoredAny>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(borrow, default)]
    tool_calls: Vec<ToolCall<'a>>,
    /// These three are in the first line.
    project_hash: Option<IgnoredAny>,
    #[serde(borrow, default)]
    session_id: Text<'a>,
    #[serde(borrow, default)]
    kind: Text<'a>,
    #[serde(rename = "$set", alias = "$rewindTo")]
    update: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCall<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    #[serde(borrow)]
    name: Text<'a>,
    #[serde(borrow, default)]
    display_name: Text<'a>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
    #[serde(borrow, default)]
    status: Text<'a>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
}

impl TranscriptFormat for Chats {
    fn folders(&self) -> &'static [&'static str] {
        &["tmp"]
    }

    fn read<'a>(&self, line: &'a str, file: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line: Line = serde_json::from_str(line).ok()?;
        if line.project_hash.is_some() {
            // A subagent's hooks give its parent's session.
            let parent = file.parent().and_then(Path::file_name).filter(|_| line.kind.0 == "subagent");
            facts.push(Fact::Session(
                parent.map_or(line.session_id.0, |name| name.to_string_lossy().into_owned().into()),
            ));
            let project =
                file.ancestors().skip(2).take(2).find_map(|it| small_file::read_text(it.join(".project_root")).ok());
            facts.extend(project.map(|folder| Fact::Folder(folder.trim_end().to_owned().into())));
            return Some(());
        }
        let is_message =
            line.id.is_some() && matches!(&*line.message_kind.0, "user" | "gemini" | "info" | "warning" | "error");
        if !is_message {
            return line.update.map(drop);
        }
        facts.extend(Fact::time(line.timestamp));
        for call in line.tool_calls {
            let (id, outcome) = (call.id.0.clone(), outcome(&call));
            let of_server = call.display_name.0.strip_suffix(" MCP Server)").and_then(|name| name.split_once(" ("));
            let tool = of_server.map_or(call.name.0, |(tool, server)| mcp_name(server, tool).into());
            facts.push(Fact::Restated(Called::new(call.id.0, tool, call.args)));
            facts.push(Fact::Result { id, outcome, is_firm: false, output: call.result });
        }
        Some(())
    }
}

fn outcome(call: &ToolCall) -> Outcome {
    let told = |key: &str| {
        let result = json::parse(call.result?.get().as_bytes()).ok()?;
        result[0]["functionResponse"]["response"][key].as_str().map(str::to_owned)
    };
    let error_holds =
        |words| told("error").is_some_and(|error| error.lines().next().is_some_and(|it| it.contains(words)));
    match &*call.status.0 {
        "success" if call.name.0 == "run_shell_command" && told("output").is_some_and(|it| tells_of_failure(&it)) => {
            Outcome::Failed
        }
        "success" => Outcome::Ran,
        "error" if error_holds("Tool execution blocked") || error_holds("denied by policy") => Outcome::Refused,
        "error" => Outcome::Failed,
        "cancelled" if error_holds("User denied") => Outcome::Refused,
        _ => Outcome::Unknown,
    }
}
