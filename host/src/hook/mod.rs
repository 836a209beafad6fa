//! One firing of an agent's hook. Hosts run the call when a hook fails, so whatever goes
//! wrong here still ends in a refusal that names the cause.

mod nesting;
mod subagents;

use std::io::Read;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use self::subagents::Occasion;
use crate::agents::hooks::{Answer, Caller, Event, Hook, Origin, Phase, Reply};
use crate::agents::install::{self, trail};
use crate::agents::{json, sessions};
use crate::base::call::{Oversight, Route, Withholding};
use crate::base::error::describe;
use crate::base::text::Plain;
use crate::base::wit::policies::Concern;
use crate::guard::{Asking, Guard, HIDDEN_SECRET, Next, Observed, Request, SHOWN_SECRET, approve};
use crate::os::{self, resolve};
use crate::policy;
use crate::state::stops;
use crate::state::{Repository, copies};

/// Far past what the rules will read, which ask well before this.
const LARGEST_PAYLOAD: u64 = 256 << 20;

const SILENCE: Answer = Answer::NoObjection { warning: None };

pub fn run(hook: Hook, input: impl Read) -> Reply {
    #[cfg(target_os = "linux")]
    crate::state::store::wal_index::reset_in_place();
    let payload = read(input).and_then(|bytes| parse(&bytes, hook));
    let known = payload.as_ref().unwrap_or(&Value::Null);
    let caller = Caller::new(hook, known);
    if hook.route == Route::Fallback && caller.agent.origin(known).is_ok_and(|origin| is_elsewhere(hook, &origin)) {
        return caller.reply(SILENCE);
    }
    if !matches!(caller.phase, Phase::Before | Phase::After) {
        // No call depends on these events, so a failure has nothing to refuse.
        caller.agent.origin(known).and_then(|origin| note_session(caller.phase, origin)).ok();
        return caller.reply(SILENCE);
    }
    let answer = || {
        let event = payload.and_then(|payload| caller.event(payload)).context("could not read the hook's input")?;
        answer(hook, &caller, event)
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

fn parse(bytes: &[u8], hook: Hook) -> Result<Value> {
    json::parse(bytes).or_else(|error| {
        let flat = json::parse(&nesting::flattened(bytes)).or(Err(error)).context("it is not valid JSON")?;
        // A call must be judged as it is. An output has reached the agent unless it is replaced.
        ensure!(Caller::new(hook, &flat).phase != Phase::Before, "it is nested too deeply");
        Ok(flat)
    })
}

/// Whether a session is in no repository that is set up. Where that cannot be told, it is guarded.
fn is_elsewhere(hook: Hook, origin: &Origin) -> bool {
    sessions::around(origin)
        .is_ok_and(|found| found.is_none_or(|repository| !install::is_set_up(hook.agent, &repository)))
}

fn note_session(phase: Phase, mut origin: Origin) -> Result<()> {
    if phase == Phase::Other {
        return Ok(());
    } else if phase == Phase::SessionStart {
        os::gather_executable();
    }
    subagents::adopt(&mut origin, if phase == Phase::SessionStart { Occasion::SessionStart } else { Occasion::Call })?;
    let repository = sessions::repository_of(&origin)?;
    let ended = origin
        .session
        .iter()
        .filter(|_| phase == Phase::SessionEnd)
        .try_for_each(|session| approve::end_session(&repository, session));
    stops::sweep();
    save(&repository).and(ended)
}

/// The slow housekeeping, which waits for a session's start or end.
pub fn save(repository: &Repository) -> Result<()> {
    trail::catch_up(repository).and(policy::save_record(repository)).and(copies::expire())
}

fn answer(hook: Hook, caller: &Caller, mut event: Event) -> Result<Answer> {
    let starts_subagent = caller.phase == Phase::Before && event.call.starts_subagent();
    subagents::adopt(&mut event.origin, if starts_subagent { Occasion::SubagentStart } else { Occasion::Call })?;
    // The guest works out `..` from the text, which behind a symlink is not where it leads.
    event.call.cwd = resolve(&event.call.cwd)?;
    let request = Request {
        call: &event.call,
        session: event.origin.session.as_deref(),
        id: event.call_id.as_deref(),
        fired_at: event.fired_at.as_deref(),
        route: hook.route,
        turn: event.turn.as_deref(),
        channel: caller.agent.about().name,
        asking: Asking::as_allowed(event.can_ask),
        is_follow_up: event.is_follow_up,
        is_changed_tool: false,
        is_destructive_tool: false,
        oversight: event.oversight,
    };
    let repository = sessions::worktree_for(&event.call, sessions::repository_of(&event.origin)?);
    // The process is about to end, which frees all this faster.
    let mut guard = std::mem::ManuallyDrop::new(Guard::open(repository)?);
    guard.session = sessions::session_of(&event.origin)?;
    let joins_answers = caller.agent.about().joins_answers;
    if caller.phase == Phase::After {
        let mut observed = guard.observe(request, &event.output, event.failed)?;
        if let Some(aside) = &event.aside {
            let oversight = Oversight { withholding: Withholding::Never, ..request.oversight };
            // An error here must not cost the answer that withholds the output.
            let scanned = guard.scan_partial_output(Request { oversight, ..request }, aside);
            observed.has_shown_secret |= scanned.is_ok_and(|aside| aside.has_shown_secret);
        }
        return Ok(if observed.is_repeat && joins_answers { SILENCE } else { about_output(observed) });
    }
    let ruling = guard.decide(request)?;
    Ok(match ruling.next {
        // The agent has shown what the call will return. With a secret in that, the call ends here.
        Next::Run
            if !event.output.is_null() && guard.scan_partial_output(request, &event.output)?.redacted.is_some() =>
        {
            about_output(guard.observe(request, &event.output, false)?)
        }
        Next::Run => {
            let damage = ruling.policy.warnings.into_iter().find(|warning| warning.concern == Concern::Damaged);
            no_objection(ruling.warning.or(damage.map(|damage| damage.message)))
        }
        Next::Ask => Answer::Ask(ruling.reason()),
        Next::Refuse { .. } if ruling.is_repeat && joins_answers => SILENCE,
        Next::Refuse { .. } => Answer::Deny(ruling.reason()),
    })
}

fn about_output(observed: Observed) -> Answer {
    let also = observed.warning.as_ref().map(|warning| format!(" Also: {}.", Plain(warning))).unwrap_or_default();
    match observed.redacted {
        Some(redacted) => Answer::Hide { note: format!("{HIDDEN_SECRET}{also}"), redacted },
        None if observed.has_shown_secret => Answer::Note(format!("{SHOWN_SECRET}{also}")),
        None => no_objection(observed.warning),
    }
}

fn no_objection(warning: Option<String>) -> Answer {
    Answer::NoObjection { warning: warning.map(|text| format!("Doberman: {}.", Plain(&text))) }
}
