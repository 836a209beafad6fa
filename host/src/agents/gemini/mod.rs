//! Gemini CLI. Its `ask` is undocumented, and would override a deny of Gemini's own policy.

mod sources;
mod tools;
mod transcript;

use anyhow::Result;
use serde_json::{Value, json};
pub(super) use sources::is_listed_as_trusted;

use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply, as_text, event_name, system_message};
use super::install::marketplace::Packaging;
use super::json::{Object, take_text};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};
use crate::os::path_from_env;

/// Gemini cuts a command's output at about this size, but not the text that a hook puts in its place.
const LONGEST_OUTPUT: usize = 40_000;

pub struct Gemini;

impl Agent for Gemini {
    fn about(&self) -> &'static About {
        &About {
            name: "gemini",
            title: "Gemini CLI",
            hooks: &[("gemini", Phase::Before)],
            home: ".gemini",
            moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
            managed: Some(["/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli"]),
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
            "BeforeTool" => Phase::Before,
            "AfterTool" => Phase::After,
            "SessionEnd" => Phase::SessionEnd,
            _ => Phase::Other,
        })
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        Origin::plain(payload, path_from_env("GEMINI_PROJECT_DIR"))
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        // `mcp_<server>_<tool>` cannot be split, since both names may hold `_`.
        let part = |key| payload.get("mcp_context")?.get(key)?.as_str();
        let name = part("server_name").zip(part("tool_name")).map(|(server, name)| tool::mcp_name(server, name));
        let mut event = caller.plain_event(origin, name, &mut payload)?;
        // This is for the user's screen, and after an edit it holds the whole file.
        event.output.as_object_mut().map(|output| output.shift_remove("returnDisplay"));
        let failed =
            !event.output["error"].is_null() || event.output["llmContent"].as_str().is_some_and(tells_of_failure);
        Ok(Event { fired_at: take_text(&mut payload, &["timestamp"]), failed, ..event })
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        // After a call, this takes the output's place.
        let deny = |reason: String| Some(json!({ "decision": "deny", "reason": reason }));
        Reply::printing(match answer {
            Answer::NoObjection { warning } => system_message(warning),
            Answer::Note(note) => system_message(Some(note)),
            Answer::Hide { note, redacted } => {
                let text = for_the_model(&redacted);
                deny(format!("{note}\n\n{}", if caller.tool_name == "run_shell_command" { cut(text) } else { text }))
            }
            Answer::Ask(reason) | Answer::Deny(reason) => deny(reason),
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".gemini/settings.json"),
            Scope::User => Some("settings.json"),
            Scope::System => Some("settings.json"),
            Scope::Local => None,
        }
    }

    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[(Scope::User, "trustedFolders.json")]
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |event, matcher| Entry {
            event,
            gates: event == "BeforeTool",
            layout: Layout::Grouped(matcher),
            arguments: "hook gemini",
            options: json!({ "type": "command", "name": "doberman", "timeout": 660_000 }),
        };
        vec![entry("BeforeTool", Some(".*")), entry("AfterTool", Some(".*")), entry("SessionEnd", None)]
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn packaging(&self) -> Option<Packaging> {
        Some(Packaging {
            manifest: "gemini-extension.json",
            listing: None,
            commands: &["extensions install FOLDER/doberman"],
        })
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Chats)
    }
}

/// A command that failed has no `error`, only a line among the few that Gemini appends.
fn tells_of_failure(output: &str) -> bool {
    let code = |line: &str| line.strip_prefix("Exit Code: ")?.parse::<i64>().ok();
    output.lines().rev().take(5).any(|line| code(line).is_some_and(|code| code != 0) || line.starts_with("Signal: "))
}

pub(super) fn for_the_model(output: &Value) -> String {
    let content = output.get("llmContent").unwrap_or(output);
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    parts.iter().map(|part| as_text(part.get("text").unwrap_or(part))).collect::<Vec<_>>().join("\n")
}

pub(super) fn cut(text: String) -> String {
    if text.len() <= LONGEST_OUTPUT {
        return text;
    }
    let head = text.floor_char_boundary(LONGEST_OUTPUT / 5);
    let tail = text.ceil_char_boundary(text.len() - (LONGEST_OUTPUT - head));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
