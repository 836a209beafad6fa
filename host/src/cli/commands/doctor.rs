use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Context;
use crate::cli::ui::output;
use crate::inspect::doctor::{self, Check, Group};

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    #[schemars(extend("const" = 1))]
    version: u32,
    path: String,
    /// No critical check has failed.
    ok: bool,
    checks: &'a [Check],
    critical_failures: &'a [&'a str],
}

pub fn run(args: &Args, context: &mut Context) -> Result<ExitCode> {
    let repository = context.repository()?;
    let checks = doctor::checks(&repository)?;
    let critical: Vec<&str> = checks.iter().filter(|check| check.is_critical).map(|check| check.name).collect();
    if args.json {
        let path = context.shown_path(&repository);
        let report =
            Report { version: 1, path, ok: critical.is_empty(), checks: &checks, critical_failures: &critical };
        output::json_line(&mut context.out, report)?;
    } else {
        text(&checks, &critical, &mut context.out)?;
    }
    Ok(ExitCode::from(u8::from(!critical.is_empty())))
}

fn text(checks: &[Check], critical: &[&str], out: &mut impl Write) -> Result<()> {
    output::heading(out, "Doberman doctor")?;
    for group in [Group::Hooks, Group::Policy, Group::Auth, Group::Health] {
        for (index, check) in checks.iter().filter(|check| check.group == group).enumerate() {
            if index == 0 {
                output::section(out, &format!("{group:?}"))?;
            }
            let mark = ["[ ok ]", "[warn]", "[FAIL]"][check.status as usize];
            writeln!(out, "{mark} {}: {}", check.name, check.detail)?;
        }
    }
    writeln!(out)?;
    if critical.is_empty() {
        return Ok(writeln!(out, "All critical checks passed.")?);
    }
    Ok(writeln!(
        out,
        "error: {} critical: {} - Doberman may not be protecting you.",
        critical.len(),
        critical.join(", ")
    )?)
}
