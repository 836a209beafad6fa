//! A tool call, and the place where it happens.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::agents;
use crate::gate::Factor;
use crate::key::{Key, Mark};
use crate::platform;
use crate::repository::{Repository, resolve};
use crate::sandbox::wit::decisions::{self, Oversight, Place, Shell, Withholding};

/// A tool and its arguments. An agent's built-in tools have neutral forms, so that one
/// baseline serves every agent: `fs_read {path}`, `fs_write {path, content}`, `fs_delete {path}`,
/// `run_command {command}` and `http_request {url}`.
#[derive(Clone, Debug)]
pub struct Call {
    /// One of the neutral names, or any other tool's own.
    pub tool: String,
    /// In the tool's own shape.
    pub arguments: Map<String, Value>,
    /// Absolute. Relative paths start here.
    pub cwd: PathBuf,
    /// The language of a `command` argument.
    pub shell: Shell,
}

impl Call {
    /// A call whose `command`, if it has one, is for a POSIX shell.
    pub fn new(tool: &str, arguments: Map<String, Value>, cwd: &Path) -> Self {
        Self { tool: tool.to_owned(), arguments, cwd: cwd.to_owned(), shell: Shell::Posix }
    }

    /// Stands in for an id where the agent gives its hooks none. A session's equal calls differ only by [`Mark::numbered`].
    pub(crate) fn mark_in(&self, session: &str, key: &Key) -> Mark {
        let arguments = hex::encode(Sha256::digest(Value::Object(self.arguments.clone()).to_string()));
        key.mark(&["unnamed call", session, &self.tool, &arguments])
    }

    pub(crate) fn for_guest(&self) -> Result<decisions::Call> {
        let (tool, arguments) = (self.tool.clone(), serde_json::to_string(&self.arguments)?);
        let cwd = self.cwd.to_string_lossy().into_owned();
        Ok(decisions::Call { tool, arguments, cwd, shell: self.shell, oversight: Oversight::FULL })
    }
}

impl Oversight {
    /// The caller sees every output before the model does, and every input before the tool does.
    pub const FULL: Self = Self { withholding: Withholding::Always, takes_later_input: false };
}

pub(crate) fn place(repository: &Repository) -> Place {
    let text = |path: PathBuf| resolve(&path).unwrap_or(path).to_string_lossy().into_owned();
    let user_dir = platform::user_dir().ok();
    let moved = [Key::path(), Factor::Password.path(), Factor::Totp.path()].into_iter().flatten();
    let moved = moved.filter(|file| !user_dir.as_ref().is_some_and(|folder| file.starts_with(folder)));
    let mut own: Vec<String> = moved.chain(user_dir.clone()).map(text).collect();
    // These two are resolved already.
    own.extend(
        [repository.state_dir()].into_iter().chain(env::current_exe()).map(|path| path.to_string_lossy().into_owned()),
    );
    Place {
        root: repository.worktree().to_string_lossy().into_owned(),
        home: platform::home_dir().map(text).unwrap_or_default(),
        temp: platform::temp_dirs().into_iter().map(text).collect(),
        own,
        hook_settings: agents::settings_elsewhere(repository.worktree())
            .into_iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect(),
    }
}
