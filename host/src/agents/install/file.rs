//! One settings file of one agent, and a change to it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::edit::{self, Wanted};
use super::record::{self, Record};
use super::{program, system, toml};
use crate::agents::settings::{self, Found, LARGEST_SETTINGS_MIB, Scope, Source, Syntax};
use crate::agents::{self, Agent, CLAUDE_CODE, json};
use crate::base::call::Route;
use crate::base::error::UserError;
use crate::os::whole_file::{Access, Draft};
use crate::os::{resolve, small_file};
use crate::state::Repository;

#[derive(Clone)]
pub struct SettingsFile {
    pub agent: &'static dyn Agent,
    pub scope: Scope,
    pub path: PathBuf,
    pub repository: Repository,
}

/// Which of our hooks a file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// None that decides calls.
    Nowhere,
    /// In the user's settings, for the repositories that are set up.
    Fallback,
    /// For every session that loads the file.
    Everywhere,
}

/// A change to a [`SettingsFile`] that is worked out, but not yet written.
pub struct Change {
    pub file: SettingsFile,
    pub before: Reach,
    pub after: Reach,
    /// The new text, unless the file is right already.
    text: Option<String>,
    /// How the hooks name Doberman, if any stay.
    program: Option<String>,
    /// Each event, and the command that it runs.
    pub hooks: Vec<(String, String)>,
}

impl SettingsFile {
    pub fn new(agent: &'static dyn Agent, scope: Scope, repository: &Repository) -> Result<Self> {
        // The main worktree's local settings serve all the others.
        let project = if scope == Scope::Local { main_worktree(repository) } else { repository.worktree() };
        let path = agent.settings_path(scope, project).ok_or_else(|| match scope {
            Scope::Local => UserError::usage("--local is for Claude Code only"),
            Scope::System => UserError::usage(format!("{} takes no managed hooks", agent.about().title)),
            _ => UserError::new("there is no home folder"),
        })?;
        Ok(Self { agent, scope, path, repository: repository.clone() })
    }

    /// Every file that we can put hooks in for a repository.
    pub fn all(repository: &Repository) -> Vec<Self> {
        let scopes = |agent| {
            [Scope::Project, Scope::User, Scope::Local, Scope::System].map(|scope| Self::new(agent, scope, repository))
        };
        agents::ALL.into_iter().flat_map(scopes).flatten().collect()
    }

    /// As `status` lists it.
    pub fn label(&self) -> String {
        match (self.agent.about().name, self.scope) {
            (_, Scope::Local) => "local".into(),
            (_, Scope::Project) if self.agent == CLAUDE_CODE => "project".into(),
            (_, Scope::User) if self.agent == CLAUDE_CODE => "global".into(),
            ("codex", Scope::Project) => "codex:repo".into(),
            (name, Scope::Project) => format!("{name}:project"),
            (name, Scope::System) => format!("{name}:system"),
            (name, Scope::User) => format!("{name}:user"),
        }
    }

    /// As its agent reads it.
    pub fn read(&self) -> Source {
        Source::read(self.path.clone(), self.syntax())
    }

    fn syntax(&self) -> Syntax {
        if self.path.extension().is_some_and(|it| it == "toml") { Syntax::Toml } else { self.agent.about().syntax }
    }

    /// Such a file is ours alone, and starts Doberman without a shell.
    fn is_script(&self) -> bool {
        matches!(self.syntax(), Syntax::Script(_))
    }

    pub fn reach(&self) -> Reach {
        reach(self.agent, &self.read().settings)
    }

    pub fn wanted(&self, program: &str, reach: Reach) -> Vec<Wanted> {
        Wanted::all(self.agent, program, if reach == Reach::Fallback { Route::Fallback } else { Route::Settings })
    }

    pub fn change_to(&self, after: Reach) -> Result<Change> {
        let name =
            if self.scope == Scope::System || self.is_script() { program::whole_path } else { program::for_hooks };
        let program = (after != Reach::Nowhere).then(name).transpose()?;
        let bytes = match small_file::read_up_to(&self.path, LARGEST_SETTINGS_MIB) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| self.unusable(&cause))?,
        };
        let old_text = json::decoded(&bytes).map_err(|cause| self.unusable(&cause))?;
        let wanted = program.as_deref().map(|program| self.wanted(program, after)).unwrap_or_default();
        let (old, text, new) = self.edited(&old_text, &wanted).map_err(|cause| self.unusable(&cause))?;
        // Most agents cannot read a file in another encoding, or with a byte-order mark.
        let is_needed = text != old_text || (program.is_some() && text.as_bytes() != bytes);
        let listed = settings::find(if program.is_some() { &new } else { &old });
        Ok(Change {
            file: self.clone(),
            before: reach(self.agent, &old),
            after,
            text: is_needed.then_some(text),
            hooks: listed.iter().map(|found| (found.event.to_owned(), found.command.to_owned())).collect(),
            program,
        })
    }

    /// The settings before, and their text and themselves once `wanted` are our only hooks.
    fn edited(&self, old_text: &str, wanted: &[Wanted]) -> Result<(Value, String, Value)> {
        if self.syntax() == Syntax::Toml {
            let text = toml::set(old_text, wanted)?;
            return toml::parse(&text).and_then(|new| Ok((toml::parse(old_text)?, text, new)));
        }
        if let Syntax::Script(script) = self.syntax() {
            let old = script.settings(old_text);
            let text = match wanted.first().and_then(|wanted| wanted.hook["command"].as_str()) {
                Some(command) => script.text(command)?,
                None if old.is_null() => old_text.to_owned(),
                None => String::new(),
            };
            let new = script.settings(&text);
            return Ok((old, text, new));
        }
        let tree = json::commented(old_text, true)?;
        let old = tree.to_serde_value().unwrap_or_default();
        edit::set(&tree, wanted)?;
        Ok((old, tree.to_string(), tree.to_serde_value().unwrap_or_default()))
    }

    fn unusable(&self, cause: &dyn std::fmt::Display) -> UserError {
        UserError::usage(format!("could not use {}: {cause}; it was left as it is", self.path.display()))
    }

    /// The backup, if there is a file, and then the new settings.
    fn drafts(&self, text: &[u8]) -> Result<Vec<Draft>> {
        // Settings are often a symlink into a folder of dotfiles, which must stay one.
        let target = resolve(&self.path)?;
        fs::create_dir_all(target.parent().context("it has no folder")?)?;
        let Ok(old) = fs::metadata(&target) else {
            if self.scope == Scope::Local || (self.scope == Scope::Project && self.is_script()) {
                self.hide_from_git()?;
            }
            return Ok(vec![Draft::holding(&target, Access::Usual, text)?]);
        };
        let backup = match self.scope {
            // Git ignores this file, which often holds tokens, but would not ignore a copy beside it.
            Scope::Local => self.repository.writable("settings.local.json.bak")?,
            _ => self.path.with_added_extension("bak"),
        };
        let like_the_old = |path: &Path, bytes: &[u8]| {
            let draft = Draft::holding(path, Access::Owner, bytes)?;
            draft.file().set_permissions(old.permissions()).map(|()| draft)
        };
        let old_text = small_file::read_up_to(&target, LARGEST_SETTINGS_MIB)?;
        Ok(vec![like_the_old(&backup, &old_text)?, like_the_old(&target, text)?])
    }

    /// Claude Code does as much for a local file that it creates itself. A script names a path of this machine.
    fn hide_from_git(&self) -> Result<()> {
        let (git, name) = (main_worktree(&self.repository).join(".git"), self.agent.settings_file(self.scope));
        let (exclude, rule) = (git.join("info/exclude"), format!("/{}", name.unwrap_or_default()));
        if git.is_dir() && !small_file::read_text(&exclude).is_ok_and(|rules| rules.lines().any(|it| it == rule)) {
            fs::create_dir_all(git.join("info"))?;
            fs::File::options().create(true).append(true).open(exclude)?.write_all(format!("\n{rule}\n").as_bytes())?;
        }
        Ok(())
    }
}

impl Change {
    pub fn is_needed(&self) -> bool {
        self.text.is_some()
    }

    /// The hooks name this executable by its path, because `doberman` on `PATH` is not it.
    pub fn uses_whole_path(&self) -> bool {
        self.file.scope != Scope::System
            && !self.file.is_script()
            && self.program.as_deref().is_some_and(|program| program != program::BARE)
    }

    pub fn write(&self) -> Result<()> {
        let (path, program) = (&self.file.path, self.program.as_deref());
        // No user's record has these: each repository's ledger notes them once it has met them.
        if self.file.scope == Scope::System {
            let new_text = || Ok(self.file.change_to(self.after)?.text);
            return if self.is_needed() { system::write(path, new_text) } else { Ok(()) };
        }
        let unwritable = || format!("could not write {}", path.display());
        let _alone = record::lock()?;
        // The file may have been edited while a person was asked.
        let mut text = self.file.change_to(self.after)?.text;
        let is_removed = text.take_if(|text| text.is_empty() && self.file.is_script()).is_some();
        let drafts = text.map(|text| self.file.drafts(text.as_bytes())).transpose().with_context(unwritable)?;
        // Installing again is the way to mend a damaged record.
        let mut record = Record::read().unwrap_or_default();
        // At no point may the record name hooks that the file lacks, which would read as tampering.
        if record.program(path).is_some_and(|recorded| Some(recorded) != program) {
            record.set(path, None)?;
        }
        drafts.into_iter().flatten().try_for_each(Draft::commit).with_context(unwritable)?;
        if is_removed {
            fs::remove_file(path).with_context(unwritable)?;
        }
        program.map_or(Ok(()), |program| record.set(path, Some(program)))
    }
}

/// Whether a hook decides its agent's calls.
pub fn gates(agent: &dyn Agent, found: &Found) -> bool {
    // Copilot takes an event's name in either case.
    agent.entries().iter().any(|entry| entry.gates && entry.event.eq_ignore_ascii_case(found.event))
}

pub fn reach(agent: &dyn Agent, settings: &Value) -> Reach {
    let of = |found: &Found| if found.is_fallback() { Reach::Fallback } else { Reach::Everywhere };
    settings::find(settings).iter().filter(|found| gates(agent, found)).map(of).max().unwrap_or(Reach::Nowhere)
}

/// A bare clone has none.
pub fn main_worktree(repository: &Repository) -> &Path {
    if repository.root().join(".git").is_dir() { repository.root() } else { repository.worktree() }
}
