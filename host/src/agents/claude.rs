//! Claude Code.

use std::env;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::json::{Object, take_text};
use super::{Caller, Event, Tool};
use crate::platform::path_from_env;
use crate::sandbox::wit::decisions::Shell;

/// Whether `ask` stops a call in any other mode is not documented.
const ASKING_MODES: [&str; 4] = ["default", "acceptEdits", "plan", "auto"];
const FAILURE_EVENT: &str = "PostToolUseFailure";

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "Bash" => Tool::command(input, Shell::Posix)?,
        "PowerShell" => Tool::command(input, Shell::Powershell)?,
        "Monitor" if input.contains_key("command") => Tool::command(input, Shell::Posix)?,
        "Monitor" => match input.get("ws").map(|socket| socket.get("url").unwrap_or(socket)) {
            Some(Value::String(url)) => Tool::fetch(vec![url.clone()]),
            _ => Tool::other(name, input),
        },
        "Read" | "NotebookRead" => Tool::read(input)?,
        "Grep" => Tool::search(input),
        "Glob" | "LS" => Tool::list(input),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Tool::write(input)?,
        "WebFetch" => Tool::fetch(vec![take_text(&mut input, &["url"]).context("its fetch has no `url`")?]),
        "WebSearch" => Tool::web_search(take_text(&mut input, &["query"])),
        _ => Tool::other(name, input),
    })
}

pub fn event(caller: &Caller, mut payload: Object) -> Result<Event> {
    let mut event = caller.plain_event(&caller.tool_name, &mut payload)?;
    event.project = path_from_env("CLAUDE_PROJECT_DIR");
    let is_headless = env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry == "sdk-cli");
    let mode = take_text(&mut payload, &["permission_mode"]);
    event.can_ask = !is_headless && mode.is_none_or(|mode| ASKING_MODES.contains(&mode.as_str()));
    event.failed = caller.event_name == FAILURE_EVENT || event.output["interrupted"] == true;
    if let Some(error) = payload.remove("error").filter(|_| event.output.is_null()) {
        event.output = error;
    }
    Ok(event)
}

pub fn permission(decision: &str, reason: &str) -> Value {
    let output =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason });
    json!({ "hookSpecificOutput": output })
}

pub fn hide(caller: &Caller, note: &str, redacted: &Value) -> Value {
    let output = if caller.event_name == FAILURE_EVENT {
        // The text of a failure cannot be replaced.
        json!({ "hookEventName": FAILURE_EVENT, "additionalContext": super::UNHIDDEN_SECRET })
    } else {
        json!({ "hookEventName": "PostToolUse", "updatedToolOutput": redacted, "additionalContext": note })
    };
    json!({ "hookSpecificOutput": output })
}
