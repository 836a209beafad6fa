//! The values of expressions.

use super::Session;
use super::objects::{self, Object, Objects};
use super::statements::only_expression;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::powershell::tree::{Expression, Statement, Step};

/// Past this many ways of putting a string together, it is taken to be unknown.
const MOST_SPELLINGS: usize = 256;

impl Session<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Objects {
        match expression {
            Expression::Text(text) | Expression::Bare(text) => {
                let flow = if text.contains(HOLE) { self.hole_flow } else { Flow::NONE };
                let is_pattern = matches!(expression, Expression::Bare(_)) && text.contains('*');
                self.paid(objects::text(Value { text: text.clone(), flow, is_pattern }))
            }
            Expression::Variable(name) => self.variable(name),
            Expression::Group(block) => self.block(block),
            Expression::Script(block) => vec![Object::Script(block.clone(), self.hole_flow)],
            Expression::Type(name) => self.paid(vec![Object::Type(name.clone())]),
            _ => self.nested(|session| session.compound(expression)),
        }
    }

    fn compound(&mut self, expression: &Expression) -> Objects {
        match expression {
            Expression::Template(pieces) => {
                let mut text = Objects::new();
                for piece in pieces {
                    let piece = self.evaluate(piece);
                    text = self.concatenate(text, piece);
                }
                if text.is_empty() { objects::text("") } else { text }
            }
            Expression::List(items) => items.iter().flat_map(|item| self.evaluate(item)).collect(),
            Expression::Table(entries) => {
                let entry = |(key, value): &(Expression, Vec<Statement>)| {
                    (objects::joined(&self.evaluate(key), " ").text.to_lowercase(), self.block(value))
                };
                vec![objects::table(entries.iter().map(entry))]
            }
            Expression::Cast(name, operand) => {
                let operand = self.evaluate(operand);
                self.cast(name, operand)
            }
            Expression::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                match (&**operator, operand.as_slice()) {
                    ("join", _) => objects::text(objects::joined(&operand, "")),
                    ("not" | "!", [Object::Truth(truth)]) => vec![Object::Truth(!truth)],
                    ("not" | "!", _) => objects::unknown(Flow::NONE),
                    ("-", [Object::Text(number)]) => objects::text(number.with(format!("-{}", number.text))),
                    ("," | "+", _) => operand,
                    _ => objects::unknown(objects::flow(&operand)),
                }
            }
            Expression::Binary(first, rest) => self.binary(first, rest),
            Expression::Access(subject, steps)
                if let (Expression::Variable(list), [Step::Method(Expression::Text(name), items)]) =
                    (&**subject, &**steps)
                    && matches!(&**name, "add" | "addrange") =>
            {
                let mut all = self.variable(list);
                all.extend(items.iter().flat_map(|item| self.evaluate(item)));
                self.assign(list, all, true);
                Objects::new()
            }
            Expression::Access(subject, steps) => {
                let subject = self.evaluate(subject);
                steps.iter().fold(subject, |subject, step| self.step(subject, step))
            }
            _ => self.evaluate(expression),
        }
    }

    /// From left to right, which is the right order wherever the result is text.
    fn binary(&mut self, first: &Expression, rest: &[(String, Expression)]) -> Objects {
        let (mut left, is_list) = (self.evaluate(first), self.is_list_expression(first));
        // The other outcomes of `? :` and `??`.
        let mut others = Objects::new();
        for (operator, right) in rest {
            let right = self.evaluate(right);
            match &**operator {
                "?" => left = right,
                ":" | "??" => others.append(&mut std::mem::replace(&mut left, right)),
                _ => left = self.operate(left, is_list, operator, right),
            }
        }
        others.extend(left);
        others
    }

    pub(super) fn operate(&mut self, mut left: Objects, is_list: bool, operator: &str, right: Objects) -> Objects {
        let flow = objects::flow(&left) | objects::flow(&right);
        // These may put the right operand in at many places.
        let copies = if matches!(operator, "replace" | "f" | "join") { objects::size(&right) / 32 } else { 0 };
        if !self.shell.spend(objects::size(&left).saturating_mul(1 + copies)) {
            return Objects::new();
        }
        let each = |change: &dyn Fn(&Value) -> Option<String>| {
            let changed =
                |text: Value| change(&text).map_or_else(|| Value::unknown(flow), |text| Value { flow, ..text.into() });
            objects::texts(&left).into_iter().map(|text| Object::Text(changed(text))).collect()
        };
        let given = objects::texts(&right);
        match operator {
            "+" if !is_list => self.concatenate(left, right),
            "+" | "??" => {
                left.extend(right);
                left
            }
            "join" => objects::text(objects::joined(&left, &objects::joined(&right, "").text)),
            "f" => each(&|format| Some(formatted(&format.text, &given))),
            "replace" => each(&|text| {
                let pattern = literal(&given.first()?.text);
                let new = given.get(1).map_or("", |new| &new.text);
                // What is put into unknown text is still known.
                let replaced = pattern.filter(|_| text.is_known()).map(|old| replace_any_case(&text.text, &old, new));
                Some(replaced.unwrap_or_else(|| format!("{HOLE}{new}{HOLE}")))
            }),
            "split" => match given.first().and_then(|pattern| literal(&pattern.text)) {
                Some(separator) => split(&left, &separator),
                None => objects::unknown(flow),
            },
            "as" => left,
            // On a list, a comparison is a filter.
            "like" | "notlike" | "match" | "notmatch" | "eq" | "ne"
                if flow.has(Flow::SECRET | Flow::ENVIRONMENT | Flow::NETWORK) =>
            {
                objects::unknown(flow)
            }
            "*" | "/" | "%" | "-" | "bxor" | "band" | "bor" => objects::unknown(flow),
            _ => objects::unknown(Flow::NONE),
        }
    }

    /// Each of `left`, followed by each of `right`.
    fn concatenate(&mut self, left: Objects, right: Objects) -> Objects {
        if left.is_empty() || right.is_empty() {
            return if left.is_empty() { right } else { left };
        } else if let ([Object::Table(own)], [Object::Table(its)]) = (left.as_slice(), right.as_slice()) {
            return vec![objects::table(own.iter().chain(its.iter()).cloned())];
        } else if left.len().saturating_mul(right.len()) > MOST_SPELLINGS {
            return objects::unknown(objects::flow(&left) | objects::flow(&right));
        }
        let endings = objects::texts(&right);
        let copied = objects::size(&left) * (endings.len() - 1) + objects::size(&right) * left.len();
        let Some((last, others)) = endings.split_last().filter(|_| self.shell.spend(copied)) else {
            return Objects::new();
        };
        let mut spellings = Objects::new();
        for start in left {
            let mut start = if let Object::Text(text) = start { text } else { start.text() };
            spellings.extend(others.iter().map(|ending| Object::Text(Value::join([&start, ending], ""))));
            start.push(last);
            spellings.push(Object::Text(start));
        }
        spellings
    }

    fn step(&mut self, subject: Objects, step: &Step) -> Objects {
        let (Step::Property(name) | Step::Method(name, _) | Step::Index(name)) = step;
        let name = objects::joined(&self.evaluate(name), ",").text.to_lowercase();
        let result = match step {
            Step::Property(_) => self.property(&subject, &name),
            Step::Method(_, arguments) => {
                let arguments: Vec<Objects> = arguments.iter().map(|argument| self.evaluate(argument)).collect();
                self.method(&subject, &name, &arguments)
            }
            Step::Index(_) => match (subject.as_slice(), name.parse::<usize>()) {
                ([Object::Table(_)], _) => self.property(&subject, &name),
                // A list may hold alternatives, so any item may be meant.
                ([_, _, ..] | [Object::File(_)], _) | (_, Ok(_)) => subject,
                _ => objects::unknown(objects::flow(&subject)),
            },
        };
        self.paid(result)
    }

    pub(super) fn gives_list(&self, block: &[Statement]) -> bool {
        only_expression(block).is_some_and(|expression| self.is_list_expression(expression))
    }

    fn is_list_expression(&self, expression: &Expression) -> bool {
        match expression {
            Expression::List(_) => true,
            Expression::Variable(name) => self.is_list(name),
            Expression::Group(block) => self.gives_list(block),
            Expression::Binary(first, rest) => rest.iter().all(|(it, _)| it == "+") && self.is_list_expression(first),
            _ => false,
        }
    }
}

/// The one text that a regular expression matches, if it is so plain.
pub fn literal(pattern: &str) -> Option<String> {
    let (mut text, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => characters.next().filter(char::is_ascii_punctuation)?,
            _ if character == HOLE || "^$.|?*+()[]{}".contains(character) => return None,
            _ => character,
        });
    }
    (!text.is_empty()).then_some(text)
}

pub fn split(subject: &[Object], separator: &str) -> Objects {
    let pieces =
        |text: &Value| text.text.split(separator).map(|piece| Object::Text(text.with(piece))).collect::<Objects>();
    objects::texts(subject).iter().flat_map(pieces).collect()
}

fn replace_any_case(text: &str, old: &str, new: &str) -> String {
    let (mut replaced, mut end) = (String::new(), 0);
    for (start, _) in text.to_ascii_lowercase().match_indices(&old.to_ascii_lowercase()) {
        replaced.extend([&text[end..start], new]);
        end = start + old.len();
    }
    replaced + &text[end..]
}

/// Fills in `{0}` and its kin.
pub fn formatted(format: &str, arguments: &[Value]) -> String {
    let mut pieces = format.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let field = piece
            .split_once('}')
            .and_then(|(field, rest)| Some((field.split([',', ':']).next()?.parse::<usize>().ok()?, rest)));
        match field {
            Some((place, rest)) => text.extend([arguments.get(place).map_or("\0", |it| &it.text), rest]),
            None => text.extend(["{", piece]),
        }
    }
    text
}
