use std::env;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use crate::base::error::describe;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::{Repository, policy, proxy};

#[derive(clap::Args)]
pub struct Args {
    /// How long a person has to answer a question in the client [default: 600, or 50 if the client would time out]
    #[arg(long, value_name = "SECONDS")]
    ask_timeout: Option<u64>,

    /// The server's command line, after --
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // A client may start its servers anywhere, and must leave no state folder there.
    let repository = match context.path {
        Some(_) => context.repository()?,
        None => {
            let folder = env::current_dir()?;
            Repository::around(&folder)?.map_or_else(|| Repository::outside(folder), Ok)?
        }
    };
    let ended = proxy::serve(repository.clone(), &args.command, args.ask_timeout.map(Duration::from_secs));
    if let Err(error) = policy::save_record(&repository) {
        output::tell("warning", &describe(&error));
    }
    ended
}
