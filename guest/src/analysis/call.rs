//! From a tool call to its action and its effects.

use serde_json::Value as Json;

use crate::analysis::posix::{Interpreter, View};
use crate::analysis::tool::{self, Reach, Tool};
use crate::analysis::{programs, tool_start};
use crate::model::action::{ActionType, Arguments, argument};
use crate::model::effects::{Access, Cause, Effects, Transfer};
use crate::model::files::{self, Site};
use crate::model::value::{Flow, Value};
use crate::text::{glob, starts_with_any};
pub use crate::types::exported::decisions::{Call, Oversight, Shell as Dialect, Withholding};

/// Each of a search's globs applies to each of its paths.
const MOST_FILTERED_PATHS: usize = 65_536;

pub const LONGEST_COMMAND: usize = 4 << 20;
pub const LONGEST_ARGUMENTS: usize = 32 << 20;

const PATH_KEYS: &[&str] = &["filepath", "source", "src", "destination", "dest", "dst", "target", "delete"];
/// The last word of any other key that holds a path, as in `notebook_path` and `outputFile`.
const PATH_WORDS: &[&str] = &["path", "paths", "file", "files", "filename", "filenames", "dir", "directory", "folder"];
/// In a tool's name, these say what it does to the paths that it is given.
const WRITING_VERBS: &[&str] =
    &["write", "edit", "create", "append", "replace", "patch", "save", "update", "insert", "put"];
const READING_VERBS: &[&str] =
    &["read", "get", "cat", "view", "open", "copy", "upload", "attach", "send", "search", "grep"];
const RECIPIENT_KEYS: [&str; 10] =
    ["url", "recipient", "recipients", "to", "email", "address", "phone", "channel", "repo", "remote"];

/// Under these keys, a tool that writes is told what to look for.
#[rustfmt::skip]
const SOUGHT_KEYS: &[&str] = &[
    "old", "oldtext", "oldstring", "oldstr", "oldcontent", "oldvalue", "search", "searchtext", "find", "pattern",
    "regex", "query", "needle", "match", "before", "from", "original", "description", "explanation", "instruction",
    "message",
];

impl Oversight {
    pub const FULL: Self = Self { withholding: Withholding::Always, takes_later_input: false };
}

/// A call, normalised.
pub struct Request<'a> {
    pub call: &'a Call,
    pub action_type: ActionType,
    pub arguments: Arguments,
    pub command: Option<String>,
    pub tool: Tool,
    is_malformed: bool,
    /// It changes parts of files, and keeps the rest.
    is_edit: bool,
}

impl<'a> Request<'a> {
    pub fn new(call: &'a Call) -> Self {
        let parsed = serde_json::from_str::<Arguments>(&call.arguments);
        let is_malformed = parsed.is_err();
        let mut arguments = parsed.unwrap_or_default();
        let tool = Tool::new(&call.tool);
        // The names of arguments sway the inference, so an adapter's unused ones must not be there.
        if tool.is_neutral {
            arguments.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
        }
        let is_edit = match tool.is_neutral {
            true => arguments.shift_remove("is_edit") == Some(Json::Bool(true)),
            false => tool.says(&["edit", "append", "replace", "patch", "insert"]),
        };
        let command = command_line(&tool, &arguments);
        let action_type = if command.is_some() { ActionType::ShellExec } else { tool.action_type(&arguments) };
        let mut request = Self { call, action_type, arguments, command, tool, is_malformed, is_edit };
        request.is_malformed |= match &*call.tool {
            "run_command" => !request.arguments.get("command").is_some_and(|it| it.is_string() || it.is_array()),
            "fs_write" | "fs_delete" => request.paths().next().is_none(),
            _ => false,
        };
        request
    }

    /// The texts under `key`, which may hold one or a list.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> + use<'_> {
        let value = argument(&self.arguments, key);
        let items = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        items.iter().filter_map(|item| item.get("path").unwrap_or(item).as_str()).filter(|text| !text.is_empty())
    }

    /// Every path-like argument, with its key.
    pub fn paths(&self) -> impl Iterator<Item = (&str, &str)> {
        let keys = self.arguments.keys().filter(|key| is_path_key(key));
        keys.flat_map(|key| self.texts(key).map(move |path| (key.as_str(), path)))
    }

    pub fn recipients(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_local = self.action_type.is_file() || self.tool.is_local_git();
        let keys = RECIPIENT_KEYS.into_iter().filter(move |_| !is_local);
        keys.flat_map(|key| self.texts(key).map(move |recipient| (key, recipient)))
    }

    pub fn reach(&self) -> Reach {
        self.tool.reach(&self.arguments, self.command.is_some(), self.paths().next().is_some())
    }

    pub fn effects<'s>(&self, site: &'s Site<'s>, keeps_runs: bool, view: View) -> Effects<'s> {
        let cwd = files::absolute(&site.root, &self.call.cwd);
        let size = self.call.arguments.len().min(LONGEST_COMMAND);
        let mut shell = Interpreter::new(Effects::new(site, keeps_runs), &cwd, size, self.call.oversight, view);
        shell.effects.tool = (keeps_runs && !self.tool.is_neutral).then(|| self.call.tool.clone());
        shell.loses_track_if(self.is_malformed, Cause::Arguments);
        shell.loses_track_if(self.call.arguments.len() > LONGEST_ARGUMENTS, Cause::Size);
        if let Some(command) = &self.command {
            for folder in ["cwd", "workdir", "working_directory"].into_iter().flat_map(|key| self.texts(key)) {
                shell.change_folder(&folder.into());
            }
            shell.doubting_links(|shell| match self.call.shell {
                _ if command.len() > LONGEST_COMMAND => shell.loses_track(Cause::Size),
                Dialect::Posix if programs::is_meant_for_windows(command) => {
                    shell.follow(command);
                    super::powershell::follow(shell, command);
                }
                Dialect::Posix => shell.follow(command),
                Dialect::Powershell => super::powershell::follow(shell, command),
            });
        }
        self.lower_paths(&mut shell);
        self.lower_recipients(&mut shell);
        if self.action_type == ActionType::FileWrite || self.tool.overwrites(self.paths().next().is_some()) {
            store_members(&mut shell, &self.arguments);
        }
        if !self.tool.is_neutral && !self.action_type.is_file() {
            programs::follow_tool(&mut shell, &self.tool, &self.arguments, self.command.as_deref());
            // Git is judged by its effects, through a tool as on a command line.
            if self.reach() != Reach::Local && self.action_type != ActionType::GitOp {
                let conduct = std::mem::take(&mut shell.effects.starts.current);
                shell.effects.starts.push(tool_start::of(&self.call.tool, &self.arguments, conduct));
            }
        }
        shell.finish()
    }

    fn lower_paths(&self, shell: &mut Interpreter) {
        // `deleteFile` has lost its capital by now.
        let verb = |word: &'_ str| {
            ["file", "files", "directory", "folder"]
                .iter()
                .find_map(|noun| word.strip_suffix(noun))
                .map_or(word.len(), str::len)
        };
        let named = |words: &[&str]| self.tool.name.split(['_', '-']).any(|word| words.contains(&&word[..verb(word)]));
        let lists_names = self.arguments.get("names_only") == Some(&Json::Bool(true))
            || (self.action_type == ActionType::Other
                && named(&["list", "ls", "stat", "info", "tree"])
                && !named(&["delete", "remove", "write"]));
        if lists_names {
            return;
        }
        let is_search = self.arguments.contains_key("pattern") || self.arguments.contains_key("glob");
        let mut paths: Vec<_> = self.paths().collect();
        if paths.is_empty() && self.action_type == ActionType::FileRead {
            paths.push(("path", "."));
        }
        let mut filters: Vec<_> = self.texts("glob").filter(|filter| !filter.starts_with('!')).collect();
        let most_filters = (MOST_FILTERED_PATHS / paths.len().max(1)).max(1);
        shell.loses_track_if(filters.len() > most_filters, Cause::Size);
        filters.truncate(most_filters);
        for (key, path) in paths {
            let access = match self.action_type {
                _ if key == "delete" => Access::DeleteTree,
                _ if starts_with_any(key, &["dest", "dst", "new", "output", "out_", "save"]) => Access::Write,
                ActionType::FileRead if is_search => Access::ReadTree,
                ActionType::FileRead => Access::Read,
                ActionType::FileWrite if starts_with_any(key, &["source", "src"]) => Access::Mention,
                ActionType::FileWrite => Access::Write,
                ActionType::FileDelete => Access::DeleteTree,
                _ if named(&["delete", "remove", "rm", "unlink", "trash"]) => Access::DeleteTree,
                _ if named(&["move", "rename", "mv"]) => Access::Move,
                _ if named(WRITING_VERBS) => Access::Write,
                _ if named(READING_VERBS) => Access::Read,
                _ => Access::Mention,
            };
            let path = expand_home(path, shell.effects.site);
            let is_pattern = !access.changes() && glob::has_wildcard(&path);
            let spares = self.is_edit && access == Access::Write;
            shell.sparing_if(spares, |shell| shell.touch(access, &Value { is_pattern, ..path.as_str().into() }));
            for filter in &filters {
                shell.touch(Access::Read, &Value::pattern(format!("{path}/{}", filter.trim_start_matches("**/"))));
            }
        }
    }

    fn lower_recipients(&self, shell: &mut Interpreter) {
        for (key, recipient) in self.recipients() {
            match recipient.strip_prefix("file://") {
                Some(path) => drop(shell.touch(Access::Read, &path.into())),
                None => {
                    let transfer = if key == "url" { Transfer::Browse } else { Transfer::Message };
                    shell.effects.send(transfer, &recipient.into(), Flow::NONE);
                }
            }
        }
        if self.action_type == ActionType::NetworkRequest {
            shell.effects.shows_fetched_text = true;
            if self.recipients().next().is_none() {
                // A search goes to the agent's own provider.
                let url = tool::first_url(&self.arguments).filter(|_| !self.tool.is_neutral);
                let is_search = url.is_none() && self.arguments.contains_key("query");
                let transfer = if is_search { Transfer::Message } else { Transfer::Browse };
                shell.effects.send(transfer, &url.unwrap_or_default().into(), Flow::NONE);
            }
        }
    }

    /// The first path of a file action: relative if it lies below the root, or else absolute.
    pub fn file(&self, site: &Site) -> Option<String> {
        let (_, path) = self.paths().min_by_key(|(key, _)| *key != "path").filter(|_| self.action_type.is_file())?;
        let path = files::absolute(&files::absolute(&site.root, &self.call.cwd), &expand_home(path, site));
        let relative =
            |path: &str| files::below(path, &site.root).map(|it| if it.is_empty() { "." } else { it }.to_owned());
        relative(&path).or_else(|| relative(&site.resolve(&path, false, true))).or(Some(path))
    }
}

fn is_path_key(key: &str) -> bool {
    let start = key.bytes().rposition(|byte| matches!(byte, b'_' | b'-' | b'A'..=b'Z')).unwrap_or(0);
    let last = key[start..].trim_start_matches(['_', '-']);
    // These are paths in a document or on a server, or where a command starts.
    PATH_KEYS.contains(&key)
        || (PATH_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last))
            && !starts_with_any(key, &["json", "url", "api", "key", "field", "xml", "working"]))
}

/// Notes the texts that a tool which writes would store. The JSON parser bounds the depth.
fn store_members(shell: &mut Interpreter, members: &Arguments) {
    for (key, value) in members {
        let key: String = key.chars().filter(|it| !matches!(it, '_' | '-')).map(|it| it.to_ascii_lowercase()).collect();
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items.iter().filter(|_| !SOUGHT_KEYS.contains(&key.as_str())) {
            match item {
                Json::Object(members) => store_members(shell, members),
                Json::String(patch)
                    if matches!(key.as_str(), "patch" | "diff") || patch.starts_with("*** Begin Patch") =>
                {
                    patch.lines().filter(|line| line.starts_with('+')).for_each(|line| shell.store(line));
                }
                other => each_text(other, &mut |text| shell.store(text)),
            }
        }
    }
}

fn command_line(tool: &Tool, arguments: &Arguments) -> Option<String> {
    let quoted = |items: &Vec<Json>| -> Vec<String> {
        items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), programs::quote)).collect()
    };
    let mut words =
        ["command", "cmd", "script", "command_line", "commandLine", "shell_command"].into_iter().find_map(|key| {
            match argument(arguments, key)? {
                Json::String(script) if key == "script" && !tool.has_shell_script(arguments, script) => None,
                Json::String(line) if !line.is_empty() => Some(vec![line.clone()]),
                Json::Array(items) => Some(quoted(items)),
                _ => None,
            }
        })?;
    words.extend(arguments.get("args").and_then(Json::as_array).map(quoted).unwrap_or_default());
    Some(words.join(" "))
}

fn expand_home(path: &str, site: &Site) -> String {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => format!("{}{rest}", site.home),
        _ => path.to_owned(),
    }
}

/// Calls `visit` with every name and text in `value`. The JSON parser bounds the depth.
pub fn each_text<'j>(value: &'j Json, visit: &mut impl FnMut(&'j str)) {
    match value {
        Json::String(text) => visit(text),
        Json::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Json::Object(members) => each_member_text(members, visit),
        _ => {}
    }
}

pub fn each_member_text<'j>(members: &'j Arguments, visit: &mut impl FnMut(&'j str)) {
    for (name, value) in members {
        visit(name);
        each_text(value, visit);
    }
}
