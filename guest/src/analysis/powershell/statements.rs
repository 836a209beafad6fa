//! Following the tree: statements, pipelines and blocks.

use super::arguments::{self, Given};
use super::objects::{self, Object, Objects};
use super::{Function, Session};
use crate::model::value::{Flow, Value};
use crate::syntax::posix::tree::Joint;
use crate::syntax::powershell::tree::{Body, Element, Expression, Kind, Statement, Step};

const FUEL_PER_STATEMENT: usize = 32;

impl Session<'_, '_> {
    pub(super) fn block(&mut self, block: &[Statement]) -> Objects {
        self.nested(|session| {
            let mut output = Objects::new();
            for statement in block {
                if !session.shell.spend(FUEL_PER_STATEMENT) {
                    break;
                }
                let line = session.file.as_ref().map(|file| session.shell.enter_line(file.line(statement.line)));
                output.extend(session.statement(statement));
                line.into_iter().for_each(|outer| session.shell.leave_line(outer));
            }
            output
        })
    }

    /// Runs a script block. Anything else is its own output.
    pub(super) fn call(&mut self, script: &Object, given: Vec<Given>, input: &[Object]) -> Objects {
        if !self.has_fuel() {
            return Objects::new();
        }
        let Object::Script(block, flow) = script else { return vec![script.clone()] };
        let arguments = self.paid(arguments::values(&given));
        let outer = std::mem::replace(&mut self.hole_flow, *flow);
        self.unbound = given;
        let follow = |session: &mut Self| session.with("args", arguments, |session| session.block(block));
        let output = if input.is_empty() {
            follow(self)
        } else {
            let input = self.paid(input.to_vec());
            self.with("input", input.clone(), |session| session.with("_", input, follow))
        };
        self.hole_flow = outer;
        output
    }

    fn statement(&mut self, statement: &Statement) -> Objects {
        let mut output = Objects::new();
        match &statement.kind {
            Kind::Pipelines(chain) => {
                for (joint, elements) in chain {
                    output.extend(match joint {
                        Joint::Always => self.pipeline(elements),
                        _ => self.perhaps(*joint == Joint::And, |session| session.pipeline(elements)),
                    });
                }
            }
            Kind::Assignment { target, operator, value } => self.assignment(target, operator, value),
            Kind::Branches(branches) => {
                for (test, body) in branches {
                    self.block(test);
                    output.extend(self.perhaps(false, |session| session.block(body)));
                }
            }
            Kind::Loop { head, body } => {
                self.block(head);
                return self.perhaps(false, |session| session.block(body));
            }
            Kind::Each { variable, source, body } => {
                for item in or_unknown(self.block(source)) {
                    output.extend(self.with(variable, vec![item], |session| session.block(body)));
                }
            }
            Kind::Function(name, body) => {
                self.functions
                    .insert(name.clone(), Function { body: body.clone(), was_called: false, is_running: false });
            }
            Kind::Parameters(parameters) => self.bind(parameters),
            Kind::Plain(block) => return self.block(block),
        }
        output
    }

    fn assignment(&mut self, target: &Expression, operator: &str, value: &[Statement]) {
        let (new, is_list) = (self.block(value), self.gives_list(value));
        let mut target = target;
        while let Expression::Cast(_, inner) = target {
            target = inner;
        }
        match (target, operator) {
            (Expression::Variable(name), "") => self.assign(name, new, is_list),
            (Expression::Variable(name), _) => {
                let (old, is_list) = (self.variable(name), self.is_list(name));
                let changed = self.operate(old, is_list, operator, new);
                self.assign(name, changed, is_list);
            }
            (Expression::List(targets), _) => {
                // Which item goes where is known only if there are as many of each.
                for (place, target) in targets.iter().enumerate() {
                    let item = if new.len() == targets.len() { &new[place..=place] } else { &new };
                    if let (Expression::Variable(name), item) = (target, self.paid(item.to_vec())) {
                        self.assign(name, item, false);
                    }
                }
            }
            (Expression::Access(subject, steps), _) => self.assign_member(subject, steps, new),
            _ => _ = self.evaluate(target),
        }
    }

    /// A table gets the entry. Anything else keeps its value, and draws on the new one's sources too.
    fn assign_member(&mut self, subject: &Expression, steps: &[Step], new: Objects) {
        let old = self.evaluate(subject);
        let key = match steps {
            [Step::Property(key) | Step::Index(key)] => objects::joined(&self.evaluate(key), " ").text.to_lowercase(),
            _ => String::new(),
        };
        let Expression::Variable(name) = subject else { return };
        let changed = |object: Object| match object {
            Object::Table(entries) => {
                let others = entries.iter().filter(|(own, _)| *own != key).cloned();
                objects::table(others.chain([(key.clone(), new.clone())]))
            }
            Object::Text(text) => Object::Text(Value { flow: text.flow | objects::flow(&new), ..text }),
            other => other,
        };
        if self.shell.spend(old.len().saturating_mul(objects::size(&new))) {
            self.assign(name, old.into_iter().map(changed).collect(), self.is_list(name));
        }
    }

    /// Gives each parameter the argument of its name, or else the next without one, or else its default.
    fn bind(&mut self, parameters: &[(String, Option<Expression>)]) {
        let given = std::mem::take(&mut self.unbound);
        if !self.shell.spend(parameters.len().saturating_mul(given.len() + 1) * 8) {
            return;
        }
        let names: Vec<&str> = parameters.iter().map(|(name, _)| name.as_str()).collect();
        let bound = arguments::bind(given, &names, &[], &[]);
        for (name, default) in parameters {
            let objects = match (bound.get(name), default) {
                ([], Some(default)) => self.evaluate(default),
                ([], None) => {
                    self.variables.get("input").map_or_else(|| objects::unknown(Flow::NONE), |it| it.objects.clone())
                }
                (given, _) => given.to_vec(),
            };
            let objects = self.paid(objects);
            self.assign(name, objects, false);
        }
    }

    fn pipeline(&mut self, elements: &[Element]) -> Objects {
        let mut piped = Objects::new();
        for Element { body, redirects } in elements {
            let output = match body {
                Body::Command(name, arguments) => self.command(name, arguments, &piped),
                Body::Expression(expression) => self.evaluate(expression),
            };
            piped = self.paid(output);
            for redirect in redirects {
                let content = if redirect.takes_output { std::mem::take(&mut piped) } else { Objects::new() };
                let targets = self.evaluate(&redirect.target);
                self.write(&targets, &content, redirect.appends);
            }
        }
        piped
    }

    pub(super) fn write(&mut self, targets: &[Object], content: &[Object], appends: bool) {
        let mut paths = self.paths(targets);
        paths.retain(|path| !path.text.is_empty() && !path.text.eq_ignore_ascii_case("nul"));
        self.shell.write_all(&paths, &objects::as_file(content), appends);
    }
}

/// What a loop goes through. Where nothing is known to come, something still may.
pub fn or_unknown(items: Objects) -> Objects {
    if items.is_empty() { objects::unknown(Flow::NONE) } else { items }
}

/// The expression that a block consists of.
pub fn only_expression(block: &[Statement]) -> Option<&Expression> {
    let [Statement { kind: Kind::Pipelines(chain), .. }] = block else { return None };
    let [(_, elements)] = chain.as_slice() else { return None };
    let [Element { body: Body::Expression(expression), .. }] = elements.as_slice() else { return None };
    Some(expression)
}
