//! Programs that run another command, which is then judged as itself.

use super::shells::{SHELLS, from_input, start_shell};
use super::{Args, Run, builtins, quote, runners, statements, terminals, xargs};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause};
use crate::model::value::{Flow, Value};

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
        "xargs" | "parallel" => shell.isolated(|shell| xargs::run(shell, run)),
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
        "tmux" | "screen" | "zellij" => terminals::run(shell, run),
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
