use std::io::Write;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::gate::{Factor, totp};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Enrol a new secret, once an authenticator app gives a code for it
    Setup {
        /// Replace the secret, after asking for a code from the present one
        #[arg(long)]
        force: bool,
    },
    /// Remove the secret; needs a code
    Remove,
    /// End a lock-out after wrong codes; needs the password
    ResetLockout,
}

pub fn run(command: &Command, context: &mut Context) -> Result<()> {
    let done = match *command {
        Command::Setup { force } => {
            totp::set_up(force, &mut Terminal, |uri| {
                writeln!(context.out, "Add this to your authenticator app:")?;
                writeln!(context.out, "{uri}")?;
                Ok(context.out.flush()?)
            })?;
            "2FA is enrolled. The address is not shown again."
        }
        Command::Remove => {
            totp::remove(&context.repository()?, &mut Terminal)?;
            if Factor::strongest().is_none() {
                output::tell("warning", "no factor is left, so nothing can be weakened until `doberman password set`");
            }
            "2FA removed."
        }
        Command::ResetLockout => totp::reset_lockout(&mut Terminal).map(|()| "2FA lock-out ended.")?,
    };
    Ok(writeln!(context.out, "{done}")?)
}
