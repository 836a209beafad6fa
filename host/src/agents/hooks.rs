//! What passes between an agent and its hook, in terms that fit every agent.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::json::{Object, take_text};
use super::{ALL, Agent};
use crate::base::call::{Call, Oversight, Route, Withholding};

/// What ends the command of a hook of each route but the plain one.
const ROUTE_OPTIONS: [(Route, &str); 2] = [(Route::Fallback, "--fallback"), (Route::Plugin, "--plugin")];

/// A hook's command line.
#[derive(Clone, Copy)]
pub struct Hook {
    pub agent: &'static dyn Agent,
    phase: Phase,
    pub route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    SessionStart,
    Before,
    After,
    SessionEnd,
    /// An event that is none of our business.
    Other,
}

/// Who is calling, and so how to answer. It is known even if the rest of a payload is broken.
#[derive(Clone)]
pub struct Caller {
    pub agent: &'static dyn Agent,
    pub phase: Phase,
    pub(super) event_name: String,
    pub(super) tool_name: String,
    /// The hook is the one installed for this agent, rather than another's that it also runs.
    pub(super) is_own_hook: bool,
}

/// The session that an event belongs to.
pub struct Origin {
    pub session: Option<String>,
    /// The folder that the agent is in. A call may name another.
    pub cwd: PathBuf,
    /// The folder in which the session began, if the agent tells.
    pub project: Option<PathBuf>,
    /// Set where a subagent has a session of its own.
    pub parent: Option<Parent>,
}

pub enum Parent {
    Named(String),
    /// The agent does not tell whether this is a subagent, or whose. Its parent would share this workspace.
    SomeoneIn(String),
}

/// One firing of a hook about a call.
pub struct Event {
    pub origin: Origin,
    pub call: Call,
    pub call_id: Option<String>,
    /// With no id: the event's time, which is the same for every hook that it fires.
    pub fired_at: Option<String>,
    /// The user's message that the call answers, if the agent tells.
    pub turn: Option<String>,
    /// The agent will put an `ask` to a person, and wait.
    pub can_ask: bool,
    /// The agent may have announced this very call already, in an event with an id.
    pub is_follow_up: bool,
    pub oversight: Oversight,
    /// What the call returned. Before a call it is null, unless the agent shows what a read will return.
    pub output: Value,
    /// What else the agent is about to tell the model of the call, past every hook.
    pub aside: Option<Value>,
    pub failed: bool,
}

pub enum Answer {
    /// Never an approval: the agent's own checks still apply.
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
    /// Words for the model, beside an output that cannot be replaced.
    Note(String),
}

/// What a hook process prints, and exits with.
#[derive(Default)]
pub struct Reply {
    pub stdout: Option<Value>,
    pub stderr: Option<String>,
    pub exit_code: u8,
}

impl Route {
    pub fn option(self) -> Option<&'static str> {
        ROUTE_OPTIONS.into_iter().find_map(|(route, option)| (route == self).then_some(option))
    }

    pub fn of_option(word: &str) -> Option<Self> {
        ROUTE_OPTIONS.into_iter().find_map(|(route, option)| (option == word).then_some(route))
    }
}

impl Hook {
    pub fn names() -> impl Iterator<Item = &'static str> {
        ALL.iter().flat_map(|agent| agent.about().hooks).map(|(name, _)| *name)
    }

    pub fn named(name: &str, route: Route) -> Option<Self> {
        ALL.into_iter().find_map(|agent| {
            let &(_, phase) = agent.about().hooks.iter().find(|(own, _)| *own == name)?;
            Some(Self { agent, phase, route })
        })
    }
}

impl Caller {
    /// `payload` may be null.
    pub fn new(hook: Hook, payload: &Value) -> Self {
        let agent = ALL.into_iter().find(|agent| agent.has_sent(payload)).unwrap_or(hook.agent);
        Self {
            agent,
            phase: agent.phase(payload).unwrap_or(hook.phase),
            event_name: event_name(payload).to_owned(),
            tool_name: text(payload, "tool_name").unwrap_or_default().to_owned(),
            is_own_hook: agent == hook.agent,
        }
    }

    pub fn event(&self, payload: Value) -> Result<Event> {
        let origin = self.agent.origin(&payload);
        let Value::Object(payload) = payload else {
            bail!("it is not a JSON object");
        };
        self.agent.event(self, origin?, payload)
    }

    pub fn reply(&self, answer: Answer) -> Reply {
        self.agent.reply(self, answer)
    }

    /// Reads the fields that most agents spell alike. `name` is the tool's, unless `tool_name` gives it.
    pub(super) fn plain_event(&self, origin: Origin, name: Option<String>, payload: &mut Object) -> Result<Event> {
        let name = name.or_else(|| take_text(payload, &["tool_name"])).unwrap_or_default();
        ensure!(!name.is_empty(), "it has no `tool_name`");
        let tool = self.agent.translate(&name, payload.remove("tool_input").unwrap_or_default())?;
        Ok(Event {
            oversight: tool.oversight,
            call: tool.called_in(&origin.cwd),
            origin,
            call_id: take_text(payload, &["tool_use_id"]),
            fired_at: None,
            turn: None,
            can_ask: false,
            is_follow_up: false,
            output: payload.remove("tool_response").unwrap_or_default(),
            aside: None,
            failed: false,
        })
    }
}

impl Origin {
    /// From the fields that most agents spell alike.
    pub(super) fn plain(payload: &Value, project: Option<PathBuf>) -> Result<Self> {
        let cwd = std::path::absolute(text(payload, "cwd").unwrap_or(".")).context("it has no usable `cwd`")?;
        Ok(Self { session: text(payload, "session_id").map(str::to_owned), cwd, project, parent: None })
    }
}

impl Event {
    /// After a call, it is known whether its output can be withheld.
    pub(super) fn settle_withholding(&mut self, is_possible: bool) {
        self.oversight.withholding = if is_possible { Withholding::Always } else { Withholding::Never };
    }
}

impl Reply {
    pub(super) fn printing(stdout: Option<Value>) -> Self {
        Self { stdout, ..Self::default() }
    }
}

/// A member's text, unless it is empty.
pub(super) fn text<'a>(payload: &'a Value, key: &str) -> Option<&'a str> {
    payload[key].as_str().filter(|text| !text.is_empty())
}

pub(super) fn event_name(payload: &Value) -> &str {
    text(payload, "hook_event_name").unwrap_or_default()
}

/// Claude Code's form of a decision, which others have copied.
pub(super) fn permission(event: &str, decision: &str, reason: &str) -> Value {
    let output = json!({ "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason });
    json!({ "hookSpecificOutput": output })
}

/// Shown to the user, and not to the model.
pub(super) fn system_message(warning: Option<String>) -> Option<Value> {
    warning.map(|warning| json!({ "systemMessage": warning }))
}

/// For an agent that takes only text in an output's place.
pub(super) fn as_text(output: &Value) -> String {
    output.as_str().map_or_else(|| output.to_string(), str::to_owned)
}
