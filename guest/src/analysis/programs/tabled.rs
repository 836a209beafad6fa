//! Turns what a program's table says of a command line into effects.

use super::{Run, containers, forges, machine, mention, packages, statements, storage};
use crate::analysis::posix::Interpreter;
use crate::knowledge::{Handler, Line, Reading, Role, Row, Table, Trait};
use crate::model::operation::{Operation, Resource, Verb};
use crate::model::value::{Flow, Value};

/// One reading of a command line, for a handler to follow.
pub struct Invocation<'a> {
    pub run: &'a Run<'a>,
    pub table: &'a Table<'static>,
    pub line: &'a Line<'a>,
    /// The words that chose the command, with spaces between.
    pub command: &'a str,
    /// The place in `line` of the word after them.
    pub end: usize,
}

/// What the words before a subcommand with a table of its own have said.
#[derive(Default)]
struct Outer {
    command: String,
    context: Option<Value>,
}

impl<'a> Invocation<'a> {
    /// Those after the command.
    pub fn operands(&self) -> impl Iterator<Item = &'a Value> + Clone + use<'a> {
        self.line.operands(self.end)
    }

    /// Less those that may be an option's value, if two are left.
    pub fn sure_operands(&self) -> Vec<&'a Value> {
        let sure = self.line.sure_operands(self.end);
        if sure.len() < 2 { self.operands().collect() } else { sure }
    }

    pub fn verb(&self) -> &str {
        self.command.rsplit(' ').next().unwrap_or_default()
    }
}

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    follow(shell, run, &Table::of(run.name)?, run.args, &Outer::default())
}

/// None if the program is also to be read like one that has no table.
fn follow(shell: &mut Interpreter, run: &Run, table: &Table<'static>, words: &[Value], outer: &Outer) -> Option<Value> {
    shell.effects.starts.note_foreign();
    let (line, unlisted) = (table.parse(words), Row::default());
    let mut readings = table.readings(&line);
    if readings.is_empty() {
        readings.push(Reading { row: &unlisted, command: Vec::new(), end: 0, target: None });
    }
    let size: usize = words.iter().map(|word| word.text.len() + 8).sum();
    let outputs: Vec<Value> = readings
        .iter()
        .filter_map(|reading| shell.spend(size).then(|| follow_reading(shell, run, table, &line, reading, outer))?)
        .collect();
    merged(outputs)
}

/// The output of a command that was followed in several ways.
pub fn merged(mut outputs: Vec<Value>) -> Option<Value> {
    if outputs.len() > 1 { Some(Value::unknown(Flow::of(&outputs))) } else { outputs.pop() }
}

fn follow_reading(
    shell: &mut Interpreter,
    run: &Run,
    table: &Table<'static>,
    line: &Line,
    reading: &Reading,
    outer: &Outer,
) -> Option<Value> {
    let Reading { row, end, .. } = *reading;
    let own_end = if row.hands_over(table.handler) { end } else { usize::MAX };
    let idle = || (!table.is(Trait::Open)).then(|| run.output());
    if line.has_role(Role::Help, own_end) {
        return idle();
    }
    let is_dry_run = line.has_role(Role::DryRun, own_end);
    let command = format!("{} {}", outer.command, Value::join(reading.command.iter().copied(), " ").text);
    let command = command.trim();
    let from_environment = || table.environment.iter().find_map(|name| shell.assigned(name)?.first().cloned());
    let context = match line.values_for(Role::Context).last() {
        _ if row.is_in_production => Some("production".into()),
        // In a script, a database that is named for tests is there to be rebuilt.
        None if !shell.is_heeded_closely() && statements::names_test(line.words) => Some("test".into()),
        given => given.or(outer.context.as_ref()).cloned().or_else(from_environment),
    };
    shell.enter(command);
    if let Some((verb, resource)) = row.deed {
        let target = line.values_for(Role::Target).last().or(reading.target);
        shell.effects.operate(Operation {
            target: target.map(|target| target.text.clone()),
            context: context.as_ref().map(|context| context.text.clone()),
            is_dry_run,
            // Whatever is piped in answers the question.
            is_unattended: row.is_unattended || line.has_role(Role::Unattended, own_end) || !run.input.text.is_empty(),
            ..shell.operation(verb, resource)
        });
    }
    if is_dry_run {
        return idle();
    }
    if let Some(inner) = row.delegate.and_then(Table::of) {
        let outer = Outer { command: command.to_owned(), context };
        return shell.nested(|shell| follow(shell, run, &inner, &line.words[end..], &outer));
    }
    let takes_guard = match row.deed {
        Some((Verb::Change, Resource::Machine)) => machine::names_guard(run),
        Some((Verb::Delete, Resource::Package)) => packages::names_guard(run),
        _ => false,
    };
    shell.does_if(takes_guard, Verb::Delete, Resource::Guard);
    finish(shell, &Invocation { run, table, line, command, end }, row)
}

/// Notes the files and the transfers of a command that does run, and returns its output.
fn finish(shell: &mut Interpreter, call: &Invocation, row: &Row) -> Option<Value> {
    let Invocation { run, table, .. } = *call;
    let verb = row.deed.map(|(verb, _)| verb);
    if row.is_offline {
        return Some(if verb == Some(Verb::Reveal) { Value::unknown(Flow::TOKEN) } else { run.output() });
    }
    let mut files = Flow::NONE;
    let handled = row.handler.or(table.handler).and_then(|handler| handle(shell, call, handler, &mut files));
    let is_open = table.is(Trait::Open) && handled.is_none() && verb != Some(Verb::Reveal);
    if !is_open && !table.is(Trait::Discreet) && !row.hands_over(table.handler) {
        files |= mention(shell, run.args);
    }
    let is_remote = table.is(Trait::Contacts) || table.is(Trait::Fetches);
    if table.is(Trait::Fetches) {
        files |= storage::read_named(shell, run.args);
    }
    if is_remote || verb == Some(Verb::Publish) {
        // A secret is meant to be made from a file.
        run.contact(shell, if row.deed == Some((Verb::Create, Resource::Secret)) { Flow::NONE } else { files });
    }
    let printed = match verb {
        Some(Verb::Reveal) => Flow::TOKEN,
        _ if table.is(Trait::Fetches) => Flow::NETWORK,
        _ if is_remote || table.is(Trait::Discreet) => Flow::NONE,
        _ => run.output().flow | files,
    };
    handled.or_else(|| (!is_open).then(|| Value::unknown(printed)))
}

/// Adds to `files` the sources of what the command hands over, and returns its output if the handler knows it.
fn handle(shell: &mut Interpreter, call: &Invocation, handler: Handler, files: &mut Flow) -> Option<Value> {
    match handler {
        Handler::Statements | Handler::FileStatements | Handler::InputStatements => {
            statements::client(shell, call, handler);
            *files |= if call.table.is(Trait::Fetches) { Flow::NONE } else { Flow::FILE };
        }
        Handler::Copy => *files |= storage::copy(shell, call),
        Handler::Upload => *files |= storage::upload(shell, call),
        Handler::Download => call.run.download(shell),
        Handler::Forge => *files |= forges::sent_files(shell, call),
        Handler::Format => machine::format(shell, call),
        Handler::ContainerCopy => containers::copy(shell, call),
        Handler::Attach => containers::attach(shell, call),
        Handler::Ansible => return containers::ansible(shell, call),
        Handler::Container => return containers::container(shell, call),
        Handler::Pod => return containers::pod(shell, call),
        Handler::Install => return Some(packages::install(shell, call)),
        Handler::Run | Handler::RunMarked | Handler::RunPackage => return packages::start(shell, call, handler),
        Handler::RunBinary => return packages::start_binary(shell, call),
        Handler::CargoRun => return packages::cargo_run(shell, call),
    }
    None
}

/// Notes the operations of `python manage.py flush`, and of other scripts that have a table.
pub fn script(shell: &mut Interpreter, path: &Value, args: &[Value], input: &Value) {
    let name = crate::model::files::name(&path.text);
    if let Some(table) = Table::of(name).filter(|table| table.is(Trait::Open)) {
        shell.running(name, |shell| follow(shell, &Run { name, args, input }, &table, args, &Outer::default()));
    }
}
