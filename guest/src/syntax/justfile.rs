//! A justfile: its variables, recipes, aliases, imports and modules.

use super::text_file::LineCounter;
use crate::text::{is_word, run};

const DEEPEST: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Item {
    Variable { name: String, value: Expression, exports: bool },
    Setting(String, Expression),
    Alias { name: String, recipe: String },
    Import(String),
    Module { name: String, path: Option<String> },
    Recipe(Recipe),
}

#[derive(Debug, Default, PartialEq)]
pub struct Recipe {
    pub name: String,
    /// Each with its first argument, if that is text.
    pub attributes: Vec<(String, Option<String>)>,
    pub parameters: Vec<Parameter>,
    /// Those that run before it and after it, with their arguments.
    pub dependencies: Vec<(String, Vec<Expression>)>,
    /// Its lines with their numbers, less the indentation.
    pub body: Vec<(u32, String)>,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    pub takes_rest: bool,
    pub exports: bool,
}

#[derive(Debug, PartialEq)]
pub enum Expression {
    Text(String),
    Variable(String),
    /// In backticks.
    Command(String),
    Call(String, Vec<Expression>),
    Joined(Vec<Expression>),
    /// Two values, then what it is if they are equal, and if they are not.
    IfEqual(Box<[Expression; 4]>),
    Other,
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

/// Each item with its line. What is not understood is passed over.
pub fn parse(text: &str) -> Vec<(u32, Item)> {
    let (mut parser, mut lines) = (Parser { rest: text, depth: 0 }, LineCounter::new(text, 1));
    let (mut items, mut attributes) = (Vec::new(), Vec::new());
    while !parser.rest.is_empty() {
        let line = lines.line_at(text.len() - parser.rest.len());
        let item = if parser.rest.starts_with('[') {
            parser.attributes(&mut attributes);
            None
        } else {
            parser.item()
        };
        parser.line();
        let Some(mut item) = item else { continue };
        let attributes = std::mem::take(&mut attributes);
        if let Item::Recipe(recipe) = &mut item {
            recipe.attributes = attributes;
            while parser.rest.starts_with([' ', '\t', '\n']) {
                let number = lines.line_at(text.len() - parser.rest.len());
                recipe.body.push((number, parser.line().to_owned()));
            }
            dedent(&mut recipe.body);
        }
        items.push((line, item));
    }
    items
}

fn dedent(body: &mut Vec<(u32, String)>) {
    let is_blank = |(_, line): &(u32, String)| line.trim().is_empty();
    body.drain(..body.iter().take_while(|line| is_blank(line)).count());
    let indentation = |line: &str| run(line.as_bytes(), |byte| matches!(byte, b' ' | b'\t'));
    let first = body.first().map_or(0, |(_, line)| indentation(line));
    body.iter_mut().for_each(|(_, line)| _ = line.drain(..first.min(indentation(line))));
}

/// A recipe's text, with its `{{…}}`.
pub fn interpolated(text: &str) -> Expression {
    let (mut parser, mut pieces) = (Parser { rest: text, depth: 0 }, Vec::new());
    while let Some((before, after)) = parser.rest.split_once("{{") {
        pieces.push(Expression::Text(before.to_owned()));
        parser.rest = after;
        if let Some(after) = after.strip_prefix("{{") {
            parser.rest = after;
            pieces.push(Expression::Text("{{".to_owned()));
        } else {
            pieces.push(parser.expression());
            parser.rest = parser.rest.split_once("}}").map_or("", |(_, after)| after);
        }
    }
    pieces.push(Expression::Text(parser.rest.to_owned()));
    Expression::Joined(pieces)
}

impl<'t> Parser<'t> {
    fn line(&mut self) -> &'t str {
        let line;
        (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        line
    }

    /// Inside brackets, a line's end is a blank too.
    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest.trim_start_matches(|it| it == ' ' || it == '\t' || (it == '\n' && self.depth > 0));
            self.rest = rest.strip_prefix("\\\n").unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return;
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Option<String> {
        self.skip_blanks();
        let name;
        (name, self.rest) = self.rest.split_at(run(self.rest.as_bytes(), |byte| is_word(byte) || byte == b'-'));
        (!name.is_empty()).then(|| name.to_owned())
    }

    /// A name with the modules that lead to it.
    fn path(&mut self) -> Option<String> {
        let mut path = self.name()?;
        while self.eat("::") {
            path.extend(["::", &self.name()?]);
        }
        Some(path)
    }

    fn text(&mut self) -> Option<String> {
        if let Expression::Text(text) = self.value()? { Some(text) } else { None }
    }

    fn attributes(&mut self, attributes: &mut Vec<(String, Option<String>)>) {
        while (self.eat("[") || self.eat(","))
            && let Some(name) = self.name()
        {
            attributes.push((name, (self.eat("(") || self.eat(":")).then(|| self.text()).flatten()));
            self.eat(")");
        }
    }

    fn item(&mut self) -> Option<Item> {
        self.eat("@");
        let (word, start) = (self.name()?, self.rest);
        if self.eat(":=") {
            return Some(Item::Variable { name: word, value: self.expression(), exports: false });
        }
        self.eat("?");
        let item = match (&*word, self.name()) {
            ("export", Some(name)) if self.eat(":=") => {
                Some(Item::Variable { name, value: self.expression(), exports: true })
            }
            ("alias", Some(name)) if self.eat(":=") => self.path().map(|recipe| Item::Alias { name, recipe }),
            ("set", Some(name)) if self.eat(":=") => Some(Item::Setting(name, self.expression())),
            ("set", Some(name)) if self.at_line_end() => {
                Some(Item::Setting(name, Expression::Variable("true".to_owned())))
            }
            ("import", None) => self.text().map(Item::Import),
            ("mod", Some(name)) => Some(Item::Module { name, path: self.text() }).filter(|_| self.at_line_end()),
            _ => None,
        };
        item.or_else(|| {
            self.rest = start;
            self.recipe(word).map(Item::Recipe)
        })
    }

    fn at_line_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty() || self.rest.starts_with(['\n', '#'])
    }

    fn recipe(&mut self, name: String) -> Option<Recipe> {
        let mut recipe = Recipe { name, ..Recipe::default() };
        while !self.eat(":") {
            let (takes_rest, exports, name) = (self.eat("+") || self.eat("*"), self.eat("$"), self.name()?);
            let default = self.eat("=").then(|| self.value()).flatten();
            recipe.parameters.push(Parameter { name, default, takes_rest, exports });
        }
        loop {
            self.eat("&&");
            let has_arguments = self.eat("(");
            let Some(name) = self.path() else { return Some(recipe) };
            recipe.dependencies.push((name, if has_arguments { self.list() } else { Vec::new() }));
        }
    }

    /// The expressions up to a closing bracket.
    fn list(&mut self) -> Vec<Expression> {
        let mut list = Vec::new();
        self.depth += 1;
        while !self.eat(")") {
            let before = self.rest.len();
            list.push(self.expression());
            if !self.eat(",") && self.rest.len() == before {
                break;
            }
        }
        self.depth -= 1;
        list
    }

    fn expression(&mut self) -> Expression {
        let mut pieces = Vec::new();
        loop {
            if self.eat("/") {
                pieces.push(Expression::Text("/".to_owned()));
            } else if !pieces.is_empty() && !self.eat("+") {
                return Expression::Joined(pieces);
            }
            pieces.push(self.value().unwrap_or(Expression::Other));
        }
    }

    fn value(&mut self) -> Option<Expression> {
        if self.depth >= DEEPEST {
            return None;
        } else if let Some(quote) = ["'''", "\"\"\"", "```", "'", "\"", "`"].into_iter().find(|quote| self.eat(quote)) {
            let inner = match quote {
                "\"" => crate::text::until_unescaped(&mut self.rest, '"').replace("\\\"", "\"").replace("\\\\", "\\"),
                _ => {
                    let inner;
                    (inner, self.rest) = self.rest.split_once(quote).unwrap_or((self.rest, ""));
                    inner.to_owned()
                }
            };
            return Some(if quote.starts_with('`') { Expression::Command(inner) } else { Expression::Text(inner) });
        } else if self.eat("(") {
            return Some(Expression::Joined(self.list()));
        }
        let name = self.name()?;
        Some(match &*name {
            "if" => {
                self.depth += 1;
                let choice = self.choice();
                self.depth -= 1;
                choice
            }
            _ if self.rest.starts_with('(') && self.eat("(") => Expression::Call(name, self.list()),
            _ => Expression::Variable(name),
        })
    }

    fn choice(&mut self) -> Expression {
        let left = self.expression();
        let operator = ["==", "!=", "=~", "!~"].into_iter().find(|operator| self.eat(operator));
        let (right, then) = (self.expression(), self.block());
        self.eat("else");
        let otherwise = self.block();
        match operator {
            Some("==") => Expression::IfEqual(Box::new([left, right, then, otherwise])),
            Some("!=") => Expression::IfEqual(Box::new([left, right, otherwise, then])),
            _ => Expression::Other,
        }
    }

    fn block(&mut self) -> Expression {
        if !self.eat("{") {
            return self.value().unwrap_or(Expression::Other);
        }
        let inner = self.expression();
        self.eat("}");
        inner
    }
}
