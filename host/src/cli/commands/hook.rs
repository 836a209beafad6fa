use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic};

use clap::builder::PossibleValuesParser;

use crate::agents::hooks::Hook;
use crate::base::call::Route;
use crate::os;

/// Short of the least time that an agent gives a hook, after which it would run the call.
const LONGEST_RUN_SECONDS: u32 = 300;
const CRASHED: &str = "Doberman refused this call: its hook ran out of memory, stack or time, or crashed.\n";

#[derive(clap::Args)]
pub struct Args {
    /// `pre` and `post` are Claude Code's; one with only an agent's name serves every event
    #[arg(value_parser = PossibleValuesParser::new(Hook::names()))]
    name: String,

    /// Act only in the repositories that are set up for this agent
    #[arg(long)]
    fallback: bool,

    /// Say that the hook is a plugin's, so that it and one in the settings answer only once
    #[arg(long, conflicts_with = "fallback")]
    plugin: bool,
}

impl Args {
    pub fn run(&self) -> ExitCode {
        let route = match self {
            Self { fallback: true, .. } => Route::Fallback,
            Self { plugin: true, .. } => Route::Plugin,
            _ => Route::Settings,
        };
        Hook::named(&self.name, route).map_or_else(|| refuse(CRASHED), run)
    }
}

/// The hook that the command line names. Building the whole parser would be much of a hook's time.
pub fn named_in_args() -> Option<Hook> {
    match env::args_os().skip(1).collect::<Vec<_>>().as_slice() {
        [command, name] if command == "hook" => Hook::named(name.to_str()?, Route::Settings),
        [command, name, option] if command == "hook" => {
            Hook::named(name.to_str()?, Route::of_option(option.to_str()?)?)
        }
        _ => None,
    }
}

pub fn run(hook: Hook) -> ExitCode {
    os::refuse_on_crash(CRASHED, LONGEST_RUN_SECONDS);
    // A panic's message could quote the call, and some hosts read stderr as the answer.
    panic::set_hook(Box::new(|_| {}));
    let Ok(reply) = panic::catch_unwind(|| crate::hook::run(hook, io::stdin())) else {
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
