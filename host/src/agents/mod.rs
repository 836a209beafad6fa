//! The coding agents, a folder each. An adapter only translates: a payload or a transcript into neutral
//! calls, an answer into the words that its agent acts on, and our hooks into its settings.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod hooks;
pub mod install;
pub mod json;
mod opencode;
mod pi;
mod place;
mod qwen;
mod script;
pub mod sessions;
pub mod settings;
mod tool;
pub mod transcripts;

use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

use anyhow::Result;
use format::TranscriptFormat;
use hooks::{Answer, Caller, Event, Origin, Phase, Reply};
use install::marketplace::Packaging;
pub use place::place;
use serde_json::Value;
use settings::{Entry, Scope, Source, Start, Syntax};
pub use tool::Tool;

use self::transcripts::format;
use crate::base::wit::decisions::Shell;
use crate::os::{self, path_from_env};

pub const CLAUDE_CODE: &dyn Agent = &claude::ClaudeCode;
pub static ALL: [&dyn Agent; 8] = [
    CLAUDE_CODE,
    &codex::Codex,
    &cursor::Cursor,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
    &opencode::OpenCode,
    &pi::Pi,
];

/// What is fixed about an agent.
pub struct About {
    /// Its program, as `--host` and the log spell it.
    pub name: &'static str,
    pub title: &'static str,
    /// The arguments of `doberman hook`, each with the phase to assume where a payload does not tell.
    pub hooks: &'static [(&'static str, Phase)],
    /// Its user's folder, below the home folder.
    pub home: &'static str,
    /// The variable that moves its user's folder, and where below that the folder then is.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// The folder of the settings that an administrator forces: on Linux, macOS and Windows.
    pub managed: Option<[&'static str; 3]>,
    /// Where two hooks answer one event, the model gets both texts.
    pub joins_answers: bool,
    pub syntax: Syntax,
}

pub trait Agent: Sync + RefUnwindSafe {
    fn about(&self) -> &'static About;

    /// Gives one of its built-in tools its neutral form. Others stay as they are.
    fn translate(&self, name: &str, input: Value) -> Result<Tool>;

    /// Whether it sent this payload, to a hook that was installed for another agent.
    fn has_sent(&self, _payload: &Value) -> bool {
        false
    }

    fn phase(&self, payload: &Value) -> Option<Phase>;

    fn origin(&self, payload: &Value) -> Result<Origin>;

    fn event(&self, caller: &Caller, origin: Origin, payload: json::Object) -> Result<Event>;

    fn reply(&self, caller: &Caller, answer: Answer) -> Reply;

    /// The file that takes our hooks: below the user's folder, the managed one, or else the project's.
    fn settings_file(&self, scope: Scope) -> Option<&'static str>;

    /// What else can switch its hooks off, placed likewise.
    fn switch_files(&self) -> &'static [(Scope, &'static str)] {
        &[]
    }

    /// Where to put hooks for the sessions that do not load those of the project whose main worktree is `_top`.
    fn fallback(&self, _top: &Path) -> Option<Scope> {
        Some(Scope::User)
    }

    fn entries(&self) -> Vec<Entry>;

    /// Every place that it takes hooks from, for a session that starts at `start`.
    fn sources(&self, start: &Start) -> Vec<Source>;

    /// How to offer it our hooks as a plugin, if it takes one.
    fn packaging(&self) -> Option<Packaging> {
        None
    }

    fn transcripts(&self) -> Option<&'static dyn TranscriptFormat>;

    /// Where it keeps this user's settings.
    fn user_folder(&self) -> Option<PathBuf> {
        self.moved_folder().or_else(|| Some(os::home_dir()?.join(self.about().home)))
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        let (variable, below) = self.about().moved_by?;
        Some(path_from_env(variable)?.join(below))
    }

    fn sessions_folder(&self) -> Option<PathBuf> {
        self.user_folder()
    }

    fn managed_folder(&self) -> Option<PathBuf> {
        let [linux, macos, windows] = self.about().managed?;
        Some(PathBuf::from(match std::env::consts::OS {
            "windows" => windows,
            "macos" => macos,
            _ => linux,
        }))
    }

    fn settings_path(&self, scope: Scope, project: &Path) -> Option<PathBuf> {
        let folder = match scope {
            Scope::User => self.user_folder()?,
            Scope::System => self.managed_folder()?,
            Scope::Project | Scope::Local => project.to_owned(),
        };
        Some(folder.join(self.settings_file(scope)?))
    }
}

impl PartialEq for dyn Agent {
    fn eq(&self, other: &Self) -> bool {
        self.about().name == other.about().name
    }
}

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.into_iter().find(|agent| agent.about().name == name)
}

/// Like [`Agent::translate`], for a tool of any agent.
pub fn translate_any(name: &str, input: &Value) -> Result<Tool> {
    let translations = || ALL.iter().map(|agent| agent.translate(name, input.clone()));
    let built_in = translations().flatten().find(Tool::is_neutral);
    built_in.map_or_else(|| CLAUDE_CODE.translate(name, input.clone()), Ok)
}

/// The shell behind an agent's one command tool.
pub const SYSTEM_SHELL: Shell = if cfg!(windows) { Shell::Powershell } else { Shell::Posix };
