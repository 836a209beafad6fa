use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::check::GivenCall;
use crate::base::error::UserError;
use crate::base::names::Named;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::guard::Effect;
use crate::plugins::{self, Plugins};
use crate::policy::Policy;
use crate::{Repository, guard, policy};

#[derive(Subcommand)]
pub enum Command {
    /// Compile a WebAssembly component, and enable it in this repository
    Add {
        file: PathBuf,
        /// What to call it [default: the file's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Show the enabled plugins, and whether each can run
    List {
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Turn a plugin off; needs your password or 2FA
    Remove { name: String },
    /// Show a call's effects and one plugin's answer, without running or recording anything
    Test {
        /// An enabled plugin's name, or a component's file
        plugin: String,
        #[command(flatten)]
        call: GivenCall,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct Listed<'a> {
    /// Why it cannot run.
    fault: Option<String>,
    name: &'a str,
    sha256: &'a str,
}

pub fn run(command: Command, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    match command {
        Command::Add { file, name } => {
            let name = name.unwrap_or_else(|| plugins::name_of(&file));
            let (sha256, saved) = plugins::add(&repository, &file, &name, &mut Terminal)?;
            output::warn(&saved.warnings);
            let verb = if saved.has_written { "Enabled" } else { "Reinstalled" };
            Ok(writeln!(context.out, "{verb} {name} (sha256 {sha256}).")?)
        }
        Command::Remove { name } => {
            output::warn(&plugins::remove(&repository, &name, &mut Terminal)?.warnings);
            Ok(writeln!(context.out, "Removed {name}.")?)
        }
        Command::List { json } => list(&Plugins::load(&policy::current(&repository)?.policy), json, context),
        Command::Test { plugin, call } => test(&plugin, call, &repository, context),
    }
}

fn list(plugins: &Plugins, json: bool, context: &mut Context) -> Result<()> {
    if json {
        let rows = plugins.faults().map(|(it, fault)| Listed { fault, name: &it.name, sha256: &it.sha256 });
        return output::json_line(&mut context.out, Vec::from_iter(rows));
    }
    if plugins.listed().is_empty() {
        writeln!(context.out, "No plugin is enabled here.")?;
    }
    for (plugin, fault) in plugins.faults() {
        let state = fault.map_or("ok".to_owned(), |fault| format!("{fault}; every call asks until it is added again"));
        writeln!(context.out, "{}  {}  {state}", plugin.name, plugin.sha256)?;
    }
    Ok(())
}

fn test(name: &str, call: GivenCall, repository: &Repository, context: &mut Context) -> Result<()> {
    let call = call.read(repository, context)?;
    let resolved = policy::current(repository)?;
    let policy = &resolved.policy;
    let plugins = match policy.plugins.iter().find(|plugin| plugin.name == name) {
        Some(plugin) => Plugins::load(&Policy { plugins: vec![plugin.clone()], ..policy.clone() }),
        None if Path::new(name).exists() => Plugins::on_trial(Path::new(name))?,
        None => return Err(UserError::new("that is neither an enabled plugin nor a file").into()),
    };
    let ruling = guard::try_plugins(plugins, resolved, repository, &call)?;
    let finding = ruling.findings().first();
    writeln!(context.out, "{}", finding.map_or("No objection", |finding| finding.verdict.name()))?;
    if let Some(finding) = finding {
        let reason = ruling.remarks.first().map_or(&finding.why, |remark| &remark.reason);
        writeln!(context.out, "  reason:  {} [{}]", reason, finding.code)?;
    }
    for effect in &ruling.assessment.effects {
        let (kind, what) = match effect {
            Effect::Read(path) => ("read", json!(path)),
            Effect::Write(path) => ("write", json!(path)),
            Effect::Delete(path) => ("delete", json!(path)),
            Effect::Send(host) => ("send", json!(host)),
            Effect::Run(words) => ("run", json!(words)),
        };
        writeln!(context.out, "  effect:  {kind} {what}")?;
    }
    Ok(())
}
