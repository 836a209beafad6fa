//! Codex's rollouts.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Outcome;
use super::line::{Fact, Line, Text, opening};
use crate::agents::{Agent, codex_exit_code, json};

const REFUSED_BY_USER: [&str; 4] =
    ["exec command rejected by user", "patch rejected by user", "rejected by user", "user rejected MCP tool call"];
const REFUSED_BY_RULE: [&str; 4] = [
    "rejected by configuration",
    "automatic approval review denied",
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
];

#[derive(Deserialize)]
pub struct Item<'a> {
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

pub fn read<'a>(line: Line<'a>, text: &'a str, facts: &mut Vec<Fact<'a>>) -> Option<()> {
    match (&*line.kind.0, line.payload) {
        ("session_meta" | "turn_context", Some(context)) => {
            facts.extend(Some(context.cwd.0).filter(|cwd| !cwd.is_empty()).map(Fact::Folder));
        }
        ("response_item", Some(item)) => facts.extend(response(item)),
        ("event_msg", Some(event)) => match &*event.kind.0 {
            "item_completed" => completed(json::parse(event.item?.get().as_bytes()).ok()?, facts),
            "exec_command_end" | "patch_apply_end" => {
                let outcome = firm_outcome(event.status.map(|status| status.get().trim_matches('"')), event.exit_code);
                facts.push(Fact::Result { id: event.call_id.0, outcome, is_firm: true, output: None });
            }
            _ => {}
        },
        ("compacted", Some(_)) | ("message" | "reasoning", None) => {}
        // The oldest files have items with nothing around them.
        (_, None) => facts.push(response(serde_json::from_str(text).ok()?)?),
        _ => return None,
    }
    Some(())
}

/// Hosted tools, such as web search, are left out: they fire no hook.
fn response(item: Item<'_>) -> Option<Fact<'_>> {
    let tool = match (&*item.kind.0, &*item.namespace.0) {
        ("function_call" | "custom_tool_call", "") => item.name.0,
        ("function_call" | "custom_tool_call", space) => {
            format!("{}__{}", space.trim_end_matches('_'), item.name.0.trim_start_matches('_')).into()
        }
        ("local_shell_call", _) => "local_shell".into(),
        ("function_call_output" | "custom_tool_call_output" | "local_shell_call_output", _) => {
            let outcome = item.output.map_or(Outcome::Unknown, told_outcome);
            return Some(Fact::Result { id: item.call_id.0, outcome, is_firm: false, output: item.output });
        }
        _ => return None,
    };
    let input = item.arguments.map_or("null", RawValue::get).into();
    Some(Fact::Call { agent: Agent::Codex, id: item.call_id.0, tool, input })
}

/// Only the whole text or its header counts, since a command can print any of these words.
fn told_outcome(output: &RawValue) -> Outcome {
    let text = opening(output);
    let in_metadata = || json::unwrapped(json::parse(output.get().as_bytes()).ok()?)["metadata"]["exit_code"].as_i64();
    let exit_code = if text.starts_with("{\"output\"") || output.get().starts_with('{') {
        in_metadata()
    } else {
        codex_exit_code(&text)
    };
    if REFUSED_BY_USER.contains(&text.trim_end()) || REFUSED_BY_RULE.iter().any(|start| text.starts_with(start)) {
        Outcome::Refused
    } else if text.starts_with("aborted") {
        Outcome::Unknown
    } else if exit_code.is_some_and(|code| code != 0) {
        Outcome::Failed
    } else {
        Outcome::Ran
    }
}

fn firm_outcome(status: Option<&str>, exit_code: Option<i64>) -> Outcome {
    match (status, exit_code) {
        (Some("declined"), _) => Outcome::Refused,
        (Some("completed") | None, Some(0) | None) => Outcome::Ran,
        (Some("completed" | "failed") | None, _) => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}

fn completed(item: Value, facts: &mut Vec<Fact>) {
    let (tool, input) = match item["type"].as_str() {
        Some("CommandExecution") => {
            let cwd = item["cwd"].as_str().map(|cwd| match cwd.strip_prefix("file://") {
                Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy(),
                None => cwd.into(),
            });
            ("shell", json!({ "command": item["command"], "workdir": cwd }))
        }
        Some("FileChange") => {
            let header = |(path, change): (&String, &Value)| {
                format!("*** {} File: {path}\n", if change["type"] == "delete" { "Delete" } else { "Update" })
            };
            (
                "apply_patch",
                json!({ "input": item["changes"].as_object().into_iter().flatten().map(header).collect::<String>() }),
            )
        }
        _ => return,
    };
    let id: Cow<str> = item["id"].as_str().unwrap_or_default().to_owned().into();
    let outcome = firm_outcome(item["status"].as_str(), item["exit_code"].as_i64());
    facts.push(Fact::Completed { id: id.clone(), tool, input: input.to_string() });
    facts.push(Fact::Result { id, outcome, is_firm: true, output: None });
}
