//! The `doberman` command: a thin layer over the rest of the library.

mod commands;
mod help;
mod ui;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

pub use self::commands::schemas::schemas;
use self::commands::{Command, hook};
use self::ui::output;
use crate::base::error::{UserError, describe};
use crate::os;
use crate::state::Repository;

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

pub fn main() -> ExitCode {
    os::survive_file_size_cap();
    os::prepare_memory();
    if let Some(hook) = hook::named_in_args() {
        return hook::run(hook);
    }
    let Cli { path, command } = Cli::try_parse().unwrap_or_else(|error| help::regrouped(error).exit());
    let mut context = Context { path, out: output::Lines::stdout() };
    let outcome = commands::run(command, &mut context);
    let flushed = context.out.flush();
    outcome.and_then(|code| Ok(flushed.map(|()| code)?)).unwrap_or_else(|error| report(&error))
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
