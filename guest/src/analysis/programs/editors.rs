//! `sed` and `awk`, whose scripts can read, write and run more than their arguments say.

use super::filters::program;
use super::{Args, Run, edited, mention};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause};
use crate::model::value::{Flow, Value};
use crate::syntax::posix::unescape;
use crate::text::{contains_any, until_unescaped};

/// Adds the scripts that `-f` names, as far as the call itself has supplied them.
fn load_scripts(shell: &mut Interpreter, args: &Args, input: &Value, script: &mut Value) {
    for path in args.values(&["-f", "--file"]) {
        let loaded = shell.read(path, input);
        shell.loses_track_if(loaded.flow.has(Flow::NETWORK), Cause::Downloaded);
        if loaded.is_known() {
            script.text.extend(["\n", &loaded.text]);
        }
    }
}

pub fn sed(shell: &mut Interpreter, run: &Run) -> Value {
    // BSD's `-i` takes the suffix as a word of its own, and GNU's attached.
    let plain = |arg: &Value| if arg.text.starts_with("-i") { "-i".into() } else { arg.clone() };
    let mut words: Vec<Value> = run.args.iter().map(plain).collect();
    words.dedup_by(|next, option| option.text == "-i" && matches!(&*next.text, "" | ".bak"));
    let args = Args::parse(&words, &["-e", "-f", "-l", "--expression", "--file"]);
    let (mut script, paths) = program(&args, &["-e", "--expression"], &["-f", "--file"]);
    load_scripts(shell, &args, run.input, &mut script);
    let content = shell.read_all(paths.iter().copied(), run.input);
    let mut rest = script.text.as_str();
    let mut added = String::new();
    while let Some((command, argument)) = next_sed_command(&mut rest, &mut added) {
        let argument = script.with(argument.trim());
        match command {
            'e' if argument.text.is_empty() => _ = shell.subshell(&content, &Value::default()),
            'e' => _ = shell.subshell(&argument, run.input),
            'w' | 'W' => shell.write_all([&argument], &content, false),
            'r' | 'R' => _ = shell.touch(Access::Read, &argument),
            _ => _ = shell.admit_code(&Value::unknown(content.flow)),
        }
    }
    if args.has(&["-i", "-I", "--in-place"]) {
        shell.touch_all(Access::Write, paths);
        shell.store(&added);
        return Value::default();
    }
    let drops_values = contains_any(&script.text, &["s/=.*/", "s|=.*|"]);
    edited(content.flow.without(if drops_values { Flow::ENVIRONMENT } else { Flow::NONE }), &added)
}

/// Takes the next command that reaches outside the stream, with its argument. `s` is one that runs its result.
/// The text that the commands on the way put into the stream is `added`.
fn next_sed_command<'s>(rest: &mut &'s str, added: &mut String) -> Option<(char, &'s str)> {
    loop {
        let mut characters = rest.chars();
        let command = characters.next()?;
        *rest = characters.as_str();
        match command {
            '/' => skip_regex(rest, '/'),
            '\\' | 's' | 'y' => {
                let delimiter = characters.next()?;
                *rest = characters.as_str();
                skip_regex(rest, delimiter);
                if command != '\\' {
                    added.push_str(until_unescaped(rest, delimiter));
                    *rest = rest.trim_start_matches(|flag: char| flag.is_ascii_digit() || "gpiImM".contains(flag));
                    if let Some(after) = rest.strip_prefix('e') {
                        *rest = after;
                        return Some(('s', ""));
                    }
                }
            }
            'a' | 'i' | 'c' => added.push_str(until_unescaped(rest, '\n')),
            '#' => _ = until_unescaped(rest, '\n'),
            ':' | 'b' | 't' | 'T' => *rest = rest.trim_start_matches(|it| !matches!(it, ';' | '\n')),
            'e' | 'r' | 'R' | 'w' | 'W' => return Some((command, until_unescaped(rest, '\n'))),
            _ => {}
        }
    }
}

/// Takes a regex and its `delimiter`, which stands for itself inside a class such as `[^/]`.
fn skip_regex(rest: &mut &str, delimiter: char) {
    let mut characters = rest.chars();
    while let Some(character) = characters.next().filter(|character| *character != delimiter) {
        match character {
            '\\' => _ = characters.next(),
            '[' => _ = characters.find(|member| *member == ']'),
            _ => {}
        }
    }
    *rest = characters.as_str();
}

pub fn awk(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(&["-F", "-v", "-f", "-i", "-e", "--source", "--file", "--assign"]);
    let (mut script, mut paths) = program(&args, &["-e", "--source"], &["-f", "--file"]);
    paths.retain(|path| !path.text.contains('='));
    load_scripts(shell, &args, run.input, &mut script);
    shell.loses_track_if(script.flow.has(Flow::NETWORK) && script.text == "\0", Cause::Downloaded);
    let mut flow = shell.read_all(paths.iter().copied(), run.input).flow;
    let (code, strings) = awk_pieces(&script.text);
    let sought = |before: &str| before.ends_with("==") || before.ends_with("!=") || before.ends_with(['~', '(']);
    let added: String =
        code.split('"').zip(&strings).filter(|(before, _)| !sought(before)).map(|(_, it)| *it).collect();
    if args.has(&["-i"]) {
        shell.touch_all(Access::Write, paths);
        shell.store(&added);
    }
    if code.contains("getline") {
        flow |= mention(shell, &args.values(&["-v", "--assign"]).cloned().collect::<Vec<_>>());
    }
    // The code on either side of a string says what becomes of it.
    let mut is_printing = false;
    for ((before, after), string) in code.split('"').zip(code.split('"').skip(1)).zip(strings) {
        let statement = before.rsplit([';', '{', '}', '\n']).next().unwrap_or_default();
        is_printing = statement.contains("print") || (is_printing && statement.len() == before.len());
        let string = script.with(unescape(string));
        let is_piped_to = is_printing && before.ends_with('|') && !before.ends_with("||");
        if let Some(address) = string.text.strip_prefix("/inet/") {
            shell.open_socket(&string.with(address.split('/').nth(2).unwrap_or_default()), flow);
        } else if before.ends_with("system(") || is_piped_to || after.starts_with("|getline") {
            if !after.is_empty() && !after.starts_with([')', '}', ';', '|', '\n']) {
                shell.admit_code(&Value::unknown(flow));
            }
            flow |= shell.subshell(&string, &Value::unknown(flow)).flow;
        } else if before.ends_with('>') && is_printing {
            shell.touch(Access::Write, &string);
        } else if before.ends_with('<') && before.contains("getline") {
            flow |= shell.touch(Access::Read, &string);
        } else if before.ends_with('=') && !before.ends_with("==") {
            flow |= mention(shell, &[string]);
        }
    }
    let pipes_unknown = code.match_indices("|getline").any(|(place, _)| !code[..place].ends_with(['"', '|']));
    if pipes_unknown || code.split("system(").skip(1).any(|call| !call.starts_with('"')) {
        shell.admit_code(&Value::unknown(flow));
    }
    if code.contains("inENVIRON") {
        flow |= Flow::ENVIRONMENT;
    } else if args.value(&["-F"]).is_some_and(|it| it.text == "=")
        && !contains_any(&code, &["$2", "$0"])
        && code.contains("$1")
    {
        flow = flow.without(Flow::ENVIRONMENT);
    }
    edited(flow, &added)
}

/// The code less its blanks, comments and regexes, with one `"` for each string, and the strings.
fn awk_pieces(mut rest: &str) -> (String, Vec<&str>) {
    let (mut code, mut strings) = (String::new(), Vec::new());
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            ' ' | '\t' => continue,
            '&' if code.ends_with('|') => continue,
            '#' => rest = rest.trim_start_matches(|it| it != '\n'),
            '"' => strings.push(until_unescaped(&mut rest, '"')),
            // After a value, a slash divides.
            '/' if code.chars().next_back().is_none_or(|last| "(,~!&|{};=\n".contains(last)) => {
                skip_regex(&mut rest, '/');
            }
            _ => {}
        }
        code.push(character);
    }
    (code, strings)
}
