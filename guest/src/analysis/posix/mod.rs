//! Follows a command line as a shell would, without running it, and notes its effects.

mod access;
mod commands;
mod course;
mod expand;
mod links;
mod outlook;
mod redirect;
mod scope;
mod scripts;
mod starts;

use std::rc::Rc;

use commands::Function;
use course::Course;
pub use expand::names_credential;
use links::{Hops, Links};
use outlook::Outlook;
pub use scope::Options;
use scope::Scope;
use scripts::Reader;
pub use scripts::{File, View};

use crate::Map;
use crate::analysis::call::Oversight;
use crate::analysis::programs;
use crate::model::effects::{Cause, Effects};
use crate::model::operation::{Operation, Resource, Verb};
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::posix::tree::{Flaw, Script};
use crate::syntax::posix::{DEEPEST_NESTING, parse};

/// Work is counted in bytes handled. A call may spend this much, and some more for each of its own bytes.
const BASE_FUEL: usize = 4 << 20;
const FUEL_PER_BYTE: usize = 96;
const FUEL_PER_COMMAND: usize = 128;
/// A line whose course is in doubt is followed once more for each of its first doubts.
const MOST_READINGS: usize = 8;

pub struct Interpreter<'a> {
    pub effects: Effects<'a>,
    pub oversight: Oversight,
    pub outlook: Outlook,
    /// The program that is being followed, and its command.
    program: String,
    command: String,
    scope: Scope,
    course: Course,
    reader: Reader<'a>,
    functions: Map<String, Function>,
    /// What the call has put into files so far, by path.
    written: Map<String, Value>,
    /// The files whose unknown content the current pipeline has taken in.
    piped_files: Vec<String>,
    links: Links,
    hops: Hops,
    /// Where each open descriptor leads, by its path.
    descriptors: Map<String, String>,
    last_descriptor: u32,
    /// Each `>(…)`, by its path.
    sinks: Map<String, Rc<Script>>,
    /// The sources of the unknown parts of the text that is being followed.
    hole_flow: Flow,
    /// How many points this reading has met at which the line may take another course.
    doubts: usize,
    /// From this one on, the reading takes the other course.
    first_heeded: usize,
    /// A `break` was met, which may or may not have been reached.
    pub may_break: bool,
    /// How many pipelines and background jobs enclose this point.
    forks: usize,
    depth: usize,
    fuel: usize,
}

impl<'a> Interpreter<'a> {
    /// `size` is the length of the call, which sets how much work it may cause.
    pub fn new(effects: Effects<'a>, folder: &str, size: usize, oversight: Oversight, view: View) -> Self {
        Self {
            reader: Reader::new(view, Effects::new(effects.site, false)),
            course: Course::default(),
            piped_files: Vec::new(),
            effects,
            oversight,
            outlook: Outlook::default(),
            program: String::new(),
            command: String::new(),
            scope: Scope { folder: folder.to_owned(), ..Scope::default() },
            functions: Map::default(),
            written: Map::default(),
            links: Links::default(),
            hops: Hops::default(),
            descriptors: Map::default(),
            last_descriptor: 60,
            sinks: Map::default(),
            hole_flow: Flow::NONE,
            doubts: 0,
            first_heeded: usize::MAX,
            may_break: false,
            forks: 0,
            depth: 0,
            fuel: size.saturating_mul(FUEL_PER_BYTE).saturating_add(BASE_FUEL),
        }
    }

    /// Follows a whole command line, whose output the agent will see.
    pub fn follow(&mut self, line: &str) {
        let line = Value::from(line.replace(HOLE, ""));
        self.reading(&line, usize::MAX);
        (0..self.doubts.min(MOST_READINGS)).for_each(|first_heeded| self.reading(&line, first_heeded));
    }

    /// The standard input with which a whole command line starts.
    pub fn first_input(&self) -> Value {
        Value { flow: if self.oversight.takes_later_input { Flow::TERMINAL } else { Flow::NONE }, ..Value::default() }
    }

    fn reading(&mut self, line: &Value, first_heeded: usize) {
        let nothing = Value::default();
        // What was written stays known, since a reader of a named pipe may come before its writer.
        (self.doubts, self.first_heeded) = (0, first_heeded);
        (self.outlook, self.links) = Default::default();
        self.descriptors.clear();
        self.functions.clear();
        let output = self.isolated(|shell| shell.source(line, &shell.first_input()));
        self.show(&output);
        let doubts = self.doubts;
        self.first_heeded = usize::MAX;
        // The agent's shell may outlive this call, and run them in a later one. They may define others in turn.
        while self.spend(self.functions.len() * 16) {
            let uncalled = self.functions.iter().filter(|(_, function)| !function.was_called);
            let names: Vec<String> = uncalled.map(|(name, _)| name.clone()).collect();
            if names.is_empty() {
                break;
            }
            let unknown = [Value::unknown(Flow::NONE)];
            self.isolated(|shell| names.iter().for_each(|name| _ = shell.call(name, &unknown, &nothing)));
        }
        self.doubts = doubts;
    }

    /// Marks a point at which the line may take another course, and says whether this reading takes it.
    pub fn doubt(&mut self) -> bool {
        // A file has too many of them, and would use up the readings of the call's own text.
        if self.is_in_script() {
            return false;
        }
        self.doubts += 1;
        self.doubts > self.first_heeded
    }

    /// Notes that the agent gets to see `output`.
    pub fn show(&mut self, output: &Value) {
        self.effects.shows_fetched_text |= output.flow.has(Flow::NETWORK);
        self.effects.exposed |= output.flow.without(Flow::SETTINGS);
        let may_hold_secret = output.flow.has(Flow::SETTINGS) || self.outlook.is_aside;
        if may_hold_secret && self.outlook.defeats(self.oversight.withholding) {
            self.effects.exposed |= Flow::SETTINGS;
        }
    }

    /// Notes that a credential goes to standard error.
    pub fn print_aside(&mut self) {
        self.outlook = Outlook { has_printed: true, is_aside: true, ..self.outlook };
    }

    /// Notes that `text` ends up in a file or a setting.
    pub fn store(&mut self, text: &str) {
        self.effects.stores_marker |= crate::detect::redact::holds_marker(text);
    }

    /// Follows `text` as a script of this very shell, and returns its output.
    pub fn source(&mut self, text: &Value, input: &Value) -> Value {
        if !self.admit_code(text) || !self.spend(text.text.len()) {
            return Value::unknown(text.flow);
        }
        let (script, flaw) = parse(&text.text, self.depth);
        flaw.into_iter().for_each(|flaw| self.loses_track(cause_of(flaw)));
        let outer = std::mem::replace(&mut self.hole_flow, text.flow);
        let output = self.script(&script, input);
        self.hole_flow = outer;
        output
    }

    /// Follows `text` in a shell of its own.
    pub fn subshell(&mut self, text: &Value, input: &Value) -> Value {
        self.isolated(|shell| shell.source(text, input))
    }

    /// Expands `text` a second time, as if it stood in double quotes.
    pub fn expand_again(&mut self, text: &Value) -> Value {
        self.subshell(&text.with(format!("cat <<END_OF_TEXT\n{}\nEND_OF_TEXT", text.text)), &Value::default())
    }

    /// Notes where code that is about to run came from, and says whether any of it is left to judge.
    pub fn admit_code(&mut self, text: &Value) -> bool {
        self.loses_track_if(text.flow.has(Flow::NETWORK), Cause::Downloaded);
        let is_blank = text.text.chars().all(|character| character == HOLE || character.is_whitespace());
        let is_hidden = (is_blank && !text.is_known() && !text.flow.has(Flow::SET_UP)) || text.flow.has(Flow::ENCODED);
        self.loses_track_if(is_hidden && !text.flow.has(Flow::NETWORK), Cause::Computed);
        !is_blank
    }

    /// Notes that a part of the call cannot be followed.
    pub fn loses_track(&mut self, cause: Cause) {
        self.loses_track_if(true, cause);
    }

    pub fn loses_track_if(&mut self, condition: bool, cause: Cause) {
        if condition && !self.effects.opaque.contains(&cause) {
            self.effects.opaque.push(cause);
        }
    }

    /// What `follow` notes is done by `program`.
    pub fn running<T>(&mut self, program: &str, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.program, program.to_owned()), std::mem::take(&mut self.command));
        let result = follow(self);
        (self.program, self.command) = outer;
        result
    }

    /// Notes which of its commands the program runs.
    pub fn enter(&mut self, command: &str) {
        command.clone_into(&mut self.command);
    }

    /// One of the program that is running.
    pub fn operation(&self, verb: Verb, resource: Resource) -> Operation {
        let program = if self.program.is_empty() { "sh" } else { &self.program };
        Operation {
            program: program.to_owned(),
            command: self.command.clone(),
            verb,
            resource,
            target: None,
            context: None,
            is_dry_run: false,
            is_unattended: false,
        }
    }

    pub fn does(&mut self, verb: Verb, resource: Resource) {
        self.effects.operate(self.operation(verb, resource));
    }

    pub fn does_if(&mut self, condition: bool, verb: Verb, resource: Resource) {
        if condition {
            self.does(verb, resource);
        }
    }

    /// Says whether there was fuel left.
    pub fn spend(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel);
        self.loses_track_if(self.fuel == 0, Cause::Size);
        self.fuel > 0
    }

    pub fn nested<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if !self.descend() {
            return T::default();
        }
        let result = follow(self);
        self.ascend();
        result
    }

    /// Says whether there is room for another level. If so, `ascend` must follow.
    pub fn descend(&mut self) -> bool {
        let has_room = self.depth < DEEPEST_NESTING;
        self.loses_track_if(!has_room, Cause::Size);
        self.depth += usize::from(has_room);
        has_room
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Runs a program, never a function, and returns its output.
    pub fn run(&mut self, words: &[Value], input: &Value) -> Value {
        let size: usize = words.iter().map(|word| word.text.len() + 8).sum();
        if !self.spend(FUEL_PER_COMMAND + size + input.text.len()) {
            return Value::default();
        }
        self.nested(|shell| programs::run(shell, words, input))
    }
}

fn cause_of(flaw: Flaw) -> Cause {
    match flaw {
        Flaw::Syntax => Cause::Syntax,
        Flaw::TooLarge => Cause::Size,
    }
}
