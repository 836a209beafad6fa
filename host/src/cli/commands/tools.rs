use std::io::Write;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::guard::pins;

#[derive(Subcommand)]
pub enum Command {
    /// Show the tools that `serve` has pinned, and which of them have changed
    List,
    /// Accept a tool's changed definition; needs your password or 2FA
    Approve {
        /// A tool's name, or SERVER/NAME as `tools list` shows it
        name: String,
    },
}

pub fn run(command: &Command, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    match command {
        Command::List => {
            let pins = pins::list(&repository)?;
            if pins.is_empty() {
                writeln!(context.out, "No tool is pinned here.")?;
            }
            for pin in pins {
                let state = pin.changed_at.map_or("pinned".to_owned(), |stamp| format!("CHANGED at {stamp}"));
                writeln!(context.out, "{}/{}  {state}", pin.server, pin.tool)?;
            }
        }
        Command::Approve { name } => {
            let pin = pins::approve(&repository, name, &mut Terminal)?;
            writeln!(
                context.out,
                "Pinned {}/{} as it is now. The baseline meets it as a new tool.",
                pin.server, pin.tool
            )?;
        }
    }
    Ok(())
}
