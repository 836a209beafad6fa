use std::io::Write;

use anyhow::Result;

use crate::cli::ui::settings::{Shown, change};
use crate::policy::Edit;
use crate::state::{Repository, TEAM_FILE};

#[derive(clap::Args)]
pub struct Args {
    /// Pin the file as it is, through the gate, so that the globs it has dropped stop applying
    #[arg(long)]
    accept: bool,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    if args.accept {
        let has_changed = change(repository, Edit::AcceptTeamFile, &format!("accept {TEAM_FILE}"))?;
        return Ok(writeln!(
            out,
            "{}",
            if has_changed { "accepted; the pin now matches the file" } else { "nothing to accept" }
        )?);
    }
    let Shown { policy, overview, has_team_file, .. } = Shown::load(repository)?;
    writeln!(out, "{TEAM_FILE}: {}", if has_team_file { "present" } else { "absent" })?;
    match &overview.team_rejection {
        Some(why) => writeln!(out, "{TEAM_FILE}: rejected ({why})")?,
        None => {
            writeln!(out, "Applied: {} blocked, {} sensitive glob(s).", policy.blocked.len(), policy.sensitive.len())?
        }
    }
    if overview.pending_globs > 0 {
        let count = overview.pending_globs;
        writeln!(out, "Pending: {count} glob(s) left the file, and apply until `doberman policy-file --accept`.")?;
    }
    Ok(())
}
