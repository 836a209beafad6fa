//! Telling, without following it, that a command line has no shape. Most rows of a trace have none.

use super::reading::script_has_shape;
use super::vocabulary::{Command, Program};
use crate::model::starts::chooses_environment;
use crate::text::{ByteSet, is_word, run};

static SPECIAL: ByteSet = ByteSet::of(b"'\";|&\n$`\\(<{");

/// In doubt it may.
pub fn may_have_shape(line: &str) -> bool {
    let (bytes, mut start, mut at) = (line.as_bytes(), 0, 0);
    loop {
        at += run(&bytes[at..], |byte| !SPECIAL.has(byte));
        match bytes.get(at) {
            None => return command_may_have_shape(&line[start..]),
            Some(&quote @ (b'\'' | b'"')) => {
                let is_plain = |byte| byte != quote && (quote == b'\'' || !matches!(byte, b'$' | b'`' | b'\\'));
                at += 1 + run(&bytes[at + 1..], is_plain);
                if bytes.get(at) != Some(&quote) {
                    return true;
                }
            }
            // `2>&1`
            Some(b'&') if bytes[..at].ends_with(b">") => {}
            Some(b';' | b'|' | b'&' | b'\n') if !command_may_have_shape(&line[start..at]) => start = at + 1,
            Some(_) => return true,
        }
        at += 1;
    }
}

fn command_may_have_shape(command: &str) -> bool {
    let (mut program, mut args) = first_word(command);
    let mut environment = "";
    if let Some((name, value)) = program.split_once('=') {
        if !name.bytes().all(is_word) || !chooses_environment(name) || !value.bytes().all(is_word) {
            return true;
        }
        (environment, (program, args)) = (value, first_word(args));
    }
    match Program::of(program) {
        Some(Program::Offline) => false,
        Some(Program::Launcher) => {
            let is_plain = |byte| is_word(byte) || matches!(byte, b'/' | b'.' | b'-' | b' ');
            args.starts_with('-') || !args.bytes().all(is_plain) || script_has_shape(args, environment)
        }
        _ => !program.is_empty() && Command::of(&[program, first_word(args).0]) != Some(Command::Offline),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(run(text.as_bytes(), |byte| byte != b' '));
    (word, rest.trim_ascii())
}
