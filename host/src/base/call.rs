//! A tool call.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::key::{Fingerprint, Key, Mark};
use super::wit::decisions::{self, Shell};
pub use super::wit::decisions::{Oversight, Withholding};

/// Where the hook that announces a call is installed. One event can fire a hook of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Settings,
    /// In the user's settings, acting only in the repositories that are set up.
    Fallback,
    Plugin,
}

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

/// How the log and the baseline remember a call's id.
pub(crate) fn call_fingerprint(key: &Key, id: &str) -> Fingerprint {
    key.fingerprint(&call_name(id))
}

pub(crate) fn call_mark(key: &Key, id: &str) -> Mark {
    key.fingerprint_mark(&call_name(id))
}

fn call_name(id: &str) -> Vec<u8> {
    [b"call|", id.as_bytes()].concat()
}
