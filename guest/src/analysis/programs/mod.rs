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
mod forges;
mod git;
mod inline;
mod interpreters;
mod machine;
mod outputs;
mod packages;
mod printers;
mod runners;
mod statements;
mod storage;
mod tabled;
mod tools;
mod transfers;
mod windows;
mod wrappers;

use args::Args;
pub use tools::follow as follow_tool;
pub use transfers::ssh_command;
pub use windows::is_meant_for_windows;

use crate::analysis::call::Withholding;
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause, Command};
use crate::model::files::{Kind, PathSensitivity, Zone, fold, kinds, name};
use crate::model::value::{Flow, HOLE, Value};
use crate::text::contains_any;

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

/// Among the arguments of a program that is not known, one of these starts a command.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "rm", "git", "sh", "bash", "zsh", "dd", "mkfs", "shred", "find", "sudo", "doberman", "chmod", "chown", "kubectl",
    "helm", "terraform", "tofu", "aws", "gcloud", "az", "psql", "mysql", "docker",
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
    hidden_runs(shell, &run);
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

/// Notes the commands that an ordinary program runs on the side, and downloads that it would load.
fn hidden_runs(shell: &mut Interpreter, run: &Run) {
    let options: &[&str] = match run.name {
        "sort" => &["--compress-program"],
        "split" => &["--filter"],
        "zip" => &["-TT", "--unzip-command"],
        "man" | "bat" => &["-P", "--pager"],
        "scp" | "sftp" => &["-S"],
        "cargo" if run.args.first().is_some_and(|verb| verb.text == "watch") => &["-s", "--shell"],
        _ => &[],
    };
    if !options.is_empty() {
        for command in run.parse(options).values(options) {
            shell.subshell(command, &Value::default());
        }
    }
    let installs = run.is(&["dpkg", "rpm"]) && run.has_arg(&["-i", "--install", "-U", "-ivh", "-Uvh"]);
    if installs
        || run.is(&["java", "dotnet", "mono", "wine", "installer", "open"])
        || (run.name == "go" && run.has_arg(&["run"]))
    {
        let contents: Vec<Value> =
            run.args.iter().filter(|arg| arg.text.contains('.')).filter_map(|arg| shell.content(arg)).collect();
        shell.loses_track_if(Flow::of(&contents).has(Flow::NETWORK), Cause::Downloaded);
    }
    // These take commands, shell escapes among them, from their input.
    shell.loses_track_if(
        run.input.flow.has(Flow::NETWORK) && run.is(&["ed", "ex", "gdb", "lldb", "dc", "pdb"]),
        Cause::Downloaded,
    );
    if run.is(&["let", "test", "[", "printf", "read", "declare"]) {
        run.args
            .iter()
            .filter(|arg| arg.text.contains("[$(") && arg.text.ends_with(")]"))
            .for_each(|arg| _ = shell.expand_again(arg));
    }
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
        return is_script.then(|| wrappers::script(shell, &content, run.args, run.input));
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

/// A program of no known family passes, unless it is handed a protected file or another command.
fn unknown(shell: &mut Interpreter, run: &Run) -> Value {
    shell.effects.starts.note_foreign();
    let starts_command =
        |arg: &Value| COMMANDS.contains(&arg.text.trim_start_matches("/usr").trim_start_matches("/bin/"));
    if let Some(start) = run.args.iter().position(starts_command).filter(|start| start + 1 < run.args.len()) {
        let is_subcommand = start == 0 && run.args[0].text == "rm" && !run.args[1].text.starts_with('-');
        if !is_subcommand {
            mention(shell, &run.args[..start]);
            // It may run the command anywhere.
            shell.effects.perils.is_unsure = true;
            let output = shell.isolated(|shell| shell.run(&run.args[start..], run.input));
            // That was a guess. In `acme users rm 7`, the words are the program's own.
            if !matches!(run.args[start].text.as_str(), "git" | "sh" | "bash" | "zsh" | "sudo") {
                shell.effects.starts.current.inner_words = None;
            }
            return output;
        }
    }
    for pair in run.args.windows(2).filter(|pair| matches!(pair[0].text.as_str(), "-o" | "--out" | "--output")) {
        // The option may mean something else, so only a system file is taken for its output.
        if pair[1].text.strip_prefix('/').is_some_and(kinds::is_vital) {
            shell.touch(Access::Write, &pair[1]);
        }
    }
    if run.is(&["make", "gmake", "just"]) {
        let recipes: Vec<Value> =
            run.parse(&["-f", "--file"]).values(&["-f", "--file"]).map(|path| shell.read(path, run.input)).collect();
        shell.loses_track_if(Flow::of(&recipes).has(Flow::NETWORK), Cause::Downloaded);
    }
    outputs::guess(shell, run);
    let mut output = run.output();
    output.flow |= mention(shell, run.args);
    output
}

/// Notes the arguments that name a protected file, and returns the sources of what they hold.
fn mention(shell: &mut Interpreter, args: &[Value]) -> Flow {
    let mut flow = Flow::NONE;
    let mut previous = "";
    for arg in args {
        let (option, text) = arg.text.split_once('=').unwrap_or((previous, &arg.text));
        previous = &arg.text;
        // `@` marks a file to be read, and `::` a test inside one.
        let text = text.trim_start_matches('@');
        let text = text.split_once("::").map_or(text, |(file, _)| file);
        let is_key = crate::text::starts_with_any(text, &["id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"]);
        if !(is_key || text.contains(['.', '/'])) || text.contains("://") || text.contains(char::is_whitespace) {
            continue;
        }
        let path = arg.with(text);
        flow |= shell.content(&path).map_or(Flow::NONE, |content| content.flow);
        // Such an option tells a program to use a credential, or to leave a file out.
        let is_use = matches!(option, "ENV_FILE" | "ENVFILE" | "DOTENV" | "KUBECONFIG")
            || option.starts_with('-')
                && (matches!(option, "-i" | "-e")
                    || contains_any(
                        option,
                        &["env", "key", "cert", "config", "cred", "identity", "exclude", "ignore", "ssl", "tls"],
                    ));
        let site = shell.effects.site;
        let absolute = shell.absolute(&path);
        let folded = fold(&absolute);
        let is_secret = !is_use && kinds::secrecy(site, &folded) >= PathSensitivity::Near && {
            // `process.env` and `user.key` are more often code than files.
            is_key
                || text.starts_with(['/', '~'])
                || name(text).starts_with('.')
                || (text.contains('/') && name(text).contains('.'))
                || site.kind(&absolute) == Kind::File
        };
        let is_guarded = kinds::is_guard_state(site, &folded) || kinds::is_guard_setting(site, &folded);
        if is_secret || (is_guarded && !contains_any(option, &["exclude", "ignore"]) && name(&folded) != "doberman") {
            flow |= shell.touch(Access::Mention, &path);
        }
    }
    flow
}

/// Unknown output that has `script`'s redaction marker in it, if the script brings one in.
fn edited(flow: Flow, script: &str) -> Value {
    let mut output = Value::unknown(flow);
    if crate::detect::redact::holds_marker(script) {
        output.text.push_str(crate::detect::redact::REDACTED);
    }
    output
}

/// Follows a variable whose value other programs will run.
pub fn assigned(shell: &mut Interpreter, name: &str, value: &Value) {
    #[rustfmt::skip]
    const COMMANDS: &[&str] = &[
        "PROMPT_COMMAND", "GIT_SSH_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_EXTERNAL_DIFF",
        "EDITOR", "VISUAL", "PAGER", "MANPAGER",
    ];
    if COMMANDS.contains(&name) && value.is_known() {
        shell.subshell(value, &Value::default());
    } else if matches!(name, "PS0" | "PS1" | "PS2" | "PS4") || value.text.contains("[$(") && value.text.ends_with(")]")
    {
        // A prompt is expanded when it is shown, and a subscript wherever arithmetic meets it.
        shell.expand_again(value);
    } else if matches!(name, "LD_PRELOAD" | "DYLD_INSERT_LIBRARIES") {
        let is_remote = shell.content(value).is_some_and(|library| library.flow.has(Flow::NETWORK));
        shell.loses_track_if(is_remote, Cause::Downloaded);
    }
    shell.loses_track_if(matches!(name, "BASH_CMDS" | "BASH_ALIASES"), Cause::Computed);
}

/// `text` as one word of a shell.
pub fn quote(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:@%+,".contains(&byte));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
