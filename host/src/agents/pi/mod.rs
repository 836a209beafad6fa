//! pi. Its extension puts an AUTH to the user, where the session has a screen.

mod sources;
mod tools;
mod transcript;

use anyhow::Result;
use serde_json::Value;

use super::hooks::{Answer, Caller, Event, Origin, Phase, Reply};
use super::json::Object;
use super::script::{self, Script};
use super::settings::{Entry, Scope, Source, Start, Syntax};
use super::transcripts::format::TranscriptFormat;
use super::{About, Agent, Tool, tool};

static EXTENSION: Script =
    Script { events: ["tool_call", "tool_result"], arguments: "hook pi", body: include_str!("extension.js") };

pub struct Pi;

impl Agent for Pi {
    fn about(&self) -> &'static About {
        static ABOUT: About = About {
            name: "pi",
            title: "pi",
            hooks: &[("pi", Phase::Before)],
            home: ".pi/agent",
            moved_by: Some(("PI_CODING_AGENT_DIR", "")),
            managed: None,
            joins_answers: false,
            syntax: Syntax::Script(&EXTENSION),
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
        script::event(caller, origin, None, payload)
    }

    fn reply(&self, _: &Caller, answer: Answer) -> Reply {
        script::reply(answer)
    }

    fn settings_file(&self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => Some(".pi/extensions/doberman.js"),
            Scope::User => Some("extensions/doberman.js"),
            Scope::Local | Scope::System => None,
        }
    }

    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[(Scope::User, "settings.json"), (Scope::User, "trust.json"), (Scope::Project, ".pi/settings.json")]
    }

    fn entries(&self) -> Vec<Entry> {
        EXTENSION.entries()
    }

    fn sources(&self, start: &Start) -> Vec<Source> {
        sources::at(start)
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Sessions)
    }
}
