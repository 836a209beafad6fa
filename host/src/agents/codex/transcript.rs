//! Codex's rollouts. In code mode, a script's own calls are there only as the events that end them.

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::exit_code;
use super::tools::RESOURCE_TOOLS;
use crate::agents::json;
use crate::agents::tool::{file_of_uri, mcp_name};
use crate::agents::transcripts::format::{Called, Fact, Outcome, Text, TranscriptFormat, opening};
use crate::os;

const REFUSED_BY_USER: [&str; 4] =
    ["exec command rejected by user", "patch rejected by user", "rejected by user", "user rejected MCP tool call"];
const REFUSED_BY_RULE: [&str; 4] = [
    "rejected by configuration",
    "automatic approval review denied",
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
];

/// They only start a script or wait for it. Its own calls are what hooks see.
const WRAPPERS: [&str; 2] = ["exec", "wait"];
/// How much of a rollout's end to search for a call that has just ended: first a little, then a line of any length.
const TAIL_BYTES: [u64; 2] = [32 << 10, 8 << 20];

pub struct Rollouts;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(borrow)]
    payload: Option<Item<'a>>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Text<'a>,
    #[serde(borrow, default)]
    cwd: Text<'a>,
    #[serde(borrow, default)]
    call_id: Text<'a>,
    #[serde(borrow, default)]
    name: Text<'a>,
    #[serde(borrow, default)]
    namespace: Text<'a>,
    #[serde(borrow, alias = "input", alias = "action")]
    arguments: Option<&'a RawValue>,
    #[serde(borrow)]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
    exit_code: Option<i64>,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
}

impl TranscriptFormat for Rollouts {
    fn folders(&self) -> &'static [&'static str] {
        &["archived_sessions", "sessions"]
    }

    fn read<'a>(&self, text: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let line: Line = serde_json::from_str(text).ok()?;
        let mut found = [None, None];
        match (&*line.kind.0, line.payload) {
            ("session_meta" | "turn_context", Some(context)) => found[0] = Fact::folder(context.cwd),
            ("response_item", Some(item)) => found[0] = response(item),
            ("event_msg", Some(event)) => match &*event.kind.0 {
                "item_completed" => found = completed(&json::parse(event.item?.get().as_bytes()).ok()?),
                "exec_command_end" | "patch_apply_end" => {
                    let status = event.status.map(|status| status.get().trim_matches('"'));
                    found[0] = Some(firm_result(event.call_id.0, status, event.exit_code));
                }
                _ => {}
            },
            ("compacted" | "token_usage_record" | "world_state" | "inter_agent_communication_metadata", Some(_))
            | ("message" | "reasoning", None) => {}
            // The oldest files have items with nothing around them.
            (_, None) => found[0] = Some(response(serde_json::from_str(text).ok()?)?),
            _ => return None,
        }
        facts.extend(Fact::time(line.timestamp));
        facts.extend(found.iter_mut().map_while(Option::take));
        Some(())
    }
}

/// How a call has just ended, if its rollout says so yet.
pub fn ending(rollout: &Path, id: &str) -> Option<Outcome> {
    let mut file = os::open_without_waiting(rollout).ok()?;
    let length = file.metadata().ok().filter(|found| found.is_file())?.len();
    let named = format!("\"id\":{}", Value::from(id));
    TAIL_BYTES.into_iter().find_map(|most| {
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(most))).and_then(|_| file.read_to_end(&mut tail)).ok()?;
        let at = memchr::memmem::rfind(&tail, named.as_bytes())?;
        let line = tail[memchr::memrchr(b'\n', &tail[..at])? + 1..].split(|&byte| byte == b'\n').next()?;
        let mut facts = Vec::new();
        Rollouts.read(std::str::from_utf8(line).ok()?, rollout, &mut facts)?;
        facts.into_iter().find_map(|fact| match fact {
            Fact::Result { outcome, .. } => Some(outcome),
            _ => None,
        })
    })
}

/// Hosted tools, such as web search, are left out: they fire no hook.
fn response(item: Item<'_>) -> Option<Fact<'_>> {
    let tool = match (&*item.kind.0, &*item.namespace.0) {
        ("function_call" | "custom_tool_call", "" | "functions") if WRAPPERS.contains(&&*item.name.0) => return None,
        ("function_call" | "custom_tool_call", "" | "functions") => item.name.0,
        ("function_call" | "custom_tool_call", server) if server.starts_with("mcp__") => {
            format!("{}__{}", server.trim_end_matches('_'), item.name.0.trim_start_matches('_')).into()
        }
        ("function_call" | "custom_tool_call", space) => format!("{space}{}", item.name.0).into(),
        ("local_shell_call", _) => "local_shell".into(),
        ("function_call_output" | "custom_tool_call_output" | "local_shell_call_output", _) => {
            let outcome = item.output.map_or(Outcome::Unknown, told_outcome);
            return Some(Fact::Result { id: item.call_id.0, outcome, is_firm: false, output: item.output });
        }
        _ => return None,
    };
    Some(Fact::Call(Called::new(item.call_id.0, tool, item.arguments)))
}

/// Only the whole text or its header counts, since a command can print any of these words.
fn told_outcome(output: &RawValue) -> Outcome {
    let text = opening(output);
    let in_metadata = || json::unwrapped(json::parse(output.get().as_bytes()).ok()?)["metadata"]["exit_code"].as_i64();
    let code =
        if text.starts_with("{\"output\"") || output.get().starts_with('{') { in_metadata() } else { exit_code(&text) };
    if REFUSED_BY_USER.contains(&text.trim_end()) || REFUSED_BY_RULE.iter().any(|start| text.starts_with(start)) {
        Outcome::Refused
    } else if text.starts_with("aborted") {
        Outcome::Unknown
    } else if code.is_some_and(|code| code != 0) {
        Outcome::Failed
    } else {
        Outcome::Ran
    }
}

fn firm_result<'a>(id: Cow<'a, str>, status: Option<&str>, exit_code: Option<i64>) -> Fact<'a> {
    let outcome = match (status, exit_code) {
        (Some("declined"), _) => Outcome::Refused,
        (Some("completed") | None, Some(0) | None) => Outcome::Ran,
        (Some("completed" | "failed") | None, _) => Outcome::Failed,
        _ => Outcome::Unknown,
    };
    Fact::Result { id, outcome, is_firm: true, output: None }
}

fn completed(item: &Value) -> [Option<Fact<'static>>; 2] {
    let text = |key| item[key].as_str().unwrap_or_default();
    let path = |key| file_of_uri(text(key)).unwrap_or_else(|| text(key).to_owned());
    let (tool, input) = match text("type") {
        // The first is the user's own command, and the second feeds one that runs.
        "CommandExecution" if matches!(text("source"), "user_shell" | "unified_exec_interaction") => {
            return [None, None];
        }
        "CommandExecution" => ("shell".to_owned(), json!({ "command": item["command"], "workdir": path("cwd") })),
        "FileChange" => ("apply_patch".to_owned(), json!({ "input": as_patch(&item["changes"]) })),
        "ImageView" => ("view_image".to_owned(), json!({ "path": path("path") })),
        "McpToolCall" if RESOURCE_TOOLS.contains(&text("tool")) => (text("tool").to_owned(), item["arguments"].clone()),
        "McpToolCall" => (mcp_name(text("server"), text("tool")).replace('-', "_"), item["arguments"].clone()),
        _ => return [None, None],
    };
    let id: Cow<str> = text("id").to_owned().into();
    let called = Called { id: id.clone(), tool: tool.into(), input: input.to_string().into() };
    [Some(Fact::Restated(called)), Some(firm_result(id, item["status"].as_str(), item["exit_code"].as_i64()))]
}

fn as_patch(changes: &Value) -> String {
    let mut patch = "*** Begin Patch\n".to_owned();
    for (path, change) in changes.as_object().into_iter().flatten() {
        patch += &format!("*** {} File: {path}\n", if change["type"] == "delete" { "Delete" } else { "Update" });
        patch.extend(change["move_path"].as_str().map(|path| format!("*** Move to: {path}\n")));
        let diff =
            change["unified_diff"].as_str().unwrap_or_default().lines().filter_map(|line| line.strip_prefix('+'));
        let content = change["content"].as_str().filter(|_| change["type"] == "add").unwrap_or_default();
        patch.extend(diff.chain(content.lines()).flat_map(|line| ["+", line, "\n"]));
    }
    patch
}
