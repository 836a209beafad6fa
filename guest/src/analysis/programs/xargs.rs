//! `xargs` and `parallel`, which build commands from their input.

use super::shells::SHELLS;
use super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::knowledge::vocabulary;
use crate::model::effects::Cause;
use crate::model::files::name;
use crate::model::value::Value;

pub fn run(shell: &mut Interpreter, run: &Run) -> Value {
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
    let script =
        command.iter().skip_while(|word| !SHELLS.contains(&name(&word.text))).skip_while(|word| word.text != "-c");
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
