use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::output;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::Edit;
use crate::state::{DOCUMENT, Repository};

const REASON: &str = "doberman review CLI";

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Save the checklist
    #[arg(short, long)]
    yes: bool,

    /// Turn a step-up off, through the gate
    #[arg(long, value_name = "ID")]
    disable: Option<String>,

    /// Turn a step-up on again
    #[arg(long, value_name = "ID")]
    enable: Option<String>,
}

pub fn run(Args { yes, disable, enable }: Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    if let Some((id, enabled)) = disable.map(|id| (id, false)).or(enable.map(|id| (id, true))) {
        change(repository, Edit::Item((id.clone(), enabled)), REASON)?;
        return Ok(writeln!(out, "{id} is now {}", if enabled { "enabled" } else { "disabled" })?);
    }
    if yes {
        change(repository, Edit::Checklist, REASON)?;
    }
    let Shown { policy, overview, .. } = Shown::load(repository)?;
    output::heading(out, "Doberman policy checklist")?;
    for item in &overview.items {
        let remarks = [(item.core, "core/non-disableable"), (!item.applicable, "N/A - capability absent")];
        let remarks: Vec<&str> =
            remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect();
        let bracket = if remarks.is_empty() { String::new() } else { format!("  ({})", remarks.join(", ")) };
        writeln!(out, "[{}] {:5} {}{bracket}", if item.enabled { 'x' } else { ' ' }, item.verdict.name(), item.id)?;
    }
    writeln!(out)?;
    writeln!(out, "Mode: {}", policy.mode.name())?;
    writeln!(out)?;
    if yes {
        return Ok(writeln!(out, "Saved policy to {}", repository.state_dir().join(DOCUMENT).display())?);
    }
    Ok(writeln!(out, "(read-only; re-run with --yes to save)")?)
}
