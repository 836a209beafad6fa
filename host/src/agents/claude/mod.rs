//! Claude Code.

mod sources;
mod tools;
mod transcript;

use std::env;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply, event_name, permission, system_message};
use super::install::marketplace::Packaging;
use super::json::{Object, take_text};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};
use crate::os::{self, path_from_env};

/// Whether `ask` stops a call in any other mode is not documented.
const ASKING_MODES: [&str; 4] = ["default", "acceptEdits", "plan", "auto"];
const FAILURE_EVENT: &str = "PostToolUseFailure";
/// For a command that stands in a skill's text. Nobody can be asked, and no hook sees its output.
const SKILL_EVENT: &str = "PreSkillShellCommand";

/// Members of the result of a command or an edit that the model is not given.
const FOR_THE_SCREEN: [&str; 10] = [
    "bashEditDiff",
    "originalFile",
    "structuredPatch",
    "gitDiff",
    "oldString",
    "newString",
    "content",
    "old_source",
    "original_file",
    "updated_file",
];

pub struct ClaudeCode;

impl Agent for ClaudeCode {
    fn about(&self) -> &'static About {
        &About {
            name: "claude",
            title: "Claude Code",
            hooks: &[("pre", Phase::Before), ("post", Phase::After)],
            home: ".claude",
            moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
            managed: Some([
                "/etc/claude-code",
                "/Library/Application Support/ClaudeCode",
                r"C:\Program Files\ClaudeCode",
            ]),
            joins_answers: false,
            syntax: Syntax::MarkedJson,
        }
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        tools::translate(name, tool::arguments(input))
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        (event_name(payload) == "SessionEnd").then_some(Phase::SessionEnd)
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        Origin::plain(payload, path_from_env("CLAUDE_PROJECT_DIR"))
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        let mut event = caller.plain_event(origin, None, &mut payload)?;
        let is_headless = env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry == "sdk-cli");
        let mode = take_text(&mut payload, &["permission_mode"]);
        let (is_failure, is_in_skill) = (caller.event_name == FAILURE_EVENT, caller.event_name == SKILL_EVENT);
        event.can_ask = !is_headless && !is_in_skill && mode.is_none_or(|mode| ASKING_MODES.contains(&mode.as_str()));
        event.failed = is_failure || event.output["interrupted"] == true;
        if caller.phase == Phase::After || is_in_skill {
            event.settle_withholding(!is_failure && !is_in_skill);
        }
        if let ("run_command" | "fs_write", Some(output)) = (event.call.tool.as_str(), event.output.as_object_mut()) {
            // A file that the model has read was changed, so Claude Code will quote it the changed lines.
            event.aside = output.get("staleReadFileStateHint").and(output.get("bashEditDiff")).cloned();
            output.retain(|name, _| !FOR_THE_SCREEN.contains(&name.as_str()));
        }
        if let Some(error) = payload.remove("error").filter(|_| event.output.is_null()) {
            event.output = error;
        }
        Ok(event)
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        let before = if caller.event_name == SKILL_EVENT { SKILL_EVENT } else { "PreToolUse" };
        let after = if caller.event_name == FAILURE_EVENT { FAILURE_EVENT } else { "PostToolUse" };
        Reply::printing(match answer {
            Answer::NoObjection { warning } => system_message(warning),
            Answer::Ask(reason) => Some(permission(before, "ask", &reason)),
            Answer::Deny(reason) if caller.phase == Phase::Before => Some(permission(before, "deny", &reason)),
            Answer::Deny(reason) => Some(json!({ "decision": "block", "reason": reason })),
            Answer::Hide { note, redacted } => {
                let output =
                    json!({ "hookEventName": after, "updatedToolOutput": redacted, "additionalContext": note });
                Some(json!({ "hookSpecificOutput": output }))
            }
            Answer::Note(note) => {
                Some(json!({ "hookSpecificOutput": { "hookEventName": after, "additionalContext": note } }))
            }
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        Some(match scope {
            Scope::Project => ".claude/settings.json",
            Scope::User => "settings.json",
            Scope::System => "managed-settings.d/doberman.json",
            Scope::Local => ".claude/settings.local.json",
        })
    }

    /// Its local settings serve all of an ordinary git repository, unless that is the home folder.
    fn fallback(&self, top: &Path) -> Option<Scope> {
        let is_ordinary = top.join(".git").is_dir() && os::home_dir().is_none_or(|home| home != top);
        Some(if is_ordinary { Scope::Local } else { Scope::User })
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |event, matcher, arguments, options: &Value| Entry {
            event,
            gates: event == "PreToolUse",
            layout: Layout::Grouped(matcher),
            arguments,
            options: options.clone(),
        };
        let before = json!({ "type": "command", "timeout": 660, "onFailure": "block" });
        let (after, plain) = (json!({ "type": "command", "timeout": 660 }), json!({ "type": "command" }));
        vec![
            entry("PreToolUse", Some("*"), "hook pre", &before),
            entry("PostToolUse", Some("*"), "hook post", &after),
            entry(FAILURE_EVENT, Some("*"), "hook post", &after),
            entry(SKILL_EVENT, Some("*"), "hook pre", &before),
            entry("SessionStart", None, "session-summary", &plain),
            entry("SessionEnd", None, "hook post", &after),
        ]
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn packaging(&self) -> Option<Packaging> {
        Some(Packaging {
            manifest: ".claude-plugin/plugin.json",
            listing: Some(".claude-plugin/marketplace.json"),
            commands: &["plugin marketplace add FOLDER", "plugin install doberman@doberman"],
        })
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Transcripts)
    }
}
