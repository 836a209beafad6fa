//! What programs do with their arguments, where that takes code. The others have a table in `data/programs`.

mod agents;
mod args;
mod builtins;
mod consoles;
mod containers;
mod discards;
mod doberman;
mod editors;
mod files;
mod filters;
mod find;
mod foreign;
mod forges;
mod git;
mod http;
mod inline;
mod interpreters;
mod machine;
mod outputs;
mod packages;
mod printers;
mod runners;
mod shells;
mod side_runs;
mod statements;
mod storage;
mod tabled;
mod terminals;
mod tools;
mod transfers;
mod windows;
mod wrappers;
mod xargs;

use args::Args;
use foreign::{mention, unknown};
pub use side_runs::assigned;
pub use tools::follow as follow_tool;
pub use transfers::ssh_command;
pub use windows::is_meant_for_windows;

use crate::analysis::call::Withholding;
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause, Command};
use crate::model::files::{Zone, fold, kinds, name};
use crate::model::value::{Flow, HOLE, Value};

/// Notes the effects of a run and returns its output, or None if the program is of another family.
type Family = fn(&mut Interpreter, &Run) -> Option<Value>;

const FAMILIES: &[Family] = &[
    builtins::run,
    git::run,
    filters::run,
    files::run,
    find::run,
    tabled::run,
    interpreters::run,
    transfers::run,
    agents::run,
    machine::run,
    windows::run,
    doberman::run,
];

/// One start of a program.
#[derive(Clone, Copy)]
struct Run<'a> {
    /// In lower case, without its folder, version or `.exe`.
    name: &'a str,
    args: &'a [Value],
    input: &'a Value,
}

impl<'a> Run<'a> {
    fn parse(&self, valued: &[&str]) -> Args<'a> {
        Args::parse(self.args, valued)
    }

    fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name)
    }

    fn has_arg(&self, words: &[&str]) -> bool {
        self.args.iter().any(|arg| words.contains(&arg.text.as_str()))
    }

    /// The sources of all that the program is given.
    fn flow(&self) -> Flow {
        Flow::of(self.args) | self.input.flow
    }

    /// Notes that the program talks to a service that it is set up for, and hands it `files`.
    fn contact(&self, shell: &mut Interpreter, files: Flow) {
        let ships = self.is(&["push", "send-pack"])
            || self.has_arg(&["push", "deploy", "publish", "upload", "submit", "up", "cp", "apply"]);
        let is_written_out = self.args.iter().chain([self.input]).all(Value::is_known);
        shell.effects.contact(self.name, self.flow() | files, ships || !is_written_out);
    }

    /// Notes that it only downloads from such a service.
    fn download(&self, shell: &mut Interpreter) {
        shell.effects.contact(self.name, self.flow(), false);
    }

    /// Unknown output. A program that is handed a credential seldom prints it.
    fn output(&self) -> Value {
        Value::unknown(self.flow().without(Flow::TOKEN | Flow::SET_UP))
    }
}

pub fn run(shell: &mut Interpreter, words: &[Value], input: &Value) -> Value {
    let Some((program, args)) = words.split_first() else {
        return Value::default();
    };
    let name = program_name(&program.text);
    let run = Run { name: &name, args, input };
    shell.unless_muted(words, |shell| {
        let mut output =
            shell.running(&name, |shell| shell.starting(program, args, |shell| start(shell, words, program, run)));
        output.flow |= runners::follow(shell, program, &run);
        output
    })
}

fn start(shell: &mut Interpreter, words: &[Value], program: &Value, run: Run) -> Value {
    let Run { name, args, input } = run;
    if shell.effects.runs.is_some() {
        shell.effects.commands.push(Command { program: name.to_owned(), args: args.to_vec() });
    }
    let is_open = program.is_pattern && name != "[" && crate::text::glob::has_wildcard(name);
    if name.contains(HOLE) || (is_open && !is_project_pattern(shell, program)) {
        shell.loses_track(if program.flow.has(Flow::NETWORK) { Cause::Downloaded } else { Cause::Computed });
        return unknown(shell, &run);
    }
    if let Some(output) = run_written(shell, program, &run) {
        return output;
    }
    shell.loses_track_if(input.is_terminal() && consoles::opens_console(&run), Cause::Console);
    if let Some(output) = wrappers::run(shell, &run) {
        return output;
    }
    if let Some(runs) = &mut shell.effects.runs {
        runs.push(words.iter().map(|word| word.text.clone()).collect());
    }
    if matches!(args, [only] if matches!(only.text.as_str(), "--help" | "--version")) {
        return run.output();
    }
    side_runs::note(shell, &run);
    // Inside the state folder, a program needs no path to reach the state.
    if crate::text::holds(shell.folder().as_bytes(), b"doberman")
        && !run.is(&["cd", "pushd", "popd", "pwd", "ls", "echo"])
        && kinds::is_guard_state(shell.effects.site, &fold(shell.folder()))
    {
        shell.touch(Access::Mention, &".".into());
    }
    if run
        .args
        .iter()
        .take(3)
        .any(|verb| matches!(verb.text.as_str(), "set" | "put" | "config" | "config:set" | "env:set"))
        && !run.is(&["grep", "rg", "echo"])
    {
        run.args.iter().for_each(|arg| shell.store(&arg.text));
    }
    let had_printed = shell.outlook.has_printed;
    let mut output = FAMILIES.iter().find_map(|family| family(shell, &run)).unwrap_or_else(|| unknown(shell, &run));
    if output.flow == Flow::NONE && output.text == "\0" && prints_set_up(&run) {
        output.flow = Flow::SET_UP;
    }
    if shell.oversight.withholding != Withholding::Always {
        printers::note(shell, &run, had_printed, &mut output);
    }
    output
}

fn prints_set_up(run: &Run) -> bool {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "init", "env", "shellenv", "activate", "hook", "export", "completion", "completions", "shell-init",
        "shell-hook", "docker-env", "podman-env", "--completion", "--completion-bash",
    ];
    run.is(&["ssh-agent", "dircolors", "lesspipe", "dbus-launch", "luarocks"])
        || run.args.iter().take(4).any(|arg| VERBS.contains(&arg.text.as_str()))
}

/// Whether a pattern can only match the project's own files, which run like any of its scripts.
fn is_project_pattern(shell: &mut Interpreter, program: &Value) -> bool {
    let path = fold(&shell.absolute(program));
    program.text.contains('/')
        && matches!(shell.effects.site.zone(&path), Zone::Project(inner) if inner.contains('/'))
        && shell.content(program).is_none()
}

/// Runs a file that the same call has written, downloaded or copied.
fn run_written(shell: &mut Interpreter, program: &Value, run: &Run) -> Option<Value> {
    if !program.text.contains('/') && shell.assigned("PATH").is_none() {
        return None;
    }
    let content = shell.content(program)?;
    let first_line = content.text.lines().next().unwrap_or_default();
    let Some(interpreter) = first_line.strip_prefix("#!") else {
        // What a compiler has just built is no script.
        let is_script = content.text != HOLE.to_string() || content.flow.has(Flow::NETWORK | Flow::ENCODED);
        return is_script.then(|| shells::script(shell, &content, run.args, run.input));
    };
    let interpreter = interpreter.split_whitespace().map(Value::from);
    let words: Vec<Value> = interpreter.chain([program.clone()]).chain(run.args.iter().cloned()).collect();
    Some(shell.run(&words, run.input))
}

const GNU_TOOLS: &[&str] =
    &["rm", "cp", "mv", "dd", "sed", "awk", "find", "xargs", "tar", "timeout", "shred", "chmod", "chown", "cat", "env"];

pub fn program_name(program: &str) -> String {
    let lower = name(program).trim_start_matches('=').to_ascii_lowercase();
    let bare = [".exe", ".cmd", ".bat", ".com"].iter().find_map(|end| lower.strip_suffix(end)).unwrap_or(&lower);
    let unversioned = bare.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    match bare.strip_prefix('g') {
        // Homebrew's names for the GNU tools.
        Some(plain) if GNU_TOOLS.contains(&plain) => plain,
        _ if matches!(
            unversioned,
            "python" | "pypy" | "pip" | "ruby" | "perl" | "php" | "lua" | "node" | "bash" | "ksh" | "sqlite"
        ) =>
        {
            unversioned
        }
        _ => bare,
    }
    .to_owned()
}

/// Unknown output that has `script`'s redaction marker in it, if the script brings one in.
fn edited(flow: Flow, script: &str) -> Value {
    let mut output = Value::unknown(flow);
    if crate::detect::redact::holds_marker(script) {
        output.text.push_str(crate::detect::redact::REDACTED);
    }
    output
}

/// `text` as one word of a shell.
pub fn quote(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:@%+,".contains(&byte));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
