use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::UserError;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::terms::Terms;
use crate::cli::Context;
use crate::cli::ui::prompt::Terminal;
use crate::cli::ui::settings::Shown;
use crate::cli::ui::{arguments, calls, output};
use crate::gate::Prompt;
use crate::inspect::calls::{Found, Stop};
use crate::policy::{Access, Allowance, allowances};
use crate::state::Repository;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("grant").args(["action_id", "rule"]))]
pub struct Args {
    /// A call that was stopped, as its message or `doberman log` names it
    #[arg(value_parser = calls::action_id)]
    action_id: Option<String>,

    /// The rule to lift, for what --path, --run or --host names
    #[arg(long)]
    rule: Option<String>,

    /// With --rule alone: the files, from the root or starting with ~/ or /. Otherwise the repository's root
    #[arg(short, long, value_name = "GLOB")]
    path: Option<PathBuf>,

    /// Only this access to the files: read, write or delete
    #[arg(long, requires_all = ["rule", "path"], conflicts_with_all = ["run", "host"], value_parser = arguments::in_any_case::<Access>)]
    access: Option<Access>,

    /// The first words of a command; a last $ says that no word follows
    #[arg(long, value_name = "WORDS", requires = "rule", conflicts_with = "host")]
    run: Option<String>,

    /// A host, or a glob of hosts
    #[arg(long, requires = "rule")]
    host: Option<String>,

    /// End it after this long, such as 30m, 8h or 7d
    #[arg(long = "for", value_name = "DURATION", requires = "grant", value_parser = arguments::duration)]
    timer: Option<SignedDuration>,

    /// The repository's root, where --path names files
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,

    /// List the allowances in force, as is done with no argument
    #[arg(long, conflicts_with = "grant")]
    list: bool,

    /// List them as one line of JSON
    #[arg(long, conflicts_with = "grant")]
    json: bool,

    /// End an allowance, as `doberman revoke` does
    #[arg(long, value_name = "ID", conflicts_with_all = ["grant", "list", "json"])]
    revoke: Option<String>,
}

/// An allowance in force.
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    id: String,
    /// organisation, user, team or repository.
    layer: &'static str,
    #[serde(flatten)]
    terms: Terms,
    /// When it ends, in UTC.
    until: Option<String>,
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let names_files = args.rule.is_some() && args.run.is_none() && args.host.is_none();
    let (glob, root) = if names_files { (args.path, None) } else { (None, args.path.or(context.path.take())) };
    // The parser keeps only the last `--path`, so one before the command would be lost.
    let is_doubled = || std::env::args_os().skip(1).take_while(|word| word != "allow").next().is_some();
    ensure!(
        !names_files || !is_doubled(),
        UserError::usage("here --path names the files to allow").hint("name the repository with --repo DIR")
    );
    context.path = args.repo.or(root);
    let repository = context.repository()?;
    let (repository, terms) = match (args.action_id, args.rule, args.revoke) {
        (Some(id), ..) => narrowest(Found::by_id(repository, context.path.is_some(), &id)?)?,
        (_, Some(rule), _) => {
            ensure!(!names_files || glob.is_some(), UserError::usage("--rule needs one of --path, --run and --host"));
            let path = glob.map(|glob| with_contents(&repository, glob.to_string_lossy().trim()));
            let (run, host) =
                (args.run.map(|run| run.trim().to_owned()), args.host.map(|host| host.trim().to_lowercase()));
            let access = args.access.map(|access| access.name().to_owned());
            (repository, vec![Terms { rule: rule.trim().to_owned(), path, access, run, host, call: None }])
        }
        (.., Some(id)) => return super::revoke::end(&repository, &id, &mut context.out),
        _ => return list(&repository, args.json, &mut context.out),
    };
    Terminal.tell(&format!("In {}:", repository.root().display()));
    terms.iter().for_each(|terms| Terminal.tell(&format!("  {terms}")));
    let end = args.timer.map(|timer| Stamp::now().plus(timer));
    let (granted, saved) = allowances::grant(&repository, &terms, end, "doberman allow CLI", &mut Terminal)?;
    output::warn(&saved.warnings);
    for allowance in &granted {
        writeln!(context.out, "Allowed {}. `doberman revoke {}` ends that.", span(allowance), allowance.id)?;
    }
    Ok(())
}

fn narrowest(found: Found) -> Result<(Repository, Vec<Terms>)> {
    ensure!(found.row.verdict != "PASS", UserError::new("that call passed, so there is nothing to allow"));
    let stop = match found.kept() {
        Some(kept) if kept.text.is_some() => kept,
        Some(kept) => Stop { text: found.transcribed()?.and_then(|it| it.stop.text), ..kept },
        None if let Some(transcribed) = found.transcribed()? => transcribed.stop,
        None => bail!(
            UserError::new("that call is kept no longer, and is in no agent's transcript")
                .hint("allow it when it is next stopped, or name it: `doberman allow --rule RULE --run WORDS`")
        ),
    };
    ensure!(
        !stop.allowances.is_empty(),
        UserError::new(
            "a rule that stopped that call protects Doberman or reports a fault, so it cannot be allowed away"
        )
    );
    calls::lines(&stop).for_each(|line| Terminal.tell(&line));
    Ok((found.repository, stop.allowances))
}

/// A folder stands for all that it holds.
fn with_contents(repository: &Repository, glob: &str) -> String {
    let in_home = glob.strip_prefix("~/").zip(crate::os::home_dir()).map(|(inner, home)| home.join(inner));
    let is_folder = glob.ends_with('/') || in_home.unwrap_or_else(|| repository.worktree().join(glob)).is_dir();
    if is_folder && !glob.is_empty() { format!("{}/**", glob.trim_end_matches('/')) } else { glob.to_owned() }
}

fn span(allowance: &Allowance) -> String {
    allowance.until.as_ref().map_or_else(|| "for good".to_owned(), |end| format!("until {end}"))
}

fn list(repository: &Repository, as_json: bool, out: &mut impl Write) -> Result<()> {
    let allowances = Shown::load(repository)?.policy.allowances;
    if as_json {
        let listed = |it: &Allowance| Listed {
            id: it.id.clone(),
            layer: it.layer.name(),
            terms: Terms::of(it),
            until: it.until.clone(),
        };
        return output::json_line(out, Vec::from_iter(allowances.iter().map(listed)));
    }
    if allowances.is_empty() {
        writeln!(out, "(no allowances)")?;
    }
    for allowance in &allowances {
        writeln!(out, "{}  {}, {}  [{}]", allowance.id, Terms::of(allowance), span(allowance), allowance.layer.name())?;
    }
    Ok(())
}
