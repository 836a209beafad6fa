//! A throw-away home and repository, and the real binary run in them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fmt, fs};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const NOW: &str = "2026-06-09T00:00:00Z";

/// Runs a program on a terminal of its own, and types a line at each prompt.
const TYPIST: &str = r#"
import os, pty, sys, time
pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])
while True:
    try:
        shown = os.read(terminal, 4096)
    except OSError:
        break
    sys.stdout.buffer.write(shown)
    if shown.endswith((b"]: ", b"call: ", b"password: ", b"again: ")):
        time.sleep(0.1)
        os.write(terminal, sys.stdin.readline().encode() or b"\x04")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
"#;

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn vector_path(name: &str) -> PathBuf {
    project_file("tests/vectors").join(name)
}

pub fn vectors(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(vector_path(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn test_key() -> Vec<u8> {
    hex::decode(fs::read_to_string(vector_path("baseline/key.hex")).unwrap().trim()).unwrap()
}

/// The subcommands that a `--help` lists, under any heading.
pub fn listed_commands(help: &str) -> impl Iterator<Item = &str> {
    let lists = help.split("\n\n").filter(|part| part.lines().next().is_some_and(|it| it.ends_with("ommands:")));
    let names = lists.flat_map(str::lines).filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

/// Panics unless `document` meets a schema in `schemas/`.
pub fn assert_meets_schema(schema: &str, document: &Value) {
    if let Err(error) = check_schema(schema, document) {
        panic!("{document} does not meet {schema}: {error}");
    }
}

pub fn check_schema(schema: &str, document: &Value) -> Result<(), String> {
    let mut schemas = boon::Schemas::new();
    let path = project_file("schemas").join(schema);
    let index = boon::Compiler::new().compile(path.to_str().unwrap(), &mut schemas).unwrap();
    schemas.validate(document, index).map_err(|error| error.to_string())
}

pub struct TestRepo {
    folder: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
}

impl TestRepo {
    /// An empty repository, whose user has the vectors' key.
    pub fn new() -> Self {
        let repo = Self::without_key();
        write(&repo.key_path(), test_key());
        repo
    }

    pub fn without_key() -> Self {
        // Not in the system's temporary folder, which the rules treat as scratch space.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let base = folder.path().canonicalize().unwrap();
        let repo = Self { home: base.join("home"), root: base.join("repo"), folder };
        fs::create_dir(&repo.home).unwrap();
        fs::create_dir_all(repo.root.join(".git")).unwrap();
        repo
    }

    pub fn key_path(&self) -> PathBuf {
        self.home.join(".config/doberman/fingerprint.key")
    }

    pub fn db_path(&self) -> PathBuf {
        self.root.join(".doberman/doberman.db")
    }

    /// Writes a file in the repository, and its folders.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(&self.root.join(name), content);
    }

    /// Any program, in the repository and with nothing of this machine's user.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap());
        // After a commit, git would go on in the background, with a lock file that comes and goes.
        if command.get_program() == "git" {
            command.args(["-c", "maintenance.auto=false"]);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // With no controlling terminal, the gate reads its secret from stdin.
        #[cfg(unix)]
        // SAFETY: `setsid` is one system call, and allocates nothing.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(rustix::process::setsid().map(drop)?))
        };
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_doberman"));
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.run_with(args, "")
    }

    pub fn run_with(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        let sessions = || fs::metadata(self.home.join(".config/doberman/sessions")).and_then(|it| it.modified()).ok();
        let (before, output) = (sessions(), Output::of(&mut self.command(args), stdin));
        // If a session has begun, what the test writes next must be newer.
        if sessions() != before {
            await_tick();
        }
        output
    }

    pub fn at_terminal(&self, args: &[&str], typed: &str) -> Output {
        Output::of(self.program("python3").args(["-c", TYPIST, env!("CARGO_BIN_EXE_doberman")]).args(args), typed)
    }

    pub fn log_rows(&self) -> Vec<Value> {
        let lines = self.run(&["log", "--jsonl", "--all"]).ok().stdout;
        lines.lines().rev().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn observations(&self) -> i64 {
        self.rows("SELECT coalesce(sum(count), 0) FROM baseline_counts WHERE feature_key = '__total__'")[0][0]
            .as_i64()
            .unwrap()
    }

    /// Seeds `traces` at [`NOW`].
    pub fn seed(&self, traces: impl AsRef<[u8]>) -> Output {
        self.write("traces.jsonl", traces);
        self.run(&["memory", "seed", "--from", "traces.jsonl", "--now", NOW])
    }

    pub fn db(&self) -> Connection {
        Connection::open(self.db_path()).unwrap()
    }

    /// The rows of a query on the store, as JSON arrays.
    pub fn rows(&self, query: &str) -> Vec<Value> {
        rows(&self.db(), query)
    }

    /// Every table of the store, with its rows sorted.
    pub fn tables(&self) -> BTreeMap<String, Vec<Value>> {
        let names = self.rows("SELECT name FROM sqlite_schema WHERE type = 'table'");
        let table = |name: &Value| {
            let name = name[0].as_str().unwrap();
            let mut rows = self.rows(&format!("SELECT * FROM {name}"));
            rows.sort_by_cached_key(Value::to_string);
            (name.to_owned(), rows)
        };
        names.iter().map(table).collect()
    }

    /// Every file of the home and the repository, and an empty entry per folder.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.folder.path()).into_iter().map(|entry| entry.unwrap().into_path());
        entries.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
    }
}

pub fn rows(db: &Connection, query: &str) -> Vec<Value> {
    let mut statement = db.prepare(query).unwrap();
    let width = statement.column_count();
    let cell = |cell: ValueRef| match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => json!(number),
        ValueRef::Real(number) => json!(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => json!(String::from_utf8_lossy(bytes)),
    };
    let rows = statement.query_map([], |row| Ok((0..width).map(|column| cell(row.get_ref_unwrap(column))).collect()));
    rows.unwrap().map(Result::unwrap).collect()
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Files are dated by a coarse clock. Those that are written after this are newer than all before it.
fn await_tick() {
    let now = || tempfile::tempfile_in(env!("CARGO_TARGET_TMPDIR")).unwrap().metadata().unwrap().modified().unwrap();
    let start = now();
    while now() == start {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[derive(Debug, PartialEq)]
pub struct Output {
    /// -1 if a signal ended the process.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let mut child = command.spawn().unwrap();
        let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
        std::thread::scope(|scope| {
            // A command may end without reading its input.
            scope.spawn(move || pipe.write_all(stdin).ok());
            Self::wait(child)
        })
    }

    pub fn wait(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self}");
        self
    }

    /// Asserts an exit code of 1, with `cause` on stderr.
    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert!(self.code == 1 && self.stderr.contains(cause), "expected a failure with {cause:?}, not\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{self}"))
    }
}

/// For snapshots. An entity's prefix depends on the folder, so it is masked.
impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "exit: {}", self.code)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                let mut pieces = text.split("hmac:");
                write!(formatter, "{name}:\n{}", pieces.next().unwrap())?;
                for piece in pieces {
                    write!(formatter, "hmac:ID{}", piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit()))?;
                }
            }
        }
        Ok(())
    }
}

/// Something that `scripts/test` installs or builds first. Outside CI, a test that lacks it is skipped.
pub fn peer(name: &str) -> Option<PathBuf> {
    let path = project_file(name);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{name} is missing: run scripts/test");
        skip(&format!("{name} is missing; scripts/test makes it"));
        return None;
    }
    Some(path)
}

/// Says so past the test harness, which hides what a passing test prints.
pub fn skip(why: &str) {
    let line = format!("skipped {}: {why}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
