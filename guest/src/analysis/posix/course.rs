//! The course that a script file takes, as far as its arguments and its own text settle it.
//!
//! A typed line is written to be run whole, so all of its branches count. A file often holds many commands, of which
//! its arguments choose one.

use std::rc::Rc;

use super::Interpreter;
use super::scope::Scope;
use crate::model::value::{Flow, Value};
use crate::syntax::posix::tree::{Arm, Script, Word};
use crate::text::{glob, is_word};

/// Of a loop that takes the arguments one by one.
const MOST_ROUNDS: usize = 64;

/// Why the commands that follow do not run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    Exit,
    Return,
    Break,
    Continue,
}

#[derive(Default)]
pub(super) struct Course {
    /// Whether the latest command succeeded, if that is certain.
    pub status: Option<bool>,
    /// A `return`, `break` or `continue` may have been reached, so what came after it may not have.
    may_have_left: bool,
    /// What `local` has hidden in the functions that are running.
    hidden: Vec<(String, Option<Rc<[Value]>>)>,
}

impl Interpreter<'_> {
    /// Follows a part of a file that may be skipped.
    pub(super) fn uncertainly(&mut self, follow: impl FnOnce(&mut Self)) {
        let before = self.scope.clone();
        follow(self);
        match self.scope.halt.take() {
            Some(Halt::Exit) => self.scope = before,
            halt => {
                self.course.may_have_left |= halt.is_some();
                self.guess_changes(&before);
            }
        }
    }

    fn guess_changes(&mut self, before: &Scope) {
        if !Rc::ptr_eq(&before.variables, &self.scope.variables) && self.spend(self.scope.variables.len() * 8) {
            let changed: Vec<String> = self.scope.variables_unlike(before).map(|(name, _)| name.clone()).collect();
            changed.iter().for_each(|name| self.guess(name));
        }
    }

    /// Keeps a variable from settling any condition.
    pub fn guess(&mut self, name: &str) {
        let Some(values) = self.assigned(name) else { return };
        let guessed = values.iter().map(|value| Value { flow: value.flow | Flow::GUESS, ..value.clone() });
        self.set(name, if values.is_empty() { vec![Value::unknown(Flow::NONE)] } else { guessed.collect() });
    }

    /// Arithmetic is not worked out, though it may assign to any variable that it names.
    pub(super) fn arithmetic(&mut self, text: &str) -> Value {
        if !self.is_in_script() {
            return "1".into();
        }
        // How many words `getopts` has taken.
        if let Some(next) = self.next_option().filter(|_| text.replace(' ', "") == "OPTIND-1") {
            return (next - 1).to_string().into();
        }
        text.split(|it: char| !u8::try_from(it).is_ok_and(is_word)).for_each(|name| self.guess(name));
        Value { flow: Flow::GUESS, .."1".into() }
    }

    /// The positional parameters, if they are all certain.
    pub(super) fn certain_arguments(&self) -> Option<Rc<[Value]>> {
        self.assigned("@").filter(|all| self.is_in_script() && all.iter().all(|it| it.is_certain() && !it.is_pattern))
    }

    /// Follows a function's body or a sourced file, which `return` ends.
    pub(super) fn returnable(&mut self, follow: impl FnOnce(&mut Self) -> Value) -> Value {
        let (hidden, may_have_left) = (self.course.hidden.len(), self.course.may_have_left);
        let output = self.leavable(follow);
        self.course.may_have_left = may_have_left;
        self.scope.halt.take_if(|halt| *halt != Halt::Exit);
        for (name, values) in self.course.hidden.split_off(hidden).into_iter().rev() {
            self.change_variable(&name, |variable| variable.values = values);
        }
        output
    }

    pub(super) fn hide(&mut self, name: &str) {
        self.course.hidden.push((name.to_owned(), self.assigned(name)));
    }

    fn leavable(&mut self, follow: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.is_in_script() {
            return follow(self);
        }
        let (before, outer) = (self.scope.clone(), std::mem::take(&mut self.course.may_have_left));
        let output = follow(self);
        if self.course.may_have_left {
            (self.scope.halt, self.course.status) = (None, None);
            self.guess_changes(&before);
        }
        self.course.may_have_left |= outer;
        output
    }

    /// Follows a round of a loop, and says whether it surely was the last.
    pub(super) fn round(&mut self, script: &Script, input: &Value, output: &mut Value) -> bool {
        output.push(&self.leavable(|shell| shell.script(script, input)));
        let is_last = self.scope.halt.is_some_and(|halt| halt != Halt::Continue);
        self.scope.halt.take_if(|halt| matches!(halt, Halt::Break | Halt::Continue));
        is_last
    }

    /// Follows a loop for as long as it takes arguments. Says whether it has surely ended.
    pub(super) fn argument_loop(
        &mut self,
        test: &Script,
        is_until: bool,
        body: &Script,
        input: &Value,
        output: &mut Value,
    ) -> bool {
        for _ in 0..MOST_ROUNDS {
            let before = (self.assigned("@"), self.next_option());
            output.push(&self.script(test, input));
            match self.course.status.map(|status| status != is_until) {
                Some(true) if self.round(body, input, output) => return true,
                Some(true) if before != (self.assigned("@"), self.next_option()) => {}
                Some(false) => return true,
                _ => break,
            }
        }
        false
    }

    pub(super) fn conditional(&mut self, branches: &[(Script, Script)], input: &Value) -> Value {
        let (mut output, mut is_sure) = (Value::default(), self.is_in_script());
        for (condition, script) in branches {
            self.course.status = self.is_in_script().then_some(true);
            self.branch(is_sure, condition, input, &mut output);
            let holds = self.course.status;
            is_sure &= holds.is_some();
            if holds != Some(false) {
                self.branch(is_sure, script, input, &mut output);
            }
            if holds == Some(true) {
                break;
            }
        }
        output
    }

    pub(super) fn case(&mut self, subject: &Word, arms: &[Arm], input: &Value) -> Value {
        let subject = self.expand_one(subject, input);
        let (mut output, mut is_sure, mut has_fallen) = (Value::default(), self.is_in_script(), false);
        for arm in arms {
            let patterns: Vec<Value> = arm.patterns.iter().map(|pattern| self.expand_one(pattern, input)).collect();
            let fits = patterns.iter().map(|pattern| self.fits(&subject, pattern)).fold(Some(false), either);
            let fits = if has_fallen || !self.is_in_script() { None } else { fits };
            is_sure &= fits.is_some();
            if fits != Some(false) {
                self.branch(is_sure, &arm.script, input, &mut output);
                has_fallen = arm.goes_on;
            }
            if fits == Some(true) && !arm.goes_on {
                break;
            }
        }
        output
    }

    fn branch(&mut self, is_sure: bool, script: &Script, input: &Value, output: &mut Value) {
        let mut follow = |shell: &mut Self| output.push(&shell.script(script, input));
        if is_sure { follow(self) } else { self.perhaps(false, follow) }
    }

    fn fits(&mut self, subject: &Value, pattern: &Value) -> Option<bool> {
        let is_certain = subject.is_certain() && pattern.is_certain() && !subject.is_pattern;
        (is_certain && self.spend(subject.text.len().saturating_mul(pattern.text.len()))).then(|| {
            if pattern.is_pattern { glob::matches(&pattern.text, &subject.text) } else { pattern.text == subject.text }
        })
    }

    /// Notes how a command that is no function has ended.
    pub(super) fn conclude(&mut self, words: &[Value]) {
        let Some((name, args)) = words.split_first().filter(|_| self.is_in_script()) else {
            return self.course.status = None;
        };
        let halt = match &*name.text {
            "exit" => Some(Halt::Exit),
            "return" => Some(Halt::Return),
            "break" => Some(Halt::Break),
            "continue" => Some(Halt::Continue),
            _ => None,
        };
        self.scope.halt = self.scope.halt.or(halt);
        self.course.status = match (&*name.text, args) {
            ("true" | ":", _) => Some(true),
            ("false", _) => Some(false),
            ("return", [status]) if status.is_certain() => Some(status.text == "0"),
            ("test", words) | ("[", [words @ .., _]) if words.iter().all(|word| !word.is_pattern) => self.test(words),
            ("getopts", [letters, variable]) => self.take_option(&letters.text, &variable.text),
            ("let", _) => {
                args.iter().for_each(|arg| _ = self.arithmetic(&arg.text));
                None
            }
            _ => None,
        };
    }

    /// What `test` or `[[` says, where it compares only texts or numbers.
    pub(super) fn test(&mut self, words: &[Value]) -> Option<bool> {
        if !self.is_in_script() || words.iter().any(|word| matches!(word.text.as_str(), "(" | ")")) {
            return None;
        }
        let mut outcome = Some(false);
        for choice in words.split(|word| words.len() > 3 && matches!(word.text.as_str(), "||" | "-o")) {
            let terms = choice.split(|word| words.len() > 3 && matches!(word.text.as_str(), "&&" | "-a"));
            let fails = terms.map(|term| self.term(term).map(|holds| !holds)).fold(Some(false), either);
            outcome = either(outcome, fails.map(|fails| !fails));
        }
        outcome
    }

    fn term(&mut self, words: &[Value]) -> Option<bool> {
        let negations = words.iter().take_while(|word| word.text == "!").count();
        let is_empty = |word: &Value| word.is_certain().then_some(word.text.is_empty());
        let holds = match &words[negations..] {
            [] => false,
            [word] => !is_empty(word)?,
            [operator, word] if matches!(operator.text.as_str(), "-z" | "-n") => {
                is_empty(word)? == (operator.text == "-z")
            }
            [left, operator, right] if matches!(operator.text.as_str(), "=" | "==" | "!=") => {
                self.fits(left, right)? == (operator.text != "!=")
            }
            [left, operator, right] if left.is_certain() && right.is_certain() => {
                let order = left.text.parse::<i64>().ok()?.cmp(&right.text.parse().ok()?);
                match &*operator.text {
                    "-eq" => order.is_eq(),
                    "-ne" => order.is_ne(),
                    "-lt" => order.is_lt(),
                    "-le" => order.is_le(),
                    "-gt" => order.is_gt(),
                    "-ge" => order.is_ge(),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(holds == (negations % 2 == 0))
    }

    fn next_option(&self) -> Option<usize> {
        let Some(next) = self.assigned("OPTIND") else { return Some(1) };
        next.first().filter(|next| next.is_certain())?.text.parse().ok().filter(|&next| next > 0)
    }

    /// `getopts`, for options that are not bundled.
    fn take_option(&mut self, letters: &str, variable: &str) -> Option<bool> {
        let next = self.next_option();
        self.set("OPTIND", vec![Value::unknown(Flow::NONE)]);
        self.set("OPTARG", vec![Value::unknown(Flow::NONE)]);
        let (mut next, all) = (next?, self.certain_arguments()?);
        let word = all.get(next - 1).and_then(|word| word.text.strip_prefix('-')).unwrap_or_default();
        let (letter, attached) = word.split_at_checked(1).unwrap_or_default();
        let is_option = !matches!(letter, "-" | "");
        next += usize::from(!letter.is_empty());
        if is_option && letters.contains(&format!("{letter}:")) {
            let value = if attached.is_empty() { all.get(next - 1)?.clone() } else { attached.into() };
            next += usize::from(attached.is_empty());
            self.set("OPTARG", vec![value]);
        } else if !attached.is_empty() {
            return None;
        }
        self.set("OPTIND", vec![next.to_string().into()]);
        self.set(variable, vec![if is_option && letters.contains(letter) { letter } else { "?" }.into()]);
        Some(is_option)
    }
}

/// `a || b`, where either may be unknown.
fn either(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
}
