//! Checking a policy file, as for a pull request. It needs no state, key or home folder.

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::call::Call;
use crate::base::error::describe;
use crate::base::wit::policies::{Examination, Example};
use crate::policy::proposal::Proposal;
use crate::policy::{File, Layer};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::{agents, guard};

/// Each example that fails adds a problem. They are judged in `repository`, whose scripts they may name, and never run.
pub fn run(proposal: &Proposal, older: Option<&File>, repository: &Repository) -> Result<Examination> {
    let mut sandbox = Sandbox::new(None)?;
    let mut examination = proposal.examine(&mut sandbox, older)?;
    let mut rehearse = guard::rehearsal(proposal.alone(&mut sandbox)?, repository)?;
    for Example { rule, line, call, is_caught } in &examination.examples {
        let id = Layer::Organisation.rule(rule);
        let failure = match call_of(call, repository) {
            Ok(call) => match (rehearse(&call)?.decision.findings.iter().any(|it| it.rule == id), is_caught) {
                (false, true) => "does not catch this example".to_owned(),
                (true, false) => "catches an example that it should leave".to_owned(),
                _ => continue,
            },
            Err(error) => format!("has an example that is no call ({})", describe(&error)),
        };
        examination.problems.push(format!("{}: line {line}: rule {rule} {failure}: {call}", proposal.name));
    }
    Ok(examination)
}

/// A tool's name and its arguments in JSON, or else a command line.
fn call_of(example: &str, repository: &Repository) -> Result<Call> {
    let as_tool = example
        .trim()
        .split_once(' ')
        .and_then(|(name, input)| Some((name, serde_json::from_str(input).ok().filter(Value::is_object)?)));
    let (name, input) = as_tool.unwrap_or_else(|| ("Bash", json!({ "command": example })));
    Ok(agents::translate_any(name, &input)?.called_in(repository.worktree()))
}
