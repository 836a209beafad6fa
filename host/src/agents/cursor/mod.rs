//! Cursor. It skips `ask` on some events and for allow-listed commands, so that is never relied on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::hooks::{Answer, Caller, Event, Origin, Parent, Phase, Reply, as_text, event_name, text};
use super::json::{Object, take_text, unwrapped};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, CLAUDE_CODE, SYSTEM_SHELL, Tool, tool};
use crate::base::call::{Call, Withholding};
use crate::os::resolve;

const MCP_PREFIX: &str = "MCP:";
const GATING_EVENTS: [&str; 4] = ["preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile"];

pub struct Cursor;

impl Agent for Cursor {
    fn about(&self) -> &'static About {
        &About {
            name: "cursor",
            title: "Cursor",
            hooks: &[("cursor", Phase::Before)],
            home: ".cursor",
            moved_by: None,
            managed: Some(["/etc/cursor", "/Library/Application Support/Cursor", r"C:\ProgramData\Cursor"]),
            joins_answers: false,
            syntax: Syntax::Json,
        }
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        // Only one of a call's two events names the server, and both must give the same call.
        if let Some(name) = name.strip_prefix(MCP_PREFIX).filter(|name| !name.is_empty()) {
            return Ok(Tool::other(name, tool::arguments(input)).withheld(Withholding::UnlessFailed));
        }
        let form = match name {
            "Shell" => Tool::command(tool::arguments(input), SYSTEM_SHELL)?,
            "Grep" if input["pattern"] == "" => Tool::list(tool::arguments(input)),
            "Delete" => Tool::delete(tool::arguments(input))?,
            "StrReplace" => Tool::write(tool::arguments(input))?,
            _ => CLAUDE_CODE.translate(name, input)?,
        };
        // A file is shown to the hook before it is read. No other built-in tool's output can be held back.
        Ok(form.withheld(if name == "Read" { Withholding::Always } else { Withholding::Never }))
    }

    /// It also runs the hooks of Claude Code.
    fn has_sent(&self, payload: &Value) -> bool {
        payload.get("cursor_version").is_some()
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        Some(match event_name(payload) {
            "" => return None,
            // The call never ran.
            _ if payload["failure_type"] == "permission_denied" => Phase::Other,
            name if name == "PreToolUse" || GATING_EVENTS.contains(&name) => Phase::Before,
            "postToolUse" | "PostToolUse" | "postToolUseFailure" | "PostToolUseFailure" => Phase::After,
            "sessionStart" => Phase::SessionStart,
            "sessionEnd" | "SessionEnd" => Phase::SessionEnd,
            _ => Phase::Other,
        })
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        let first = payload["workspace_roots"][0].as_str();
        // A user-level hook starts in `~/.cursor`, which is no project.
        let cwd = text(payload, "cwd").or(first).context("it has neither `cwd` nor `workspace_roots`")?;
        let session =
            ["parent_conversation_id", "conversation_id", "session_id"].into_iter().find_map(|key| text(payload, key));
        Ok(Origin {
            session: session.map(str::to_owned),
            cwd: std::path::absolute(cwd)?,
            project: first.map(PathBuf::from),
            parent: Some(Parent::SomeoneIn(first.unwrap_or(cwd).to_owned())),
        })
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        let own_name = take_text(&mut payload, &["tool_name"]).unwrap_or_default();
        let mut field = |name| payload.remove(name).unwrap_or_default();
        let (name, input) = match caller.event_name.as_str() {
            "beforeShellExecution" => ("Shell".to_owned(), json!({ "command": field("command") })),
            "beforeReadFile" => ("Read".to_owned(), json!({ "file_path": field("file_path") })),
            "beforeMCPExecution" if !own_name.is_empty() => {
                (format!("{MCP_PREFIX}{own_name}"), unwrapped(field("tool_input")))
            }
            _ => (own_name, unwrapped(field("tool_input"))),
        };
        let (roots, is_mcp) = (field("workspace_roots"), name.starts_with(MCP_PREFIX));
        payload.insert("tool_input".to_owned(), input);
        let mut event = caller.plain_event(origin, Some(name), &mut payload)?;
        let roots: Vec<&str> = roots.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        event.origin.project = root_of(&event.call, &roots);
        event.turn = take_text(&mut payload, &["generation_id"]);
        event.is_follow_up = caller.event_name.starts_with("before");
        if caller.phase == Phase::After {
            let output = payload.remove("tool_output").or_else(|| payload.remove("error_message"));
            event.output = output.map_or(event.output, unwrapped);
            let is_failure = caller.event_name.ends_with("Failure");
            event.failed = is_failure || event.output["exitCode"].as_i64().is_some_and(|code| code != 0);
            event.settle_withholding(is_mcp && !is_failure);
        } else if caller.event_name == "beforeReadFile" {
            event.output = payload.remove("content").unwrap_or_default();
        }
        Ok(event)
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        let deny = |for_user: String, for_model: &str| Reply {
            stdout: Some(json!({ "permission": "deny", "user_message": for_user, "agent_message": for_model })),
            stderr: Some(for_user),
            // Claude Code's commands always exit 0, whoever runs them.
            exit_code: if caller.is_own_hook { 2 } else { 0 },
        };
        Reply::printing(Some(match (caller.phase, answer) {
            // With `failClosed`, silence would block.
            (Phase::Before, Answer::NoObjection { warning: None }) => json!({ "permission": "allow" }),
            (Phase::Before, Answer::NoObjection { warning: Some(note) } | Answer::Note(note)) => {
                json!({ "permission": "allow", "user_message": note })
            }
            (Phase::Before, Answer::Ask(reason) | Answer::Deny(reason)) => return deny(reason.clone(), &reason),
            (Phase::Before, Answer::Hide { note, redacted }) => {
                let for_user = "Doberman refused this read, since the file holds a secret.";
                return deny(for_user.to_owned(), &format!("{note}\n\n{}", as_text(&redacted)));
            }
            (_, Answer::NoObjection { warning: None }) => json!({}),
            (
                _,
                Answer::NoObjection { warning: Some(note) }
                | Answer::Ask(note)
                | Answer::Deny(note)
                | Answer::Note(note),
            ) => {
                json!({ "additional_context": note })
            }
            (_, Answer::Hide { note, redacted }) => {
                json!({ "updated_mcp_tool_output": redacted, "additional_context": note })
            }
        }))
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".cursor/hooks.json"),
            Scope::User => Some("hooks.json"),
            Scope::System => Some("hooks.json"),
            Scope::Local => None,
        }
    }

    fn fallback(&self, _: &Path) -> Option<Scope> {
        None
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |event: &'static str| {
            let (gates, timeout) =
                (GATING_EVENTS.contains(&event), if event.starts_with("session") { 10 } else { 330 });
            let options = json!({ "timeout": timeout, "failClosed": gates });
            Entry { event, gates, layout: Layout::Flat, arguments: "hook cursor", options }
        };
        let others = ["postToolUse", "postToolUseFailure", "sessionStart", "sessionEnd"];
        GATING_EVENTS.into_iter().chain(others).map(entry).collect()
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        // Its sessions begin at the top of a workspace, not in a terminal's folder.
        let paths = [Scope::Project, Scope::User, Scope::System]
            .into_iter()
            .filter_map(|scope| self.settings_path(scope, start.worktree));
        paths.map(|path| Source::read(path, Syntax::Json)).collect()
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        None
    }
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
