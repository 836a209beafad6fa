use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic};

use clap::ValueEnum;
use doberman::agents::{Agent, Phase};
use doberman::platform;

/// Short of the least time that an agent gives a hook, after which it would run the call.
const LONGEST_RUN_SECONDS: u32 = 300;
const CRASHED: &str = "Doberman refused this call: its hook ran out of memory, stack or time, or crashed.\n";

#[derive(Clone, Copy, ValueEnum)]
pub enum Name {
    /// Claude Code, before a call
    Pre,
    /// Claude Code, after a call
    Post,
    CodexPre,
    CodexPost,
    /// Every event of Cursor
    Cursor,
    /// Every event of Gemini CLI
    Gemini,
}

/// The hook that the command line names. Building the whole parser would be much of a hook's time.
pub fn named_in_args() -> Option<Name> {
    match env::args_os().skip(1).collect::<Vec<_>>().as_slice() {
        [command, name] if command == "hook" => Name::from_str(name.to_str()?, false).ok(),
        _ => None,
    }
}

pub fn run(name: Name) -> ExitCode {
    platform::refuse_on_crash(CRASHED, LONGEST_RUN_SECONDS);
    let (agent, phase) = match name {
        Name::Pre => (Agent::ClaudeCode, Some(Phase::Before)),
        Name::Post => (Agent::ClaudeCode, Some(Phase::After)),
        Name::CodexPre => (Agent::Codex, Some(Phase::Before)),
        Name::CodexPost => (Agent::Codex, Some(Phase::After)),
        Name::Cursor => (Agent::Cursor, None),
        Name::Gemini => (Agent::Gemini, None),
    };
    // A panic's message could quote the call, and some hosts read stderr as the answer.
    panic::set_hook(Box::new(|_| {}));
    let Ok(reply) = panic::catch_unwind(|| doberman::hook::run(agent, phase, io::stdin())) else {
        return refuse(CRASHED);
    };
    reply.stderr.map(|text| writeln!(io::stderr(), "{text}"));
    match reply.stdout.map(|answer| io::stdout().write_all(format!("{answer}\n").as_bytes())) {
        Some(Err(_)) => refuse("Doberman could not write its answer.\n"),
        _ => ExitCode::from(reply.exit_code),
    }
}

/// Every host blocks on this code, if something comes with it.
fn refuse(words: &str) -> ExitCode {
    io::stderr().write_all(words.as_bytes()).ok();
    ExitCode::from(2)
}
