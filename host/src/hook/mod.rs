//! One firing of an agent's hook. Hosts run the call when a hook fails, so whatever goes
//! wrong here still ends in a refusal that names the cause.

mod nesting;
pub mod sessions;

use std::io::Read;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use crate::agents::{Agent, Answer, Caller, Event, Phase, Reply, json};
use crate::error::describe;
use crate::guard::{Asking, Guard, HIDDEN_SECRET, Next, Oversight, Request, Withholding};
use crate::install;
use crate::names::Named;
use crate::sandbox::wit::policies::Concern;
use crate::text::Plain;

/// Far past what the rules will read, which ask well before this.
const LARGEST_PAYLOAD: u64 = 256 << 20;

/// `phase` is what the hook's command line says, unless one command serves every event.
pub fn run(agent: Agent, phase: Option<Phase>, input: impl Read) -> Reply {
    let payload = read(input).and_then(|bytes| parse(&bytes, agent, phase));
    let caller = Caller::new(agent, phase, payload.as_ref().unwrap_or(&Value::Null));
    if caller.phase == Phase::Other {
        return caller.reply(Answer::NoObjection { warning: None });
    }
    let answer = || {
        answer(&caller, payload.and_then(|payload| caller.event(payload)).context("could not read the hook's input")?)
    };
    let answer = panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| Err(anyhow!("an internal error")));
    caller.reply(answer.unwrap_or_else(|error| {
        let what =
            if caller.phase == Phase::Before { "refused this call" } else { "could not check this call's output" };
        Answer::Deny(format!("Doberman {what}: {}.", Plain(&describe(&error))))
    }))
}

/// One call's worth of input, however much there is.
pub fn read(input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    input.take(LARGEST_PAYLOAD + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_PAYLOAD, "it is larger than {} MiB", LARGEST_PAYLOAD >> 20);
    Ok(bytes)
}

fn parse(bytes: &[u8], agent: Agent, phase: Option<Phase>) -> Result<Value> {
    json::parse(bytes).or_else(|error| {
        let flat = json::parse(&nesting::flattened(bytes)).or(Err(error)).context("it is not valid JSON")?;
        // A call must be judged as it is. An output has reached the agent unless it is replaced.
        ensure!(Caller::new(agent, phase, &flat).phase != Phase::Before, "it is nested too deeply");
        Ok(flat)
    })
}

fn answer(caller: &Caller, event: Event) -> Result<Answer> {
    let repository = sessions::repository_of(&event)?;
    if install::is_excluded(repository.worktree()) {
        return Ok(Answer::NoObjection { warning: None });
    }
    // The text of a failure cannot be replaced.
    let is_shown = caller.agent == Agent::ClaudeCode && event.failed && event.output.is_string();
    let withholding = if is_shown { Withholding::Never } else { Withholding::Always };
    let request = Request {
        call: &event.call,
        session: event.session.as_deref(),
        id: event.call_id.as_deref(),
        turn: event.turn.as_deref(),
        channel: caller.agent.name(),
        asking: Asking::as_allowed(event.can_ask),
        is_follow_up: event.is_follow_up,
        is_changed_tool: false,
        oversight: Oversight { withholding, ..Oversight::FULL },
    };
    let no_objection = |warning: Option<String>| Answer::NoObjection {
        warning: warning.map(|text| format!("Doberman: {}.", Plain(&text))),
    };
    // The process is about to end, which frees all this faster.
    let mut guard = std::mem::ManuallyDrop::new(Guard::open(repository)?);
    if caller.phase == Phase::After {
        let observed = guard.observe(request, &event.output, event.failed)?;
        return Ok(match observed.redacted.or(observed.has_shown_secret.then_some(Value::Null)) {
            Some(redacted) => {
                let also = observed.warning.map(|warning| format!(" Also: {}.", Plain(&warning))).unwrap_or_default();
                Answer::Hide { note: format!("{HIDDEN_SECRET}{also}"), redacted }
            }
            None => no_objection(observed.warning),
        });
    }
    let ruling = guard.decide(request)?;
    Ok(match ruling.next {
        Next::Run => {
            let damage =
                ruling.judgement.policy.warnings.into_iter().find(|warning| warning.concern == Concern::Damaged);
            no_objection(ruling.warning.or(damage.map(|damage| damage.message)))
        }
        Next::Ask => Answer::Ask(ruling.reason()),
        Next::Refuse { .. } => Answer::Deny(ruling.reason()),
    })
}
