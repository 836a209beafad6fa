//! Follows a command line as a shell would, without running it, and notes its effects.

mod access;
mod expand;
mod parse;
mod syntax;
mod value;
mod words;

use std::rc::Rc;

pub use access::names_input;
pub use expand::names_credential;
pub use parse::{DEEPEST_NESTING, MOST_PIECES, parse};
pub use syntax::Flaw;
use syntax::{Assignment, Body, Command, Joint, Pipeline, Redirect, RedirectKind, Script, Word, bare};
pub use value::{Flow, HOLE, Value};
pub use words::unescape;

use crate::effects::Effects;
use crate::rules::{Rule, code, secrets, system};
use crate::{Map, programs};

/// Work is counted in bytes handled. A call may spend this much, and some more for each of its own bytes.
const BASE_FUEL: usize = 4 << 20;
const FUEL_PER_BYTE: usize = 96;
const FUEL_PER_COMMAND: usize = 128;

pub struct Shell<'a> {
    pub effects: Effects<'a>,
    scope: Scope,
    functions: Map<String, Function>,
    /// What the call has put into files so far, by path.
    written: Map<String, Value>,
    /// The symlinks that it has made, and their targets.
    links: Vec<(String, String)>,
    /// Each `>(…)` of the running command, by its path.
    sinks: Vec<(String, Rc<Script>)>,
    /// The sources of the unknown parts of the text that is being followed.
    hole_flow: Flow,
    /// Whether assignments that may be skipped are taken as skipped.
    doubts: bool,
    /// Such an assignment replaced a value, so the other reading matters too.
    has_doubt: bool,
    /// Inside a pipeline or a background job.
    is_forked: bool,
    depth: usize,
    fuel: usize,
}

/// What a subshell cannot change for its parent.
#[derive(Clone)]
struct Scope {
    folder: String,
    /// The positional parameters are under `@`.
    variables: Rc<Map<String, Rc<[Value]>>>,
}

struct Function {
    body: Rc<Command>,
    is_running: bool,
    was_called: bool,
}

impl<'a> Shell<'a> {
    /// `size` is the length of the call, which sets how much work it may cause.
    pub fn new(effects: Effects<'a>, folder: &str, size: usize) -> Self {
        Self {
            effects,
            scope: Scope { folder: folder.to_owned(), variables: Rc::default() },
            functions: Map::default(),
            written: Map::default(),
            links: Vec::new(),
            sinks: Vec::new(),
            hole_flow: Flow::NONE,
            doubts: false,
            has_doubt: false,
            is_forked: false,
            depth: 0,
            fuel: size.saturating_mul(FUEL_PER_BYTE).saturating_add(BASE_FUEL),
        }
    }

    /// Follows a whole command line, whose output the agent will see.
    pub fn follow(&mut self, line: &str) {
        let (line, nothing) = (Value::from(line.replace(HOLE, "")), Value::default());
        let mut output = self.isolated(|shell| shell.source(&line, &nothing));
        if self.has_doubt {
            self.doubts = true;
            self.links.clear();
            self.written.clear();
            output.push(&self.isolated(|shell| shell.source(&line, &nothing)));
        }
        // The agent's shell may outlive this call, and run them in a later one.
        let uncalled = self.functions.iter().filter(|(_, function)| !function.was_called);
        for name in uncalled.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.call(&name, &[Value::unknown(Flow::NONE)], &nothing);
        }
        self.show(&output);
    }

    /// Notes that the agent gets to see `output`.
    pub fn show(&mut self, output: &Value) {
        self.effects.shows_outside_text |= output.flow.has(Flow::NETWORK);
        self.flag_if(output.flow.has(Flow::ENVIRONMENT), &secrets::ENVIRONMENT_DUMP);
        self.flag_if(output.flow.has(Flow::TOKEN), &secrets::CREDENTIAL_PRINTED);
    }

    /// Follows `text` as a script of this very shell, and returns its output.
    pub fn source(&mut self, text: &Value, input: &Value) -> Value {
        if !self.admit_code(text) || !self.spend(text.text.len()) {
            return Value::unknown(text.flow);
        }
        let (script, flaw) = parse(&text.text, self.depth);
        self.flag_if(flaw == Some(Flaw::Syntax), &code::UNREADABLE);
        self.flag_if(flaw == Some(Flaw::TooLarge), &code::TOO_LARGE);
        let outer = std::mem::replace(&mut self.hole_flow, text.flow);
        let output = self.script(&script, input);
        self.hole_flow = outer;
        output
    }

    /// Follows `text` in a shell of its own.
    pub fn subshell(&mut self, text: &Value, input: &Value) -> Value {
        self.isolated(|shell| shell.source(text, input))
    }

    /// Notes where code that is about to run came from, and says whether any of it is left to judge.
    pub fn admit_code(&mut self, text: &Value) -> bool {
        self.flag_if(text.flow.has(Flow::NETWORK), &code::REMOTE_CODE);
        let is_blank = text.text.chars().all(|character| character == HOLE || character.is_whitespace());
        self.flag_if(is_blank && !text.is_known() && !text.flow.has(Flow::SET_UP | Flow::NETWORK), &code::HIDDEN_CODE);
        !is_blank
    }

    pub fn flag(&mut self, rule: &'static Rule) {
        self.effects.broken.flag(rule);
    }

    pub fn flag_if(&mut self, condition: bool, rule: &'static Rule) {
        self.effects.broken.flag_if(condition, rule);
    }

    /// Says whether there was fuel left.
    pub fn spend(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel);
        self.flag_if(self.fuel == 0, &code::TOO_LARGE);
        self.fuel > 0
    }

    pub fn nested<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= DEEPEST_NESTING {
            self.flag(&code::TOO_LARGE);
            return T::default();
        }
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Keeps `follow` from changing the folder and the variables.
    pub fn isolated<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(self.scope.folder.len());
        let outer = self.scope.clone();
        let result = follow(self);
        self.scope = outer;
        result
    }

    pub fn folder(&self) -> &str {
        &self.scope.folder
    }

    pub fn change_folder(&mut self, to: &Value) {
        let folder = self.absolute(to);
        let old = std::mem::replace(&mut self.scope.folder, folder);
        self.set("OLDPWD", vec![old.into()]);
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        let copied = if Rc::strong_count(&self.scope.variables) > 1 { self.scope.variables.len() } else { 0 };
        if self.spend((copied + values.len()) * 32) {
            Rc::make_mut(&mut self.scope.variables).insert(name.to_owned(), values.into());
        }
    }

    /// The values of a variable that the call itself has set.
    pub fn assigned(&self, name: &str) -> Option<Rc<[Value]>> {
        self.scope.variables.get(name).cloned()
    }

    /// Runs a program, never a function, and returns its output.
    pub fn run(&mut self, words: &[Value], input: &Value) -> Value {
        let size: usize = words.iter().map(|word| word.text.len() + 8).sum();
        if !self.spend(FUEL_PER_COMMAND + size + input.text.len()) {
            return Value::default();
        }
        self.nested(|shell| programs::run(shell, words, input))
    }

    fn script(&mut self, script: &[Pipeline], input: &Value) -> Value {
        self.nested(|shell| {
            let mut output = Value::default();
            for chain in script.chunk_by(|_, next| next.joint != Joint::Always) {
                let Some((first, rest)) = chain.split_first() else { continue };
                output.push(&shell.pipeline(first, input));
                if !rest.is_empty() {
                    let may_move = rest.iter().all(|pipeline| pipeline.joint == Joint::And);
                    shell.perhaps(may_move, |shell| {
                        rest.iter().for_each(|pipeline| output.push(&shell.pipeline(pipeline, input)));
                    });
                }
            }
            output
        })
    }

    /// Follows code that may be skipped. Unless it `may_move`, so may its `cd`.
    fn perhaps(&mut self, may_move: bool, follow: impl FnOnce(&mut Self)) {
        self.spend(self.scope.folder.len());
        let before = self.scope.clone();
        follow(self);
        let mut changed = Vec::new();
        if !Rc::ptr_eq(&before.variables, &self.scope.variables) && self.spend(before.variables.len() * 8) {
            let is_kept = |name, old| self.scope.variables.get(name).is_some_and(|new| Rc::ptr_eq(old, new));
            changed.extend(before.variables.iter().filter(|&(name, old)| name != "OLDPWD" && !is_kept(name, old)));
        }
        let has_moved = !may_move && before.folder != self.scope.folder;
        self.has_doubt |= has_moved || !changed.is_empty();
        if self.doubts {
            changed.into_iter().for_each(|(name, old)| self.set(name, old.to_vec()));
            if has_moved {
                self.scope.folder = before.folder;
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: &Value) -> Value {
        if let ([only], false) = (pipeline.commands.as_slice(), pipeline.in_background) {
            return self.command(only, input);
        }
        let was_forked = std::mem::replace(&mut self.is_forked, true);
        let mut piped: Option<Value> = None;
        for command in &pipeline.commands {
            piped = Some(self.isolated(|shell| shell.command(command, piped.as_ref().unwrap_or(input))));
        }
        self.is_forked = was_forked;
        piped.unwrap_or_default()
    }

    fn command(&mut self, command: &Command, input: &Value) -> Value {
        if !self.spend(FUEL_PER_COMMAND / 4) {
            return Value::default();
        }
        let first_sink = self.sinks.len();
        let redirected = self.redirected_input(&command.redirects, input);
        let mut output = match (&command.body, redirected) {
            // `$(< file)` prints the file.
            (Body::Simple(assignments, words), Some(content)) if assignments.is_empty() && words.is_empty() => content,
            // `exec < file` redirects all that follows.
            (Body::Simple(_, words), Some(content)) if words.len() == 1 && bare(&words[0]) == Some("exec") => {
                self.written.insert("/dev/fd/0".to_owned(), content);
                Value::default()
            }
            (body, redirected) => self.body(body, redirected.as_ref().unwrap_or(input)),
        };
        self.redirect_output(&command.redirects, &mut output, input);
        for (path, script) in self.sinks.split_off(first_sink.min(self.sinks.len())) {
            let content = self.written.get(&path).cloned().unwrap_or_default();
            output.push(&self.isolated(|shell| shell.script(&script, &content)));
        }
        self.spend(output.text.len());
        output
    }

    fn redirected_input(&mut self, redirects: &[Redirect], input: &Value) -> Option<Value> {
        let mut redirected = None;
        for Redirect { descriptor, kind } in redirects {
            let content = match kind {
                RedirectKind::Read(word) => {
                    let paths = self.expand_all(std::slice::from_ref(word), input);
                    self.read_all(&paths, input)
                }
                RedirectKind::HereString(word) => self.expand_one(word, input),
                RedirectKind::HereDocument(content) => self.expand_one(content.get().unwrap_or(&Word::new()), input),
                RedirectKind::Duplicate(word) if *descriptor == Some(0) => {
                    let path = format!("/dev/fd/{}", self.expand_one(word, input).text);
                    self.written.get(&path).cloned().unwrap_or_default()
                }
                _ => continue,
            };
            match descriptor {
                Some(other @ 1..) => drop(self.written.insert(format!("/dev/fd/{other}"), content)),
                _ => redirected = Some(content),
            }
        }
        redirected
    }

    fn redirect_output(&mut self, redirects: &[Redirect], output: &mut Value, input: &Value) {
        for Redirect { descriptor, kind } in redirects {
            let (RedirectKind::Write(word) | RedirectKind::Append(word) | RedirectKind::Duplicate(word)) = kind else {
                continue;
            };
            let is_duplicate = matches!(kind, RedirectKind::Duplicate(_));
            if is_duplicate && *descriptor == Some(0) {
                continue;
            }
            for path in self.expand_all(std::slice::from_ref(word), input) {
                let is_descriptor = path.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                if (is_duplicate && is_descriptor) || matches!(&*path.text, "/dev/stdout" | "/dev/stderr" | "/dev/tty")
                {
                    continue;
                }
                let content =
                    if matches!(descriptor, None | Some(1)) { std::mem::take(output) } else { Value::default() };
                self.write(&path, content, matches!(kind, RedirectKind::Append(_)));
                if let Some(other @ 3..) = descriptor {
                    let flow = if path.text.starts_with("/dev/tcp/") { Flow::NETWORK } else { Flow::FILE };
                    self.written.insert(format!("/dev/fd/{other}"), Value::unknown(flow));
                }
            }
        }
    }

    fn body(&mut self, body: &Body, input: &Value) -> Value {
        let mut output = Value::default();
        match body {
            Body::Simple(assignments, words) => return self.simple(assignments, words, input),
            Body::Group(script) => return self.script(script, input),
            Body::Subshell(script) => return self.isolated(|shell| shell.script(script, input)),
            Body::Branches(branches) => {
                for branch in branches {
                    self.perhaps(false, |shell| output.push(&shell.script(branch, input)));
                }
            }
            Body::While(condition, script) => {
                let mut lines: Vec<Value> = if reads_a_line(condition) { input.lines().collect() } else { Vec::new() };
                if lines.is_empty() {
                    lines.push(input.clone());
                }
                for line in &lines {
                    output.push(&self.script(condition, line));
                    self.perhaps(false, |shell| output.push(&shell.script(script, line)));
                }
            }
            Body::For(name, words, script) => {
                let mut values = self.expand_all(words, input);
                if values.is_empty() {
                    values.push(Value::unknown(Flow::NONE));
                }
                for value in values {
                    self.set(name, vec![value]);
                    output.push(&self.script(script, input));
                }
            }
            Body::Function(name, body) => {
                let function = Function { body: Rc::clone(body), is_running: false, was_called: false };
                self.functions.insert(name.clone(), function);
            }
            Body::Test(words) => drop(self.expand_all(words, input)),
        }
        output
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &Value) -> Value {
        let mut words = self.expand_all(words, input);
        if let Some(alias) = words.first().and_then(|name| self.assigned(&format!("alias {}", name.text))) {
            let name = words.remove(0);
            return self.isolated(|shell| {
                shell.set(&format!("alias {}", name.text), vec![format!("command {}", name.text).into()]);
                shell.set("@", words);
                shell.source(&Value::join(alias.iter().chain([&"\"$@\"".into()]), " "), input)
            });
        }
        let declares = |name: &Value| crate::text::listed("export local declare typeset readonly", &name.text);
        if assignments.is_empty() {
            self.invoke(&words, input)
        } else if words.first().is_none_or(declares) {
            assignments.iter().for_each(|assignment| self.assign(assignment, input));
            Value::default()
        } else {
            // `IFS= read x` must leave `x` set, so only the assigned names are put back.
            let before: Vec<_> = assignments.iter().map(|it| (&it.name, self.assigned(&it.name))).collect();
            assignments.iter().for_each(|assignment| self.assign(assignment, input));
            let output = self.invoke(&words, input);
            let variables = Rc::make_mut(&mut self.scope.variables);
            for (name, old) in before {
                match old {
                    Some(old) => variables.insert(name.clone(), old),
                    None => variables.remove(name),
                };
            }
            output
        }
    }

    fn assign(&mut self, assignment: &Assignment, input: &Value) {
        let Assignment { name, appends, is_array, words } = assignment;
        let mut values = match words.first() {
            Some(word) if !is_array => vec![self.expand_one(word, input)],
            _ => self.expand_all(words, input),
        };
        if *appends && let Some(old) = self.assigned(name) {
            self.spend(old.iter().map(|value| value.text.len()).sum());
            values.splice(..0, old.iter().cloned());
            if !is_array {
                values = vec![Value::join(&values, "")];
            }
        }
        if let [value] = values.as_slice() {
            programs::assigned(self, name, value);
        }
        self.set(name, values);
    }

    fn invoke(&mut self, words: &[Value], input: &Value) -> Value {
        let called = words.split_first().and_then(|(name, arguments)| self.call(&name.text, arguments, input));
        called.unwrap_or_else(|| self.run(words, input))
    }

    /// Calls the function `name`, if there is one.
    fn call(&mut self, name: &str, arguments: &[Value], input: &Value) -> Option<Value> {
        let function = self.functions.get_mut(name)?;
        function.was_called = true;
        if std::mem::replace(&mut function.is_running, true) {
            self.flag_if(self.is_forked, &system::FORK_BOMB);
            return None;
        }
        let body = Rc::clone(&function.body);
        let outer = self.assigned("@").map_or_else(|| vec![Value::unknown(Flow::NONE)], |values| values.to_vec());
        self.set("@", arguments.to_vec());
        let output = self.nested(|shell| shell.command(&body, input));
        self.set("@", outer);
        self.functions.get_mut(name)?.is_running = false;
        // The definition may have been skipped, which would leave the program of that name to run.
        self.has_doubt = true;
        (!self.doubts).then_some(output)
    }
}

fn reads_a_line(condition: &Script) -> bool {
    let first = condition.first().and_then(|pipeline| pipeline.commands.first());
    matches!(first, Some(Command { body: Body::Simple(_, words), .. }) if words.first().and_then(bare) == Some("read"))
}
