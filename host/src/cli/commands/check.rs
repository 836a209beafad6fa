use std::io::{self, Write};

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::agents::{self, json};
use crate::base::error::{UserError, describe};
use crate::base::names::{ByName, Named};
use crate::cli::Context;
use crate::cli::ui::output;
use crate::guard::{self, Ruling, Surprise};
use crate::learn::memory::kind;
use crate::policy::{Layer, Mode};
use crate::{Call, Repository, Risk, Verdict, hook};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    call: GivenCall,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct GivenCall {
    /// A shell command, in quotes, or - to read it from standard input
    #[arg(required_unless_present = "tool", conflicts_with = "tool")]
    command: Option<String>,

    /// A tool, by the name that an agent or an MCP server gives it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// The tool's arguments, or - to read them from standard input
    #[arg(long, value_name = "JSON", requires = "tool")]
    input: Option<String>,
}

impl GivenCall {
    pub fn read(self, repository: &Repository, context: &Context) -> Result<Call> {
        let given = |text: String| {
            let read = || anyhow::Ok(String::from_utf8(hook::read(io::stdin())?)?);
            if text == "-" { read().context("could not read standard input") } else { Ok(text) }
        };
        let (name, input) = match (self.command, self.tool) {
            (Some(command), _) => ("Bash".to_owned(), json!({ "command": given(command)? })),
            (None, name) => {
                let input = json::parse(given(self.input.unwrap_or_else(|| "{}".to_owned()))?.as_bytes());
                let input = input
                    .ok()
                    .filter(Value::is_object)
                    .ok_or_else(|| UserError::usage("--input must be a JSON object"))?;
                (name.unwrap_or_default(), input)
            }
        };
        let tool = agents::translate_any(&name, &input)
            .map_err(|error| UserError::usage(format!("not a usable call: {}", describe(&error))))?;
        let cwd = if context.path.is_some() { repository.worktree().to_owned() } else { std::env::current_dir()? };
        Ok(tool.called_in(&cwd))
    }
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let ruling = guard::check(&repository, &args.call.read(&repository, context)?)?;
    output::warn_about(&ruling.policy);
    if args.json {
        output::json_line(&mut context.out, Report::of(&ruling))
    } else {
        write_text(&mut context.out, &ruling)
    }
}

fn write_text(out: &mut impl Write, ruling: &Ruling) -> Result<()> {
    let Ruling { decision, surprise, policy, .. } = ruling;
    write!(out, "{}", decision.acted.name())?;
    if decision.acted != decision.verdict {
        write!(out, " (enforcement is {}; otherwise {})", policy.policy.enforcement.name(), decision.verdict.name())?;
    }
    writeln!(out, "  risk {}", decision.risk.name())?;
    for finding in &decision.findings {
        writeln!(out, "  reason:    {} [{}, rule {}]", ruling.why(finding), finding.code, finding.rule)?;
        if let (Some(layer), _) = Layer::of_rule(&finding.rule) {
            writeln!(out, "  layer:     {}", layer.name())?;
        }
        if !finding.instead.is_empty() {
            writeln!(out, "  instead:   {}", finding.instead)?;
        }
    }
    if let Some(surprise) = surprise {
        writeln!(out, "  surprise:  {:.2} ({})", surprise.value, cause(surprise))?;
    }
    let of_file = policy.policy.mode_layer.filter(|&layer| layer != Layer::Repository);
    let set_by = of_file.map(|layer| format!(", set by the {}", layer.name())).unwrap_or_default();
    Ok(writeln!(out, "  policy:    {} ({}{set_by})", policy.version, policy.policy.mode.name())?)
}

fn cause(surprise: &Surprise) -> String {
    let strongest =
        surprise.parts.iter().filter(|part| part.calibrated > 0.0).max_by(|a, b| a.calibrated.total_cmp(&b.calibrated));
    match (strongest.map(|part| kind(part.component)), &surprise.least_familiar) {
        _ if !surprise.warm => format!("the baseline is cold, with {} observation(s)", surprise.total),
        _ if surprise.value < 0.005 => "all of it is familiar".to_owned(),
        (Some("novelty"), Some(key)) => format!("{key} is unfamiliar"),
        (Some("volume_z"), _) => "it touches an unusual number of things".to_owned(),
        (Some(_), _) => "it is familiar, but seldom follows the last action".to_owned(),
        (None, _) if surprise.bonus > 0.0 => "it could not be classified".to_owned(),
        (None, _) => "all of it is familiar".to_owned(),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// What a hook would act on.
    verdict: ByName<Verdict>,
    /// Before the enforcement dial.
    verdict_if_enforced: ByName<Verdict>,
    risk: ByName<Risk>,
    action_type: &'a str,
    /// What the call does to things that are no files. Later versions may add verbs and resources.
    operations: Vec<Operation<'a>>,
    reason_codes: &'a [String],
    reasons: Vec<Reason<'a>>,
    surprise: Option<f64>,
    surprise_cause: Option<String>,
    mode: ByName<Mode>,
    /// Null while the mode is the default.
    mode_layer: Option<ByName<Layer>>,
    policy_version: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Operation<'a> {
    program: &'a str,
    command: &'a str,
    verb: &'a str,
    resource: &'a str,
    target: Option<&'a str>,
    context: Option<&'a str>,
    dry_run: bool,
    unattended: bool,
}

#[derive(Serialize, JsonSchema)]
struct Reason<'a> {
    code: &'a str,
    rule: &'a str,
    /// Null for a rule that is built in.
    layer: Option<ByName<Layer>>,
    verdict: ByName<Verdict>,
    why: String,
    instead: &'a str,
}

impl<'a> Report<'a> {
    fn of(ruling: &'a Ruling) -> Self {
        let Ruling { assessment, decision, surprise, policy, .. } = ruling;
        let reasons = decision.findings.iter().map(|finding| Reason {
            code: &finding.code,
            rule: &finding.rule,
            layer: Layer::of_rule(&finding.rule).0.map(ByName),
            verdict: ByName(finding.verdict),
            why: ruling.why(finding),
            instead: &finding.instead,
        });
        let operations = assessment.operations.iter().map(|operation| Operation {
            program: &operation.program,
            command: &operation.command,
            verb: &operation.verb,
            resource: &operation.resource,
            target: operation.target.as_deref(),
            context: operation.context.as_deref(),
            dry_run: operation.is_dry_run,
            unattended: operation.is_unattended,
        });
        Self {
            verdict: ByName(decision.acted),
            verdict_if_enforced: ByName(decision.verdict),
            risk: ByName(decision.risk),
            action_type: assessment.action_type.name(),
            operations: operations.collect(),
            reason_codes: &decision.codes,
            reasons: reasons.collect(),
            surprise: surprise.as_ref().map(|surprise| surprise.value),
            surprise_cause: surprise.as_ref().map(cause),
            mode: ByName(policy.policy.mode),
            mode_layer: policy.policy.mode_layer.map(ByName),
            policy_version: &policy.version,
        }
    }
}
