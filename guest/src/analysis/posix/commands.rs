//! Following the tree: lists, pipelines, loops, assignments and functions.

use std::rc::Rc;

use crate::analysis::posix::{FUEL_PER_COMMAND, Interpreter};
use crate::analysis::programs;
use crate::model::operation::{Resource, Verb};
use crate::model::script::Origin;
use crate::model::value::{Flow, Value};
use crate::syntax::posix::DECLARERS;
use crate::syntax::posix::tree::{Assignment, Body, Command, Joint, Part, Pipeline, Script, Word, bare};

pub(super) struct Function {
    body: Rc<Command>,
    origin: Option<Origin>,
    /// While it runs, how many forks enclosed its call.
    entered_at: Option<usize>,
    pub was_called: bool,
}

impl Interpreter<'_> {
    pub(super) fn script(&mut self, script: &[Pipeline], input: &Value) -> Value {
        if !self.spend(script.len() * 8 + 8) {
            return Value::default();
        }
        self.nested(|shell| {
            let mut output = Value::default();
            for pipeline in script {
                if shell.scope.halt.is_some() {
                    break;
                }
                let before = shell.outlook;
                let mut follow = |shell: &mut Self| output.push(&shell.placed_pipeline(pipeline, input));
                let wanted = Some(pipeline.joint == Joint::And);
                match (pipeline.joint, shell.course.status) {
                    (Joint::Always, _) => follow(shell),
                    (_, None) => {
                        // `mkdir x && cd x` is meant to succeed, so its `cd` is not doubted.
                        shell.perhaps(pipeline.joint == Joint::And, follow);
                        shell.course.status.take_if(|status| Some(*status) == wanted);
                    }
                    (_, status) if status == wanted => follow(shell),
                    _ => {}
                }
                let stops = pipeline.joint == Joint::Always && shell.scope.options.exits_on_error;
                shell.outlook.join(before, if stops { Joint::And } else { pipeline.joint });
            }
            output
        })
    }

    /// Follows code that may be skipped. Unless it `surely_moves`, so may its `cd`.
    pub(super) fn perhaps(&mut self, surely_moves: bool, follow: impl FnOnce(&mut Self)) {
        if !self.spend(self.scope.folder.len()) {
            return;
        } else if self.is_in_script() {
            return self.uncertainly(follow);
        }
        let before = self.scope.clone();
        follow(self);
        let is_shared = Rc::ptr_eq(&before.variables, &self.scope.variables);
        if !self.spend((before.aliases.len() + if is_shared { 0 } else { before.variables.len() }) * 8) {
            return;
        }
        let changed: Vec<_> =
            before.variables_unlike(&self.scope).map(|(name, old)| (name.clone(), old.clone())).collect();
        let has_moved = !surely_moves && before.folder != self.scope.folder;
        let loses_alias = before.loses_alias_in(&self.scope);
        if (has_moved || loses_alias || !changed.is_empty()) && self.doubt() {
            changed.into_iter().for_each(|(name, old)| self.change_variable(&name, |variable| *variable = old));
            before.aliases.iter().for_each(|(name, old)| self.set_alias(name, old.clone()));
            if has_moved {
                self.scope.folder = before.folder;
            }
        }
    }

    fn placed_pipeline(&mut self, pipeline: &Pipeline, input: &Value) -> Value {
        if !input.flow.has(Flow::FILE) {
            self.piped_files.clear();
        }
        let output = match self.effects.origin.zip(pipeline.line) {
            Some((origin, line)) => self.at_line(Origin { line, ..origin }, |shell| shell.pipeline(pipeline, input)),
            None => self.pipeline(pipeline, input),
        };
        let is_plain = self.is_in_script() && pipeline.commands.len() == 1 && !pipeline.in_background;
        self.course.status = self.course.status.filter(|_| is_plain).map(|status| status != pipeline.is_negated);
        output
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: &Value) -> Value {
        if let ([only], false) = (pipeline.commands.as_slice(), pipeline.in_background) {
            return self.command(only, input);
        }
        self.forks += 1;
        let mut piped: Option<Value> = None;
        for (place, command) in pipeline.commands.iter().enumerate() {
            let input = piped.as_ref().unwrap_or(input);
            // zsh runs the last command in the shell itself, so `… | read x` sets `x`.
            let is_here = place > 0 && place + 1 == pipeline.commands.len() && reads_a_line(Some(command));
            let follow = |shell: &mut Self| shell.command(command, input);
            let mut output = Value::default();
            if is_here {
                self.perhaps(false, |shell| output = follow(shell));
            } else {
                output = self.isolated(follow);
            }
            piped = Some(output);
        }
        self.forks -= 1;
        piped.unwrap_or_default()
    }

    fn command(&mut self, command: &Command, input: &Value) -> Value {
        if !self.spend(FUEL_PER_COMMAND / 4 + command.redirects.len() * 16) {
            return Value::default();
        }
        let words = match &command.body {
            Body::Simple(assignments, words) if assignments.is_empty() => Some(words.as_slice()),
            _ => None,
        };
        let is_exec = |word| bare(word).is_some_and(|name| matches!(name, "exec" | "command" | "builtin"));
        let lasts = words.is_some_and(|words| !words.is_empty() && words.iter().all(is_exec));
        let mut streams = self.open(&command.redirects, input, lasts);
        let mut output = match (words, streams.input.take()) {
            // `$(< file)` prints the file.
            (Some([]), Some(content)) => content,
            (_, redirected) => self.body(&command.body, redirected.as_ref().unwrap_or(input)),
        };
        output.flow = output.flow.without(Flow::REDIRECTED);
        self.spend(output.text.len());
        self.deliver(&streams, output)
    }

    fn body(&mut self, body: &Body, input: &Value) -> Value {
        let mut output = Value::default();
        match body {
            Body::Simple(assignments, words) => return self.simple(assignments, words, input),
            Body::Group(script) => return self.script(script, input),
            Body::Subshell(script) => output = self.isolated(|shell| shell.script(script, input)),
            Body::Coprocess(name, script) => self.start_coprocess(name, script),
            Body::If(branches) => output = self.conditional(branches, input),
            Body::Case(subject, arms) => output = self.case(subject, arms, input),
            Body::While { condition, is_until, script } => {
                if !self.is_in_script() || !self.argument_loop(condition, *is_until, script, input, &mut output) {
                    output.push(&self.while_loop(condition, script, input));
                }
            }
            Body::For(name, words, script) => output = self.for_loop(name, words, script, input),
            Body::Function(name, body) => {
                // What a file defines counts only where it is called.
                let origin = self.effects.origin;
                let function =
                    Function { body: Rc::clone(body), origin, entered_at: None, was_called: origin.is_some() };
                // The new definition may be skipped, and leave the old one in force.
                if self.functions.get(name).is_none_or(|old| Rc::ptr_eq(&old.body, body)) || !self.doubt() {
                    self.functions.insert(name.clone(), function);
                }
            }
            Body::Test(words) if self.is_in_script() => {
                let words: Vec<Value> = words.iter().map(|word| self.expand_one(word, input)).collect();
                self.course.status = self.test(&words);
                return output;
            }
            Body::Test(words) => _ = self.expand_all(words, input),
        }
        self.course.status = None;
        output
    }

    fn for_loop(&mut self, name: &str, words: &[Word], script: &Script, input: &Value) -> Value {
        let (mut values, mut output) = (self.expand_all(words, input), Value::default());
        let is_over_arguments =
            matches!(words, [word] if word.iter().any(|part| matches!(part, Part::Variable(it) if it.name == "@")));
        if values.is_empty() && !(is_over_arguments && self.certain_arguments().is_some()) {
            values.push(Value::unknown(Flow::NONE));
        }
        for value in values {
            let is_sure = !self.is_in_script() || (value.is_certain() && !value.is_pattern);
            self.set(name, vec![value]);
            let mut is_last = false;
            if is_sure {
                is_last = self.round(script, input, &mut output);
            } else {
                self.uncertainly(|shell| _ = shell.round(script, input, &mut output));
            }
            if is_last || (std::mem::take(&mut self.may_break) && self.doubt()) {
                break;
            }
        }
        output
    }

    fn while_loop(&mut self, condition: &Script, script: &Script, input: &Value) -> Value {
        if !self.spend(input.text.len() * 2) {
            return Value::default();
        }
        let first = condition.first().and_then(|pipeline| pipeline.commands.first());
        let mut lines: Vec<Value> = if reads_a_line(first) { input.lines().collect() } else { Vec::new() };
        if lines.is_empty() {
            // A second round meets what the first one assigned.
            let assigns = |job: &Pipeline| matches!(&job.commands[..], [Command { body: Body::Simple(assigned, _), .. }] if !assigned.is_empty());
            lines = vec![input.clone(); if self.is_in_script() || script.iter().any(assigns) { 2 } else { 1 }];
        }
        let is_endless = matches!(first, Some(Command { body: Body::Simple(_, words), .. })
            if words.first().and_then(bare).is_some_and(|name| matches!(name, "true" | ":")));
        self.does_if(
            is_endless && !script.is_empty() && script.iter().all(|job| job.in_background),
            Verb::Exhaust,
            Resource::Machine,
        );
        let mut output = Value::default();
        for line in &lines {
            output.push(&self.script(condition, line));
            self.perhaps(false, |shell| _ = shell.round(script, line, &mut output));
        }
        output
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &Value) -> Value {
        let mut words = self.expand_all(words, input);
        self.trace(&words);
        self.course.status = None;
        if self.scope.halt.is_some() {
            return Value::default();
        } else if words.first().is_some_and(|name| DECLARERS.contains(&name.text.as_str())) && !assignments.is_empty() {
            self.declare(assignments, &words, input);
            self.course.status = None;
            return if words.len() > 1 {
                self.run(&[&words[..], &["_".into()]].concat(), input)
            } else {
                Value::default()
            };
        } else if words.is_empty() {
            for assignment in assignments {
                let values = self.values(assignment, input);
                self.assign(&assignment.name, values);
            }
            self.course.status = None;
            return Value::default();
        }
        // `IFS= read x` must leave `x` set, so only the assigned names are put back.
        let before: Vec<_> = assignments.iter().map(|it| (&it.name, self.assigned(&it.name))).collect();
        for assignment in assignments {
            let values = self.values(assignment, input);
            self.assign(&assignment.name, values);
        }
        // Before a special built-in, a POSIX shell keeps them.
        let may_keep = !before.is_empty()
            && matches!(words[0].text.as_str(), ":" | "." | "eval" | "set" | "shift" | "trap" | "unset");
        let output = self.invoke(&mut words, input);
        let keeps = before.is_empty() || (may_keep && self.doubt());
        for (name, old) in before.into_iter().filter(|_| !keeps) {
            self.change_variable(name, |variable| variable.values = old);
        }
        output
    }

    /// The arguments of `declare` and its kin are all expanded before any is assigned.
    fn declare(&mut self, assignments: &[Assignment], words: &[Value], input: &Value) {
        let has = |letter| words.iter().any(|word| word.text.starts_with('-') && word.text.contains(letter));
        let (is_reference, lowers) = (has('n') && words[0].text != "export", has('l'));
        let expanded: Vec<_> = assignments.iter().map(|assignment| self.values(assignment, input)).collect();
        for (Assignment { name, .. }, mut values) in assignments.iter().zip(expanded) {
            if is_reference {
                self.change_variable(name, |variable| variable.refers_to = values.into_iter().next().map(|it| it.text));
                continue;
            }
            values.iter_mut().filter(|_| lowers).for_each(|value| value.text.make_ascii_lowercase());
            if words[0].text == "local" && self.is_in_script() {
                self.hide(name);
            }
            // A local variable hides the old value only for a while.
            let is_hidden = words[0].text == "local" && self.assigned(name).is_some() && self.doubt();
            if !is_hidden {
                self.assign(name, values);
            }
            if has('r') || words[0].text == "readonly" {
                self.change_variable(name, |variable| variable.is_readonly = true);
            }
        }
    }

    fn values(&mut self, assignment: &Assignment, input: &Value) -> Vec<Value> {
        let Assignment { name, appends, is_array, is_element, words } = assignment;
        let mut values = match words.first() {
            Some(word) if !is_array => vec![self.expand_one(word, input)],
            _ => self.expand_all(words, input),
        };
        if *is_element {
            // Elements are not told apart, so the whole array is no longer known.
            values = vec![Value::unknown(Flow::of(&values))];
        } else if *appends && let Some(old) = self.assigned(name).filter(|_| self.spend(1)) {
            values.splice(..0, old.iter().cloned());
            if !is_array {
                values = vec![Value::join(&values, "")];
            }
        }
        values
    }

    /// Under `set -x`, the shell prints what it has expanded.
    fn trace(&mut self, values: &[Value]) {
        if self.scope.options.traces && Flow::of(values).has(Flow::TOKEN) {
            self.print_aside();
        }
    }

    fn assign(&mut self, name: &str, values: Vec<Value>) {
        self.trace(&values);
        if let [value] = values.as_slice() {
            programs::assigned(self, name, value);
        }
        if !self.scope.variables.get(name).is_some_and(|variable| variable.is_readonly) {
            self.set(&self.referent(name), values);
        }
    }

    fn invoke(&mut self, words: &mut Vec<Value>, input: &Value) -> Value {
        let name = words[0].text.clone();
        // Aliases are off in most shells that run scripts, so the name may also mean itself.
        if let Some(alias) = self.scope.aliases.get(&name).cloned().flatten().filter(|_| !self.doubt()) {
            return self.isolated(|shell| {
                shell.set_alias(&name, None);
                shell.set("@", words.split_off(1));
                shell.source(&Value::join([&alias, &"\"$@\"".into()], " "), input)
            });
        }
        self.call(&name, &words[1..], input).unwrap_or_else(|| {
            let output = self.run(words, input);
            self.conclude(words);
            output
        })
    }

    /// Calls the function `name`, if there is one.
    pub(super) fn call(&mut self, name: &str, arguments: &[Value], input: &Value) -> Option<Value> {
        let function = self.functions.get_mut(name)?;
        function.was_called = true;
        if let Some(forks) = function.entered_at {
            self.does_if(self.forks > forks, Verb::Exhaust, Resource::Machine);
            return None;
        }
        function.entered_at = Some(self.forks);
        let (body, origin) = (Rc::clone(&function.body), function.origin);
        let outer = self.assigned("@").map_or_else(|| vec![Value::unknown(Flow::NONE)], |values| values.to_vec());
        self.set("@", arguments.to_vec());
        let follow = |shell: &mut Self| shell.returnable(|shell| shell.nested(|shell| shell.command(&body, input)));
        let output = match origin {
            Some(origin) => self.returning_to_call(|shell| shell.at_line(origin, follow)),
            None => follow(self),
        };
        self.set("@", outer);
        self.functions.get_mut(name)?.entered_at = None;
        // The definition may have been skipped, which would leave the program of that name to run.
        (!self.doubt()).then_some(output)
    }
}

fn reads_a_line(command: Option<&Command>) -> bool {
    matches!(command, Some(Command { body: Body::Simple(_, words), .. }) if words.first().and_then(bare) == Some("read"))
}
