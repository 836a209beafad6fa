//! The recipes that `make` would run. No file is taken to be up to date.

mod expand;

use std::rc::Rc;

use super::super::{Run, quote};
use super::{command, file_in, matches};
use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::model::script::{Origin, Part};
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::makefile::{Assignment, Condition, Operator, Statement, Test, parse};

const OPTIONS_WITH_VALUE: &[&str] =
    &["-C", "-f", "-I", "-o", "-W", "--directory", "--file", "--makefile", "--include-dir", "--old-file", "--what-if"];

struct Make<'s, 'e> {
    shell: &'s mut Interpreter<'e>,
    input: &'s Value,
    variables: Map<String, Variable>,
    /// The variables that are being expanded.
    expanding: Vec<String>,
    /// While a condition is expanded, a variable that nothing has set is empty.
    is_testing: bool,
    exports_all: bool,
    rules: Vec<Rule>,
    /// The places in `rules` of those that name each target.
    rules_of: Map<String, Vec<usize>>,
    /// The targets that have a `%`, each with its rule.
    patterns: Vec<(String, usize)>,
    assignments_for: Map<String, Vec<Assignment>>,
    first_goal: Option<String>,
    made: Map<String, ()>,
    /// With `-n`, only the lines that start another `make` run.
    is_dry_run: bool,
    flow: Flow,
}

#[derive(Clone, Default)]
struct Variable {
    text: Rc<str>,
    is_deferred: bool,
    /// The command line or `override` has set it.
    is_fixed: bool,
    is_exported: bool,
}

struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<(Origin, String)>,
}

/// One `if`, as far as it has been read.
struct Branching {
    is_taken: bool,
    /// An earlier branch was surely taken.
    is_done: bool,
}

pub fn follow(shell: &mut Interpreter, run: &Run) -> Flow {
    let args = run.parse(OPTIONS_WITH_VALUE);
    if args.has(&["-h", "-v", "--help", "--version"]) {
        return Flow::NONE;
    }
    args.values(&["-C", "--directory"]).for_each(|folder| shell.change_folder(folder));
    let mut files: Vec<File> =
        args.values(&["-f", "--file", "--makefile"]).filter_map(|path| shell.script_file(path, Part::Run)).collect();
    if !args.has(&["-f", "--file", "--makefile"]) {
        files.extend(file_in(shell, ".", &["GNUmakefile", "makefile", "Makefile"]));
    }
    let Some(first) = files.first() else { return Flow::NONE };
    let (overrides, goals): (Vec<&Value>, Vec<&Value>) = args.from(0).partition(|word| word.text.contains('='));
    // The number after `-j` is optional, and so it is taken for an operand.
    let goals: Vec<&str> = goals.iter().map(|goal| &*goal.text).filter(|goal| goal.parse::<u32>().is_err()).collect();
    let is_dry_run = args.has(&["-n", "-q", "-t", "--dry-run", "--just-print", "--recon", "--question", "--touch"]);
    let entry = format!("{} {}", shell.folder(), Value::join(run.args, " ").text);
    shell.within(first, &entry, |shell| {
        let mut make = Make::new(shell, run.input, is_dry_run);
        // A `make` that a recipe starts gets the same options and variables.
        let passed_on =
            is_dry_run.then(|| "-n".to_owned()).into_iter().chain(overrides.iter().map(|it| quote(&it.text)));
        make.define("MAKE", &["make".to_owned()].into_iter().chain(passed_on).collect::<Vec<_>>().join(" "));
        make.define("MAKECMDGOALS", &goals.join(" "));
        for (_, statement) in overrides.iter().flat_map(|word| parse(&word.text)) {
            if let Statement::Assign(assignment) = statement {
                make.assign(&Assignment { overrides: true, exports: true, ..assignment });
            }
        }
        files.iter().for_each(|file| make.read_file(file));
        let default = Some(make.tested("$(.DEFAULT_GOAL)")).filter(|goal| !goal.is_empty()).or(make.first_goal.take());
        for goal in if goals.is_empty() { default.as_deref().into_iter().collect() } else { goals } {
            make.make(goal, true);
        }
        make.flow
    })
}

impl<'s, 'e> Make<'s, 'e> {
    fn new(shell: &'s mut Interpreter<'e>, input: &'s Value, is_dry_run: bool) -> Self {
        Self {
            shell,
            input,
            variables: Map::default(),
            expanding: Vec::new(),
            is_testing: false,
            exports_all: false,
            rules: Vec::new(),
            rules_of: Map::default(),
            patterns: Vec::new(),
            assignments_for: Map::default(),
            first_goal: None,
            made: Map::default(),
            is_dry_run,
            flow: Flow::NONE,
        }
    }

    /// Goes one level deeper, on the interpreter's account.
    fn nested<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if !self.shell.descend() {
            return T::default();
        }
        let result = follow(self);
        self.shell.ascend();
        result
    }

    fn at_line<T>(&mut self, origin: Origin, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shell.enter_line(origin);
        let result = follow(self);
        self.shell.leave_line(outer);
        result
    }

    fn define(&mut self, name: &str, text: &str) -> Option<Variable> {
        self.variables.insert(name.to_owned(), Variable { text: text.into(), ..Variable::default() })
    }

    fn restore(&mut self, name: &str, old: Option<Variable>) {
        match old {
            Some(old) => self.variables.insert(name.to_owned(), old),
            None => self.variables.remove(name),
        };
    }

    fn read_file(&mut self, file: &File) {
        let list = self.tested("$(MAKEFILE_LIST)");
        if !list.split(' ').any(|read| read == file.path) && self.shell.spend(file.text.content.len() * 2) {
            self.define("MAKEFILE_LIST", format!("{list} {}", file.path).trim_start());
            self.shell.loses_track_of_rest(file);
            self.at_line(file.line(1), |make| make.read(&file.text.content, file.line(1), false));
        }
    }

    /// Text that `eval` has made lies all on the line where it starts.
    fn read(&mut self, text: &str, start: Origin, is_evaluated: bool) {
        let (mut branchings, mut rule): (Vec<Branching>, _) = (Vec::new(), None);
        for (number, statement) in parse(text) {
            let origin = if is_evaluated { start } else { Origin { line: number, ..start } };
            if !self.shell.spend(32 + branchings.len()) {
                return;
            }
            let condition = match statement {
                Statement::If(condition) => {
                    branchings.push(Branching { is_taken: false, is_done: !branchings.iter().all(|it| it.is_taken) });
                    Some(condition)
                }
                Statement::Else(condition) => condition,
                Statement::EndIf => {
                    branchings.pop();
                    continue;
                }
                _ if !branchings.iter().all(|it| it.is_taken) => continue,
                Statement::Recipe(text) => {
                    rule.and_then(|rule: usize| self.rules.get_mut(rule))
                        .into_iter()
                        .for_each(|it| it.recipe.push((origin, text.clone())));
                    continue;
                }
                statement => {
                    rule = self.at_line(origin, |make| make.take(statement)).or(rule);
                    continue;
                }
            };
            // Where a condition is not known, both of its branches are read.
            if let Some(Branching { is_taken, is_done }) = branchings.last_mut() {
                let holds = match condition {
                    _ if *is_done => Some(false),
                    Some(condition) => self.at_line(origin, |make| make.holds(&condition)),
                    None => Some(true),
                };
                (*is_taken, *is_done) = (holds != Some(false), *is_done || holds == Some(true));
            }
        }
    }

    fn holds(&mut self, Condition { is_negated, test }: &Condition) -> Option<bool> {
        let (left, right, wants_equal) = match test {
            Test::Defined(name) => (self.tested(&format!("$({name})")), String::new(), *is_negated),
            Test::Equal(left, right) => (self.tested(left), self.tested(right), !is_negated),
        };
        (!left.contains(HOLE) && !right.contains(HOLE)).then_some((left == right) == wants_equal)
    }

    /// Returns the place of the rule, if the statement is one.
    fn take(&mut self, statement: Statement) -> Option<usize> {
        match statement {
            Statement::Assign(assignment) => self.assign(&assignment),
            Statement::AssignFor(targets, assignment) => {
                for target in self.expand(&targets).split_whitespace() {
                    if self.shell.spend(assignment.value.len() + 64) {
                        self.assignments_for.entry_ref(target).or_default().push(assignment.clone());
                    }
                }
            }
            Statement::Rule { targets, prerequisites } => return Some(self.add_rule(&targets, &prerequisites)),
            Statement::Include(paths) => {
                for pattern in self.expand(&paths).split_whitespace() {
                    for path in matches(self.shell, &pattern.into()) {
                        let included = self.shell.script_file(&path.into(), Part::Run);
                        included.iter().for_each(|file| self.nested(|make| make.read_file(file)));
                    }
                }
            }
            Statement::Export(names) => {
                self.exports_all |= names.is_empty();
                for name in self.expand(&names).split_whitespace() {
                    self.variables.get_mut(name).into_iter().for_each(|variable| variable.is_exported = true);
                }
            }
            Statement::Expand(text) => _ = self.expand(&text),
            Statement::Recipe(_) | Statement::If(_) | Statement::Else(_) | Statement::EndIf => {}
        }
        None
    }

    fn add_rule(&mut self, targets: &str, prerequisites: &str) -> usize {
        let (place, targets, prerequisites) = (self.rules.len(), self.expand(targets), self.expand(prerequisites));
        // In `a.o: %.o: %.c`, the part between the colons is no prerequisite.
        let prerequisites = prerequisites.rsplit(':').next().unwrap_or_default();
        self.shell.spend((targets.len() + prerequisites.len()) * 8);
        let prerequisites = prerequisites.split_whitespace().filter(|it| *it != "|").map(str::to_owned).collect();
        self.rules.push(Rule { prerequisites, recipe: Vec::new() });
        for target in targets.split_whitespace() {
            if target.contains('%') {
                self.patterns.push((target.to_owned(), place));
                continue;
            } else if !target.starts_with('.') || target.contains('/') {
                self.first_goal.get_or_insert_with(|| target.to_owned());
            }
            self.rules_of.entry_ref(target).or_default().push(place);
        }
        place
    }

    fn assign(&mut self, Assignment { name, operator, value, overrides, exports }: &Assignment) {
        let name = self.expand(name);
        let old = self.variables.get(&name).cloned();
        let is_inherited = self.shell.assigned(&name).is_some();
        let (text, is_deferred) = match (operator, &old) {
            (_, Some(old)) if old.is_fixed && !overrides => return,
            (Operator::Default, _) if old.is_some() || is_inherited => return,
            (Operator::Append, Some(old)) if old.is_deferred => (format!("{} {value}", old.text), true),
            (Operator::Append, Some(old)) => (format!("{} {}", old.text, self.expand(value)), false),
            (Operator::Deferred | Operator::Default | Operator::Append, _) => (value.clone(), true),
            (Operator::Immediate, _) => (self.expand(value), false),
            (Operator::Shell, _) => (self.expand(&format!("$(shell {value})")), false),
        };
        if self.shell.spend(text.len()) {
            let is_exported = *exports || is_inherited || old.is_some_and(|old| old.is_exported);
            self.variables.insert(name, Variable { text: text.into(), is_deferred, is_fixed: *overrides, is_exported });
        }
    }

    fn make(&mut self, target: &str, is_goal: bool) {
        if self.made.insert(target.to_owned(), ()).is_some() || !self.shell.spend(64 + self.patterns.len() * 16) {
            return;
        }
        let mut places = self.rules_of.get(target).cloned().unwrap_or_default();
        let mut stem = "";
        if places.iter().all(|&place| self.rules[place].recipe.is_empty()) {
            // A rule for any name is mostly there to swallow a goal's arguments.
            let usable = self.patterns.iter().filter(|(pattern, place)| {
                !self.rules[*place].recipe.is_empty() && (pattern != "%" || (is_goal && places.is_empty()))
            });
            let fitting = usable.filter_map(|(pattern, place)| Some((expand::stem(pattern, target)?, *place)));
            if let Some((found, place)) = fitting.min_by_key(|(stem, _)| stem.len()) {
                stem = found;
                places.push(place);
            }
        }
        let mut hidden = Vec::new();
        for assignment in self.assignments_for.remove(target).unwrap_or_default() {
            hidden.push((assignment.name.clone(), self.variables.get(&assignment.name).cloned()));
            self.assign(&assignment);
        }
        let needed = places.iter().flat_map(|&place| &self.rules[place].prerequisites);
        let needed: Vec<String> = needed.map(|name| name.replacen('%', stem, 1)).collect();
        // A pattern that feeds itself would make ever longer names.
        if self.shell.spend(needed.len() * 32) && !stem.contains('.') {
            self.nested(|make| needed.iter().for_each(|name| make.make(name, false)));
        }
        let all = needed.join(" ");
        for (name, text) in [
            ("@", target),
            ("*", stem),
            ("<", needed.first().map_or("", |it| it)),
            ("^", &all),
            ("?", &all),
            ("+", &all),
        ] {
            self.define(name, text);
        }
        places.into_iter().for_each(|place| self.run_recipe(place));
        hidden.into_iter().rev().for_each(|(name, old)| self.restore(&name, old));
    }

    fn run_recipe(&mut self, place: usize) {
        let recipe = self.rules[place].recipe.clone();
        if recipe.is_empty() || !self.shell.spend(self.variables.len() * 4) {
            return;
        }
        let exported = self.variables.iter().filter(|(_, variable)| variable.is_exported || self.exports_all);
        let mut names: Vec<String> = exported.map(|(name, _)| name.clone()).collect();
        names.retain(|name| name.bytes().all(crate::text::is_word));
        let environment: Vec<(String, String)> = names.into_iter().map(|name| (self.value(&name), name)).collect();
        let mut lines = Vec::new();
        for (origin, text) in recipe {
            let always_runs =
                text.contains("$(MAKE)") || text.contains("${MAKE}") || text.trim_start().starts_with('+');
            let (prefix, text) = self.without_prefix(&text);
            let text = self.at_line(origin, |make| make.tested(prefix) + &make.expand(text));
            // A variable may hold several lines, of which each is a command.
            let parts = crate::syntax::text_file::continued_lines(&text).filter(|_| always_runs || !self.is_dry_run);
            lines.extend(
                parts.map(|(_, line)| (origin, line.trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned())),
            );
        }
        let (is_one_shell, input) = (self.rules_of.contains_key(".ONESHELL"), self.input);
        self.flow |= self.shell.isolated(|shell| {
            environment.into_iter().for_each(|(text, name)| shell.set(&name, vec![text.into()]));
            match lines.first() {
                Some(&(origin, _)) if is_one_shell => {
                    let script = lines.iter().map(|(_, line)| &**line).collect::<Vec<_>>().join("\n");
                    shell.process(&[], |shell| shell.source_lines(&script, origin, input).flow)
                }
                _ => lines
                    .into_iter()
                    .map(|(origin, line)| command(shell, origin, &line.into(), &[], input).flow)
                    .collect(),
            }
        });
    }

    /// Splits off a leading variable that nothing has set, such as `$(Q)` or `$(SUDO)`, so that it hides no program.
    fn without_prefix<'t>(&self, line: &'t str) -> (&'t str, &'t str) {
        let start = line.len() - line.trim_start_matches(['@', '-', '+', ' ']).len();
        let name = line[start..].strip_prefix("$(").and_then(|rest| rest.split_once(')'));
        match name.filter(|(name, rest)| name.bytes().all(crate::text::is_word) && !rest.starts_with('/')) {
            Some((name, _)) if !self.variables.contains_key(name) => line.split_at(start + name.len() + 3),
            _ => ("", line),
        }
    }
}
