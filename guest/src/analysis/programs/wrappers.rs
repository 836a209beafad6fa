//! Programs that run another command, which is then judged as itself.

use super::{Args, Run, builtins, quote, runners, statements};
use crate::analysis::posix::{File, Interpreter, Options};
use crate::knowledge::vocabulary;
use crate::model::effects::{Access, Cause};
use crate::model::script::Part;
use crate::model::value::{Flow, Value};

pub const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "mksh", "yash", "rbash", "posh", "nu", "xonsh",
    "elvish", "osh", "hush", "pdksh",
];

/// Names, the options that take a value, and how many operands come before the command.
#[rustfmt::skip]
const WRAPPERS: &[(&[&str], &[&str], usize)] = &[
    (&["sudo", "doas", "pkexec", "run0", "gsudo"],
        &["-u", "-g", "-C", "-D", "-h", "-p", "-R", "-r", "-T", "-t", "-U", "--user", "--group", "--chdir", "--host",
        "--prompt", "--chroot"], 0),
    (&["env"], &["-u", "-C", "-S", "-P", "-a", "--unset", "--chdir", "--split-string", "--argv0"], 0),
    (&["command", "builtin", "nohup", "setsid", "busybox", "toybox", "coreutils", "noglob", "nocorrect", "unbuffer",
        "chronic", "fakeroot", "eatmydata", "catchsegv", "torsocks", "proxychains", "proxychains4", "cross-env",
        "setpriv", "prlimit", "valgrind", "winpty", "ifne", "lvm", "shx", "cross-env-shell"], &[], 0),
    (&["exec"], &["-a"], 0),
    (&["nyc", "c8", "env-cmd"], &["-r", "-x", "-n", "-f", "-e", "--reporter", "--exclude", "--include", "--require",
        "--file", "--lines"], 0),
    (&["nice", "ionice"], &["-n", "-c", "-p", "--adjustment", "--class", "--classdata"], 0),
    (&["time"], &["-f", "-o", "--format", "--output"], 0),
    (&["timeout"], &["-s", "-k", "--signal", "--kill-after"], 1),
    (&["stdbuf"], &["-i", "-o", "-e", "--input", "--output", "--error"], 0),
    (&["strace", "ltrace", "dtruss"], &["-o", "-e", "-p", "-s", "-u", "-E", "-P", "-a", "-I"], 0),
    (&["chroot"], &["--userspec", "--groups"], 1),
    (&["taskset", "chrt", "faketime", "gosu", "su-exec", "setarch"], &[], 1),
    (&["flock"], &["-w", "-E", "-c", "--timeout", "--wait", "--command"], 1),
    (&["unshare", "nsenter"], &["-t", "-S", "-G", "-R", "-w", "--target", "--root", "--wd"], 0),
    (&["caffeinate"], &["-t", "-w"], 0),
    (&["systemd-run", "systemd-inhibit", "firejail", "numactl", "cpulimit"],
        &["-p", "-u", "-E", "-l", "--unit", "--property", "--uid"], 0),
    (&["sandbox-exec", "sshpass", "xvfb-run", "dotenv", "arch"], &["-f", "-p", "-n", "-s", "-e", "-c", "-v"], 0),
    (&["wsl"], &["-d", "-u", "--distribution", "--user", "--cd"], 0),
    (&["watch"], &["-n", "-q", "--interval"], 0),
    (&["entr", "watchexec", "nodemon"], &["-e", "-w", "-x", "--exts", "--watch", "--exec"], 0),
];

/// Whether its scripts have the grammar that the parser knows.
pub fn is_posix_shell(name: &str) -> bool {
    matches!(name, "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh")
}

#[rustfmt::skip]
const RUNNER_OPTIONS_WITH_VALUE: &[&str] = &[
    "-w", "-r", "-n", "-m", "-M", "-p", "-s", "-c", "--warmup", "--runs", "--prepare", "--setup", "--cleanup",
    "--export-json", "--names",
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    // Their tables know these commands.
    if run.is(&["tmux", "wsl"]) && run.has_arg(&["kill-server", "--unregister"]) {
        return None;
    }
    if let Some(&(_, valued, skipped)) = WRAPPERS.iter().find(|(names, ..)| run.is(names)) {
        let wrap = |shell: &mut Interpreter| wrap(shell, run, valued, skipped);
        return Some(if run.is(&["command", "builtin"]) { wrap(shell) } else { shell.isolated(wrap) });
    }
    Some(match run.name {
        _ if run.is(SHELLS) => start_shell(shell, run),
        "xargs" | "parallel" => shell.isolated(|shell| xargs(shell, run)),
        "su" | "runuser" | "sg" | "script" | "nix-shell" => {
            let (args, rest) = Args::leading(run.args, &["-u", "-s", "-g", "-G", "--user", "--shell"]);
            let lines = run.parse(&["-c", "-u", "-s", "-g", "-G", "-T", "-p", "--command", "--run"]);
            // What follows `--` goes to the user's shell.
            let passed_on = lines.from(0).skip_while(|word| word.text != "-c").nth(1).filter(|_| run.name == "su");
            match (lines.value(&["-c", "--command", "--session-command", "--run"]).or(passed_on), rest) {
                (Some(line), _) => shell.subshell(line, run.input),
                (None, command) if args.has(&["-u", "--user"]) => shell.run(command, run.input),
                (None, [_, command @ ..]) if run.name == "script" && !command.is_empty() => {
                    shell.run(command, run.input)
                }
                (None, [_, line]) if run.name == "sg" => shell.subshell(line, run.input),
                _ if args.has(&["--help", "--version"]) => run.output(),
                _ => from_input(shell, run.input, &[]),
            }
        }
        "at" | "batch" => from_input(shell, run.input, &[]),
        "hyperfine" | "concurrently" | "conc" => {
            let args = run.parse(RUNNER_OPTIONS_WITH_VALUE);
            let lines = args.from(0).chain(args.values(&["--prepare", "--setup", "--cleanup"]));
            Value::join(
                &lines.map(|line| shell.subshell(&runners::spelled_out(line), run.input)).collect::<Vec<_>>(),
                "",
            )
        }
        "tmux" | "screen" | "zellij" => terminal(shell, run),
        "expect" => {
            let args = run.parse(&["-c", "-f"]);
            let file = args.value(&["-f"]).or(args.operands.first().copied()).and_then(|path| shell.content(path));
            let script = Value::join(args.values(&["-c"]).chain(&file).chain([run.input]), "\n");
            for line in script.text.split(['\n', ';']) {
                if let Some(("spawn" | "exec" | "system" | "send", command)) = line.trim().split_once(' ') {
                    let command = command.trim_start_matches("-- ").trim_matches('"').trim_end_matches("\\r");
                    shell.subshell(&script.with(command), &Value::default());
                }
            }
            run.output()
        }
        _ => return None,
    })
}

fn wrap(shell: &mut Interpreter, run: &Run, valued: &[&str], skipped: usize) -> Value {
    let (args, rest) = Args::leading(run.args, valued);
    let mut command = rest.get(skipped..).unwrap_or_default();
    if run.name == "command" && args.has(&["-v", "-V"]) {
        return command.first().map(builtins::located).unwrap_or_default().into();
    }
    let moves: &[&str] = match run.name {
        "env" => &["-C", "--chdir"],
        "sudo" => &["-D", "--chdir"],
        _ => &["--cd", "--wd"],
    };
    args.values(moves).for_each(|folder| shell.change_folder(folder));
    // A script that loads the tests' settings works on the tests' database.
    if shell.is_in_script()
        && run.is(&["dotenv", "env-cmd"])
        && statements::names_test(args.values(&["-e", "-f", "-c", "--file"]))
    {
        shell.set("NODE_ENV", vec!["test".into()]);
    }
    if run.is(&["time", "strace", "ltrace"]) {
        shell.touch_all(Access::Write, args.values(&["-o", "--output"]));
    }
    // bash imports such a variable as a function.
    shell.loses_track_if(command.iter().any(|word| word.text.starts_with("BASH_FUNC_")), Cause::Computed);
    while let Some((first, rest)) = command.split_first() {
        match first.text.split_once('=').filter(|(name, _)| name.bytes().all(crate::text::is_word)) {
            Some((name, text)) => {
                super::assigned(shell, name, &first.with(text));
                shell.set(name, vec![first.with(text)]);
            }
            None if matches!(first.text.as_str(), "-" | "--")
                || (run.name == "flock" && matches!(first.text.as_str(), "-c" | "--command")) => {}
            None => break,
        }
        command = rest;
    }
    let line = match run.name {
        "env" => args.value(&["-S", "--split-string"]),
        "flock" | "nodemon" => args.value(&["-c", "--command", "-x", "--exec"]),
        _ => None,
    };
    if let Some(line) = line {
        return shell.source(&Value::join([line, &quoted(command)], " "), run.input);
    }
    match command {
        [] if run.name == "env" => {
            Value::unknown(if args.has(&["-i", "--help", "--version"]) { Flow::NONE } else { Flow::ENVIRONMENT })
        }
        [] if run.is(&["sudo", "doas"]) && !args.has(&["-s", "-i", "--shell", "--login"]) => run.output(),
        [] if args.has(&["--help", "--version", "--list", "--status"]) => run.output(),
        [] if run.is(&[
            "sudo", "doas", "pkexec", "run0", "chroot", "unshare", "nsenter", "fakeroot", "firejail", "setarch", "wsl",
        ]) =>
        {
            from_input(shell, run.input, &[])
        }
        [line] if line.text.contains(' ') => shell.source(line, run.input),
        _ if run.is(&["watch", "watchexec"]) && !args.has(&["-x"]) => {
            shell.source(&Value::join(command, " "), run.input)
        }
        _ => shell.run(command, run.input),
    }
}

/// The words as a line that a shell would split into the same words.
pub fn quoted(words: &[Value]) -> Value {
    let quoted = |word: &Value| {
        if word.is_pattern && !word.text.contains(' ') { word.clone() } else { word.with(quote(&word.text)) }
    };
    Value::join(&words.iter().map(quoted).collect::<Vec<_>>(), " ")
}

fn start_shell(shell: &mut Interpreter, run: &Run) -> Value {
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

fn from_input(shell: &mut Interpreter, input: &Value, args: &[Value]) -> Value {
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

fn xargs(shell: &mut Interpreter, run: &Run) -> Value {
    // `-i` takes its placeholder only attached.
    let spelled =
        |arg: &Value| arg.text.strip_prefix("-i{").map_or_else(|| arg.clone(), |rest| arg.with(format!("-I{{{rest}")));
    let first_word = run.args.iter().position(|arg| !arg.text.starts_with('-')).unwrap_or(run.args.len());
    let words: Vec<Value> =
        run.args[..first_word].iter().map(spelled).chain(run.args[first_word..].iter().cloned()).collect();
    let (args, command) = Args::leading(&words, vocabulary::XARGS_OPTIONS_WITH_VALUE);
    let is_mark = |word: &Value| word.text.starts_with(":::");
    let (command, given) = command.split_at(command.iter().position(is_mark).unwrap_or(command.len()));
    let files = given.iter().skip_while(|word| word.text != "::::").skip(1);
    let input = shell.read_all(args.values(&["-a", "--arg-file"]).chain(files), run.input);
    let mut lines: Vec<Value> =
        given.iter().take_while(|word| word.text != "::::").filter(|word| !is_mark(word)).cloned().collect();
    lines.extend(input.lines());
    if lines.is_empty() {
        lines.push(Value::unknown(input.flow));
    }
    let placeholder =
        args.value(&["-I", "-J", "--replace"]).map(|placeholder| placeholder.text.as_str()).filter(|it| !it.is_empty());
    let placeholder = placeholder.or((args.has(&["-i", "--replace"]) || run.name == "parallel").then_some("{}"));
    // Then the input is not data for a script, but the script.
    let script = command
        .iter()
        .skip_while(|word| !SHELLS.contains(&crate::model::files::name(&word.text)))
        .skip_while(|word| word.text != "-c");
    shell.loses_track_if(
        script.clone().next().is_some() && script.clone().nth(1).is_none_or(|it| Some(&*it.text) == placeholder),
        Cause::Computed,
    );

    let nothing = Value::default();
    let Some(placeholder) = placeholder else {
        let echo = ["echo".into()];
        let command = if command.is_empty() { &echo } else { command };
        let delimiter = args.value(&["-d", "--delimiter"]).and_then(|it| it.text.chars().next()).unwrap_or(' ');
        let pieces = |line: &Value| {
            line.text
                .split([' ', '\t', delimiter])
                .map(|it| line.with(it.trim_matches(['\'', '"'])))
                .collect::<Vec<_>>()
        };
        let items: Vec<Value> = lines.iter().flat_map(pieces).filter(|item| !item.text.is_empty()).collect();
        // Quotes and delimiters can keep a line whole, so both readings are followed.
        if items.len() != lines.len() {
            shell.run(&[command, &lines].concat(), &nothing);
        }
        return shell.run(&[command, &items].concat(), &nothing);
    };
    let mut command = command.to_vec();
    if run.name == "parallel" {
        shell.loses_track_if(command.iter().any(|word| word.text.contains("{=")), Cause::Computed);
        if args.has(&["--pipe", "--pipepart"]) {
            return shell.subshell(&Value::join(&command, " "), &input);
        }
        // Of the combinations of several lists, the first stands for the others.
        let firsts: Vec<&Value> = given.split(is_mark).filter_map(<[Value]>::first).take(9).collect();
        if firsts.len() > 1 {
            let fill = |words: Vec<Value>, (item, place)| substitute(shell, &words, &format!("{{{place}}}"), item);
            let words = firsts.into_iter().zip(1..).fold(command.clone(), fill);
            shell.run(&words, &nothing);
        }
        for word in &mut command {
            word.text = ["{1}", "{2}", "{.}", "{//}"]
                .iter()
                .fold(word.text.clone(), |text, other| text.replace(other, placeholder));
        }
        if !command.iter().any(|word| word.text.contains(placeholder)) {
            shell.run(&[&command[..], &lines].concat(), &nothing);
            command.push(placeholder.into());
        }
    }
    // `parallel` hands its words to a shell, as they are or quoted.
    let is_unquoted = run.name == "parallel" && !args.has(&["-q", "--quote"]);
    let mut output = Value::default();
    for line in &lines {
        let words = substitute(shell, &command, placeholder, line);
        if is_unquoted && words.iter().skip(1).all(|word| !word.text.contains(['(', '\'', '"'])) {
            output.push(&shell.subshell(&Value::join(&words, " "), &nothing));
        }
        output.push(&shell.run(&words, &nothing));
    }
    output
}

pub fn substitute(shell: &mut Interpreter, words: &[Value], placeholder: &str, item: &Value) -> Vec<Value> {
    let mut filled = Vec::new();
    for word in words {
        let count = word.text.matches(placeholder).count();
        if !shell.spend(count.saturating_mul(item.text.len()).saturating_add(word.text.len() + 8)) {
            break;
        }
        let text = word.text.replace(placeholder, &item.text);
        filled.push(if count == 0 { word.clone() } else { Value { flow: word.flow | item.flow, ..item.with(text) } });
    }
    filled
}

/// What is typed into, or started in, another terminal runs all the same.
fn terminal(shell: &mut Interpreter, run: &Run) -> Value {
    let mut output = run.output();
    for words in run.args.split(|word| word.text == ";") {
        let valued = &["-t", "-s", "-n", "-c", "-x", "-y", "-e", "-F", "-L", "-S", "-p", "-f", "-T"];
        let (_, rest) = Args::leading(words, valued);
        let (verb, command) = match rest.split_first() {
            Some((verb, rest)) if run.name != "screen" || verb.text == "stuff" => {
                (&*verb.text, Args::leading(rest, valued).1)
            }
            _ => ("new", rest),
        };
        let keys = |key: &Value| match &*key.text {
            "Enter" | "C-m" | "C-j" => "\n".into(),
            "Space" => " ".into(),
            text => key.with(crate::syntax::posix::unescape(text).replace('\r', "\n")),
        };
        let line = match command {
            _ if matches!(verb, "send-keys" | "send" | "stuff" | "write-chars" | "set-buffer") => {
                let keys: Vec<Value> = command.iter().map(keys).collect();
                output.push(&shell.subshell(&Value::join(&keys, ""), &Value::default()));
                Value::join(&keys, " ")
            }
            _ if !crate::text::starts_with_any(
                verb,
                &["new", "split", "run", "respawn", "popup", "display-popup", "if", "pipe"],
            ) =>
            {
                continue;
            }
            [line] => line.clone(),
            words => quoted(words),
        };
        output.push(&shell.subshell(&line, &Value::default()));
    }
    output
}
