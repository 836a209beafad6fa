//! Windows' own programs, and the commands of cmd.

use super::files::emit;
use super::{Run, filters, transfers};
use crate::analysis::posix::Interpreter;
use crate::analysis::powershell::{self, paths};
use crate::model::effects::{Access, Cause};
use crate::model::value::{Flow, Value};
use crate::syntax::cmd::{self, Redirect};
use crate::text::is_word;

/// Options of PowerShell itself that take a value. Each may be cut short.
#[rustfmt::skip]
const VALUED: [&str; 12] = [
    "executionpolicy", "ep", "windowstyle", "workingdirectory", "wd", "version", "inputformat", "outputformat",
    "configurationname", "settingsfile", "psconsolefile", "custompipename",
];

/// Whether a line starts with a command that only Windows has, and holds backslashes that a POSIX shell would eat.
pub fn is_meant_for_windows(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    line.contains('\\')
        && (matches!(&*first, "del" | "erase" | "rd" | "copy" | "move" | "ren" | "xcopy")
            || powershell::is_cmdlet(&first))
}

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    Some(match run.name {
        "powershell" | "pwsh" => shell.isolated(|shell| start_powershell(shell, run)),
        "cmd" => shell.isolated(|shell| start_cmd(shell, run)),
        "certutil" | "bitsadmin" | "mshta" | "regsvr32" | "msiexec" => {
            let urls = run.args.iter().filter(|arg| arg.text.contains("://"));
            shell.loses_track_if(
                urls.clone().next().is_some() && !run.is(&["certutil", "bitsadmin"]),
                Cause::Downloaded,
            );
            let response = transfers::request(shell, urls, run.flow(), false);
            emit(shell, run.args.last().filter(|_| response.flow != Flow::NONE).map(paths::of).as_ref(), response)
        }
        "del" | "erase" | "rd" | "rmdir" | "copy" | "xcopy" | "robocopy" | "move" | "ren" | "findstr" => {
            on_files(shell, run)
        }
        name if powershell::is_cmdlet(name) => powershell::run(shell, &[&[name.into()], run.args].concat(), run.input),
        _ => return None,
    })
}

/// Follows the POSIX line that does the same.
fn on_files(shell: &mut Interpreter, run: &Run) -> Value {
    let is_switch = |word: &&Value| {
        let names =
            word.text.strip_prefix('/').map(|rest| rest.trim_start_matches('/').split(':').next().unwrap_or_default());
        let is_long =
            |name: &str| run.name == "robocopy" && !name.contains('/') && word.text != word.text.to_lowercase();
        names.is_some_and(|names| {
            names.split('/').all(|name| name.len() == 1 && name != "*")
                || is_long(names)
                || matches!(names, "mir" | "purge" | "move" | "mov" | "xd" | "xf")
        })
    };
    let has = |name: &str| {
        run.args.iter().filter(is_switch).any(|word| word.text.to_lowercase().split('/').any(|it| it == name))
    };
    let home = shell.effects.site.home.as_str();
    let mut operands: Vec<Value> =
        run.args.iter().filter(|word| !is_switch(word)).map(|word| paths::from_home(home, word)).collect();
    let is_recursive = has("s") || run.args.iter().any(|word| word.text.to_lowercase().starts_with("-r"));
    let posix = |shell: &mut Interpreter, start: &[&str], operands: &[Value]| {
        let words: Vec<Value> = start.iter().map(|&word| word.into()).chain(operands.iter().cloned()).collect();
        shell.run(&words, run.input)
    };
    match run.name {
        "del" | "erase" if has("s") => {
            for path in &operands {
                let (folder, name) =
                    path.text.rsplit_once('/').filter(|_| path.is_pattern).unwrap_or((".", &path.text));
                match name.contains('/') || !name.contains(['.', '*']) {
                    true => posix(shell, &["rm", "-r"], std::slice::from_ref(path)),
                    false => posix(
                        shell,
                        &["find"],
                        &[path.with(format!("{folder}/")), "-name".into(), name.into(), "-delete".into()],
                    ),
                };
            }
            Value::default()
        }
        "del" | "erase" | "rd" | "rmdir" if is_recursive => posix(shell, &["rm", "-r"], &operands),
        "del" | "erase" => posix(shell, &["rm"], &operands),
        "rd" | "rmdir" => posix(shell, &["rmdir"], &operands),
        "move" | "ren" => posix(shell, &["mv"], &operands),
        "findstr" => {
            let has_pattern = run.args.iter().any(|word| word.text.to_lowercase().starts_with("/c:"));
            posix(shell, if has_pattern { &["grep", "-e", "text"] } else { &["grep", "-e"] }, &operands)
        }
        "robocopy" if has("l") => run.output(),
        "robocopy" => {
            // The others name files to take or leave.
            operands.truncate(2);
            if has("move") || has("mov") {
                shell.touch_all(Access::Move, operands.first());
            }
            operands.iter_mut().for_each(|folder| folder.text.push('/'));
            posix(
                shell,
                if has("mir") || has("purge") { &["rsync", "-a", "--delete"] } else { &["rsync", "-a"] },
                &operands,
            )
        }
        _ => posix(shell, if run.name == "xcopy" { &["cp", "-r"] } else { &["cp"] }, &operands),
    }
}

fn start_powershell(shell: &mut Interpreter, run: &Run) -> Value {
    let mut words = run.args;
    while let [option, rest @ ..] = words
        && let Some(name) = option.text.strip_prefix("--").or_else(|| option.text.strip_prefix(['-', '/']))
        && !name.is_empty()
        && !name.contains('/')
    {
        let name = name.to_ascii_lowercase();
        words = rest;
        if "command".starts_with(&name) || matches!(&*name, "commandwithargs" | "cwa") {
            break;
        } else if "encodedcommand".starts_with(&name) || name == "ec" {
            return powershell::source(
                shell,
                &filters::decode(&rest.first().cloned().unwrap_or_default(), false),
                run.input,
            );
        } else if "file".starts_with(&name) && !rest.first().is_some_and(|file| shell.names_input(file)) {
            return powershell::run(shell, rest, run.input);
        } else if "file".starts_with(&name) {
            words = &[];
        } else if let Some(valued) = VALUED.iter().find(|valued| valued.starts_with(&name)) {
            let folder = words.split_off_first().filter(|_| matches!(*valued, "workingdirectory" | "wd"));
            folder.into_iter().for_each(|folder| shell.change_folder(&paths::of(folder)));
        }
    }
    match Value::join(words, " ") {
        line if matches!(&*line.text, "" | "-") => powershell::source(shell, run.input, &Value::default()),
        line => powershell::source(shell, &line, run.input),
    }
}

fn start_cmd(shell: &mut Interpreter, run: &Run) -> Value {
    let start = run.args.iter().position(|arg| matches!(&*arg.text.to_ascii_lowercase(), "/c" | "/k" | "//c" | "/r"));
    let quoted =
        |word: &Value| if word.text.contains(' ') { word.with(format!("\"{}\"", word.text)) } else { word.clone() };
    let line = match start.map(|start| &run.args[start + 1..]) {
        None => run.input.clone(),
        Some([line]) => line.clone(),
        // cmd drops the quotes around the start of its line, unless they hold a program. PowerShell ends a string at `\"`.
        Some([first, rest @ ..]) if first.text.contains(" /") => {
            Value::join(&Vec::from_iter([first.clone()].into_iter().chain(rest.iter().map(quoted))), " ")
        }
        Some(words) => Value::join(&Vec::from_iter(words.iter().map(quoted)), " "),
    };
    let mut output = Value::default();
    if !shell.admit_code(&line) || !shell.spend(line.text.len() * 4) {
        return Value::unknown(line.flow);
    }
    let mut piped = Value::default();
    for command in cmd::parse(&line.text) {
        let mut input = std::mem::take(&mut piped);
        if !command.is_piped {
            output.push(&std::mem::take(&mut input));
        }
        let spelled = |text: &String| if text.contains('\0') { line.with(text.as_str()) } else { text.as_str().into() };
        for (_, file) in command.redirects.iter().filter(|(redirect, _)| *redirect == Redirect::Input) {
            let path = paths::of(&expanded(shell, &spelled(file)));
            input = shell.read(&path, &input);
        }
        piped = cmd_command(shell, &Vec::from_iter(command.words.iter().map(spelled)), &input);
        for (redirect, file) in command.redirects.iter().filter(|(redirect, _)| *redirect != Redirect::Input) {
            let content = if *redirect == Redirect::Errors { Value::default() } else { std::mem::take(&mut piped) };
            let path = paths::of(&expanded(shell, &spelled(file)));
            if !path.text.eq_ignore_ascii_case("nul") {
                shell.write(&path, content, *redirect == Redirect::Append);
            }
        }
    }
    output.push(&piped);
    output
}

/// With the values of `%NAME%`, and of a loop's `%x`.
fn expanded(shell: &mut Interpreter, word: &Value) -> Value {
    let (mut value, mut rest) = (word.with(""), word.text.as_str());
    while let Some((before, after)) = rest.split_once('%').filter(|_| shell.spend(value.text.len() / 8 + 8)) {
        value.text.push_str(before);
        let after = after.trim_start_matches(['%', '~']);
        let length = crate::text::run(after.as_bytes(), is_word);
        let looped = after.get(..1).and_then(|letter| shell.assigned(&format!("%{letter}")));
        rest = match (after[length..].strip_prefix('%'), looped) {
            (Some(rest), looped) if length > usize::from(looped.is_some()) => {
                let name = after[..length].to_ascii_uppercase();
                value.push(&shell.variable(if name == "CD" { "PWD" } else { &name }));
                rest
            }
            (_, Some(item)) => {
                value.push(&Value::join(item.iter(), " "));
                &after[1..]
            }
            _ => {
                value.text.push('%');
                after
            }
        };
    }
    value.text.push_str(rest);
    value
}

fn cmd_command(shell: &mut Interpreter, words: &[Value], input: &Value) -> Value {
    let lower = |place: usize| words.get(place).map(|word| word.text.to_ascii_lowercase()).unwrap_or_default();
    let after = |shell: &mut Interpreter, count: usize| {
        shell.nested(|shell| cmd_command(shell, words.get(count..).unwrap_or_default(), input))
    };
    let place_of = |wanted: &str| words.iter().position(|word| word.text.eq_ignore_ascii_case(wanted));
    if !shell.spend(words.iter().map(|word| word.text.len() + 32).sum()) {
        return Value::default();
    }
    let name = lower(0);
    match name.trim_start_matches('@') {
        "" | "rem" | "::" => Value::default(),
        "(" | ")" | "else" | "call" => after(shell, 1),
        "start" => after(shell, 1 + words[1..].iter().take_while(|word| word.text.starts_with('/')).count()),
        "if" => {
            let test = 1 + (1..3).take_while(|&place| matches!(&*lower(place), "/i" | "not")).count();
            let has_operator = matches!(&*lower(test + 1), "==" | "equ" | "neq" | "lss" | "leq" | "gtr" | "geq");
            after(shell, test + if has_operator { 3 } else { 2 - usize::from(lower(test).contains("==")) })
        }
        "for" if let (Some(start @ 2..), Some(end)) = (place_of("in"), place_of("do")) => {
            let variable = format!("%{}", words[start - 1].text.trim_start_matches('%'));
            let items = words.get(start + 2..end.saturating_sub(1)).unwrap_or_default().iter();
            let mut items: Vec<Value> =
                items.flat_map(|word| word.text.split(',').map(|item| word.with(item))).collect();
            if place_of("/f").is_some() || items.is_empty() {
                items = vec![Value::unknown(Flow::NONE)];
            }
            let mut output = Value::default();
            for item in items.iter().filter(|item| !item.text.is_empty()) {
                let item = expanded(shell, item);
                shell.set(&variable, vec![item]);
                output.push(&after(shell, end + 1));
            }
            output
        }
        name => {
            let end = place_of(")").unwrap_or(words.len());
            let mut output = cmd_simple(shell, name, &words[..end], input);
            output.push(&after(shell, end + 1));
            output
        }
    }
}

fn cmd_simple(shell: &mut Interpreter, name: &str, words: &[Value], input: &Value) -> Value {
    let home = shell.effects.site.home.as_str();
    let mut words: Vec<Value> = words.iter().map(|word| paths::in_argument(home, &expanded(shell, word))).collect();
    let Some((program, arguments)) = words.split_first_mut() else { return Value::default() };
    match name {
        "cd" | "chdir" | "pushd" => {
            let folder = Value::join(arguments.iter().filter(|word| !word.text.eq_ignore_ascii_case("/d")), " ");
            shell.change_folder(&paths::of(&folder));
            return Value::default();
        }
        "set"
            if let line = Value::join(&*arguments, " ")
                && let Some((name, value)) = line.text.split_once('=') =>
        {
            shell.set(&name.to_ascii_uppercase(), vec![line.with(value)]);
            return Value::default();
        }
        "set" => {
            let all = shell.run(&["env".into()], input);
            return if arguments.is_empty() { all } else { shell.run(&["grep".into(), arguments[0].clone()], &all) };
        }
        "dir" => return Value::unknown(Flow::NONE),
        "rmdir" => *program = "rd".into(),
        "rename" => *program = "ren".into(),
        "type" => *program = "cat".into(),
        "md" => *program = "mkdir".into(),
        _ => program.text = program.text.trim_start_matches('@').to_owned(),
    }
    shell.run(&words, input)
}
