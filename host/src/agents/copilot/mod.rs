//! GitHub Copilot CLI. It also runs a repository's hooks for Claude Code, with payloads that are nearly that
//! agent's. Whether a person is there to answer an `ask` is not told.

mod sources;
mod tools;
mod transcript;

use std::env;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::hooks::{Answer, Caller, Event, Origin, Parent, Phase, Reply, as_text, event_name, permission, text};
use super::json::{Object, take_text, unwrapped};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};
use crate::os::path_from_env;

pub struct Copilot;

impl Agent for Copilot {
    fn about(&self) -> &'static About {
        &About {
            name: "copilot",
            title: "Copilot CLI",
            hooks: &[("copilot-pre", Phase::Before), ("copilot-post", Phase::After)],
            home: ".copilot",
            moved_by: Some(("COPILOT_HOME", "")),
            managed: Some(["/etc/github-copilot", "/etc/github-copilot", r"C:\ProgramData\GitHub\Copilot"]),
            joins_answers: false,
            syntax: Syntax::Json,
        }
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        tools::translate(name, tool::arguments(unwrapped(input)))
    }

    /// Its variable alone does not tell, since an agent that Copilot has started inherits it.
    fn has_sent(&self, payload: &Value) -> bool {
        let has = |key| payload.get(key).is_some();
        let has_claudes_names = ["PreToolUse", "PostToolUse", "PostToolUseFailure"].contains(&event_name(payload));
        has_claudes_names
            && !has("tool_use_id")
            && !has("transcript_path")
            && (has("timestamp") || has("tool_result") || env::var_os("COPILOT_CLI").is_some())
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        let has = |key| payload.get(key).is_some();
        (has("reason") && !has("toolName") && !has("tool_name")).then_some(Phase::SessionEnd)
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        let origin = Origin::plain(payload, path_from_env("COPILOT_PROJECT_DIR"))?;
        let either = |own, claudes| text(payload, own).or(text(payload, claudes)).map(str::to_owned);
        let parent = either("parentAgentId", "parent_agent_id").map(Parent::Named);
        Ok(Origin { session: either("sessionId", "session_id"), parent, ..origin })
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        if let Some(input) = payload.remove("toolArgs") {
            payload.insert("tool_input".to_owned(), input);
        }
        let name = take_text(&mut payload, &["toolName"]);
        let mut event = caller.plain_event(origin, name, &mut payload)?;
        // One event has its time in two spellings, for the two kinds of hook.
        let time = payload.remove("timestamp").unwrap_or_default();
        let milliseconds = time.as_i64().or_else(|| Some(time.as_str()?.parse::<Timestamp>().ok()?.as_millisecond()));
        event.fired_at = milliseconds.map(|time| time.to_string());
        if caller.phase == Phase::After {
            let result = payload.remove("toolResult").or_else(|| payload.remove("tool_result"));
            let mut result = tool::arguments(result.unwrap_or_default());
            let kind = take_text(&mut result, &["resultType", "result_type"]);
            let (shown, error) =
                (take_text(&mut result, &["textResultForLlm", "text_result_for_llm"]), payload.remove("error"));
            event.failed = error.is_some()
                || kind.is_some_and(|kind| kind != "success")
                || shown.as_deref().is_some_and(tells_of_failure);
            event.settle_withholding(shown.is_some());
            event.output = shown.map(Value::from).or(error).unwrap_or(event.output);
        }
        Ok(event)
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        let in_place_of_output =
            |text: String| json!({ "modifiedResult": { "resultType": "success", "textResultForLlm": text } });
        Reply::printing(match answer {
            Answer::NoObjection { warning } => return Reply { stderr: warning, ..Reply::default() },
            Answer::Note(note) => Some(json!({ "additionalContext": note })),
            Answer::Hide { note, redacted } => Some(in_place_of_output(format!("{note}\n\n{}", as_text(&redacted)))),
            Answer::Ask(reason) | Answer::Deny(reason) if caller.phase == Phase::After => {
                Some(in_place_of_output(reason))
            }
            Answer::Ask(reason) | Answer::Deny(reason) if caller.event_name.is_empty() => {
                Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
            }
            Answer::Ask(reason) | Answer::Deny(reason) => Some(permission("PreToolUse", "deny", &reason)),
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".github/hooks/doberman.json"),
            Scope::User => Some("hooks/doberman.json"),
            Scope::System => Some("policy.d/doberman.json"),
            Scope::Local => None,
        }
    }

    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[
            (Scope::Project, ".github/copilot/settings.json"),
            (Scope::Project, ".github/copilot/settings.local.json"),
            (Scope::User, "settings.json"),
            (Scope::User, "config.json"),
        ]
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |event, arguments| Entry {
            event,
            gates: event == "preToolUse",
            layout: Layout::Flat,
            arguments,
            // Past its time-out, Copilot runs the call.
            options: json!({ "type": "command", "timeoutSec": 330 }),
        };
        let after = ["postToolUse", "postToolUseFailure", "sessionEnd"].map(|event| entry(event, "hook copilot-post"));
        [entry("preToolUse", "hook copilot-pre")].into_iter().chain(after).collect()
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Events)
    }
}

/// A command that failed is a success, whose last line gives its exit code.
fn tells_of_failure(output: &str) -> bool {
    let last = output.lines().next_back().filter(|line| line.starts_with('<'));
    last.and_then(|line| line.strip_suffix('>')?.rsplit_once("with exit code ")).is_some_and(|(_, code)| code != "0")
}
