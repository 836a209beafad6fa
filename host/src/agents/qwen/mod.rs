//! Qwen Code: Claude Code's events and Gemini CLI's outputs. Its `ask` is a denial where nobody is there to answer,
//! and a hook cannot tell whether somebody is.

mod sources;
mod tools;
mod transcript;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::gemini::{cut, for_the_model};
use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply, event_name, permission, system_message};
use super::json::{Object, take_text};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};
use crate::os::path_from_env;

const FAILURE_EVENT: &str = "PostToolUseFailure";

pub struct Qwen;

impl Agent for Qwen {
    fn about(&self) -> &'static About {
        &About {
            name: "qwen",
            title: "Qwen Code",
            hooks: &[("qwen", Phase::Before)],
            home: ".qwen",
            moved_by: Some(("QWEN_HOME", "")),
            managed: Some(["/etc/qwen-code", "/Library/Application Support/QwenCode", r"C:\ProgramData\qwen-code"]),
            joins_answers: true,
            syntax: Syntax::CommentedJson,
        }
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        tools::translate(name, tool::arguments(input))
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        Some(match event_name(payload) {
            "" => return None,
            "PreToolUse" => Phase::Before,
            "PostToolUse" | FAILURE_EVENT => Phase::After,
            // A headless session only stops.
            "SessionEnd" | "Stop" => Phase::SessionEnd,
            _ => Phase::Other,
        })
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        Origin::plain(payload, path_from_env("QWEN_PROJECT_DIR"))
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        let mut event = caller.plain_event(origin, None, &mut payload)?;
        // The model's id is the one in the transcript.
        event.call_id = take_text(&mut payload, &["tool_call_id"]).or(event.call_id);
        // This is for the user's screen, and after an edit it holds the whole file.
        event.output.as_object_mut().map(|output| output.shift_remove("returnDisplay"));
        event.failed = caller.event_name == FAILURE_EVENT;
        if event.failed {
            event.output = payload.remove("error").unwrap_or_default();
        }
        if caller.phase == Phase::After {
            event.settle_withholding(!event.failed);
        }
        Ok(event)
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        // Nothing else takes an output's place, and the session goes on in spite of the name.
        let instead = |text: String| Some(json!({ "continue": false, "stopReason": text }));
        Reply::printing(match answer {
            Answer::NoObjection { warning } => system_message(warning),
            Answer::Ask(reason) | Answer::Deny(reason) if caller.phase == Phase::Before => {
                Some(permission("PreToolUse", "deny", &reason))
            }
            Answer::Ask(reason) | Answer::Deny(reason) => instead(reason),
            Answer::Hide { note, redacted } => {
                let text = for_the_model(&redacted);
                instead(format!("{note}\n\n{}", if caller.tool_name == "read_file" { text } else { cut(text) }))
            }
            Answer::Note(note) => {
                Some(json!({ "hookSpecificOutput": { "hookEventName": caller.event_name, "additionalContext": note } }))
            }
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".qwen/settings.json"),
            Scope::User | Scope::System => Some("settings.json"),
            Scope::Local => None,
        }
    }

    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[(Scope::User, "trustedFolders.json")]
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |event, matcher| Entry {
            event,
            gates: event == "PreToolUse",
            layout: Layout::Grouped(matcher),
            // It runs the call after any other code, such as a shell's for a missing program.
            arguments: if event == "PreToolUse" { "hook qwen || exit 2" } else { "hook qwen" },
            // Milliseconds, which older releases take too.
            options: json!({ "type": "command", "name": "doberman", "timeout": 660_000 }),
        };
        let of_tools = ["PreToolUse", "PostToolUse", FAILURE_EVENT].map(|event| entry(event, Some(".*")));
        of_tools.into_iter().chain([entry("Stop", None), entry("SessionEnd", None)]).collect()
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Chats)
    }

    fn sessions_folder(&self) -> Option<PathBuf> {
        path_from_env("QWEN_RUNTIME_DIR").or_else(|| self.user_folder())
    }
}
