//! Expressions: operators, types, members and literals.

use std::rc::Rc;

use super::tree::{Block, Expression, Step};
use super::{Parser, is_name};

#[rustfmt::skip]
const COMPARISONS: [&str; 16] = [
    "eq", "ne", "gt", "ge", "lt", "le", "like", "notlike", "match", "notmatch", "contains", "notcontains", "in", "notin",
    "replace", "split",
];
const OTHER_OPERATORS: [&str; 13] =
    ["and", "or", "xor", "band", "bor", "bxor", "shl", "shr", "is", "isnot", "as", "f", "join"];
const NUMBER_SUFFIXES: [&str; 15] = ["", "kb", "mb", "gb", "tb", "pb", "l", "d", "u", "ul", "n", "y", "uy", "s", "us"];

impl Parser<'_> {
    pub(super) fn is_at_expression(&self) -> bool {
        let after_number = &self.rest[number_length(self.rest)..];
        self.is_at_variable()
            || self.rest.starts_with(['(', '{', '\'', '"', '[', '@', '!', ',', '-', '+'])
            || (after_number.len() < self.rest.len() && !after_number.starts_with(|it| is_name(it) || it == '\\'))
    }

    /// A comma separates a method's arguments, and elsewhere makes a list.
    pub(super) fn operation(&mut self, takes_commas: bool) -> Expression {
        let (first, mut rest) = (self.operand(takes_commas), Vec::new());
        while let Some(operator) = self.operator() {
            rest.push((operator, self.operand(takes_commas)));
        }
        if rest.is_empty() { first } else { Expression::Binary(Box::new(first), rest) }
    }

    fn operand(&mut self, takes_commas: bool) -> Expression {
        let mut items = vec![self.unary()];
        self.skip_blanks();
        while takes_commas && self.eat(",") {
            items.push(self.unary());
            self.skip_blanks();
        }
        if items.len() == 1 { items.remove(0) } else { Expression::List(items) }
    }

    /// Without its dash, and without the `c` or `i` that says whether case counts.
    fn operator(&mut self) -> Option<String> {
        let before = self.rest;
        if self.eat("-") && self.rest.starts_with(char::is_alphabetic) {
            let word = self.take_while(char::is_alphabetic).to_ascii_lowercase();
            let plain = word.strip_prefix(['c', 'i']).filter(|plain| COMPARISONS.contains(plain)).unwrap_or(&word);
            if !COMPARISONS.contains(&plain) && !OTHER_OPERATORS.contains(&plain) {
                self.fail();
            }
            return Some(plain.to_owned());
        }
        let sign = ["..", "??", "+", "-", "*", "/", "%", "?", ":"].into_iter().find(|sign| before.starts_with(sign));
        // The others begin an assignment or a redirection.
        let sign = sign.filter(|sign| !before[sign.len()..].starts_with(['=', '>']));
        self.rest = &before[sign.map_or(0, str::len)..];
        sign.map(str::to_owned)
    }

    fn unary(&mut self) -> Expression {
        self.skip_lines();
        self.count();
        let inner = |parser: &mut Self| Box::new(parser.nested(Self::unary));
        if self.rest.starts_with('[') {
            let name = self.type_name();
            let after = self.rest.trim_start_matches([' ', '\t']);
            let is_negative = after.strip_prefix('-').is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
            let is_cast =
                after.starts_with(['$', '(', '{', '\'', '"', '[', '@', '!']) || after.starts_with(char::is_numeric);
            return match is_cast || is_negative {
                true => Expression::Cast(name, inner(self)),
                false => self.steps(Expression::Type(name)),
            };
        }
        let Some(sign) = ["++", "--", "-", "+", "!", ","].into_iter().find(|sign| self.eat(sign)) else {
            let operand = self.access();
            self.skip_blanks();
            _ = self.eat("++") || self.eat("--");
            return operand;
        };
        let word = if sign == "-" { self.take_while(char::is_alphabetic).to_ascii_lowercase() } else { String::new() };
        match &*word {
            "" => Expression::Unary(sign.to_owned(), inner(self)),
            "not" | "bnot" | "join" | "split" => Expression::Unary(word, inner(self)),
            _ => {
                self.fail();
                Expression::Bare(word)
            }
        }
    }

    /// A primary expression, with the members and indices that follow it.
    pub(super) fn access(&mut self) -> Expression {
        let primary = self.primary();
        self.steps(primary)
    }

    fn primary(&mut self) -> Expression {
        if self.eat("(") || self.eat("$(") {
            Expression::Group(self.statements(Some(")")))
        } else if self.eat("@(") {
            Expression::List(vec![Expression::Group(self.statements(Some(")")))])
        } else if self.eat("{") {
            Expression::Script(Rc::new(self.statements(Some("}"))))
        } else if self.eat("@{") {
            self.table()
        } else if self.eat("@'") {
            self.here_string(false)
        } else if self.eat("@\"") {
            self.here_string(true)
        } else if self.eat("'") {
            Expression::Text(self.literal())
        } else if self.eat("\"") {
            self.expandable()
        } else if self.eat("$") {
            Expression::Variable(self.variable_name())
        } else {
            let (number, rest) = self.rest.split_at(number_length(self.rest));
            if number.is_empty() {
                self.fail();
            }
            self.rest = rest;
            Expression::Bare(number.to_owned())
        }
    }

    fn steps(&mut self, subject: Expression) -> Expression {
        let mut steps = Vec::new();
        loop {
            self.count();
            if self.eat("[") || self.eat("?[") {
                steps.push(Step::Index(self.nested(|parser| parser.operation(true))));
                self.skip_lines();
                self.expect("]");
                continue;
            }
            let after = [".", "::", "?."].into_iter().find_map(|dot| self.rest.strip_prefix(dot));
            let name = after.map(|after| if after.starts_with('\n') { after.trim_start() } else { after });
            let Some(name) = name.filter(|name| name.starts_with(|it| is_name(it) || "$('\"".contains(it))) else {
                break;
            };
            self.rest = name;
            let name = self.name();
            // A generic method's types.
            if self.rest.strip_prefix('[').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
                self.type_name();
            }
            steps.push(if self.eat("(") {
                Step::Method(name, self.method_arguments())
            } else if self.rest.starts_with('{') && is_iterator(&name) {
                Step::Method(name, vec![self.primary()])
            } else {
                Step::Property(name)
            });
        }
        if steps.is_empty() { subject } else { Expression::Access(Box::new(subject), steps) }
    }

    /// Of a member.
    fn name(&mut self) -> Expression {
        match self.take_while(is_name) {
            "" => self.primary(),
            name => Expression::Text(name.to_lowercase()),
        }
    }

    /// After the `(`. Those of an attribute may have names.
    fn method_arguments(&mut self) -> Vec<Expression> {
        let mut arguments = Vec::new();
        self.items(Some(")"), ",", |parser| {
            if parser.rest.starts_with(char::is_alphabetic) {
                parser.take_while(is_name);
                parser.past_lines(|parser| parser.eat("="));
            } else {
                arguments.push(parser.operation(false));
            }
        });
        arguments
    }

    /// After the `@{`.
    fn table(&mut self) -> Expression {
        let mut entries = Vec::new();
        self.items(Some("}"), ";", |parser| {
            let key = match parser.take_while(|it| is_name(it) || it == '-' || it == '.') {
                "" => parser.unary(),
                key => Expression::Text(key.to_owned()),
            };
            if parser.past_lines(|parser| parser.eat("=")) {
                entries.push((key, parser.inner_statement()));
            } else {
                parser.fail();
            }
        });
        Expression::Table(entries)
    }

    pub(super) fn is_at_attribute(&self) -> bool {
        let name = self.rest.strip_prefix('[').map(|rest| rest.trim_start_matches(|it| is_name(it) || it == '.'));
        name.is_some_and(|after| after.trim_start_matches(' ').starts_with('('))
    }

    /// At the `[` of a type or an attribute. Returns its name, without `System.` and without its own arguments.
    pub(super) fn type_name(&mut self) -> String {
        self.next();
        self.skip_blanks();
        let name = self.take_while(|it| is_name(it) || ".+`".contains(it)).to_lowercase();
        if self.past_lines(|parser| parser.eat("(")) {
            let arguments = self.method_arguments();
            self.checks.extend(arguments.into_iter().filter_map(|argument| match argument {
                Expression::Script(block) => Some((Block::new(), Rc::into_inner(block)?)),
                _ => None,
            }));
        }
        let mut open = 1;
        while open > 0 {
            self.take_while(|it| is_name(it) || ".+`,= \t\n".contains(it));
            if self.eat("[") {
                open += 1;
            } else if self.eat("]") {
                open -= 1;
            } else {
                self.fail();
                break;
            }
        }
        name.trim_start_matches("system.").to_owned()
    }
}

/// These two take a block without parentheses.
fn is_iterator(name: &Expression) -> bool {
    matches!(name, Expression::Text(name) if name == "foreach" || name == "where")
}

/// Zero if `text` starts with no number.
fn number_length(text: &str) -> usize {
    let run =
        |from: usize, class: fn(&u8) -> bool| from + text.as_bytes()[from..].iter().take_while(|it| class(it)).count();
    let has_digit_at = |place: usize| text.as_bytes().get(place).is_some_and(u8::is_ascii_digit);
    if text.starts_with("0x") || text.starts_with("0b") {
        return run(2, u8::is_ascii_hexdigit);
    }
    let mut end = run(0, u8::is_ascii_digit);
    if text[end..].starts_with('.') && has_digit_at(end + 1) {
        end = run(end + 1, u8::is_ascii_digit);
    }
    let exponent = end + 1 + usize::from(text.as_bytes().get(end + 1).is_some_and(|it| b"+-".contains(it)));
    if end > 0 && text[end..].starts_with(['e', 'E']) && has_digit_at(exponent) {
        end = run(exponent, u8::is_ascii_digit);
    }
    let whole = run(end, u8::is_ascii_alphabetic);
    let has_suffix = NUMBER_SUFFIXES.iter().any(|suffix| suffix.eq_ignore_ascii_case(&text[end..whole]));
    if end > 0 && has_suffix { whole } else { 0 }
}
