//! Terminal multiplexers.

use super::wrappers::quoted;
use super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::model::value::Value;
use crate::syntax::posix::unescape;
use crate::text::starts_with_any;

/// What is typed into, or started in, another terminal runs all the same.
pub fn run(shell: &mut Interpreter, run: &Run) -> Value {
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
            text => key.with(unescape(text).replace('\r', "\n")),
        };
        let line = match command {
            _ if matches!(verb, "send-keys" | "send" | "stuff" | "write-chars" | "set-buffer") => {
                let keys: Vec<Value> = command.iter().map(keys).collect();
                output.push(&shell.subshell(&Value::join(&keys, ""), &Value::default()));
                Value::join(&keys, " ")
            }
            _ if !starts_with_any(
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
