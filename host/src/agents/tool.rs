//! The neutral forms of built-in tools, so that one baseline serves every agent.

#[path = "../../../wit/patch.rs"]
mod patch;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use patch::Patch;
use serde_json::Value;

use super::json::{Object, take_text};
use crate::base::call::{Call, Oversight, Withholding};
use crate::base::wit::decisions::Shell;

const COMMAND: &str = "run_command";
const ACTION: &str = "agent_action";
const NEUTRAL_NAMES: [&str; 6] = [COMMAND, "fs_read", "fs_write", "fs_delete", "http_request", ACTION];

/// A tool and its arguments, not yet placed in a folder.
pub struct Tool {
    name: String,
    arguments: Object,
    shell: Shell,
    /// Where the call itself says that it runs.
    folder: Option<String>,
    /// What a hook will be able to do about the call, as far as is known before it runs.
    pub oversight: Oversight,
}

/// What an agent does that has no effect outside its session. A subagent's own calls fire hooks.
#[derive(Clone, Copy)]
pub(super) enum Action {
    StartSubagent,
    /// To the user or another agent.
    Message,
    /// To-do lists, plans, goals and timers.
    Plan,
    /// Of its own tools, skills and manual.
    LookUp,
    /// Waits for, reads or stops what it has started.
    Supervise,
    /// Changes where it works.
    Move,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::StartSubagent => "subagent",
            Self::Message => "message",
            Self::Plan => "plan",
            Self::LookUp => "look_up",
            Self::Supervise => "supervise",
            Self::Move => "move",
        }
    }
}

impl Call {
    pub(crate) fn starts_subagent(&self) -> bool {
        self.tool == ACTION && self.arguments.get("kind").is_some_and(|kind| kind == Action::StartSubagent.name())
    }
}

impl Tool {
    pub fn called_in(self, cwd: &Path) -> Call {
        let cwd = self.folder.map_or_else(|| cwd.to_owned(), |folder| cwd.join(folder));
        Call { tool: self.name, arguments: self.arguments, cwd, shell: self.shell }
    }

    pub(super) fn is_neutral(&self) -> bool {
        NEUTRAL_NAMES.contains(&self.name.as_str())
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name
    }

    pub(super) fn withheld(mut self, withholding: Withholding) -> Self {
        self.oversight.withholding = withholding;
        self
    }

    pub(super) fn other(name: &str, arguments: Object) -> Self {
        Self { name: name.to_owned(), arguments, shell: Shell::Posix, folder: None, oversight: Oversight::FULL }
    }

    pub(super) fn mcp(server: &str, tool: &str, arguments: Object) -> Self {
        Self::other(&mcp_name(server, tool), arguments)
    }

    /// Reads an MCP server's resource, or with no `uri` lists them.
    pub(super) fn mcp_resource(mut input: Object) -> Self {
        let server = take_text(&mut input, &["server", "serverName"]).unwrap_or_else(|| "any".to_owned());
        let uri = take_text(&mut input, &["uri"]);
        match uri.as_deref().and_then(file_of_uri) {
            Some(path) => Self::read_all(vec![path]),
            None if uri.is_some() => Self::mcp(&server, "read_resource", Object::new()).with("uri", uri),
            None => Self::mcp(&server, "list_resources", Object::new()),
        }
    }

    pub(super) fn action(action: Action) -> Self {
        Self::neutral(ACTION).with("kind", action.name())
    }

    /// `input` holds the command, as a line or a list of words, and maybe its folder.
    pub(super) fn command(mut input: Object, shell: Shell) -> Result<Self> {
        let line = match input.remove("command").or_else(|| input.remove("cmd")) {
            Some(line @ (Value::String(_) | Value::Array(_))) => line,
            _ => bail!("its shell tool has no `command`"),
        };
        let folder = take_text(&mut input, &["workdir", "working_directory", "dir_path", "directory", "cwd"]);
        Ok(Self { folder, ..Self::line(line, shell) })
    }

    pub(super) fn line(line: impl Into<Value>, shell: Shell) -> Self {
        Self { shell, ..Self::neutral(COMMAND).with("command", line) }
    }

    pub(super) fn read(mut input: Object) -> Result<Self> {
        Ok(Self::neutral("fs_read").with("path", path(&mut input)?))
    }

    pub(super) fn read_all(paths: Vec<String>) -> Self {
        Self::neutral("fs_read").with_list("path", paths)
    }

    /// Reads the files below a folder that match a glob.
    pub(super) fn search(mut input: Object) -> Self {
        let glob = take_text(&mut input, &["glob", "include", "include_pattern"]);
        Self::below(&mut input).with("pattern", take_text(&mut input, &["pattern"])).with("glob", glob)
    }

    /// Lists names, and opens no file.
    pub(super) fn list(mut input: Object) -> Self {
        Self::below(&mut input).with("names_only", true)
    }

    pub(super) fn write(mut input: Object) -> Result<Self> {
        const NEW_TEXT: [&str; 9] = [
            "content",
            "contents",
            "new_string",
            "new_source",
            "code_edit",
            "file_text",
            "new_str",
            "newString",
            "newText",
        ];
        let is_whole = ["content", "contents", "file_text"].iter().any(|key| input.contains_key(*key));
        let edits = input.remove("edits");
        let mut texts: Vec<String> = take_text(&mut input, &NEW_TEXT).into_iter().collect();
        if let Some(Value::Array(mut edits)) = edits {
            texts.extend(edits.iter_mut().filter_map(|edit| take_text(edit.as_object_mut()?, &NEW_TEXT)));
        }
        let content = if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") };
        Ok(Self::neutral("fs_write").with("path", path(&mut input)?).with("content", content).editing(!is_whole))
    }

    pub(super) fn delete(mut input: Object) -> Result<Self> {
        Ok(Self::neutral("fs_delete").with("path", path(&mut input)?))
    }

    /// Changes several files at once.
    pub(super) fn patch(mut input: Object) -> Result<Self> {
        let text = take_text(&mut input, &["command", "input", "patch", "patchText"]).context("its patch is empty")?;
        let Patch { written, deleted, added } = Patch::parse(&text);
        ensure!(!(written.is_empty() && deleted.is_empty()), "its patch names no file");
        if written.is_empty() {
            return Ok(Self::neutral("fs_delete").with_list("path", deleted));
        }
        let write = Self::neutral("fs_write").with_list("path", written).with("content", added);
        Ok(write.with_list("delete", deleted).editing(!text.contains("*** Add File: ")))
    }

    pub(super) fn fetch(urls: Vec<String>) -> Self {
        Self::neutral("http_request").with_list("url", urls)
    }

    pub(super) fn fetch_url(mut input: Object) -> Result<Self> {
        Ok(Self::fetch(vec![take_text(&mut input, &["url"]).context("its fetch has no `url`")?]))
    }

    pub(super) fn web_search(query: Option<String>) -> Self {
        Self::neutral("http_request").with("query", query.unwrap_or_default())
    }

    fn below(input: &mut Object) -> Self {
        let folder = take_text(input, &["path", "dir_path", "file_path", "filePath", "target_directory"]);
        let mut folders: Vec<String> = folder.into_iter().chain(texts(input.get("paths"))).collect();
        if folders.is_empty() {
            folders.push(".".to_owned());
        }
        Self::read_all(folders)
    }

    /// An edit keeps the rest of a file, and so needs no copy.
    fn editing(self, is_edit: bool) -> Self {
        self.with("is_edit", is_edit.then_some(true))
    }

    fn neutral(name: &str) -> Self {
        Self::other(name, Object::new())
    }

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        if !value.is_null() {
            self.arguments.insert(name.to_owned(), value);
        }
        self
    }

    /// One item stands alone, as it does in the tools that take only one.
    fn with_list(self, name: &str, mut items: Vec<impl Into<Value>>) -> Self {
        if items.len() > 1 { self.with(name, items) } else { self.with(name, items.pop()) }
    }
}

/// A tool's input as an object, where it is bare text or nothing.
pub(super) fn arguments(input: Value) -> Object {
    match input {
        Value::Object(input) => input,
        Value::Null => Object::new(),
        other => Object::from_iter([("input".to_owned(), other)]),
    }
}

/// Of an argument that is one text or a list.
pub(super) fn texts(value: Option<&Value>) -> impl Iterator<Item = String> {
    let items = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.iter().filter_map(Value::as_str).map(str::to_owned)
}

pub(super) fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

pub(super) fn file_of_uri(uri: &str) -> Option<String> {
    Some(percent_encoding::percent_decode_str(uri.strip_prefix("file://")?).decode_utf8_lossy().into_owned())
}

fn path(input: &mut Object) -> Result<String> {
    take_text(input, &["file_path", "notebook_path", "path", "target_file", "absolute_path", "filePath"])
        .context("its file tool names no file")
}
