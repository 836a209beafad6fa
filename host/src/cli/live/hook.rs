use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic};

use clap::ValueEnum;
use doberman::agents::{Agent, Phase};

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
    let reply = doberman::hook::run(agent, phase, io::stdin());
    reply.stderr.map(|text| writeln!(io::stderr(), "{text}"));
    match reply.stdout.map(|answer| io::stdout().write_all(format!("{answer}\n").as_bytes())) {
        // Every host blocks on this code, if something comes with it.
        Some(Err(_)) => {
            writeln!(io::stderr(), "Doberman could not write its answer.").ok();
            ExitCode::from(2)
        }
        _ => ExitCode::from(reply.exit_code),
    }
}
