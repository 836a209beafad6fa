use std::io::Write;

use anyhow::Result;

use crate::cli::ui::settings::{Shown, change};
use crate::policy::{self, Edit, Layer};
use crate::state::{Repository, TEAM_FILE};

#[derive(clap::Args)]
pub struct Args {
    /// Take the file as it is, through the gate, with all that it loosens
    #[arg(long)]
    accept: bool,
    /// Your own policy.yaml, which holds in every repository, instead of the team's file
    #[arg(long)]
    user: bool,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let (layer, name, edit, command) = if args.user {
        (Layer::User, policy::user_file()?.display().to_string(), Edit::AcceptUserFile, "policy-file --user --accept")
    } else {
        (Layer::Team, TEAM_FILE.to_owned(), Edit::AcceptTeamFile, "policy-file --accept")
    };
    if args.accept {
        let reason = format!("accept {}", if args.user { "the user's policy.yaml" } else { TEAM_FILE });
        let has_changed = change(repository, edit, &reason)?;
        let done = if has_changed { "accepted; the pin now matches the file" } else { "nothing to accept" };
        return Ok(writeln!(out, "{done}")?);
    }
    let shown = Shown::load(repository)?;
    let summary = &shown.overview.layers[layer as usize];
    writeln!(out, "{name}: {}", if summary.path.is_some() { "present" } else { "absent" })?;
    match &summary.fault {
        Some(why) => writeln!(out, "{name}: rejected ({why})")?,
        None => writeln!(out, "Applied: {} blocked, {} sensitive glob(s).", summary.blocked, summary.sensitive)?,
    }
    let others = shown.beside_globs(summary);
    if !others.is_empty() {
        writeln!(out, "Also applied: {}.", others.join(", "))?;
    }
    let (globs, rest): (Vec<_>, Vec<_>) = summary.pending.iter().partition(|step| step.rule.starts_with("file:"));
    if !globs.is_empty() {
        writeln!(out, "Pending: {} glob(s) left the file, and apply until `doberman {command}`.", globs.len())?;
    }
    if !rest.is_empty() {
        writeln!(out, "Pending: {} change(s) that loosen wait for `doberman {command}`.", rest.len())?;
    }
    Ok(rest.iter().try_for_each(|step| writeln!(out, "  {}: {} -> {}", step.rule, step.before, step.after))?)
}
