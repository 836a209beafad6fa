use std::io::Write;

use anyhow::{Context as _, Result};
use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::Serialize;

use super::log_otlp;
use crate::base::error::UserError;
use crate::base::names::ByName;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::{arguments, calls, output};
use crate::inspect::calls::{Found, Transcribed};
use crate::inspect::log::{self, Filter, Logged, Verdict};
use crate::policy;
use crate::state::{Repository, catalogue};

const DEFAULT_ROWS: u64 = 20;

#[derive(clap::Args)]
pub struct Args {
    /// How many rows [default: 20, or all that a filter matches]
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<u64>,

    /// Every row
    #[arg(long, conflicts_with = "last")]
    all: bool,

    /// Only from an ISO-8601 time on, or over a span such as 2h or 7d
    #[arg(long, value_name = "TIME", value_parser = since)]
    since: Option<Stamp>,

    /// Only what this policy version decided; 8 or more digits of its id
    #[arg(long, value_name = "ID")]
    policy: Option<String>,

    /// Only the decisions with this verdict: pass, auth or block
    #[arg(long, value_parser = |name: &str| arguments::exactly::<Verdict>(&name.to_uppercase()))]
    verdict: Option<Verdict>,

    /// Only those of one session; the start of its id
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Print one logged call itself, with its secrets hidden, from the agent's own transcript
    #[arg(long, value_name = "ACTION_ID", value_parser = calls::action_id, conflicts_with_all = ["last", "all", "since", "policy", "verdict", "session", "jsonl"])]
    show: Option<String>,

    /// Explain each AUTH and BLOCK
    #[arg(long)]
    why: bool,

    /// Print one JSON object per row
    #[arg(long)]
    jsonl: bool,

    #[command(flatten)]
    otlp: log_otlp::Args,
}

// Fields are in sorted order, like the keys of all JSON output.
/// call_fp, feature_keys and policy_version are null in rows that the Python release wrote.
#[derive(Serialize, JsonSchema)]
pub struct Row<'a> {
    action_id: &'a str,
    action_type: &'a Option<String>,
    agent_role: &'a Option<String>,
    /// The ids of those that lifted a rule, if any did.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    allowances: &'a [String],
    auth_path: &'a Option<String>,
    auth_result: &'a Option<String>,
    call_fp: &'a Option<String>,
    feature_keys: &'a Option<Vec<String>>,
    #[schemars(with = "ByName<Verdict>")]
    final_verdict: &'a str,
    #[schemars(extend("enum" = [0, 1, null]))]
    human_confirmed: Option<i64>,
    #[schemars(range(min = 0))]
    id: i64,
    policy_version: &'a Option<String>,
    reason_codes: &'a [String],
    risk: &'a Option<String>,
    session_id: &'a Option<String>,
    source_context: &'a Option<String>,
    target_path_class: &'a Option<String>,
    ts: &'a str,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    if args.otlp.is_wanted() {
        return log_otlp::run(&args.otlp, args.since, context);
    }
    let repository = context.repository()?;
    if let Some(id) = &args.show {
        return write_call(&Found::by_id(repository, context.path.is_some(), id)?, &mut context.out);
    }
    let version = args.policy.as_ref().map(|prefix| catalogue::find(&repository, &mut policy::sandbox()?, prefix));
    let filter = Filter {
        since: args.since,
        policy_version: version.transpose()?.map(|found| found.id),
        verdict: args.verdict,
        session: args.session.clone(),
        ..Filter::default()
    };
    let is_unlimited =
        args.all || args.since.is_some() || args.policy.is_some() || args.verdict.is_some() || args.session.is_some();
    let limit = args.last.unwrap_or(if is_unlimited { u64::MAX } else { DEFAULT_ROWS });
    let (out, mut shown) = (&mut context.out, 0);
    let show = |row: Logged| {
        shown += 1;
        if args.jsonl {
            return write_json(out, &row);
        }
        if shown == 1 {
            output::heading(out, "Doberman decision log")?;
        }
        write_text(out, &row, args.why)
    };
    log::each(&repository, filter, limit, show).context("could not read the log")?;
    if shown == 0 && !args.jsonl {
        writeln!(out, "(no decisions recorded{})", if is_unlimited { " that match" } else { " yet" })?;
        let outside = Repository::outside(repository.worktree().to_owned())?;
        if Repository::around(repository.worktree())?.is_none() && outside.state_dir().is_dir() {
            writeln!(out, "Calls outside any repository are logged under --path {}", outside.root().display())?;
        }
    }
    Ok(())
}

fn write_call(found: &Found, out: &mut impl Write) -> Result<()> {
    let (stop, file) = match found.transcribed()? {
        Some(Transcribed { stop, file }) => (Some(stop), Some(file)),
        None => (found.kept().filter(|stop| stop.text.is_some()), None),
    };
    let missing = || {
        UserError::new("that call is in no agent's transcript")
            .hint("the log holds no arguments, and agents delete old sessions")
    };
    let stop = stop.ok_or_else(missing)?;
    write_text(out, &found.row, true)?;
    calls::lines(&stop).try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(file.iter().try_for_each(|file| writeln!(out, "  from {}", file.display()))?)
}

fn since(text: &str) -> Result<Stamp, &'static str> {
    let ago = || text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    text.parse()
        .ok()
        .or_else(|| Some(Stamp::now().plus(-ago()?.abs())))
        .ok_or("give an ISO-8601 time, or a span such as 2h or 7d")
}

fn write_text(out: &mut impl Write, row: &Logged, explains: bool) -> Result<()> {
    let time = row
        .ts
        .parse::<Stamp>()
        .map_or_else(|_| row.ts.clone(), |stamp| stamp.timestamp().strftime("%F %T UTC").to_string());
    let or_dash = |text: &Option<String>| text.clone().unwrap_or_else(|| "-".to_owned());
    let codes = if row.codes.is_empty() { "-".to_owned() } else { row.codes.join(", ") };
    let auth = row.auth_result.as_ref().map(|result| format!("; auth={result}")).unwrap_or_default();
    writeln!(
        out,
        "{time}  {:5} {:15} {}  [{codes}]{auth}  action {}  policy {:.16}",
        row.verdict,
        or_dash(&row.action_type),
        or_dash(&row.path_class),
        row.action_id,
        or_dash(&row.policy_version),
    )?;
    if explains && row.verdict != "BLOCK" && row.auth_result.as_deref() == Some("blocked") && row.feature_keys.is_some()
    {
        writeln!(out, "    It ran, and a secret was hidden from its output.")?;
    }
    if explains && !row.allowances.is_empty() {
        writeln!(out, "    Allowed by: {}.", row.allowances.join(", "))?;
    }
    if explains && row.verdict != "PASS" {
        row.explanations.iter().try_for_each(|said| writeln!(out, "    {} (rule {})", said.why, said.rule))?;
        match row.explanations.first() {
            Some(first) => writeln!(out, "    Next: {}", first.instead)?,
            // The Python release stores only the codes.
            None => {
                writeln!(out, "    Stopped for: {}.", codes.replace('_', " "))?;
                writeln!(out, "    Next: `doberman check` shows what today's rules say of a call.")?;
            }
        }
    }
    Ok(())
}

fn write_json(out: &mut impl Write, row: &Logged) -> Result<()> {
    let row = Row {
        action_id: &row.action_id,
        action_type: &row.action_type,
        agent_role: &row.role,
        allowances: &row.allowances,
        auth_path: &row.auth_path,
        auth_result: &row.auth_result,
        call_fp: &row.call_fp,
        feature_keys: &row.feature_keys,
        final_verdict: &row.verdict,
        human_confirmed: row.human_confirmed,
        id: row.id,
        policy_version: &row.policy_version,
        reason_codes: &row.codes,
        risk: &row.risk,
        session_id: &row.session,
        source_context: &row.source_context,
        target_path_class: &row.path_class,
        ts: &row.ts,
    };
    output::json(out, &row)?;
    Ok(writeln!(out)?)
}
