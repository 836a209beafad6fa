use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::report;
use crate::base::names::Named;
use crate::cli::ui::output;
use crate::inspect::audit::{self, Checked};
use crate::state::seals::CHAINS;

#[derive(clap::Args)]
pub struct Args {
    /// A file from `doberman audit export`
    file: PathBuf,

    /// The public key that must have signed it, as `doberman audit key` prints it
    #[arg(long, value_name = "PUBLIC")]
    key: Option<String>,

    /// An earlier export, which this one must only have added to
    #[arg(long, value_name = "EARLIER_FILE")]
    since: Option<PathBuf>,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, out: &mut impl Write) -> Result<ExitCode> {
    let Checked { report, pruned_since } =
        audit::verify_export(&args.file, args.key.as_deref().map(str::trim), args.since.as_deref())?;
    if args.json {
        let chains = CHAINS.iter().zip(&report.tallies).map(|(chain, tally)| {
            let counts = json!({
                "links": tally.head.seq,
                "head": hex::encode(&tally.head.hash),
                "rows": tally.rows,
                "adopted": tally.adopted,
                "unsealed": tally.unsealed,
                "pruned": tally.pruned,
            });
            (chain.name(), counts)
        });
        let mut document = json!({
            "status": if report.is_intact() { "ok" } else { "mismatch" },
            "signer": report.signer,
            "versions": report.versions,
            "chains": chains.collect::<Value>(),
            "mismatched": report.mismatched,
            "problems": report.problems,
            "warnings": report.warnings,
            "unchecked": report.unchecked,
        });
        if !report.gaps.is_empty() {
            document["gaps"] = json!(report.gaps);
        }
        output::json_line(out, document)?;
    } else {
        if report.is_intact() {
            writeln!(out, "ok ({})", report::contents(&report))?;
            report.signer.iter().try_for_each(|key| writeln!(out, "signed by {key}"))?;
            let pruned = match pruned_since {
                0 => String::new(),
                rows => format!(", apart from {rows} row(s) that were pruned"),
            };
            if args.since.is_some() {
                writeln!(out, "history was only appended to since the earlier export{pruned}")?;
            }
        }
        report::mismatches(&report, out)?;
        report::gaps(&report, out)?;
        out.flush()?;
        report::caveats(&report);
    }
    Ok(ExitCode::from(u8::from(!report.is_intact())))
}
