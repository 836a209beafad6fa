//! Codex CLI. It ignores `ask`, and runs the call.

mod sources;
mod tools;
mod transcript;

use std::path::Path;
use std::time::Duration;
use std::{env, thread};

use anyhow::Result;
use serde_json::{Value, json};

use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply, as_text, event_name, permission, system_message};
use super::install::marketplace::Packaging;
use super::json::{Object, take_text};
use super::settings::{Entry, Layout, Scope, Source, Start, Syntax};
use super::transcripts::format::{Outcome, TranscriptFormat};
use super::{About, Agent, Tool, tool};
use crate::state::Repository;

/// Codex queues a command's ending for its rollout before it starts the hook. A busy machine may need these pauses.
const PAUSES_FOR_ROLLOUT: [Duration; 3] =
    [Duration::from_millis(2), Duration::from_millis(10), Duration::from_millis(50)];

pub struct Codex;

impl Agent for Codex {
    fn about(&self) -> &'static About {
        &About {
            name: "codex",
            title: "Codex",
            hooks: &[("codex-pre", Phase::Before), ("codex-post", Phase::After)],
            home: ".codex",
            moved_by: Some(("CODEX_HOME", "")),
            managed: Some(["/etc/codex", "/etc/codex", r"C:\ProgramData\OpenAI\Codex"]),
            joins_answers: true,
            syntax: Syntax::Json,
        }
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        tools::translate(name, tool::arguments(input))
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        (event_name(payload) == "SessionEnd").then_some(Phase::SessionEnd)
    }

    /// A payload's `cwd` is the call's own `workdir`. The hook itself starts in the session's folder.
    fn origin(&self, payload: &Value) -> Result<Origin> {
        let is_in_repository = |folder: &Path| Repository::around(folder).is_ok_and(|found| found.is_some());
        let origin = Origin::plain(payload, None)?;
        let project = env::current_dir().ok().filter(|folder| *folder == origin.cwd || is_in_repository(folder));
        Ok(Origin { project, ..origin })
    }

    fn event(&self, caller: &Caller, origin: Origin, mut payload: Object) -> Result<Event> {
        let is_command = payload.get("tool_name").is_some_and(|name| name == "Bash");
        let mut event = caller.plain_event(origin, None, &mut payload)?;
        if caller.phase == Phase::After {
            let rollout = take_text(&mut payload, &["transcript_path"]).filter(|_| is_command);
            event.failed = event.output.as_str().and_then(exit_code).is_some_and(|code| code != 0)
                || event.output["isError"] == true
                || rollout.zip(event.call_id.as_deref()).is_some_and(|(rollout, id)| has_failed(rollout.as_ref(), id));
            event.settle_withholding(true);
        }
        Ok(event)
    }

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply {
        let in_place_of_output = |text: String| Some(json!({ "decision": "block", "reason": text }));
        Reply::printing(match answer {
            Answer::NoObjection { warning } => system_message(warning),
            Answer::Note(note) => system_message(Some(note)),
            Answer::Hide { note, redacted } => in_place_of_output(format!("{note}\n\n{}", as_text(&redacted))),
            Answer::Ask(reason) | Answer::Deny(reason) if caller.phase == Phase::After => in_place_of_output(reason),
            Answer::Ask(reason) | Answer::Deny(reason) => Some(permission("PreToolUse", "deny", &reason)),
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".codex/hooks.json"),
            Scope::User => Some("hooks.json"),
            Scope::System => Some("requirements.toml"),
            Scope::Local => None,
        }
    }

    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[(Scope::Project, ".codex/config.toml"), (Scope::User, "config.toml")]
    }

    /// Codex trusts an entry by its hash, so any change here makes every user trust it again.
    fn entries(&self) -> Vec<Entry> {
        let entry = |event, arguments| Entry {
            event,
            gates: event == "PreToolUse",
            layout: Layout::Grouped(Some(".*")),
            arguments,
            options: json!({ "type": "command", "onFailure": "block" }),
        };
        let end = Entry {
            layout: Layout::Grouped(None),
            options: json!({ "type": "command", "timeout": 3 }),
            ..entry("SessionEnd", "hook codex-post")
        };
        vec![entry("PreToolUse", "hook codex-pre"), entry("PostToolUse", "hook codex-post"), end]
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn packaging(&self) -> Option<Packaging> {
        Some(Packaging {
            manifest: ".codex-plugin/plugin.json",
            listing: Some(".agents/plugins/marketplace.json"),
            commands: &["plugin marketplace add FOLDER", "plugin add doberman@doberman"],
        })
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Rollouts)
    }
}

/// The hook gets a command's bare output, so only the rollout has its exit code.
fn has_failed(rollout: &Path, id: &str) -> bool {
    // Older rollouts never get such an ending. Those of code mode always do.
    let pauses = PAUSES_FOR_ROLLOUT.into_iter().filter(|_| id.starts_with("exec-") && rollout.is_file());
    let ending = [Duration::ZERO].into_iter().chain(pauses).find_map(|pause| {
        thread::sleep(pause);
        transcript::ending(rollout, id)
    });
    ending == Some(Outcome::Failed)
}

/// The exit code in the header of an output. A command could print anything below that.
fn exit_code(output: &str) -> Option<i64> {
    let mut header = output.lines().take(8).take_while(|line| !line.starts_with("Output:"));
    header.find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.trim().parse().ok()
    })
}
