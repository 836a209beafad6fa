//! What a tool's name and arguments say about it. MCP has no registry of tools, so these are all there is.

use serde_json::Value as Json;

use crate::model::action::{ActionType, Arguments};
use crate::text::{contains_any, starts_with_any};

const NEUTRAL: &[&str] = &["fs_read", "fs_write", "fs_delete", "run_command", "http_request", "agent_action"];

const READING_VERBS: &[&str] =
    &["get", "list", "search", "find", "read", "fetch", "view", "show", "describe", "count", "query"];
#[rustfmt::skip]
const SENDING_VERBS: &[&str] = &[
    "send", "post", "reply", "publish", "tweet", "upload", "share", "submit", "forward", "notify", "broadcast",
    "invite", "push",
];
/// Making one of these shows it to other people.
#[rustfmt::skip]
const PUBLICATIONS: &[&str] = &[
    "issue", "comment", "message", "gist", "pull", "review", "post", "reply", "discussion", "release", "email", "mail",
];
#[rustfmt::skip]
const WRITING_VERBS: &[&str] = &[
    "write", "edit", "append", "replace", "patch", "save", "update", "insert", "put", "set", "upsert", "overwrite",
    "modify",
];
const FILE_NOUNS: &[&str] = &["file", "files", "directory", "directories", "dir", "folder", "notebook"];
const SHELL_WORDS: &[&str] =
    &["shell", "bash", "sh", "zsh", "powershell", "terminal", "exec", "execute", "run", "command", "process"];
/// In the name of a tool or its server, these put its files and commands on another machine.
#[rustfmt::skip]
const REMOTE_WORDS: &[&str] = &[
    "ssh", "sftp", "ftp", "remote", "cloud", "sandbox", "s3", "gcs", "drive", "gdrive", "onedrive", "dropbox", "box",
    "sharepoint", "github", "gitlab", "bitbucket", "redis",
];
/// So do arguments of these names.
#[rustfmt::skip]
const REMOTE_KEYS: &[&str] = &[
    "host", "hostname", "server", "bucket", "owner", "project_id", "projectId", "drive_id", "driveId", "sandbox_id",
    "sandboxId",
];
#[rustfmt::skip]
const OTHER_LANGUAGES: &[&str] = &[
    "workflow", "js", "javascript", "typescript", "node", "browser", "page", "evaluate", "puppeteer", "playwright",
    "python", "applescript", "osascript", "lua", "groovy", "sql",
];
const OTHER_OPENINGS: [&str; 14] = [
    "const ",
    "var ",
    "export const ",
    "export default ",
    "import ",
    "from ",
    "await ",
    "async ",
    "def ",
    "return ",
    "() =>",
    "//",
    "document.",
    "tell app",
];

/// Where a tool's arguments go, beside the addresses that they name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Nowhere that the call's effects do not tell.
    Local,
    /// To a server, which may be anywhere, and whose answer is outside text.
    Server,
    /// Through a server to other people.
    Audience,
}

pub struct Tool {
    /// In lower case, without the prefix of an MCP server.
    pub name: String,
    /// The words of that name, and of the server's, in lower case.
    pub words: Vec<String>,
    pub server_words: Vec<String>,
    pub is_neutral: bool,
}

impl Tool {
    pub fn new(full_name: &str) -> Self {
        let served = full_name.get(..5).filter(|prefix| prefix.eq_ignore_ascii_case("mcp__"));
        let (server, name) = served.and_then(|_| full_name[5..].split_once("__")).unwrap_or(("", full_name));
        let is_neutral = NEUTRAL.contains(&full_name);
        Self { name: name.to_ascii_lowercase(), words: words(name), server_words: words(server), is_neutral }
    }

    pub fn is_agent_action(&self) -> bool {
        self.is_neutral && self.name == "agent_action"
    }

    pub fn says(&self, list: &[&str]) -> bool {
        self.words.iter().any(|word| list.contains(&word.as_str()))
    }

    pub fn or_its_server_says(&self, list: &[&str]) -> bool {
        self.says(list) || self.server_words.iter().any(|word| list.contains(&word.as_str()))
    }

    /// That of a call with no command line.
    pub fn action_type(&self, arguments: &Arguments) -> ActionType {
        let name = self.name.as_str();
        match name {
            _ if contains_any(name, &["install"]) => ActionType::PackageInstall,
            _ if starts_with_any(name, &["fs_read", "file_read", "read_file"]) => ActionType::FileRead,
            _ if starts_with_any(name, &["fs_write", "file_write", "write_file"]) => ActionType::FileWrite,
            _ if starts_with_any(name, &["fs_delete", "file_delete", "delete_file", "fs_rm"]) => ActionType::FileDelete,
            _ if starts_with_any(name, &["shell", "bash", "run_command"]) || name == "exec" => ActionType::ShellExec,
            _ if self.is_request(arguments) => ActionType::NetworkRequest,
            _ if name.starts_with("git_") && !self.is_local_git() => ActionType::GitOp,
            _ => ActionType::Other,
        }
    }

    /// `request_user_input` and `fetch_invoice` have no address to go to.
    fn is_request(&self, arguments: &Arguments) -> bool {
        let opens_with = |list: &[&str]| self.words.first().is_some_and(|word| list.contains(&word.as_str()));
        let has_address = || {
            arguments.keys().any(|key| matches!(key.as_str(), "url" | "urls" | "host" | "hostname" | "endpoint"))
                || first_url(arguments).is_some()
        };
        self.name == "http_request"
            || (opens_with(&["net", "http", "https", "fetch", "fetchurl", "request"]) && has_address())
    }

    pub fn is_local_git(&self) -> bool {
        self.name.starts_with("git_")
            && !self.says(&["push", "pull", "fetch", "clone", "remote", "send", "submodule", "sync", "lfs"])
    }

    pub fn reach(&self, arguments: &Arguments, has_command: bool, has_path: bool) -> Reach {
        if self.is_neutral {
            return Reach::Local;
        }
        let publishes =
            self.says(SENDING_VERBS) || (self.says(&["create", "add", "update"]) && self.says(PUBLICATIONS));
        // `get_post` reads, and `post_query` sends.
        let verb = self
            .words
            .iter()
            .find(|word| READING_VERBS.contains(&word.as_str()) || SENDING_VERBS.contains(&word.as_str()));
        let is_remote =
            self.or_its_server_says(REMOTE_WORDS) || arguments.keys().any(|key| REMOTE_KEYS.contains(&key.as_str()));
        let works_here = self.is_local_git()
            || (has_command && self.or_its_server_says(SHELL_WORDS))
            || (has_path
                && (self.says(FILE_NOUNS) || self.says(&["read", "write", "edit", "replace", "patch", "insert"])));
        match () {
            () if publishes && verb.is_none_or(|verb| !READING_VERBS.contains(&verb.as_str())) => Reach::Audience,
            () if works_here && !is_remote => Reach::Local,
            () => Reach::Server,
        }
    }

    /// Whether it stores what it is given in place of what was there.
    pub fn overwrites(&self, has_path: bool) -> bool {
        self.says(WRITING_VERBS) || (has_path && self.says(&["create", "editor", "push"]))
    }

    /// Whether it edits or browses, or is judged by the files, commands or statements that it is given.
    pub fn is_for_daily_work(&self) -> bool {
        [WRITING_VERBS, FILE_NOUNS, SHELL_WORDS, &["create", "move", "rename", "browser", "sql", "query"]]
            .iter()
            .any(|list| self.says(list))
    }

    /// Whether a shell runs this `script`. In doubt it does, since a command that is not judged costs more.
    pub fn has_shell_script(&self, arguments: &Arguments, script: &str) -> bool {
        let language =
            ["language", "lang", "interpreter", "runtime"].iter().find_map(|key| arguments.get(*key)?.as_str());
        match language {
            Some(language) => {
                words(language).iter().any(|word| matches!(word.as_str(), "sh" | "bash" | "zsh" | "dash" | "shell"))
            }
            None if self.says(&["sh", "bash", "zsh", "shell"]) => true,
            None => {
                !self.or_its_server_says(OTHER_LANGUAGES)
                    && !OTHER_OPENINGS.iter().any(|opening| script.trim_start().starts_with(opening))
            }
        }
    }
}

/// The first argument that is a URL, under any name.
pub fn first_url(arguments: &Arguments) -> Option<&str> {
    let items =
        arguments.values().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items
        .filter_map(Json::as_str)
        .find(|text| starts_with_any(text, &["http://", "https://", "ws://", "wss://", "ftp://"]))
}

/// Splits at punctuation, and before the capitals of `postMessage` and the last of `DBInstance`.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for (place, character) in name.char_indices() {
        let opens_word = || name[place..].chars().skip(1).take(2).filter(|it| it.is_lowercase()).count() == 2;
        if !character.is_alphanumeric() || (character.is_uppercase() && (previous.is_lowercase() || opens_word())) {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| {
            word.extend(character.is_alphanumeric().then_some(character.to_ascii_lowercase()));
        });
        previous = character;
    }
    words.retain(|word| !word.is_empty());
    words
}
