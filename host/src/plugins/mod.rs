//! Policy plugins: WebAssembly components that see a call, and may raise its verdict.

mod limits;
mod runtime;
mod shelf;
mod stand_ins;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use runtime::Runnable;
use runtime::wit::{self, Action, Objection};
use sha2::{Digest, Sha256};
use shelf::Shelved;

use crate::base::error::describe;
use crate::base::key::Key;
use crate::base::names::PLUGIN_RULE;
use crate::base::text::Plain;
use crate::base::wit::decisions::{Assessment, Call, Effect, Evidence, Place, PluginAnswer};
use crate::base::wit::policies::Edit;
use crate::base::wit::settings::{Plugin, Policy};
use crate::base::wit::verdicts::Verdict;
use crate::gate::Prompt;
use crate::os::small_file;
use crate::policy::change::{self, Saved};
use crate::state::Repository;

const LONGEST_REASON: usize = 300;
const LARGEST_COMPONENT_MIB: u64 = 128;

/// The plugins of a policy, ready to run. With none enabled, it costs nothing.
#[derive(Default)]
pub struct Plugins(Vec<Enabled>);

struct Enabled {
    plugin: Plugin,
    /// Or why it cannot run.
    code: Result<Code>,
}

enum Code {
    Shelved(Shelved),
    OnTrial(Runnable),
}

/// A plugin's own words. They may quote the call, so they are shown and never stored.
#[derive(Clone, Debug)]
pub struct Remark {
    /// Of the finding that they belong to.
    pub rule: String,
    /// Short, and safe to print.
    pub reason: String,
}

impl Plugins {
    /// A plugin that does not load is no error: it makes every call ask.
    pub fn load(policy: &Policy) -> Self {
        let load = |plugin: &Plugin| Enabled { plugin: plugin.clone(), code: Shelved::load(plugin).map(Code::Shelved) };
        Self(policy.plugins.iter().map(load).collect())
    }

    /// One component alone, which need not have been added.
    pub fn on_trial(file: &Path) -> Result<Self> {
        let bytes = read_component(file)?;
        let plugin = Plugin { name: name_of(file), sha256: digest(&bytes) };
        Ok(Self(vec![Enabled { plugin, code: Ok(Code::OnTrial(runtime::compile(&bytes)?.0)) }]))
    }

    pub fn listed(&self) -> Vec<Plugin> {
        self.0.iter().map(|enabled| enabled.plugin.clone()).collect()
    }

    /// Loads them again, unless they are still those of `policy` and their files are untouched.
    pub fn follow(&mut self, policy: &Policy) {
        let is_sound = |enabled: &Enabled| {
            matches!(&enabled.code, Ok(Code::Shelved(code)) if code.is_untouched())
                || matches!(enabled.code, Ok(Code::OnTrial(_)))
        };
        if !(self.0.iter().map(|enabled| &enabled.plugin).eq(&policy.plugins) && self.0.iter().all(is_sound)) {
            *self = Self::load(policy);
        }
    }

    /// Each plugin, and why it cannot run if it cannot.
    pub fn faults(&self) -> impl Iterator<Item = (&Plugin, Option<String>)> {
        self.0.iter().map(|enabled| (&enabled.plugin, enabled.code.as_ref().err().map(describe)))
    }

    /// The answer of each plugin that objects or fails. Their own words go to `remarks`.
    pub fn judge(
        &self,
        call: &Call,
        place: &Place,
        policy: &Policy,
        assessment: &Assessment,
        remarks: &mut Vec<Remark>,
    ) -> Evidence {
        let action = action(call, place, policy, assessment);
        let answer = |enabled: &Enabled| {
            let name = enabled.plugin.name.clone();
            let wants = enabled.judge(&action).transpose()?.map(|Objection { verdict, reason }| {
                remarks
                    .push(Remark { rule: format!("{PLUGIN_RULE}{name}"), reason: Plain(&reason).cut(LONGEST_REASON) });
                if verdict == wit::Verdict::Block { Verdict::Block } else { Verdict::Auth }
            });
            Some(PluginAnswer { name, wants: wants.map_err(|error| describe(&error)) })
        };
        Evidence::Plugins(self.0.iter().filter_map(answer).collect())
    }
}

impl Enabled {
    fn judge(&self, action: &Action) -> Result<Option<Objection>> {
        match &self.code {
            Ok(Code::Shelved(Shelved { runnable, .. }) | Code::OnTrial(runnable)) => runnable.judge(action),
            Err(error) => Err(anyhow!(describe(error))),
        }
    }
}

/// Compiles a component, and enables it in a repository. Replacing one of the same name is a weakening.
pub fn add(repository: &Repository, file: &Path, name: &str, prompt: &mut dyn Prompt) -> Result<(String, Saved)> {
    let bytes = read_component(file)?;
    let sha256 = digest(&bytes);
    shelf::put(&sha256, &bytes, &Key::load_or_create()?)?;
    let edit = Edit::Plugin((name.to_owned(), Some(sha256.clone())));
    Ok((sha256, change::apply(repository, &[edit], "doberman plugins add", prompt)?))
}

/// Its files stay, for other repositories and for replaying older versions.
pub fn remove(repository: &Repository, name: &str, prompt: &mut dyn Prompt) -> Result<Saved> {
    change::apply(repository, &[Edit::Plugin((name.to_owned(), None))], "doberman plugins remove", prompt)
}

pub fn name_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-")
}

fn read_component(file: &Path) -> Result<Vec<u8>> {
    small_file::read_up_to(file, LARGEST_COMPONENT_MIB).with_context(|| format!("could not read {}", file.display()))
}

fn digest(component: &[u8]) -> String {
    hex::encode(Sha256::digest(component))
}

/// The plugin world is versioned apart from the engine's, so each case is converted by name.
fn action(call: &Call, place: &Place, policy: &Policy, assessment: &Assessment) -> Action {
    use crate::base::wit::actions::ActionType;
    use crate::base::wit::verdicts::Mode;
    let effect = |effect: &Effect| match effect.clone() {
        Effect::Read(path) => wit::Effect::Read(path),
        Effect::Write(path) => wit::Effect::Write(path),
        Effect::Delete(path) => wit::Effect::Delete(path),
        Effect::Send(host) => wit::Effect::Send(host),
        Effect::Run(words) => wit::Effect::Run(words),
    };
    Action {
        tool: call.tool.clone(),
        arguments: call.arguments.clone(),
        action_type: match assessment.action_type {
            ActionType::FileRead => wit::ActionType::FileRead,
            ActionType::FileWrite => wit::ActionType::FileWrite,
            ActionType::FileDelete => wit::ActionType::FileDelete,
            ActionType::ShellExec => wit::ActionType::ShellExec,
            ActionType::NetworkRequest => wit::ActionType::NetworkRequest,
            ActionType::GitOp => wit::ActionType::GitOp,
            ActionType::PackageInstall => wit::ActionType::PackageInstall,
            ActionType::MemoryWrite => wit::ActionType::MemoryWrite,
            ActionType::FinalOutput => wit::ActionType::FinalOutput,
            ActionType::Other => wit::ActionType::Other,
        },
        effects: assessment.effects.iter().map(effect).collect(),
        root: place.root.clone(),
        cwd: call.cwd.clone(),
        role: assessment.observation.role.clone(),
        mode: match policy.mode {
            Mode::Light => wit::Mode::Light,
            Mode::Balanced => wit::Mode::Balanced,
            Mode::Strict => wit::Mode::Strict,
            Mode::Paranoid => wit::Mode::Paranoid,
        },
    }
}
