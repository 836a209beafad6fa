use std::io::Write;

use anyhow::Result;

use crate::cli::ui::output;
use crate::state::Repository;
use crate::state::ledger::{self, Row};

#[derive(clap::Args)]
pub struct Args {
    /// How many of the newest rows to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    last: u64,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let rows = ledger::newest(repository, args.last)?;
    if args.json {
        return output::json_line(out, rows);
    }
    if rows.is_empty() {
        return Ok(writeln!(out, "(no policy changes recorded yet)")?);
    }
    output::heading(out, "Doberman policy-change ledger")?;
    rows.iter().try_for_each(|row| Ok(writeln!(out, "{}", line(row))?))
}

pub fn line(row: &Row) -> String {
    let [class, rule, before, after] = [&row.classification, &row.rule_id, &row.from_state, &row.to_state].map(or_none);
    format!("{}  {class:10} {rule}: {before} -> {after}  {}", row.ts, authority(row))
}

pub fn authority(row: &Row) -> String {
    let is_approved = row.approved == 1;
    let user = row.os_user.as_ref().map(|user| format!("  by {user}")).unwrap_or_default();
    let doubt = match is_approved {
        true if !row.is_trusted => "  (unverified: loosens nothing)",
        true if row.is_foreign => "  (under another key)",
        _ => "",
    };
    format!("[{} via {}]{user}{doubt}", if is_approved { "approved" } else { "DENIED" }, or_none(&row.approval_method))
}

pub fn or_none(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or("None")
}
