//! Adapters for the coding agents. They only translate: a payload into a neutral call, and an
//! answer into the words that the agent's host acts on.

mod claude;
mod codex;
mod cursor;
mod gemini;
pub mod json;
mod tool;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
pub(crate) use codex::exit_code as codex_exit_code;
use serde_json::{Value, json};
pub use tool::Tool;

use crate::guard::Call;
use crate::names::{Named, named};

/// For an output that the host does not let a hook replace.
const UNHIDDEN_SECRET: &str = "Doberman: this output holds a secret. Do not repeat it, store it or send it anywhere.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    ClaudeCode,
    Codex,
    Cursor,
    Gemini,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Before,
    After,
    /// An event that concerns no tool call.
    Other,
}

/// One firing of a hook.
pub struct Event {
    pub call: Call,
    /// The folder that the agent is in. The call may name another.
    pub cwd: PathBuf,
    pub session: Option<String>,
    pub call_id: Option<String>,
    /// The user's message that the call answers, if the host tells.
    pub turn: Option<String>,
    /// The folder in which the session began, if the host tells.
    pub project: Option<PathBuf>,
    /// The host will put an `ask` to a person, and wait.
    pub can_ask: bool,
    /// The host may have announced this very call already, in an event with an id.
    pub is_follow_up: bool,
    /// After a call: what it returned.
    pub output: Value,
    pub failed: bool,
}

pub enum Answer {
    /// Never an approval: the host's own checks still apply.
    NoObjection {
        warning: Option<String>,
    },
    Ask(String),
    Deny(String),
    /// The output held a secret. `redacted` has the shape of the original.
    Hide {
        note: String,
        redacted: Value,
    },
}

/// What a hook process prints, and exits with.
#[derive(Default)]
pub struct Reply {
    pub stdout: Option<Value>,
    pub stderr: Option<String>,
    pub exit_code: u8,
}

/// Who is calling, and so how to answer. It is known even if the rest of a payload is broken.
#[derive(Clone)]
pub struct Caller {
    pub agent: Agent,
    pub phase: Phase,
    event_name: String,
    tool_name: String,
    /// The hook is the one installed for this agent, rather than another's that it also runs.
    is_own_hook: bool,
}

// As `--host` spells them.
named!(Agent { ClaudeCode = "claude", Codex = "codex", Cursor = "cursor", Gemini = "gemini" });

impl Agent {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// Gives one of the agent's built-in tools its neutral form. Others stay as they are.
    pub fn translate(self, name: &str, input: Value) -> Result<Tool> {
        let input = match input {
            Value::Object(input) => input,
            Value::Null => json::Object::new(),
            other => json::Object::from_iter([("input".to_owned(), other)]),
        };
        match self {
            Self::ClaudeCode => claude::translate(name, input),
            Self::Codex => codex::translate(name, input),
            Self::Cursor => cursor::translate(name, input),
            Self::Gemini => gemini::translate(name, input),
        }
    }

    /// Like [`Self::translate`], for a tool of any agent.
    pub fn translate_any(name: &str, input: &Value) -> Result<Tool> {
        let mut translations = Self::ALL.iter().map(|agent| agent.translate(name, input.clone()));
        let built_in = translations.find(|tool| !tool.as_ref().is_ok_and(|tool| tool.is_named(name)));
        built_in.unwrap_or_else(|| Self::ClaudeCode.translate(name, input.clone()))
    }
}

impl Caller {
    /// `agent` and `phase` are what the hook's command line says. `payload` may be null.
    pub fn new(agent: Agent, phase: Option<Phase>, payload: &Value) -> Self {
        let text = |key| payload[key].as_str().unwrap_or_default().to_owned();
        let event_name = text("hook_event_name");
        // Cursor also runs the hooks of Claude Code.
        let actual = if payload.get("cursor_version").is_some() { Agent::Cursor } else { agent };
        let phase = match actual {
            Agent::Cursor if !event_name.is_empty() => cursor::phase(&event_name, payload),
            Agent::Gemini if !event_name.is_empty() => gemini::phase(&event_name),
            _ => phase.unwrap_or(Phase::Before),
        };
        Self { agent: actual, phase, event_name, tool_name: text("tool_name"), is_own_hook: actual == agent }
    }

    pub fn event(&self, payload: Value) -> Result<Event> {
        let Value::Object(payload) = payload else {
            bail!("it is not a JSON object");
        };
        match self.agent {
            Agent::ClaudeCode => claude::event(self, payload),
            Agent::Codex => codex::event(self, payload),
            Agent::Cursor => cursor::event(self, payload),
            Agent::Gemini => gemini::event(self, payload),
        }
    }

    pub fn reply(&self, answer: Answer) -> Reply {
        let stdout = match (self.agent, answer) {
            (Agent::Cursor, answer) => return cursor::reply(self, answer),
            (_, Answer::NoObjection { warning }) => warning.map(|warning| json!({ "systemMessage": warning })),
            (Agent::ClaudeCode, Answer::Hide { note, redacted }) => Some(claude::hide(self, &note, &redacted)),
            (Agent::ClaudeCode, Answer::Ask(reason)) => Some(claude::permission("ask", &reason)),
            // These hosts replace the whole output with the reason.
            (_, Answer::Hide { note, redacted }) => Some(self.refusal(&format!("{note}\n\n{}", as_text(&redacted)))),
            (_, Answer::Ask(reason) | Answer::Deny(reason)) => Some(self.refusal(&reason)),
        };
        Reply { stdout, ..Reply::default() }
    }

    fn refusal(&self, reason: &str) -> Value {
        match (self.agent, self.phase) {
            (Agent::Gemini, _) => json!({ "decision": "deny", "reason": reason }),
            (_, Phase::After) => json!({ "decision": "block", "reason": reason }),
            _ => claude::permission("deny", reason),
        }
    }

    /// The fields that every host spells alike.
    fn plain_event(&self, name: &str, payload: &mut json::Object) -> Result<Event> {
        if name.is_empty() {
            bail!("it has no `tool_name`");
        }
        let tool = self.agent.translate(name, payload.remove("tool_input").unwrap_or_default())?;
        let cwd = std::path::absolute(json::take_text(payload, &["cwd"]).as_deref().unwrap_or("."))
            .context("it has no usable `cwd`")?;
        Ok(Event {
            call: tool.called_in(&cwd),
            cwd,
            session: json::take_text(payload, &["session_id"]),
            call_id: json::take_text(payload, &["tool_use_id"]),
            turn: None,
            project: None,
            can_ask: false,
            is_follow_up: false,
            output: payload.remove("tool_response").unwrap_or_default(),
            failed: false,
        })
    }
}

fn as_text(output: &Value) -> String {
    let shown = output.get("llmContent").unwrap_or(output);
    shown.as_str().map_or_else(|| shown.to_string(), str::to_owned)
}
