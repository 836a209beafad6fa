use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Verdict;
use crate::agents::transcripts::Past;
use crate::base::bulk::Progress;
use crate::base::names::{ByName, Named};
use crate::cli::Context;
use crate::cli::ui::{arguments, output, progress, sessions};
use crate::inspect::replay::Ruling;
use crate::inspect::replay::{Candidate, Comparison, Options, Replay, Replayed, Totals};
use crate::policy::Mode;
use crate::sandbox::ENGINE;

/// How many reasons the text lists. JSON lists them all.
const LEADING: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: the sessions that your agents keep of this repository]
    #[arg(value_name = "FILE|DIR")]
    files: Vec<PathBuf>,

    /// Try the policy in force in another mode
    #[arg(long, value_parser = arguments::in_any_case::<Mode>)]
    mode: Option<Mode>,

    /// Try a policy file in place of the team's, or a recorded version by 8 or more digits of its id
    #[arg(long, value_name = "FILE|ID", conflicts_with = "mode")]
    policy: Option<PathBuf>,

    /// Let no approval quiet later step-ups
    #[arg(long)]
    no_budget: bool,

    /// Judge every call against the baseline as it stands
    #[arg(long)]
    no_learning: bool,

    /// Print one line of JSON per call, instead of the summary
    #[arg(long, conflicts_with = "json")]
    each: bool,

    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let (repository, files) = (context.repository()?, sessions::files(&args.files)?);
    let bar = progress::bar("replaying sessions", Some(files.bytes()))?;
    let replay = Replay {
        repository: &repository,
        files,
        progress: Progress(&|bytes| bar.inc(bytes as u64)),
        candidate: args.mode.map(Candidate::Mode).or(args.policy.map(Candidate::named)).unwrap_or(Candidate::InForce),
        options: Options {
            learns: !args.no_learning,
            has_budget: !args.no_budget,
            always_scores: args.each,
            most_calls: None,
        },
    };
    let out = &mut context.out;
    let replayed =
        replay.run(|ruling, past| if args.each { output::json_line(out, line(ruling, past)) } else { Ok(()) });
    bar.finish_and_clear();
    let replayed = replayed.map_err(|error| sessions::failure("replay", "nothing changed", error))?;
    output::warn_about(&replayed.policy);
    match (args.each, args.json) {
        (true, _) => Ok(()),
        (_, true) => output::json_line(out, summary(&replayed)),
        _ => {
            write_text(out, &replayed).and_then(|()| sessions::write_skipped(out, replayed.read, args.files.is_empty()))
        }
    }
}

fn leading(totals: &Totals) -> Vec<(&String, &u64)> {
    let mut reasons: Vec<_> = totals.reasons.iter().collect();
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    reasons
}

fn write_text(out: &mut impl Write, Replayed { read, policy, totals, unjudged, comparison }: &Replayed) -> Result<()> {
    let verdicts = |totals: &Totals| format!("{} pass, {} auth, {} block", totals.pass, totals.auth, totals.block);
    let (calls, mode) = (totals.calls(), policy.policy.mode.name());
    writeln!(out, "Replayed {calls} call(s) from {} file(s) under {:.16}... ({mode}).", read.files, policy.version)?;
    writeln!(out, "Today's rules ({ENGINE}) decided them, whichever were in force then. Nothing was changed.")?;
    let stopped = 100.0 * (calls - totals.pass) as f64 / calls.max(1) as f64;
    writeln!(out, "  {}; {stopped:.1} stopped per 100 calls", verdicts(totals))?;
    leading(totals).into_iter().take(LEADING).try_for_each(|(code, count)| writeln!(out, "  {count:6}  {code}"))?;
    match comparison {
        None => writeln!(out, "This is the policy in force.")?,
        Some(Comparison { version, totals, fields, stricter, looser }) => {
            writeln!(out, "The policy in force ({version:.16}...) gives {}.", verdicts(totals))?;
            writeln!(out, "  The one tried is stricter on {stricter} call(s), and looser on {looser}.")?;
            for field in fields {
                writeln!(out, "  {}: {} -> {}", field.field, field.before, field.after)?;
            }
        }
    }
    if *unjudged > 0 {
        writeln!(out, "  {unjudged} call(s) had no arguments to judge, as in a log")?;
    }
    Ok(())
}

/// What a policy would have done.
#[derive(Serialize, JsonSchema)]
pub struct Summary<'a> {
    calls: u64,
    #[serde(flatten)]
    verdicts: Verdicts<'a>,
    /// The calls stopped, by reason code, the most frequent first.
    reasons: Vec<(&'a String, &'a u64)>,
    /// Null if the policy tried is the one in force.
    differs: Option<Differences<'a>>,
    engine: &'static str,
    #[schemars(extend("const" = "today's"))]
    rules: &'static str,
    mode: &'static str,
    files: u64,
    skipped_lines: u64,
    unjudged: u64,
}

#[derive(Serialize, JsonSchema)]
struct Verdicts<'a> {
    policy_version: &'a str,
    pass: u64,
    auth: u64,
    block: u64,
}

#[derive(Serialize, JsonSchema)]
struct Differences<'a> {
    calls: u64,
    stricter: u64,
    looser: u64,
    fields: Vec<Field<'a>>,
    in_force: Verdicts<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Field<'a> {
    field: &'a str,
    in_force: &'a str,
    tried: &'a str,
}

/// What a policy would have done to one call.
#[derive(Serialize, JsonSchema)]
pub struct Line<'a> {
    action_type: &'static str,
    /// The transcript that holds it.
    file: Cow<'a, str>,
    reason_codes: &'a [String],
    rules: Vec<&'a str>,
    surprise: Option<f64>,
    target: &'a Option<String>,
    /// As the transcript gives it.
    time: Option<&'a str>,
    verdict: ByName<Verdict>,
}

impl<'a> Verdicts<'a> {
    fn of(policy_version: &'a str, &Totals { pass, auth, block, .. }: &Totals) -> Self {
        Self { policy_version, pass, auth, block }
    }
}

fn summary(Replayed { read, policy, totals, unjudged, comparison }: &Replayed) -> Summary<'_> {
    let differs = comparison.as_ref().map(|Comparison { version, totals, fields, stricter, looser }| Differences {
        calls: stricter + looser,
        stricter: *stricter,
        looser: *looser,
        fields: fields.iter().map(|it| Field { field: &it.field, in_force: &it.before, tried: &it.after }).collect(),
        in_force: Verdicts::of(version, totals),
    });
    Summary {
        calls: totals.calls(),
        verdicts: Verdicts::of(&policy.version, totals),
        reasons: leading(totals),
        differs,
        engine: ENGINE,
        rules: "today's",
        mode: policy.policy.mode.name(),
        files: read.files,
        skipped_lines: read.skipped_lines,
        unjudged: *unjudged,
    }
}

fn line<'a>(Ruling { assessment, decision, surprise, .. }: &'a Ruling, past: &'a Past) -> Line<'a> {
    Line {
        action_type: assessment.action_type.name(),
        file: past.session.file.to_string_lossy(),
        reason_codes: &decision.codes,
        rules: decision.findings.iter().map(|finding| finding.rule.as_str()).collect(),
        surprise: surprise.as_ref().map(|surprise| surprise.value),
        target: &assessment.observation.target_key,
        time: past.time(),
        verdict: ByName(decision.acted),
    }
}
