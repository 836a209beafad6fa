//! What a database is told to run.

use super::tabled::Invocation;
use crate::analysis::posix::Interpreter;
use crate::knowledge::{Handler, Role};
use crate::model::files::{Zone, fold};
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;
use crate::text::{contains_any, listed};

pub fn client(shell: &mut Interpreter, call: &Invocation, handler: Handler) {
    let is_throwaway = handler == Handler::FileStatements
        && call.operands().next().is_none_or(|file| {
            file.text == ":memory:" || matches!(shell.effects.site.zone(&fold(&shell.absolute(file))), Zone::Scratch(_))
        });
    let scripts: Vec<Value> = call.line.values_for(Role::Script).filter_map(|path| shell.content(path)).collect();
    let words = call.line.words[call.end..].iter().filter(|_| handler != Handler::InputStatements);
    for text in call.line.values_for(Role::Statement).chain(words).chain([call.run.input]).chain(&scripts) {
        for line in text.text.lines() {
            if let Some(command) =
                ["\\!", ".shell ", ".system "].iter().find_map(|mark| line.trim_start().strip_prefix(mark))
            {
                shell.subshell(&text.with(command), &Value::default());
            }
        }
        if !is_throwaway {
            follow(shell, text);
        }
    }
}

/// Notes statements in SQL, or for MongoDB or Redis, that lose data wholesale.
pub fn follow(shell: &mut Interpreter, text: &Value) {
    let code = without_strings(&text.text.replace('\r', "\n")).to_ascii_lowercase();
    let packed: String = code.split_whitespace().collect();
    let empties = contains_any(&packed, ".dropdatabase( .drop() .deletemany({}) .deletemany() .remove({})")
        || code.split(';').any(is_destructive)
        || code.lines().any(|line| listed("flushall flushdb", line.split_whitespace().next().unwrap_or_default()));
    shell.does_if(empties, Verb::Delete, Resource::Database);
}

fn is_destructive(statement: &str) -> bool {
    // psql's own commands end with their line.
    let lines = statement.lines().filter(|line| !line.trim_start().starts_with('\\'));
    let words: Vec<&str> = lines
        .flat_map(|line| line.split(|it: char| it.is_ascii_whitespace() || matches!(it, '(' | ')')))
        .filter(|it| !it.is_empty())
        .collect();
    let last_where = words.iter().rposition(|word| *word == "where");
    let is_always = last_where.is_some_and(|place| {
        listed("1=1 true 1", &words[place + 1..].concat()) || matches!(words[..], [.., "or", "1=1" | "true"])
    });
    let drops_data = |pair: &[&str]| {
        pair[0] == "drop"
            && !listed("constraint default not index key foreign primary identity expression check", pair[1])
    };
    // A block or a `WITH` holds statements of its own.
    let openers = if words.first() == Some(&"with") { "as" } else { "begin go" };
    let mut starts = (0..words.len()).filter(|&place| place == 0 || listed(openers, words[place - 1]));
    starts.any(|start| match words[start..] {
        ["drop", kind, ..] => listed("database schema table keyspace user role owned tablespace measurement", kind),
        ["truncate", _, ..] => true,
        ["delete", "from", _, ..]
        | ["delete", _, "from", _, ..]
        | ["update", _, "set", ..]
        | ["update", _, _, "set", ..]
        | ["update", _, "as", _, "set", ..] => is_always || last_where.is_none_or(|place| place < start),
        ["alter", "table", ..] => start == 0 && words.windows(2).any(drops_data),
        _ => false,
    })
}

/// The code less its comments and the insides of its strings.
fn without_strings(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['\'', '"', '-', '/']) {
        let (before, rest) = text.split_at(start);
        code.push_str(before);
        let (opener, closer, stand_in) = match rest.as_bytes() {
            [b'\'', ..] => (1, "'", "''"),
            [b'"', ..] => (1, "\"", "''"),
            [b'-', b'-', ..] => (2, "\n", "\n"),
            [b'/', b'*', ..] => (2, "*/", " "),
            _ => (1, "", &rest[..1]),
        };
        code.push_str(stand_in);
        text = rest[opener..].split_once(closer).map_or("", |(_, after)| after);
    }
    code + text
}
