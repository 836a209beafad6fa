//! A shell that is started with a line, a script or its input.

use super::{Args, Run};
use crate::analysis::posix::{File, Interpreter, Options};
use crate::model::effects::{Access, Cause};
use crate::model::script::Part;
use crate::model::value::{Flow, Value};

pub const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "mksh", "yash", "rbash", "posh", "nu", "xonsh",
    "elvish", "osh", "hush", "pdksh",
];

/// Whether its scripts have the grammar that the parser knows.
pub fn is_posix_shell(name: &str) -> bool {
    matches!(name, "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh")
}

pub fn start_shell(shell: &mut Interpreter, run: &Run) -> Value {
    let unset =
        |arg: &Value| arg.text.strip_prefix('+').map_or_else(|| arg.clone(), |name| arg.with(format!("-{name}")));
    let words: Vec<Value> = run.args.iter().map(unset).collect();
    let (args, mut rest) = Args::leading(&words, &["-o", "-O", "--rcfile", "--init-file", "--command"]);
    if args.has(&["-c"]) && rest.first().is_some_and(|word| word.text == "-") {
        rest = &rest[1..];
    }
    let only_checks = args.has(&["-n"]) && !args.has(&["-i"]) && !run.args.iter().any(|arg| arg.text.starts_with('+'));
    if only_checks || args.has(&["--version", "--help"]) {
        return run.output();
    }
    let options =
        Options { traces: args.has(&["-x"]), exits_on_error: args.has(&["-e"]), exits_on_unset: args.has(&["-u"]) };
    let start_up = shell.assigned("BASH_ENV").or_else(|| shell.assigned("ENV"));
    for path in args.values(&["--rcfile", "--init-file"]).chain(start_up.iter().flat_map(|paths| paths.iter())) {
        let content = shell.content(path).unwrap_or_default();
        script(shell, &content, &[], run.input);
    }
    if let Some(line) = args.value(&["--command"]).or_else(|| rest.split_off_first().filter(|_| args.has(&["-c"]))) {
        return shell.isolated(|shell| {
            *shell.options() = options;
            rest.iter().take(1).for_each(|name| shell.set("0", vec![name.clone()]));
            shell.set("@", rest.iter().skip(1).cloned().collect());
            shell.source(line, run.input)
        });
    }
    match Args::leading(&words, &["-o", "-O", "--rcfile", "--init-file"]).1 {
        [path, rest @ ..] if !args.has(&["-s"]) && !shell.names_input(path) => {
            let content = shell.content(path);
            let mut output = match &content {
                Some(content) => script(shell, content, rest, run.input),
                None => unseen_script(shell, path, rest),
            };
            let is_on_disk = is_posix_shell(run.name) && content.is_none_or(|content| !content.is_known());
            if let Some(file) = is_on_disk.then(|| shell.script_file(path, Part::Run)).flatten() {
                output.flow |= shell.process(rest, |shell| {
                    *shell.options() = options;
                    shell.set("0", vec![path.clone()]);
                    shell.source_file(&file, path, run.input)
                });
            }
            output
        }
        rest => from_input(shell, run.input, rest),
    }
}

/// Notes what running a script that is already on the machine does, whatever it holds.
pub fn unseen_script(shell: &mut Interpreter, path: &Value, args: &[Value]) -> Value {
    shell.effects.starts.note_foreign();
    let flow = shell.touch(Access::Mention, path) | path.flow;
    let is_remote = flow.has(Flow::NETWORK) || shell.may_be_download(path);
    shell.loses_track_if(is_remote, Cause::Downloaded);
    Value::unknown(flow.without(Flow::SECRET) | super::mention(shell, args))
}

pub fn from_input(shell: &mut Interpreter, input: &Value, args: &[Value]) -> Value {
    let input = shell.standard_input(input);
    let files = shell.piped_scripts(&input);
    let follow = |file: &File| {
        shell.process(args, |shell| shell.source_file(file, &file.path.as_str().into(), &Value::default()))
    };
    let flow: Flow = files.iter().map(follow).collect();
    if input.is_local_script() {
        return Value::unknown(input.flow | flow);
    }
    shell.loses_track_if(input.is_terminal(), Cause::Console);
    shell.effects.has_open_shell |= input.text.is_empty() || !input.is_known();
    shell.isolated(|shell| {
        shell.set("@", args.to_vec());
        shell.source(&input, &Value::default())
    })
}

/// Runs a script whose content the call itself supplied. A copy of a local script is as good as the script.
pub fn script(shell: &mut Interpreter, content: &Value, args: &[Value], input: &Value) -> Value {
    if content.flow == Flow::FILE && !content.is_known() {
        return content.clone();
    }
    shell.isolated(|shell| {
        shell.set("@", args.to_vec());
        shell.source(content, input)
    })
}
