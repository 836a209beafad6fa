use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::report;
use crate::cli::ui::output;
use crate::inspect::audit::documents::Verified;
use crate::inspect::audit::files;

#[derive(clap::Args)]
pub struct Args {
    /// A file from `doberman audit export`
    file: PathBuf,

    /// The public key that must have signed it, as `doberman audit key` prints it
    #[arg(long, value_name = "PUBLIC", value_parser = super::public_key)]
    key: Option<String>,

    /// An earlier export, which this one must only have added to
    #[arg(long, value_name = "EARLIER_FILE")]
    since: Option<PathBuf>,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut impl Write) -> Result<ExitCode> {
    let report = files::verify(&args.file, args.key, args.since.as_deref())?;
    let verified = Verified::from(&report);
    if args.json {
        output::json_line(out, verified)?;
    } else {
        if report.is_intact() {
            writeln!(out, "ok ({})", report::contents(&report))?;
            report.signer.iter().try_for_each(|key| writeln!(out, "signed by {key}"))?;
            let mut lines = verified.verdicts.recomputed().into_iter().chain(args.since.map(|_| report.continuity()));
            lines.try_for_each(|line| writeln!(out, "{line}"))?;
        }
        report::mismatches(&report, out)?;
        report::gaps(&report, out)?;
        out.flush()?;
        report::caveats(&report);
        verified.verdicts.not_recomputed().iter().for_each(|line| output::tell("note", line));
    }
    Ok(ExitCode::from(u8::from(!report.is_intact())))
}
