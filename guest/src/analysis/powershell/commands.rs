//! From a command's name to what runs: an alias, a function, a cmdlet, a script or a program.

use super::arguments::{self, Given};
use super::objects::{self, Object, Objects};
use super::{Session, cmdlets, paths};
use crate::model::files::{has_drive, name};
use crate::model::script::Part;
use crate::model::value::Value;
use crate::syntax::powershell::tree::{Argument, Expression};
use crate::text::starts_with_any;

/// Aliases that are programs outside Windows.
const ALSO_PROGRAMS: [&str; 12] =
    ["rm", "cp", "mv", "ls", "cat", "kill", "rmdir", "mkdir", "tee", "sort", "ps", "diff"];
/// Aliases that are commands of cmd, whose switches agents give them out of habit.
const ALSO_OF_CMD: [&str; 6] = ["del", "erase", "rd", "rmdir", "copy", "move"];

impl Session<'_, '_> {
    pub(super) fn command(&mut self, name: &Expression, arguments: &[Argument], input: &[Object]) -> Objects {
        let mut callees = super::statements::or_unknown(self.evaluate(name));
        let mut given: Vec<Given> = arguments.iter().flat_map(|argument| self.given(argument)).collect();
        let mut output = Objects::new();
        while let Some(callee) = callees.pop() {
            let own = if callees.is_empty() { std::mem::take(&mut given) } else { given.clone() };
            if !self.shell.spend(objects::size(&arguments::values(&own)) + objects::size(input) + own.len() * 64 + 64) {
                break;
            }
            output.extend(match callee {
                Object::Script(..) => self.call(&callee, own, input),
                other => self.invoke(&other.text(), own, input),
            });
        }
        output
    }

    fn given(&mut self, argument: &Argument) -> Vec<Given> {
        match argument {
            Argument::Parameter(name, value) => {
                vec![Given::Parameter(name.clone(), value.as_ref().map(|it| self.evaluate(it)))]
            }
            Argument::Value(value) => vec![Given::Value(self.evaluate(value))],
            Argument::Splat(name) => {
                let spread = |object| match object {
                    Object::Table(entries) => {
                        entries.iter().cloned().map(|(key, it)| Given::Parameter(key, Some(it))).collect()
                    }
                    Object::Text(word) => arguments::of_words(&[word]),
                    other => vec![Given::Value(vec![other])],
                };
                self.variable(name).into_iter().flat_map(spread).collect()
            }
        }
    }

    pub(super) fn invoke(&mut self, command: &Value, given: Vec<Given>, input: &[Object]) -> Objects {
        let written = command.text.to_lowercase();
        let command = self.aliases.get(&written).unwrap_or(command).clone();
        let lower = command.text.to_lowercase();
        if let Some(function) = self.functions.get_mut(&lower).filter(|function| !function.is_running) {
            (function.was_called, function.is_running) = (true, true);
            let body = Object::Script(function.body.clone(), self.hole_flow);
            let output = self.perhaps(true, |session| session.call(&body, given, input));
            self.functions.get_mut(&lower).into_iter().for_each(|function| function.is_running = false);
            return output;
        }
        // A module's name may stand before a cmdlet's.
        let plain = lower.strip_prefix("microsoft.powershell.").map_or(&*lower, name);
        let values = objects::texts(&arguments::values(&given));
        let is_switch_of_cmd =
            |word: &Value| matches!(word.text.as_bytes(), [b'/', letter] if letter.is_ascii_alphabetic());
        if ALSO_OF_CMD.contains(&plain) && values.iter().any(is_switch_of_cmd) {
            return self.posix(&[if plain == "rmdir" { "rd" } else { plain }], values, input);
        }
        let is_web_alias =
            matches!(plain, "curl" | "wget") && values.iter().any(|word| cmdlets::is_web_parameter(&word.text));
        let Some(cmdlet) = cmdlets::named(if is_web_alias { "iwr" } else { plain }) else {
            return self.program(&command, &given, input);
        };
        let bound = arguments::bind(given.clone(), cmdlet.positional, cmdlet.valued, cmdlet.switches);
        if ALSO_PROGRAMS.contains(&plain) && (bound.has_strays || values.iter().any(|word| word.text.starts_with("--")))
        {
            return self.program(&command, &given, input);
        } else if bound.is_dry_run() {
            return Objects::new();
        }
        let output = self.nested(|session| (cmdlet.follow)(session, &bound, input));
        if let Some(variable) = bound.text("outvariable").or_else(|| bound.text("ov")) {
            self.assign(&variable.text.to_lowercase(), output.clone(), true);
        }
        output
    }

    /// A program, a script file, or a cmdlet that has no code here and may have a table.
    pub(super) fn program(&mut self, command: &Value, given: &[Given], input: &[Object]) -> Objects {
        let home = self.shell.effects.site.home.as_str();
        let path = Value { is_pattern: command.text.contains('*'), ..paths::from_home(home, command) };
        if path.text.to_ascii_lowercase().ends_with(".ps1") {
            return self.script_file(&path, given.to_vec(), input);
        }
        let is_cmdlet = name(&path.text).contains('-') && !path.text.contains('/');
        let mut words = vec![path];
        for argument in given {
            match argument {
                Given::Parameter(name, value) => match value.as_deref() {
                    Some([Object::Truth(false)]) if is_cmdlet => {}
                    None | Some([Object::Truth(true)]) => words.push(format!("-{name}").into()),
                    Some(value) if is_cmdlet => words.extend([format!("-{name}").into(), objects::joined(value, ",")]),
                    Some(value) => {
                        words.push(Value::join([&format!("-{name}").into(), &objects::joined(value, ",")], ":"))
                    }
                },
                Given::Value(objects) => {
                    words.extend(objects.iter().map(|object| paths::in_argument(home, &object.text())))
                }
            }
        }
        let mut output = self.call_all(&arguments::values(given), input);
        output.extend(self.posix(&[], words, input));
        output
    }

    pub(super) fn script_file(&mut self, path: &Value, given: Vec<Given>, input: &[Object]) -> Objects {
        if let Some(content) = self.shell.content(path) {
            let script = self.compile(&content);
            return self.call(&script, given, input);
        }
        let words = [path.clone()].into_iter().chain(objects::texts(&arguments::values(&given)));
        let mut output = self.posix(&[], words, input);
        if let Some(file) = self.shell.script_file(path, Part::Run) {
            output.push(Object::unknown(super::follow_file(self.shell, &file, &given, &self.input)));
        }
        output
    }

    /// Runs the script blocks among `objects`, and those in their tables.
    pub(super) fn call_all(&mut self, objects: &[Object], input: &[Object]) -> Objects {
        let mut output = Objects::new();
        for object in objects {
            match object {
                Object::Script(..) => {
                    output.extend(self.perhaps(true, |session| session.call(object, Vec::new(), input)))
                }
                Object::Table(entries) => {
                    entries.iter().for_each(|(_, inner)| output.extend(self.call_all(inner, input)))
                }
                _ => {}
            }
        }
        output
    }

    pub(super) fn paths(&self, objects: &[Object]) -> Vec<Value> {
        let path = |object: &Object| match object {
            Object::File(file) => file.path.clone(),
            other => paths::from_home(&self.shell.effects.site.home, &other.text()),
        };
        // A path from the top is on the current drive. The analysis itself calls the folder for temporary files `/tmp`.
        let drive = Some(self.shell.folder()).filter(|folder| has_drive(folder)).map(|folder| &folder[..2]);
        let on_drive = |path: Value| match (drive, path.text.strip_prefix('/')) {
            (Some(drive), Some(rest)) if !rest.starts_with('/') && !starts_with_any(rest, &["tmp", "dev/"]) => {
                path.with(format!("{drive}/{rest}"))
            }
            _ => path,
        };
        objects.iter().map(path).map(on_drive).collect()
    }
}
