//! The neutral forms of built-in tools, so that one baseline serves every agent.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::json::{Object, take_text};
use crate::guard::Call;
use crate::sandbox::wit::decisions::Shell;

/// A tool and its arguments, not yet placed in a folder.
pub struct Tool {
    name: String,
    arguments: Object,
    shell: Shell,
    /// Where the call itself says that it runs.
    folder: Option<String>,
}

impl Tool {
    pub fn called_in(self, cwd: &Path) -> Call {
        let cwd = self.folder.map_or_else(|| cwd.to_owned(), |folder| cwd.join(folder));
        Call { tool: self.name, arguments: self.arguments, cwd, shell: self.shell }
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name
    }

    pub(super) fn other(name: &str, arguments: Object) -> Self {
        Self { name: name.to_owned(), arguments, shell: Shell::Posix, folder: None }
    }

    /// `input` holds the command, as a line or a list of words, and maybe its folder.
    pub(super) fn command(mut input: Object, shell: Shell) -> Result<Self> {
        let line = match input.remove("command").or_else(|| input.remove("cmd")) {
            Some(line @ (Value::String(_) | Value::Array(_))) => line,
            _ => bail!("its shell tool has no `command`"),
        };
        let folder = take_text(&mut input, &["workdir", "working_directory", "dir_path", "directory", "cwd"]);
        Ok(Self { shell, folder, ..Self::neutral("run_command").with("command", line) })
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
        const NEW_TEXT: [&str; 5] = ["content", "contents", "new_string", "new_source", "code_edit"];
        let edits = input.remove("edits");
        let mut texts: Vec<String> = take_text(&mut input, &NEW_TEXT).into_iter().collect();
        if let Some(Value::Array(mut edits)) = edits {
            texts.extend(edits.iter_mut().filter_map(|edit| take_text(edit.as_object_mut()?, &NEW_TEXT)));
        }
        let content = if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") };
        Ok(Self::neutral("fs_write").with("path", path(&mut input)?).with("content", content))
    }

    pub(super) fn delete(mut input: Object) -> Result<Self> {
        Ok(Self::neutral("fs_delete").with("path", path(&mut input)?))
    }

    /// Several files at once.
    pub(super) fn change(written: Vec<String>, content: String, deleted: Vec<String>) -> Self {
        if written.is_empty() {
            return Self::neutral("fs_delete").with_list("path", deleted);
        }
        Self::neutral("fs_write").with_list("path", written).with("content", content).with_list("delete", deleted)
    }

    pub(super) fn fetch(urls: Vec<String>) -> Self {
        Self::neutral("http_request").with_list("url", urls)
    }

    pub(super) fn web_search(query: Option<String>) -> Self {
        Self::neutral("http_request").with("query", query.unwrap_or_default())
    }

    fn below(input: &mut Object) -> Self {
        let folder = take_text(input, &["path", "dir_path", "file_path", "target_directory"]);
        Self::neutral("fs_read").with("path", folder.unwrap_or_else(|| ".".to_owned()))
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
    fn with_list(self, name: &str, mut items: Vec<String>) -> Self {
        if items.len() > 1 { self.with(name, items) } else { self.with(name, items.pop()) }
    }
}

fn path(input: &mut Object) -> Result<String> {
    take_text(input, &["file_path", "notebook_path", "path", "target_file", "absolute_path"])
        .context("its file tool names no file")
}
