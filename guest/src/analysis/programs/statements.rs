//! What a database is told to run.

use super::tabled::Invocation;
use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::knowledge::{Handler, Role};
use crate::model::files::{Zone, fold, kinds};
use crate::model::operation::{Resource, Verb};
use crate::model::script::Part;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::sql::without_strings;
use crate::syntax::text_file::LineCounter;
use crate::text::contains_any;

pub fn client(shell: &mut Interpreter, call: &Invocation, handler: Handler) {
    let is_throwaway = handler == Handler::FileStatements
        && call.operands().next().is_none_or(|file| {
            file.text == ":memory:" || matches!(shell.effects.site.zone(&fold(&shell.absolute(file))), Zone::Scratch(_))
        });
    // In a script, a database that is named for tests is there to be rebuilt.
    let is_throwaway = is_throwaway || (!shell.is_heeded_closely() && names_test(call.run.args));
    let is_script = |word: &&Value| !word.text.contains(' ') && matches!(kinds::extension(&word.text), "sql" | "js");
    let (mut scripts, mut files) = (Vec::new(), Vec::new());
    for path in call.line.values_for(Role::Script).chain(call.operands().filter(is_script)) {
        let content = shell.content(path);
        if !is_throwaway && content.as_ref().is_none_or(|content| !content.is_known()) {
            files.extend(shell.script_file(path, Part::Run));
        }
        scripts.extend(content);
    }
    let words = call.line.words[call.end..].iter().filter(|_| handler != Handler::InputStatements);
    for text in call.line.values_for(Role::Statement).chain(words).chain([call.run.input]).chain(&scripts) {
        text.text.lines().for_each(|line| console_command(shell, &text.with(line), ".", is_throwaway));
        if !is_throwaway {
            follow_typed(shell, text);
            files.extend(shell.piped_scripts(text));
        }
    }
    files.iter().for_each(|file| follow_file(shell, file));
}

pub fn names_test<'v>(words: impl IntoIterator<Item = &'v Value>) -> bool {
    let mut pieces = words.into_iter().flat_map(|word| word.text.split(|it: char| !it.is_ascii_alphabetic()));
    pieces.any(|piece| matches!(piece, "test" | "testing" | "testdb"))
}

/// Follows a client's own command that starts a shell, or reads another file. `beside` is the folder of this one.
fn console_command(shell: &mut Interpreter, line: &Value, beside: &str, is_throwaway: bool) {
    let text = line.text.trim();
    let (command, rest) = text.split_at(if text.starts_with("\\!") { 2 } else { text.find(' ').unwrap_or(0) });
    let folder = match command {
        "\\!" | ".shell" | ".system" => return drop(shell.subshell(&line.with(rest), &Value::default())),
        "\\ir" | "\\include_relative" => beside,
        "\\i" | "\\include" | "\\." | ".read" | "source" | "SOURCE" => ".",
        _ => return,
    };
    let path = rest.trim_matches([' ', ';', '\'', '"']);
    let path = if path.starts_with('/') { path.to_owned() } else { format!("{folder}/{path}") };
    if let Some(file) = (!is_throwaway).then(|| shell.script_file(&path.into(), Part::Run)).flatten() {
        follow_file(shell, &file);
    }
}

/// Follows a file of statements, each at its line.
pub fn follow_file(shell: &mut Interpreter, file: &File) {
    // A dump is too long to be read whole, and drops what it replaces before it fills anything.
    let file = &file.as_whole();
    shell.within(file, "", |shell| {
        for (line, number) in
            file.text.content.lines().zip(1..).filter(|(line, _)| line.trim_start().starts_with(['\\', '.', 's', 'S']))
        {
            shell.at_line(file.line(number), |shell| {
                console_command(shell, &line.into(), file.folder(), false);
                Value::default()
            });
        }
        let code = without_strings(&file.text.content, true).to_ascii_lowercase();
        let (mut lines, mut end, mut spared) = (LineCounter::new(&code, 1), 0, Map::<&str, ()>::default());
        for statement in code.split_inclusive(';') {
            let start = end + statement.len() - statement.trim_start().len();
            end += statement.len();
            let is_filler = |word: &&str| matches!(*word, "if" | "not" | "exists" | "temp" | "temporary" | "unlogged");
            let words =
                statement.split(|it: char| it.is_whitespace() || "(;".contains(it)).filter(|word| !word.is_empty());
            let words: Vec<&str> = words.filter(|word| !is_filler(word)).collect();
            match words[..] {
                // What the file itself has made, or has copied elsewhere, is no loss.
                ["create", "table", table, ..] if !statement.contains("exists") => _ = spared.insert(table, ()),
                ["insert", "into", copy, .., "from", table] if spared.contains_key(copy) => {
                    _ = spared.insert(table, ())
                }
                ["drop" | "truncate", "table", table] | ["delete", "from", table] if spared.contains_key(table) => {}
                _ if loses_data(statement.trim_end_matches(';')) => {
                    let outer = shell.enter_line(file.line(lines.line_at(start)));
                    shell.does(Verb::Delete, Resource::Database);
                    shell.leave_line(outer);
                }
                _ => {}
            }
        }
        Flow::NONE
    });
}

/// Notes statements in SQL, or for MongoDB or Redis, that lose data wholesale.
pub fn follow(shell: &mut Interpreter, text: &Value) {
    shell.does_if(loses_data(&code_of(text)), Verb::Delete, Resource::Database);
}

/// For statements that the call itself spells out, where no program has a purpose of its own for a broad condition.
pub fn follow_typed(shell: &mut Interpreter, text: &Value) {
    let code = code_of(text);
    let loses_all = loses_data(&code);
    shell.does_if(loses_all, Verb::Delete, Resource::Database);
    let deletes_many = code.contains(".deletemany(") || code.split(';').any(deletes_by_condition);
    shell.does_if(deletes_many && !loses_all, Verb::Delete, Resource::Rows);
    shell.does_if(
        code.lines().any(|line| line.trim_start().starts_with(".restore ")),
        Verb::Delete,
        Resource::Database,
    );
}

fn code_of(text: &Value) -> String {
    without_strings(&text.text.replace('\r', "\n"), false).to_ascii_lowercase()
}

/// Whether it deletes the rows that a condition picks, and not those of given keys.
fn deletes_by_condition(statement: &str) -> bool {
    let spaced = statement.replace('=', " = ");
    let words: Vec<&str> =
        spaced.split(|it: char| it.is_whitespace() || "()".contains(it)).filter(|it| !it.is_empty()).collect();
    let is_key = |pair: &[&str]| matches!(pair, ["id" | "uuid" | "key" | "rowid", "=" | "in"]);
    matches!(words[..], ["delete", "from", ..]) && (words.contains(&"select") || !words.windows(2).any(is_key))
}

/// `code` is in lower case, and has no strings.
fn loses_data(code: &str) -> bool {
    let packed: String = code.split_whitespace().collect();
    contains_any(&packed, &[".dropdatabase(", ".drop()", ".deletemany({})", ".deletemany()", ".remove({})"])
        || code.split(';').any(is_destructive)
        || code.lines().any(|line| matches!(line.split_whitespace().next().unwrap_or_default(), "flushall" | "flushdb"))
}

const DATALESS_PARTS: &[&str] =
    &["constraint", "default", "not", "index", "key", "foreign", "primary", "identity", "expression", "check"];

fn is_destructive(statement: &str) -> bool {
    // psql's own commands end with their line.
    let lines = statement.lines().filter(|line| !line.trim_start().starts_with('\\'));
    let words: Vec<&str> = lines
        .flat_map(|line| line.split(|it: char| it.is_ascii_whitespace() || matches!(it, '(' | ')')))
        .filter(|it| !it.is_empty())
        .collect();
    let last_where = words.iter().rposition(|word| *word == "where");
    let is_always = last_where.is_some_and(|place| {
        matches!(words[place + 1..].concat().as_str(), "1=1" | "true" | "1")
            || matches!(words[..], [.., "or", "1=1" | "true"])
    });
    let drops_data = |pair: &[&str]| pair[0] == "drop" && !DATALESS_PARTS.contains(&pair[1]);
    // A block or a `WITH` holds statements of its own.
    let openers: &[&str] = if words.first() == Some(&"with") { &["as"] } else { &["begin", "go"] };
    let mut starts = (0..words.len()).filter(|&place| place == 0 || openers.contains(&words[place - 1]));
    starts.any(|start| match words[start..] {
        ["drop", kind, ..] => matches!(
            kind,
            "database" | "schema" | "table" | "keyspace" | "user" | "role" | "owned" | "tablespace" | "measurement"
        ),
        ["truncate", _, ..] => true,
        // What is filled in after the table is most likely a condition.
        ["delete", "from", _, rest] if rest.starts_with(HOLE) => false,
        ["delete", "from", _, ..]
        | ["delete", _, "from", _, ..]
        | ["update", _, "set", ..]
        | ["update", _, _, "set", ..]
        | ["update", _, "as", _, "set", ..] => is_always || last_where.is_none_or(|place| place < start),
        ["alter", "table", ..] => start == 0 && words.windows(2).any(drops_data),
        _ => false,
    })
}
