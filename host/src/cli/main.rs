//! The `doberman` command: a thin layer over the library, with a file per command.

mod arguments;
mod audit;
mod doctor;
mod live;
mod manual;
mod memory;
mod output;
mod password;
mod plugins;
mod policy;
mod progress;
mod prompt;
mod replay;
mod report;
mod serve;
mod sessions;
mod status;
mod tools;
mod two_factor;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use doberman::error::{UserError, describe};
use doberman::repository::Repository;

/// A guard between AI coding agents and their tools.
#[derive(Parser)]
#[command(name = "doberman", version)]
struct Cli {
    /// The repository's root [default: found from the current folder]
    #[arg(short, long, global = true, value_name = "DIR", display_order = 100)]
    path: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Live(live::Command),
    /// Guard an MCP server that speaks over standard input and output
    Serve(serve::Args),
    /// Show and approve changes to MCP tools
    #[command(subcommand)]
    Tools(tools::Command),
    /// Add rules of your own, as sandboxed WebAssembly components
    #[command(subcommand)]
    Plugins(plugins::Command),
    /// Seed, inspect and prune what Doberman has learned
    Memory(memory::Args),
    /// Show what a policy would have done to past sessions
    Replay(replay::Args),
    /// Show what protects this repository
    Status(status::Args),
    /// Check the set-up, and record the policy version
    Doctor(doctor::Args),
    #[command(flatten)]
    Policy(policy::Command),
    /// Export the sealed history, and check it anywhere
    #[command(subcommand)]
    Audit(audit::Command),
    /// Write one offline page of the decisions, versions, baselines and seals
    Report(report::Args),
    /// Enrol the password that authorizes a weakening
    #[command(subcommand)]
    Password(password::Command),
    /// Enrol one-time codes, which then replace the password at the gate
    #[command(subcommand, name = "2fa")]
    TwoFactor(two_factor::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

/// What every command is given.
struct Context {
    path: Option<PathBuf>,
    out: output::Lines,
}

impl Context {
    fn repository(&self) -> Result<Repository> {
        let repository = Repository::open(self.path.as_deref())?;
        if self.path.is_some()
            && let Some(outer) = Repository::around(repository.worktree())?
            && outer.root() != repository.root()
            && outer.state_dir().is_dir()
        {
            output::tell(
                "warning",
                &format!("--path names a root of its own, without the policy of {}", outer.root().display()),
            );
        }
        Ok(repository)
    }

    /// The repository as reports name it: `--path` as it was given, or else the root.
    fn shown_path(&self, repository: &Repository) -> String {
        self.path.as_deref().unwrap_or(repository.root()).to_string_lossy().into_owned()
    }
}

/// About what a hook uses, and any other command that opens the store.
const HEAP_BYTES: usize = 576 << 10;

fn main() -> ExitCode {
    doberman::platform::survive_file_size_cap();
    doberman::platform::prepare_heap(HEAP_BYTES);
    // SAFETY: no thread has started, and SQLite has not been used.
    unsafe { doberman::store::stop_counting_allocations() };
    if let Some(hook) = live::hook::named_in_args() {
        return live::hook::run(hook);
    }
    let Cli { path, command } = Cli::parse();
    let mut context = Context { path, out: output::Lines::stdout() };
    let outcome = run(command, &mut context);
    let flushed = context.out.flush();
    outcome.and_then(|code| Ok(flushed.map(|()| code)?)).unwrap_or_else(|error| report(&error))
}

fn run(command: Command, context: &mut Context) -> Result<ExitCode> {
    match command {
        Command::Live(command) => return live::run(command, context),
        Command::Serve(args) => return serve::run(&args, context),
        Command::Tools(command) => tools::run(&command, context)?,
        Command::Plugins(command) => plugins::run(command, context)?,
        Command::Memory(args) => memory::run(args, context)?,
        Command::Replay(args) => replay::run(args, context)?,
        Command::Status(args) => status::run(&args, context)?,
        Command::Doctor(args) => return doctor::run(&args, context),
        Command::Policy(command) => return policy::run(command, context),
        Command::Audit(command) => return audit::run(command, context),
        Command::Report(args) => report::run(&args, context)?,
        Command::Password(command) => password::run(&command, context)?,
        Command::TwoFactor(command) => two_factor::run(&command, context)?,
        Command::Manual(command) => manual::run(&command, context)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    // The reader of a pipe, such as `head`, has seen enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::FAILURE;
    }
    output::tell("error", &describe(error));
    let known = error.downcast_ref::<UserError>();
    for hint in known.iter().flat_map(|known| &known.hints) {
        output::tell("hint", hint);
    }
    ExitCode::from(if known.is_some_and(|known| known.is_usage) { 2 } else { 1 })
}
