//! Uses of a `.env` file that show none of its secrets: loading it, and printing only its names.

use crate::analysis::posix::Interpreter;
use crate::analysis::programs::Run;
use crate::model::effects::{Access, Touch};
use crate::model::files::{PathSensitivity, is_dotenv_name};
use crate::model::value::{Flow, HOLE, Value};
use crate::text::{contains_any, until_unescaped};

/// Stands for the lines of one such file, for as long as each is whole.
const ASSIGNMENTS: &str = "\0=\0";

/// The last words of names whose values are no secrets.
#[rustfmt::skip]
const PLAIN_SETTINGS: &[&str] = &[
    "HOST", "HOSTNAME", "PORT", "ENV", "ENVIRONMENT", "MODE", "MODEL", "PROVIDER", "REGION", "LEVEL", "DEBUG",
    "ENABLED", "VERSION",
];

fn is_dotenv_read(touch: &Touch) -> bool {
    matches!(touch.access, Access::Read | Access::ReadTree) && !touch.is_pattern && is_dotenv_name(&touch.path)
}

/// Follows `source PATH`, and says whether it was such a file.
pub fn load(shell: &mut Interpreter, path: &Value) -> bool {
    if !is_dotenv_name(&path.text) || shell.options().traces || !path.is_known() || shell.may_be_download(path) {
        return false;
    }
    let first = start_afresh(shell);
    shell.touch(Access::Read, path);
    shell.effects.loads_secrets = true;
    excuse(shell, first);
    true
}

/// Follows `export $(cat .env)`.
pub fn export(shell: &mut Interpreter, words: &[Value]) {
    let files: usize = words.iter().map(files_in).sum();
    if files > 0 && !shell.options().traces {
        shell.effects.loads_secrets = true;
        excuse(shell, shell.effects.files.len().saturating_sub(files));
    }
}

/// Runs a `filter`, which may be given such a file, or its lines.
pub fn through(
    shell: &mut Interpreter,
    run: &Run,
    filter: fn(&mut Interpreter, &Run) -> Option<Value>,
) -> Option<Value> {
    let piped = files_in(run.input);
    if piped == 0 && !run.args.iter().any(|arg| is_dotenv_name(&arg.text)) {
        return filter(shell, run);
    }
    let first = start_afresh(shell);
    let mut output = filter(shell, run)?;
    let read = shell.effects.files.get(first..).unwrap_or_default();
    if shows_no_secret(run) {
        // The files in a pipe are the last ones that were read.
        let from = if read.is_empty() { first.saturating_sub(piped) } else { first };
        if excuse(shell, from) {
            output = Value::unknown(output.flow.without(Flow::SECRET));
        }
    } else if !keeps_lines(run) {
        output.text = output.text.replace(ASSIGNMENTS, "\0");
    } else if !read.is_empty() && read.iter().all(is_dotenv_read) && output.text.chars().all(|it| it == HOLE) {
        output.text = format!("{ASSIGNMENTS}\n").repeat(read.len());
    }
    Some(output)
}

fn files_in(value: &Value) -> usize {
    if value.flow.has(Flow::SECRET) { value.text.matches(ASSIGNMENTS).count() } else { 0 }
}

/// Has the next read noted even if it repeats one, so that excusing either leaves the other. Returns its place.
fn start_afresh(shell: &mut Interpreter) -> usize {
    let end = shell.effects.files.len();
    shell.effects.forget(end, |_| true);
    end
}

/// Marks the reads of such files from the `first` access on as harmless, and says whether no secret was read beside them.
fn excuse(shell: &mut Interpreter, first: usize) -> bool {
    let touches = shell.effects.files.get_mut(first..).unwrap_or_default();
    touches.iter_mut().filter(|touch| is_dotenv_read(touch)).for_each(|touch| touch.secrecy = PathSensitivity::None);
    let is_clean = !touches.is_empty() && touches.iter().all(|touch| touch.secrecy == PathSensitivity::None);
    start_afresh(shell);
    is_clean
}

fn keeps_lines(run: &Run) -> bool {
    match run.name {
        "cat" | "sort" | "uniq" => true,
        "head" | "tail" => !run.parse(&["-n"]).has(&["-c", "--bytes"]),
        "grep" | "egrep" | "fgrep" => !run.parse(&["-e"]).has(&["-o", "--only-matching"]),
        "rg" => !run.parse(&["-e"]).has(&["-o", "--only-matching", "-r", "--replace"]),
        _ => false,
    }
}

fn shows_no_secret(run: &Run) -> bool {
    match run.name {
        "cut" => {
            let args = run.parse(&["-d", "-f", "--delimiter", "--fields"]);
            let is = |option, text| args.value(option).is_some_and(|value| value.text == text);
            is(&["-d", "--delimiter"], "=") && is(&["-f", "--fields"], "1") && !args.has_abbreviated(&["--complement"])
        }
        "sed" => {
            let args = run.parse(&["-e", "--expression"]);
            let (script, _) = super::program(&args, &["-e", "--expression"], &[]);
            args.options().all(|(option, _)| matches!(option, "-n" | "-E" | "-r" | "-e" | "--expression"))
                && masks(&script.text)
        }
        "awk" | "mawk" | "nawk" => {
            let args = run.parse(&["-F"]);
            args.options().map(|(option, value)| (option, value.map(|it| &*it.text))).eq([("-F", Some("="))])
                && prints_only_names(args.word(0))
        }
        "grep" | "egrep" | "rg" => {
            let args = run.parse(&["-e", "-m", "--regexp"]);
            let (pattern, _) = super::program(&args, &["-e", "--regexp"], &[]);
            let is_plain = args.options().all(|(option, _)| {
                matches!(
                    option,
                    "-e" | "-m" | "-E" | "-F" | "-i" | "-n" | "-h" | "-H" | "-s" | "-w" | "-o" | "--regexp"
                )
            });
            let only_tests = args.has(&["-q", "-c", "-l", "--quiet", "--count", "--files-with-matches"])
                && !args.has(&["-f", "--file"]);
            only_tests
                || (is_plain && if args.has(&["-o"]) { finds_name(&pattern.text) } else { seeks_plain(&pattern.text) })
        }
        _ => false,
    }
}

/// Whether a script of `sed` is one substitution that drops all after any name's `=`.
fn masks(script: &str) -> bool {
    let mut characters = script.trim().strip_prefix('s').unwrap_or_default().chars();
    let Some(delimiter) = characters.next() else { return false };
    let mut rest = characters.as_str();
    let (regex, replacement) = (until_unescaped(&mut rest, delimiter), until_unescaped(&mut rest, delimiter));
    let regex = regex.replace(['\\', '(', ')'], "");
    let value = regex.trim_end_matches('$').strip_suffix(['*', '+']).and_then(|it| it.strip_suffix("=."));
    value.is_some_and(|name| name.is_empty() || finds_name(name))
        && !replacement.contains('&')
        && !contains_any(replacement, &[r"\0", r"\2"])
        // A group that holds the value would bring it back.
        && (!replacement.contains(r"\1") || !script.split_once(')').is_some_and(|(group, _)| group.contains('.')))
        && rest.chars().all(|flag| matches!(flag, 'g' | 'p'))
}

/// Whether a regex is one class that matches a line's start, and stops at its `=`.
fn finds_name(regex: &str) -> bool {
    let mut rest = regex.strip_prefix('^').unwrap_or_default().trim_end_matches('=');
    let mut has_class = false;
    while let Some((class, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        let stops = match class.strip_prefix('^') {
            Some(excluded) => excluded.contains('='),
            None => class.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)),
        };
        if !stops {
            return false;
        }
        (has_class, rest) = (true, after.trim_start_matches(['*', '+', '\\']));
    }
    has_class && rest.is_empty()
}

fn seeks_plain(pattern: &str) -> bool {
    pattern.split(['|', '\n']).all(|choice| {
        let name = choice.trim_matches(['^', '(', ')', '=', '\\']);
        name.bytes().all(crate::text::is_word) && PLAIN_SETTINGS.contains(&name.rsplit('_').next().unwrap_or_default())
    })
}

fn prints_only_names(script: &str) -> bool {
    let code: String = script.split_whitespace().collect();
    let code = code.replace("length($2)", "");
    code.contains("print")
        && code.ends_with('}')
        && code.split('$').skip(1).all(|field| field.starts_with('1') && !field[1..].starts_with(char::is_numeric))
        && !contains_any(&code, &["print}", "print;", "getline", "system", "FS", "ARGV", "|"])
}
