//! Agents that load JavaScript where others run hooks. Our script only forwards each event to `doberman hook`,
//! so its payloads and answers are the same under all of them.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::hooks::{Answer, Caller, Event, Origin, Parent, Phase, Reply, event_name, text};
use super::json::Object;
use super::settings::{Entry, Layout};

const HEAD: &str = "// Forwards tool calls to Doberman. `doberman setup` writes this file, for this machine alone.";
/// Before the hook's command as a shell would take it, in JSON.
const MARK: &str = "// It runs ";
const FORWARD: &str = include_str!("forward.js");

/// One agent's script.
#[derive(PartialEq, Eq)]
pub struct Script {
    /// The agent's events before and after a call.
    pub events: [&'static str; 2],
    /// What follows the program in its command.
    pub arguments: &'static str,
    pub body: &'static str,
}

impl Script {
    pub(super) fn entries(&self) -> Vec<Entry> {
        let entry = |event| Entry {
            event,
            gates: event == self.events[0],
            layout: Layout::Flat,
            arguments: self.arguments,
            options: json!({}),
        };
        self.events.map(entry).into()
    }

    /// The file that runs `command`, which is a shell's line.
    pub(super) fn text(&self, command: &str) -> Result<String> {
        let words = shlex::split(command).context("the executable's path cannot be written in a script")?;
        let (command, words, body) = (json!(command), json!(words), self.body);
        Ok(format!(
            "{HEAD}\n{MARK}{command}\nimport {{ spawn }} from \"node:child_process\";\n\nconst COMMAND = {words};\n{FORWARD}\n{body}"
        ))
    }

    /// The hooks that a file amounts to, in the form of other agents' settings. Null if it is not ours.
    pub(super) fn settings(&self, file: &str) -> Value {
        let command = file.lines().find_map(|line| serde_json::from_str::<String>(line.strip_prefix(MARK)?).ok());
        let Some(command) = command else { return Value::Null };
        let mut hook = json!({ "command": command });
        if !self.text(&command).is_ok_and(|ours| ours == file) {
            hook["edited"] = true.into();
        }
        json!({ "hooks": Object::from_iter(self.events.map(|event| (event.to_owned(), json!([hook])))) })
    }
}

pub(super) fn phase(payload: &Value) -> Option<Phase> {
    match event_name(payload) {
        "before" => Some(Phase::Before),
        "after" => Some(Phase::After),
        "end" => Some(Phase::SessionEnd),
        _ => None,
    }
}

pub(super) fn origin(payload: &Value) -> Result<Origin> {
    let parent = text(payload, "parent_id").map(|parent| Parent::Named(parent.to_owned()));
    Ok(Origin { parent, ..Origin::plain(payload, None)? })
}

/// `name` is the tool's, unless the payload gives it as it is.
pub(super) fn event(caller: &Caller, origin: Origin, name: Option<String>, mut payload: Object) -> Result<Event> {
    let event = caller.plain_event(origin, name, &mut payload)?;
    let holds = |key| payload.get(key).is_some_and(|value| *value == true);
    Ok(Event { can_ask: holds("can_ask"), failed: holds("failed"), ..event })
}

/// There is always an answer, so that the script can take silence for a failure.
pub(super) fn reply(answer: Answer) -> Reply {
    Reply::printing(Some(match answer {
        Answer::NoObjection { warning: None } => json!({}),
        Answer::NoObjection { warning } => json!({ "warning": warning }),
        Answer::Ask(reason) => json!({ "ask": reason }),
        Answer::Deny(reason) => json!({ "deny": reason }),
        Answer::Hide { note, redacted } => json!({ "note": note, "output": redacted }),
        Answer::Note(note) => json!({ "note": note }),
    }))
}
