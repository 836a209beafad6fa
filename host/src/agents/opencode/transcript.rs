//! OpenCode's sessions, as [`super::database`] gives them. One part holds a call and its result.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::tools;
use crate::agents::transcripts::format::{Called, Fact, Outcome, Text, TranscriptFormat, opening};

/// How the errors of calls that never ran begin.
const REFUSALS: [&str; 3] = ["Doberman ", "The user rejected permission", "The user has specified a rule"];

pub struct Parts;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    opencode: Row<'a>,
}

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow, default)]
    folder: Text<'a>,
    #[serde(borrow)]
    time: Option<&'a RawValue>,
    #[serde(borrow)]
    part: Option<Part<'a>>,
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(rename = "callID", borrow)]
    id: Text<'a>,
    #[serde(borrow)]
    tool: Text<'a>,
    #[serde(borrow)]
    state: State<'a>,
}

#[derive(Deserialize)]
struct State<'a> {
    #[serde(borrow)]
    status: Text<'a>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow, alias = "error")]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Ended {
    /// Null if the command was stopped.
    exit: serde_json::Value,
}

impl TranscriptFormat for Parts {
    fn folders(&self) -> &'static [&'static str] {
        &[]
    }

    fn read<'a>(&self, line: &'a str, _: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()> {
        let Line { opencode: row } = serde_json::from_str(line).ok()?;
        facts.extend(Fact::time(row.time).into_iter().chain(Fact::folder(row.folder)));
        if let Some(Part { id, tool, state }) = row.part {
            // The servers of the time are not on record, so a server's name is taken to hold no `_`.
            let server = tool.0.split_once('_').map(|(server, _)| server.to_owned());
            let tool = tools::of_server(&tool.0, server.into_iter()).map_or(tool.0, Into::into);
            facts.push(Fact::Call(Called::new(id.0.clone(), tool, state.input)));
            facts.push(Fact::Result { id: id.0, outcome: outcome(&state), is_firm: true, output: state.output });
        }
        Some(())
    }
}

fn outcome(state: &State) -> Outcome {
    let ended = || serde_json::from_str::<Ended>(state.metadata?.get()).ok();
    let is_refusal = |error: String| REFUSALS.iter().any(|start| error.starts_with(start));
    match &*state.status.0 {
        "completed" if ended().is_some_and(|ended| ended.exit != 0) => Outcome::Failed,
        "completed" => Outcome::Ran,
        "error" if state.output.map(opening).is_some_and(is_refusal) => Outcome::Refused,
        "error" => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}
