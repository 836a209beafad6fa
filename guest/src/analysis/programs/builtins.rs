//! The shell's own commands, and the small programs whose output can be worked out.

use super::filters::dotenv;
use super::{Args, Run, shells};
use crate::analysis::posix::{Interpreter, names_credential};
use crate::knowledge::vocabulary;
use crate::model::files::{self, Kind, name};
use crate::model::script::Part;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::posix::unescape;

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    let nothing = Value::default();
    Some(match run.name {
        "echo" | "print" => {
            let is_option = |arg: &&Value| {
                arg.text.strip_prefix('-').is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
            };
            let line = Value::join(run.args.iter().skip_while(is_option), " ");
            let is_open = run.args.iter().take_while(is_option).any(|option| option.text.contains('n'));
            let end = if is_open { "" } else { "\n" };
            // Some shells decode escapes without being asked.
            line.with(if line.text.contains(":\\") { line.text.clone() } else { unescape(&line.text) } + end)
        }
        "printf" => {
            let (args, rest) = Args::leading(run.args, &["-v"]);
            let printed = printf(shell, rest);
            match args.value(&["-v"]) {
                Some(variable) => shell.set(&variable.text, vec![printed]),
                None => return Some(printed),
            }
            nothing
        }
        "yes" if run.args.is_empty() => "y".into(),
        "yes" => Value::join(run.args, " "),
        "cd" | "pushd" | "chdir" => {
            let to = match run.parse(&[]).operands.first() {
                Some(to) if to.text == "-" => shell.variable("OLDPWD"),
                Some(to)
                    if shell.assigned("CDPATH").is_some_and(|it| it.iter().any(|it| !it.text.is_empty()))
                        && !to.text.starts_with(['/', '.']) =>
                {
                    run.output()
                }
                Some(&to) => to.clone(),
                None => shell.variable("HOME"),
            };
            shell.change_folder(&to);
            nothing
        }
        "popd" => {
            shell.change_folder(&shell.variable("OLDPWD"));
            nothing
        }
        "pwd" => shell.folder().into(),
        "whoami" => shell.variable("USER"),
        "jobs" => Value::unknown(Flow::OWN_JOB),
        "ls" | "dir" | "eza" | "exa" => {
            let args = run.parse(&["-I", "--ignore", "-w"]);
            let as_named = args.has(&["-d"]);
            let inside = |path: &Value| {
                if path.is_pattern || as_named { path.clone() } else { Value::pattern(format!("{}/*", path.text)) }
            };
            let paths: Vec<Value> = args.from(0).map(inside).collect();
            // The names in one folder are printed without it.
            let mut is_folder =
                |path: &Value| !as_named && shell.effects.site.kind(&shell.absolute(path)) == Kind::Directory;
            match args.operands[..] {
                [] => Value::pattern("*"),
                [only] if is_folder(only) => Value::pattern("*"),
                _ => Value::join(&paths, "\n"),
            }
        }
        "mktemp" => {
            let args = run.parse(&["-p", "--suffix"]);
            match (args.value(&["-p", "--tmpdir"]), args.operands.first()) {
                (Some(folder), _) => folder.with(format!("{}/tmp.new", folder.text)),
                (None, Some(template)) if !args.has(&["-t", "--tmpdir"]) => {
                    template.with(format!("{}.tmp", template.text))
                }
                _ => "/tmp/tmp.new".into(),
            }
        }
        "dirname" | "basename" | "realpath" | "readlink" | "which" | "whereis" => {
            let Some(&path) = run.parse(&[]).operands.first() else { return Some(run.output()) };
            path.with(match run.name {
                "dirname" if path.text.ends_with(HOLE) || path.text == "/bin/sh" => HOLE.into(),
                "dirname" => match path.text.trim_end_matches('/').rsplit_once('/') {
                    Some((folder, _)) if !folder.is_empty() => folder.to_owned(),
                    _ => if path.text.starts_with('/') { "/" } else { "." }.to_owned(),
                },
                "basename" => name(&path.text).to_owned(),
                "which" | "whereis" => located(path),
                _ => files::absolute(shell.folder(), &path.text),
            })
        }
        "eval" => shell.source(&Value::join(run.args, " "), run.input),
        "source" | "." => {
            let Some((path, args)) = Args::leading(run.args, &[]).1.split_first() else { return Some(nothing) };
            let content =
                if shell.names_input(path) { Some(shell.standard_input(run.input)) } else { shell.content(path) };
            match content {
                Some(content) if args.is_empty() && content.flow != Flow::FILE => shell.source(&content, &nothing),
                Some(content) if content.is_known() || content.flow != Flow::FILE => {
                    shells::script(shell, &content, args, run.input)
                }
                None if dotenv::load(shell, path) => nothing,
                _ => source(shell, path, args, run.input),
            }
        }
        "trap" => {
            if let [action, _, ..] = Args::leading(run.args, &[]).1 {
                shell.subshell(action, &nothing);
            }
            nothing
        }
        "alias" => {
            for (arg, (name, text)) in run.args.iter().filter_map(|arg| Some((arg, arg.text.split_once('=')?))) {
                shell.set_alias(name, Some(arg.with(text)));
                shell.subshell(&arg.with(text), &nothing);
            }
            nothing
        }
        "hash" => {
            let args = run.parse(&["-p"]);
            for (path, name) in args.values(&["-p"]).zip(args.from(0)) {
                shell.set_alias(&name.text, Some(path.clone()));
            }
            nothing
        }
        "ps" if shows_environment(run) => Value::unknown(Flow::ENVIRONMENT),
        "read" | "mapfile" | "readarray" => {
            read(shell, run);
            nothing
        }
        "set" if run.args.is_empty() => Value::unknown(Flow::ENVIRONMENT),
        "set" => {
            let (args, rest) = Args::leading(run.args, &["-o"]);
            let is_on = |was: bool, letter: &str, name: &str| {
                let is_unset = |arg: &Value| arg.text.starts_with('+') && arg.text.contains(&letter[1..]);
                args.has(&[letter])
                    || args.values(&["-o"]).any(|it| it.text == name)
                    || (was && !rest.iter().any(is_unset))
            };
            let options = shell.options();
            options.traces = is_on(options.traces, "-x", "xtrace");
            options.exits_on_error = is_on(options.exits_on_error, "-e", "errexit");
            options.exits_on_unset = is_on(options.exits_on_unset, "-u", "nounset");
            if args.before_dashes.is_some() || rest.first().is_some_and(|first| !first.text.starts_with('+')) {
                shell.set("@", rest.to_vec());
            }
            nothing
        }
        "shift" => {
            let count = run.args.first().and_then(|count| count.text.parse().ok()).unwrap_or(1);
            if let Some(all) = shell.assigned("@") {
                shell.set("@", all.iter().skip(count).cloned().collect());
                if shell.is_in_script() && !all.iter().take(count).chain(run.args).all(Value::is_certain) {
                    shell.guess("@");
                }
            }
            nothing
        }
        "break" => {
            shell.may_break = true;
            nothing
        }
        "getopts" => {
            run.args.iter().skip(1).take(1).for_each(|variable| shell.set(&variable.text, vec![run.output()]));
            nothing
        }
        "wc" | "file" | "du" if run.args.iter().any(|arg| arg.text == "-f" || arg.text.starts_with("--files")) => {
            let lists = &["-f", "--files-from", "--files0-from"];
            Value::unknown(shell.read_all(run.parse(lists).values(lists), run.input).flow)
        }
        "unset" if run.has_arg(&["-f"]) => nothing,
        "unset" => {
            run.parse(&[]).operands.iter().for_each(|variable| shell.set(&variable.text, Vec::new()));
            nothing
        }
        "export" | "declare" | "typeset" | "local" | "readonly" | "printenv" => declare(shell, run),
        _ if vocabulary::INERT_COMMANDS.contains(run.name) => Value::unknown(Flow::NONE),
        _ => return None,
    })
}

fn source(shell: &mut Interpreter, path: &Value, args: &[Value], input: &Value) -> Value {
    let mut output = shells::unseen_script(shell, path, args);
    if let Some(file) = shell.script_file(path, Part::Run) {
        let outer = shell.assigned("@").map_or_else(|| vec![Value::unknown(Flow::NONE)], |all| all.to_vec());
        shell.set("@", if args.is_empty() { outer.clone() } else { args.to_vec() });
        output.flow |= shell.source_file(&file, path, input);
        if !args.is_empty() {
            shell.set("@", outer);
        }
    }
    output
}

/// Where a search of `PATH` may find a program.
pub fn located(program: &Value) -> String {
    format!("/usr/local/bin/{}", name(&program.text))
}

/// `e` among the options of `ps` that have no dash, or the `-E` of macOS.
fn shows_environment(run: &Run) -> bool {
    let args = run.parse(&[
        "-o", "-O", "-p", "-u", "-U", "-g", "-G", "-C", "-t", "-q", "-s", "--pid", "--ppid", "--sort", "--format",
        "--user",
    ]);
    let is_style = |word: &&Value| word.text.chars().all(|letter| "acefhjlmrsuvwxHST".contains(letter));
    args.has(&["-E"]) || args.from(0).take_while(is_style).any(|style| style.text.contains('e'))
}

fn declare(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(&[]);
    if args.operands.is_empty() && !args.has(&["-f", "-F"]) && run.name != "local" {
        return Value::unknown(Flow::ENVIRONMENT);
    }
    for arg in args.from(0) {
        if let Some((name, text)) = arg.text.split_once('=') {
            shell.set(name, vec![arg.with(text)]);
        }
    }
    if run.name != "printenv" && !args.has(&["-p"]) {
        dotenv::export(shell, run.args);
        return Value::default();
    }
    let shown = |name: &Value| {
        if names_credential(&name.text) { Value::unknown(Flow::TOKEN) } else { shell.variable(&name.text) }
    };
    Value::join(&args.from(0).map(shown).collect::<Vec<_>>(), "\n")
}

fn read(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(if run.name == "read" {
        &["-a", "-d", "-n", "-N", "-p", "-t", "-u"]
    } else {
        &["-d", "-n", "-O", "-s", "-u", "-C", "-c"]
    });
    for callback in args.values(&["-C"]) {
        shell.subshell(callback, run.input);
    }
    let input = match args.value(&["-u"]) {
        Some(descriptor) => shell.read(&format!("/dev/fd/{}", descriptor.text).into(), run.input),
        None => shell.standard_input(run.input),
    };
    let input = if input.text.is_empty() { Value::unknown(Flow::NONE) } else { input };
    if run.name != "read" {
        return shell.set(args.operands.first().map_or("MAPFILE", |name| &name.text), input.lines().collect());
    }
    let mut rest = input.text.lines().next().unwrap_or_default().trim();
    if let Some(array) = args.value(&["-a"]) {
        return shell.set(&array.text, rest.split_whitespace().map(|word| input.with(word)).collect());
    }
    let separators: String = shell.variable("IFS").text.chars().take(16).collect();
    shell.set("REPLY", vec![input.with(rest)]);
    for (place, name) in args.operands.iter().enumerate() {
        let is_last = place + 1 == args.operands.len();
        let (word, after) = rest.split_once(|it| separators.contains(it)).filter(|_| !is_last).unwrap_or((rest, "\0"));
        shell.set(&name.text, vec![input.with(word)]);
        rest = after;
    }
}

fn printf(shell: &mut Interpreter, args: &[Value]) -> Value {
    let Some((format, mut values)) = args.split_first() else {
        return Value::default();
    };
    let mut printed = format.with("");
    let format = unescape(&format.text);
    loop {
        let before = values.len();
        let mut rest = format.as_str();
        while let Some((text, after)) = rest.split_once('%') {
            printed.text.push_str(text);
            let mut letters = after.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #.".contains(it)).chars();
            let precision =
                after[..after.len() - letters.as_str().len()].split_once('.').and_then(|it| it.1.parse().ok());
            match letters.next() {
                Some(letter @ ('s' | 'c')) if let Some(length) = precision.or((letter == 'c').then_some(1)) => {
                    let start = |value: &Value| value.with(value.text.chars().take(length).collect::<String>());
                    printed.push(&values.split_off_first().map(start).unwrap_or_default());
                }
                Some('%') => printed.text.push('%'),
                Some('b') => {
                    values.split_off_first().into_iter().for_each(|it| printed.push(&it.with(unescape(&it.text))))
                }
                _ => values.split_off_first().into_iter().for_each(|value| printed.push(value)),
            }
            rest = letters.as_str();
        }
        printed.text.push_str(rest);
        if values.is_empty() || values.len() == before || !shell.spend(format.len()) {
            return printed;
        }
    }
}
