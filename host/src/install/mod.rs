//! Wiring Doberman into the agents' settings, and checking that it still is.

mod entries;
pub mod health;
mod program;
mod record;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use record::Record;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::agents::Agent;
use crate::agents::json::Object;
use crate::error::UserError;
use crate::names::Named;
use crate::platform::{self, path_from_env};
use crate::repository::{Repository, resolve};
use crate::small_file;
use crate::whole_file::{Access, Draft};

const LARGEST_SETTINGS_MIB: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    /// Every project of this user.
    User,
    /// This project, in a file that is not committed. Only Claude Code has one.
    Local,
}

/// One settings file of one agent.
pub struct Site {
    pub agent: Agent,
    pub scope: Scope,
    pub path: PathBuf,
    repository: Repository,
}

/// A change to a [`Site`] that is worked out, but not yet written.
pub struct Change<'a> {
    site: &'a Site,
    /// The new text, unless the file is right already.
    text: Option<Vec<u8>>,
    /// How the hooks name Doberman. None removes them.
    program: Option<String>,
    /// Each event, and the command that it runs.
    pub hooks: Vec<(String, String)>,
}

impl Site {
    pub fn new(agent: Agent, scope: Scope, repository: &Repository) -> Result<Self> {
        let file = match (agent, scope) {
            (Agent::ClaudeCode, Scope::Local) => "settings.local.json",
            (_, Scope::Local) => return Err(UserError::usage("--local is for Claude Code only").into()),
            (Agent::ClaudeCode | Agent::Gemini, _) => "settings.json",
            (Agent::Codex | Agent::Cursor, _) => "hooks.json",
        };
        let folder =
            if scope == Scope::User { user_folder(agent)? } else { repository.worktree().join(folder_name(agent)) };
        Ok(Self { agent, scope, path: folder.join(file), repository: repository.clone() })
    }

    /// Every file that can hold hooks for a repository.
    pub fn all(repository: &Repository) -> Vec<Self> {
        let scopes =
            |agent| [Scope::Project, Scope::User, Scope::Local].map(|scope| Self::new(agent, scope, repository));
        Agent::ALL.iter().copied().flat_map(scopes).flatten().collect()
    }

    /// As `status` lists it.
    pub fn label(&self) -> String {
        match (self.agent, self.scope) {
            (Agent::ClaudeCode, Scope::Project) => "project".into(),
            (Agent::ClaudeCode, Scope::User) => "global".into(),
            (_, Scope::Local) => "local".into(),
            (Agent::Codex, Scope::Project) => "codex:repo".into(),
            (agent, Scope::Project) => format!("{}:project", agent.name()),
            (agent, Scope::User) => format!("{}:user", agent.name()),
        }
    }

    pub fn install(&self) -> Result<Change<'_>> {
        self.change(Some(program::for_hooks()?))
    }

    pub fn uninstall(&self) -> Result<Change<'_>> {
        self.change(None)
    }

    fn is_gating(&self, event: &str) -> bool {
        entries::entries(self.agent, program::BARE).iter().any(|entry| entry.gates && entry.event == event)
    }

    fn change(&self, program: Option<String>) -> Result<Change<'_>> {
        let (old_text, old) = self.read()?;
        let mut new = old.clone();
        let wanted = program.as_deref().map(|program| entries::entries(self.agent, program)).unwrap_or_default();
        entries::set(&mut new, self.agent, &wanted).map_err(|cause| self.unusable(&cause))?;
        let command = |found: &entries::Found| {
            (found.event.to_owned(), found.hook["command"].as_str().unwrap_or_default().to_owned())
        };
        let hooks = entries::find(if program.is_some() { &new } else { &old }).iter().map(command).collect();
        let text = (new != old).then(|| laid_out_like(&old_text, &new)).transpose()?;
        Ok(Change { site: self, text, program, hooks })
    }

    fn read(&self) -> Result<(String, Object)> {
        let mut text = String::new();
        match small_file::read_up_to(&self.path, LARGEST_SETTINGS_MIB) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            bytes => {
                let read = bytes
                    .and_then(|bytes| encoding_rs_io::DecodeReaderBytes::new(&bytes[..]).read_to_string(&mut text));
                read.map_err(|cause| self.unusable(&cause))?;
            }
        }
        let settings = if text.trim().is_empty() { Ok(Object::new()) } else { serde_json::from_str(&text) };
        let settings = settings.map_err(|cause| match cause.classify() {
            // This message would quote the value.
            serde_json::error::Category::Data => self.unusable(&"it is not a JSON object"),
            _ => self
                .unusable(&cause)
                .hint("it must be plain JSON: a comment or a trailing comma would be lost in rewriting it"),
        })?;
        Ok((text, settings))
    }

    fn unusable(&self, cause: &dyn std::fmt::Display) -> UserError {
        UserError::usage(format!("could not use {}: {cause}; it was left as it is", self.path.display()))
    }
}

impl Change<'_> {
    pub fn is_needed(&self) -> bool {
        self.text.is_some()
    }

    /// The hooks name this executable by its path, because `doberman` on `PATH` is not it.
    pub fn uses_whole_path(&self) -> bool {
        self.program.as_deref().is_some_and(|program| program != program::BARE)
    }

    pub fn write(&self) -> Result<()> {
        let (path, program) = (&self.site.path, self.program.as_deref());
        let unwritable = || format!("could not write {}", path.display());
        let _alone = record::lock()?;
        // The file may have been edited while a person was asked.
        let text = self.site.change(self.program.clone())?.text;
        let drafts = text.map(|text| drafts(self.site, &text)).transpose().with_context(unwritable)?;
        // Installing again is the way to mend a damaged record.
        let mut record = Record::read().unwrap_or_default();
        // At no point may the record name hooks that the file lacks, which would read as tampering.
        if record.program(path).is_some_and(|recorded| Some(recorded) != program) {
            record.set(path, None)?;
        }
        drafts.into_iter().flatten().try_for_each(Draft::commit).with_context(unwritable)?;
        program.map_or(Ok(()), |program| record.set(path, Some(program)))
    }
}

/// The agents that this user has, or that the repository has settings for.
pub fn detect(repository: &Repository) -> Vec<Agent> {
    let is_present = |&agent: &Agent| {
        user_folder(agent).is_ok_and(|folder| folder.is_dir())
            || repository.worktree().join(folder_name(agent)).is_dir()
            || program::on_path(agent.name()).is_some()
    };
    Agent::ALL.iter().copied().filter(is_present).collect()
}

/// Where an agent keeps this user's settings and sessions.
pub fn user_folder(agent: Agent) -> Result<PathBuf> {
    let moved = match agent {
        Agent::ClaudeCode => path_from_env("CLAUDE_CONFIG_DIR"),
        Agent::Codex => path_from_env("CODEX_HOME"),
        Agent::Cursor | Agent::Gemini => None,
    };
    moved.or_else(|| Some(platform::home_dir()?.join(folder_name(agent)))).context("there is no home folder")
}

/// Whether the user has exempted `folder` from hooks, in the Python release's list.
pub fn is_excluded(folder: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct List {
        excluded: Vec<PathBuf>,
    }
    let read = || {
        serde_json::from_slice::<List>(
            &small_file::read(platform::python_dir().ok()?.join("excluded_projects.json")).ok()?,
        )
        .ok()
    };
    let covers = |excluded: &PathBuf| {
        excluded.is_absolute() && resolve(excluded).is_ok_and(|excluded| folder.starts_with(excluded))
    };
    read().is_some_and(|list| list.excluded.iter().any(covers))
}

fn folder_name(agent: Agent) -> String {
    format!(".{}", agent.name())
}

/// Keeps the file's indentation and line ends, so that a diff shows only our entries.
fn laid_out_like(old: &str, settings: &Object) -> Result<Vec<u8>> {
    let indent =
        old.lines().map(|line| &line[..line.len() - line.trim_start().len()]).find(|indent| !indent.is_empty());
    let mut text = Vec::new();
    settings.serialize(&mut Serializer::with_formatter(
        &mut text,
        PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes()),
    ))?;
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    Ok((String::from_utf8(text)? + "\n").replace('\n', line_end).into_bytes())
}

/// The backup, if there is a file, and then the new settings.
fn drafts(site: &Site, text: &[u8]) -> Result<Vec<Draft>> {
    // Settings are often a symlink into a folder of dotfiles, which must stay one.
    let target = resolve(&site.path)?;
    fs::create_dir_all(target.parent().context("it has no folder")?)?;
    let Ok(old) = fs::metadata(&target) else {
        return Ok(vec![Draft::holding(&target, Access::Usual, text)?]);
    };
    let backup = match site.scope {
        // Git ignores this file, which often holds tokens, but would not ignore a copy beside it.
        Scope::Local => site.repository.writable("settings.local.json.bak")?,
        _ => site.path.with_added_extension("bak"),
    };
    let like_the_old = |path: &Path, bytes: &[u8]| {
        let draft = Draft::holding(path, Access::Owner, bytes)?;
        draft.file().set_permissions(old.permissions()).map(|()| draft)
    };
    let old_text = small_file::read_up_to(&target, LARGEST_SETTINGS_MIB)?;
    Ok(vec![like_the_old(&backup, &old_text)?, like_the_old(&target, text)?])
}
