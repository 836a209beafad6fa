use std::io::Write;

use anyhow::Result;
use jiff::SignedDuration;

use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::inspect::friction::Friction;
use crate::policy::allowances;

#[derive(clap::Args)]
pub struct Args {
    /// How many of the newest decisions to look at
    #[arg(short = 'n', long, value_name = "N", default_value_t = 2000)]
    last: u64,

    /// How many approved prompts make a proposal
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    min_occurrences: u64,

    /// Accept a proposal, through the gate
    #[arg(long, value_name = "ID")]
    accept: Option<String>,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let friction = Friction::read(&repository, args.last, args.min_occurrences)?;
    let out = &mut context.out;
    if let Some(id) = &args.accept {
        let proposal = friction.proposals.iter().find(|proposal| proposal.id == *id);
        let proposal =
            proposal.ok_or_else(|| UserError::new("no proposal has that id").hint("`doberman tune` lists them"))?;
        let end = Stamp::now().plus(SignedDuration::from_hours(i64::from(proposal.ttl_days) * 24));
        let (terms, reason) = (std::slice::from_ref(&proposal.terms), format!("doberman tune accept {id}"));
        let (granted, saved) = allowances::grant(&repository, terms, Some(end), &reason, &mut Terminal)?;
        output::warn(&saved.warnings);
        for allowance in granted {
            writeln!(out, "Accepted: {}. `doberman revoke {}` ends that.", proposal.what_would_loosen, allowance.id)?;
        }
        return Ok(());
    }
    if args.json {
        return output::json_line(out, &friction);
    }
    let ratio = |ratio: Option<f64>| ratio.map_or_else(|| "n/a".to_owned(), |ratio| format!("{ratio:.2}"));
    let all = &friction.overall;
    output::heading(out, "Doberman friction report")?;
    writeln!(
        out,
        "{} decision(s) in {} session(s), and {} outside any",
        all.decisions, all.sessions, friction.unsessioned_decisions
    )?;
    writeln!(out, "{} prompt(s), {} per session", all.interventions, ratio(all.interventions_per_session))?;
    if all.interventions > 0 {
        writeln!(out, "Prompts by reason:")?;
    }
    for (code, count) in &friction.top_auth_reason_codes {
        let approvals = &friction.approval_rate_by_reason[code];
        writeln!(out, "  {}: {count}, with {} of {} answered approved", code, approvals.approved, approvals.n)?;
    }
    for (monday, week) in &friction.trend {
        writeln!(
            out,
            "Week of {monday}: {} decision(s), {} prompt(s), {} session(s)",
            week.decisions, week.interventions, week.sessions
        )?;
    }
    for proposal in &friction.proposals {
        writeln!(out, "Proposal {}: {}, since {}.", proposal.id, proposal.what_would_loosen, proposal.why)?;
        writeln!(out, "  Accept it with `doberman tune --accept {}`.", proposal.id)?;
    }
    Ok(())
}
