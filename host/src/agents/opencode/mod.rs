//! OpenCode. Its plugins cannot put a question to the user.

pub mod database;
mod sources;
mod tools;
mod transcript;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply};
use super::json::Object;
use super::script::{self, Script};
use super::settings::{Entry, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};
use crate::os::{self, path_from_env};

static PLUGIN: Script = Script {
    events: ["tool.execute.before", "tool.execute.after"],
    arguments: "hook opencode",
    body: include_str!("plugin.js"),
};

pub struct OpenCode;

impl Agent for OpenCode {
    fn about(&self) -> &'static About {
        static ABOUT: About = About {
            name: "opencode",
            title: "OpenCode",
            hooks: &[("opencode", Phase::Before)],
            home: ".config/opencode",
            moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
            managed: None,
            joins_answers: false,
            syntax: Syntax::Script(&PLUGIN),
        };
        &ABOUT
    }

    fn translate(&self, name: &str, input: Value) -> Result<Tool> {
        tools::translate(name, tool::arguments(input))
    }

    fn phase(&self, payload: &Value) -> Option<Phase> {
        script::phase(payload)
    }

    fn origin(&self, payload: &Value) -> Result<Origin> {
        script::origin(payload)
    }

    fn event(&self, caller: &Caller, origin: Origin, payload: Object) -> Result<Event> {
        let name = tools::of_server(&caller.tool_name, tool::texts(payload.get("servers")));
        script::event(caller, origin, name, payload)
    }

    fn reply(&self, _: &Caller, answer: Answer) -> Reply {
        script::reply(match answer {
            Answer::Ask(reason) => Answer::Deny(reason),
            other => other,
        })
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".opencode/plugins/doberman.js"),
            Scope::User => Some("plugins/doberman.js"),
            Scope::Local | Scope::System => None,
        }
    }

    fn entries(&self) -> Vec<Entry> {
        PLUGIN.entries()
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Parts)
    }

    fn sessions_folder(&self) -> Option<PathBuf> {
        Some(path_from_env("XDG_DATA_HOME").or_else(|| Some(os::home_dir()?.join(".local/share")))?.join("opencode"))
    }
}
