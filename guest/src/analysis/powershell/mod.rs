//! Follows PowerShell without running it. A cmdlet is followed as the POSIX program that does the same, so both
//! leave the same effects.

mod arguments;
mod cmdlets;
mod commands;
mod dotnet;
mod expressions;
mod filters;
mod objects;
pub mod paths;
mod statements;
mod variables;

use std::rc::Rc;

pub use cmdlets::is_cmdlet;
use objects::{Object, Objects};
use variables::Variable;

use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::model::effects::Cause;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::posix::tree::Flaw;
use crate::syntax::powershell::parse;
use crate::syntax::powershell::tree::Block;

/// One running PowerShell.
struct Session<'s, 'e> {
    shell: &'s mut Interpreter<'e>,
    /// What a program reads if nothing is piped to it.
    input: Value,
    variables: Map<String, Variable>,
    /// What assignments have replaced, oldest first.
    replaced: Vec<(String, Variable)>,
    functions: Map<String, Function>,
    aliases: Map<String, Value>,
    /// The arguments of the block that has just been entered, for its `param`.
    unbound: Vec<arguments::Given>,
    /// Those of `Push-Location`.
    folders: Vec<String>,
    /// The sources of the unknown parts of the text that is being followed.
    hole_flow: Flow,
    /// The script whose own lines are being followed.
    file: Option<File>,
    /// A branch has changed the folder.
    may_have_moved: bool,
    /// This reading takes such a branch to be skipped.
    undoes_moves: bool,
}

#[derive(Clone)]
struct Function {
    body: Rc<Block>,
    was_called: bool,
    is_running: bool,
}

/// Follows a whole command line, whose output the agent will see.
pub fn follow(shell: &mut Interpreter, line: &str) {
    let input = shell.first_input();
    let output = source(shell, &line.replace(HOLE, "").into(), &input);
    shell.show(&output);
}

/// Follows `text` in a PowerShell of its own, and returns its output.
pub fn source(shell: &mut Interpreter, text: &Value, input: &Value) -> Value {
    in_session(shell, input, |session| session.source(text))
}

/// Follows a command whose words another shell has split.
pub fn run(shell: &mut Interpreter, words: &[Value], input: &Value) -> Value {
    let Some((name, words)) = words.split_first() else { return Value::default() };
    let piped = objects::lines(input);
    in_session(shell, input, |session| session.invoke(name, arguments::of_words(words), &piped))
}

/// Follows a script that lies on the disk, in a session of its own.
fn follow_file(shell: &mut Interpreter, file: &File, given: &[arguments::Given], input: &Value) -> Flow {
    let entry = objects::joined(&arguments::values(given), " ").text;
    shell.within(file, &entry, |shell| {
        let follow = |session: &mut Session| {
            let script = session.compile(&Value::from(&*file.text.content));
            session.file = Some(file.clone());
            session.assign("psscriptroot", objects::text(file.folder()), false);
            session.assign("pscommandpath", objects::text(file.path.as_str()), false);
            session.call(&script, given.to_vec(), &[])
        };
        in_session(shell, input, follow).flow
    })
}

fn in_session(shell: &mut Interpreter, input: &Value, follow: impl Fn(&mut Session) -> Objects) -> Value {
    let mut reading = |undoes_moves| {
        shell.isolated(|shell| {
            let mut session = Session::new(shell, input.clone(), undoes_moves);
            let output = objects::joined(&follow(&mut session), "\n");
            if !session.shell.is_in_script() {
                session.call_the_rest();
            }
            (output, session.may_have_moved)
        })
    };
    let (mut output, may_have_moved) = reading(false);
    if may_have_moved {
        output.flow |= reading(true).0.flow;
    }
    output
}

impl<'s, 'e> Session<'s, 'e> {
    fn new(shell: &'s mut Interpreter<'e>, input: Value, undoes_moves: bool) -> Self {
        Self {
            shell,
            input,
            variables: Map::default(),
            replaced: Vec::new(),
            functions: Map::default(),
            aliases: Map::default(),
            unbound: Vec::new(),
            folders: Vec::new(),
            hole_flow: Flow::NONE,
            file: None,
            may_have_moved: false,
            undoes_moves,
        }
    }

    fn source(&mut self, text: &Value) -> Objects {
        let (script, file) = (self.compile(text), self.file.take());
        let output = self.call(&script, Vec::new(), &[]);
        self.file = file;
        output
    }

    /// Text as a script block, which is about to run.
    fn compile(&mut self, text: &Value) -> Object {
        if !self.shell.admit_code(text) || !self.shell.spend(text.text.len() * 4) {
            return Object::unknown(text.flow);
        }
        let (block, flaw) = parse(&text.text);
        self.shell.loses_track_if(flaw == Some(Flaw::Syntax), Cause::Syntax);
        self.shell.loses_track_if(flaw == Some(Flaw::TooLarge), Cause::Size);
        Object::Script(Rc::new(block), text.flow)
    }

    /// The agent's shell may outlive this call, and run in a later one the functions that this only defines.
    fn call_the_rest(&mut self) {
        while self.shell.spend(self.functions.len() * 16) {
            let uncalled = self.functions.iter().filter(|(_, function)| !function.was_called);
            let names: Vec<String> = uncalled.map(|(name, _)| name.clone()).collect();
            if names.is_empty() {
                break;
            }
            for name in names {
                self.invoke(&name.as_str().into(), Vec::new(), &[]);
                self.functions.get_mut(&name).into_iter().for_each(|function| function.was_called = true);
            }
        }
    }

    fn nested(&mut self, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        if !self.shell.descend() {
            return Objects::new();
        }
        let result = follow(self);
        self.shell.ascend();
        result
    }

    /// To be asked before anything is copied in a loop, which goes on after the fuel is gone.
    fn has_fuel(&mut self) -> bool {
        self.shell.spend(8)
    }

    /// Pays for objects that have just been made or copied. None are left once the fuel is gone.
    fn paid(&mut self, objects: Objects) -> Objects {
        if self.shell.spend(objects::size(&objects) + 8) { objects } else { Objects::new() }
    }

    /// Follows the POSIX line that starts with `words`, and goes on with `operands`.
    fn posix(&mut self, words: &[&str], operands: impl IntoIterator<Item = Value>, input: &[Object]) -> Objects {
        if !self.has_fuel() {
            return Objects::new();
        }
        let words: Vec<Value> = words.iter().map(|&word| word.into()).chain(operands).collect();
        let input = if input.is_empty() { self.input.clone() } else { objects::as_file(input) };
        objects::lines(&self.shell.run(&words, &input))
    }
}
