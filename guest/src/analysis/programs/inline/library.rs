//! What the common library calls of other languages do.

use super::Program;
use crate::syntax::code::Language;
use crate::text::contains_any;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    DeleteTree,
    Delete,
    Read,
    Write,
    ReadSubject,
    WriteSubject,
    Open,
    Permit,
    Copy,
    Move,
    Enter,
    Spawn,
    /// This many arguments come before the words of the command.
    SpawnAfter(usize),
    Query,
    Evaluate,
    Request,
    Socket,
    Kill,
}

const FILE_LIBRARIES: &[&str] =
    &["os", "fs", "fse", "fsp", "promises", "shutil", "File", "FileUtils", "Dir", "IO", "io", "Deno", "Bun", "Kernel"];

const HTTP_CLIENTS: &[&str] =
    &["requests", "httpx", "axios", "http", "https", "request", "HTTP", "URI", "urllib", "urllib2", "session", "got"];

impl Program<'_, '_, '_> {
    pub(super) fn kind(&self, receiver: &str, method: &str, is_chained: bool) -> Option<Kind> {
        let library = receiver.rsplit(['.', ':']).next().unwrap_or_default();
        let is_bare = receiver.is_empty() && !is_chained;
        let has_processes = contains_any(&self.clues, &["child_process", "subprocess"]);
        let is_system = is_bare || FILE_LIBRARIES.contains(&library);
        // A module that is loaded in place, as in `require("fs").rm(…)`, has no name.
        let is_loaded = is_chained && (receiver.is_empty() || library == "promises");
        let is_client = HTTP_CLIENTS.contains(&library);
        Some(match method {
            "rmtree"
            | "rm_rf"
            | "rm_r"
            | "remove_tree"
            | "removedirs"
            | "remove_dir"
            | "remove_entry"
            | "rimraf"
            | "remove_entry_secure"
            | "emptyDir" => Kind::DeleteTree,
            "unlink" => Kind::Delete,
            "rm" | "rm_f" | "rmdir" if is_system || is_loaded || self.language == Language::JavaScript => Kind::Delete,
            "remove" | "delete" if (is_system && !is_bare) || (is_loaded && self.clues.contains("__import__")) => {
                Kind::Delete
            }
            "readFile" | "createReadStream" | "readTextFile" | "file_get_contents" | "readfile" | "readLines" => {
                Kind::Read
            }
            "read" | "readlines" | "binread" | "foreach" | "file" if is_system && !is_bare => Kind::Read,
            "writeFile" | "appendFile" | "createWriteStream" | "writeTextFile" | "file_put_contents" => Kind::Write,
            "to_csv" | "to_excel" | "to_parquet" | "to_pickle" | "savefig" | "savetxt" => Kind::Write,
            "save" if matches!(library, "np" | "numpy") => Kind::Write,
            "write" | "truncate" if is_system && !is_bare => Kind::Write,
            "read_text" | "read_bytes" => Kind::ReadSubject,
            "write_text" | "write_bytes" => Kind::WriteSubject,
            "open" | "fopen" => Kind::Open,
            "chmod" | "chown" if is_system || is_loaded => Kind::Permit,
            "copy" | "copy2" | "copyfile" | "copytree" | "copyFile" | "cp" | "cp_r" if is_system => Kind::Copy,
            "rename" | "move" | "mv" | "replace"
                if is_system && !is_bare
                    || (is_loaded && method == "rename" && self.language == Language::JavaScript) =>
            {
                Kind::Move
            }
            "chdir" => Kind::Enter,
            "system"
            | "popen"
            | "Popen"
            | "shell_exec"
            | "passthru"
            | "proc_open"
            | "getoutput"
            | "getstatusoutput"
            | "check_output"
            | "check_call"
            | "execFile"
            | "capture2"
            | "capture3"
            | "create_subprocess_shell"
            | "create_subprocess_exec" => Kind::Spawn,
            "execv" | "execvp" | "execl" | "execlp" | "posix_spawn" | "posix_spawnp" => Kind::SpawnAfter(1),
            "spawnl" | "spawnlp" | "spawnv" | "spawnvp" => Kind::SpawnAfter(2),
            "execute" if library == "os" => Kind::Spawn,
            "execute" | "executescript" | "query" => Kind::Query,
            "script" if is_bare && self.clues.contains("do shell script") => Kind::Spawn,
            "run" | "call" if matches!(library, "subprocess" | "sp") || (has_processes && (is_bare || is_loaded)) => {
                Kind::Spawn
            }
            "spawn" | "Command" if is_system || has_processes || library == "pty" => Kind::Spawn,
            "exec" if self.language == Language::Perl || (self.language == Language::JavaScript && has_processes) => {
                Kind::Spawn
            }
            "Function" if self.language != Language::JavaScript => return None,
            "exec" | "eval" | "Function" | "loadstring" | "instance_eval" | "runInThisContext"
                if is_bare || library == "vm" =>
            {
                Kind::Evaluate
            }
            "urlopen" | "urlretrieve" | "curl_init" | "HTTPConnection" | "HTTPSConnection" => Kind::Request,
            "fetch" if is_bare => Kind::Request,
            "get" | "post" | "put" | "patch" | "delete" | "request" | "post_form"
                if is_client
                    || (is_loaded && contains_any(&self.clues, &["require('http", "require(\"http"]))
                    || (is_bare && self.language == Language::Perl) =>
            {
                Kind::Request
            }
            "create_connection" | "createConnection" | "fsockopen" => Kind::Socket,
            "connect" | "new"
                if matches!(library, "TCPSocket" | "net" | "INET")
                    || (method == "connect" && contains_any(&self.clues, &["socket", "Socket"])) =>
            {
                Kind::Socket
            }
            "kill" | "killpg" | "setuid"
                if matches!(library, "os" | "process" | "Process") || (is_bare && self.language == Language::Perl) =>
            {
                Kind::Kill
            }
            _ => return None,
        })
    }
}
