//! Cursor. It skips `ask` on some events and for allow-listed commands, so that is never relied on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::json::{Object, take_text, unwrapped};
use super::{Answer, Caller, Event, Phase, Reply, Tool};
use crate::guard::Call;
use crate::platform::SYSTEM_SHELL;
use crate::repository::resolve;

const MCP_PREFIX: &str = "MCP:";

pub fn phase(event_name: &str, payload: &Value) -> Phase {
    match event_name {
        // The call never ran.
        _ if payload["failure_type"] == "permission_denied" => Phase::Other,
        "preToolUse" | "PreToolUse" | "beforeShellExecution" | "beforeMCPExecution" | "beforeReadFile" => Phase::Before,
        "postToolUse" | "PostToolUse" | "postToolUseFailure" | "PostToolUseFailure" => Phase::After,
        _ => Phase::Other,
    }
}

pub fn translate(name: &str, input: Object) -> Result<Tool> {
    Ok(match name {
        "Shell" => Tool::command(input, SYSTEM_SHELL)?,
        "Grep" => Tool::search(input),
        "Delete" => Tool::delete(input)?,
        "StrReplace" => Tool::write(input)?,
        _ => match name.strip_prefix(MCP_PREFIX).filter(|tool| !tool.is_empty()) {
            // Only one of a call's two events names the server, and both must give the same call.
            Some(tool) => Tool::other(tool, input),
            None => super::claude::translate(name, input)?,
        },
    })
}

pub fn event(caller: &Caller, mut payload: Object) -> Result<Event> {
    let roots = payload.remove("workspace_roots").unwrap_or_default();
    let roots: Vec<&str> = roots.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let cwd = take_text(&mut payload, &["cwd"]).or_else(|| roots.first().map(|&root| root.to_owned()));
    // A user-level hook starts in `~/.cursor`, which is no project.
    anyhow::ensure!(cwd.is_some(), "it has neither `cwd` nor `workspace_roots`");
    payload.insert("cwd".to_owned(), cwd.into());

    let mut field = |name| payload.remove(name).unwrap_or_default();
    let (name, input) = match caller.event_name.as_str() {
        "beforeShellExecution" => ("Shell".to_owned(), json!({ "command": field("command") })),
        "beforeReadFile" => ("Read".to_owned(), json!({ "file_path": field("file_path") })),
        "beforeMCPExecution" if !caller.tool_name.is_empty() => {
            (format!("{MCP_PREFIX}{}", caller.tool_name), unwrapped(field("tool_input")))
        }
        _ => (caller.tool_name.clone(), unwrapped(field("tool_input"))),
    };
    payload.insert("tool_input".to_owned(), input);
    let event = caller.plain_event(&name, &mut payload)?;
    let output = payload.remove("tool_output").or_else(|| payload.remove("error_message"));
    Ok(Event {
        session: take_text(&mut payload, &["conversation_id"]).or(event.session),
        project: root_of(&event.call, &roots),
        turn: take_text(&mut payload, &["generation_id"]),
        is_follow_up: caller.event_name.starts_with("before"),
        failed: caller.event_name.ends_with("Failure"),
        output: output.map_or(event.output, unwrapped),
        ..event
    })
}

/// Of a workspace's folders, the outermost that holds the call's file, or else its folder; or else the first.
fn root_of(call: &Call, roots: &[&str]) -> Option<PathBuf> {
    let file = call.arguments.get("path").and_then(Value::as_str).map(|path| call.cwd.join(path));
    let holder = |path: &Path| {
        let path = resolve(path).ok()?;
        roots
            .iter()
            .filter(|root| resolve(root.as_ref()).is_ok_and(|root| path.starts_with(root)))
            .min_by_key(|root| root.len())
    };
    let among_several = || file.as_deref().and_then(holder).or_else(|| holder(&call.cwd));
    (roots.len() > 1).then(among_several).flatten().or(roots.first()).map(PathBuf::from)
}

pub fn reply(caller: &Caller, answer: Answer) -> Reply {
    let stdout = match (caller.phase, answer) {
        // With `failClosed`, silence would block.
        (Phase::Before, Answer::NoObjection { warning: None }) => json!({ "permission": "allow" }),
        (Phase::Before, Answer::NoObjection { warning }) => json!({ "permission": "allow", "user_message": warning }),
        (Phase::Before, Answer::Ask(reason) | Answer::Deny(reason)) => {
            let stdout = Some(json!({ "permission": "deny", "user_message": reason, "agent_message": reason }));
            // Claude Code's commands always exit 0, whoever runs them.
            let exit_code = if caller.is_own_hook { 2 } else { 0 };
            return Reply { stdout, stderr: Some(reason), exit_code };
        }
        (_, Answer::NoObjection { warning: None }) => json!({}),
        (_, Answer::NoObjection { warning: Some(note) } | Answer::Ask(note) | Answer::Deny(note)) => {
            json!({ "additional_context": note })
        }
        (_, Answer::Hide { note, redacted })
            if caller.tool_name.starts_with(MCP_PREFIX) && !caller.event_name.ends_with("Failure") =>
        {
            json!({ "updated_mcp_tool_output": redacted, "additional_context": note })
        }
        (_, Answer::Hide { .. }) => json!({ "additional_context": super::UNHIDDEN_SECRET }),
    };
    Reply { stdout: Some(stdout), ..Reply::default() }
}
