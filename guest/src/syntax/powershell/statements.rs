//! Statements: keywords, assignments and chains of pipelines.

use std::rc::Rc;

use super::tree::{Block, Body, Element, Expression, Kind, Statement};
use super::{Parser, is_name};
use crate::syntax::posix::tree::Joint;

impl Parser<'_> {
    pub(super) fn statements(&mut self, closer: Option<&str>) -> Block {
        let mut block = Block::new();
        self.items(closer, ";", |parser| block.push(parser.statement()));
        block
    }

    /// One statement inside another.
    pub(super) fn inner_statement(&mut self) -> Block {
        self.skip_lines();
        if self.rest.is_empty() {
            self.fail();
            return Block::new();
        }
        self.nested(|parser| vec![parser.statement()])
    }

    fn statement(&mut self) -> Statement {
        let line = self.line();
        if self.eat(":") {
            self.take_while(is_name);
            self.skip_lines();
        }
        while self.is_at_attribute() {
            self.type_name();
            self.skip_lines();
        }
        let kind = self.compound(line).unwrap_or_else(|| self.pipelines());
        Statement { line, kind }
    }

    fn compound(&mut self, line: u32) -> Option<Kind> {
        let before = self.rest;
        let word = self.take_while(|it| it.is_ascii_alphabetic()).to_ascii_lowercase();
        Some(match if super::ends_word(self.rest) { &*word } else { "" } {
            "if" => self.conditions(),
            "try" => self.attempt(),
            "trap" => Kind::Branches(vec![(Block::new(), self.handler())]),
            "for" | "while" => Kind::Loop { head: self.between("(", ")"), body: self.braces() },
            "do" => {
                let body = self.braces();
                if !self.past_lines(|parser| parser.keyword("while") || parser.keyword("until")) {
                    self.fail();
                }
                Kind::Loop { head: self.between("(", ")"), body }
            }
            "foreach" => self.for_each(),
            "switch" => self.switch(line),
            "function" | "filter" => self.function(line),
            "param" if self.past_lines(|parser| parser.eat("(")) => self.parameters(),
            "begin" | "process" | "end" | "clean" | "dynamicparam" if self.past_lines(|parser| parser.eat("{")) => {
                Kind::Plain(self.statements(Some("}")))
            }
            "data" => {
                self.take_while(|it| is_name(it) || it == ' ');
                Kind::Plain(self.braces())
            }
            "return" | "throw" | "exit" => {
                self.skip_blanks();
                Kind::Plain(if self.is_at_end_of_statement() { Block::new() } else { self.inner_statement() })
            }
            "class" | "enum" => self.class(),
            "break" | "continue" | "using" => {
                self.take_while(|it| !matches!(it, '\n' | ';' | '}' | ')' | '(' | '$' | '#' | '"' | '\''));
                Kind::Plain(Block::new())
            }
            _ => {
                self.rest = before;
                return None;
            }
        })
    }

    fn between(&mut self, opener: &str, closer: &str) -> Block {
        if self.past_lines(|parser| parser.eat(opener)) {
            return self.statements(Some(closer));
        }
        self.fail();
        Block::new()
    }

    fn braces(&mut self) -> Block {
        self.between("{", "}")
    }

    fn conditions(&mut self) -> Kind {
        let mut branches = vec![(self.between("(", ")"), self.braces())];
        while self.past_lines(|parser| parser.keyword("elseif")) {
            branches.push((self.between("(", ")"), self.braces()));
        }
        if self.past_lines(|parser| parser.keyword("else")) {
            branches.push((Block::new(), self.braces()));
        }
        Kind::Branches(branches)
    }

    fn attempt(&mut self) -> Kind {
        let mut block = self.braces();
        while self.past_lines(|parser| parser.keyword("catch")) {
            block.push(Statement { line: self.line(), kind: Kind::Branches(vec![(Block::new(), self.handler())]) });
        }
        if self.past_lines(|parser| parser.keyword("finally")) {
            block.extend(self.braces());
        }
        Kind::Plain(block)
    }

    /// The types of exception, and then the block.
    fn handler(&mut self) -> Block {
        while self.past_lines(|parser| parser.rest.starts_with('[')) {
            self.type_name();
            self.past_lines(|parser| parser.eat(","));
        }
        self.braces()
    }

    fn for_each(&mut self) -> Kind {
        if !self.past_lines(|parser| parser.eat("(")) || !self.past_lines(|parser| parser.eat("$")) {
            self.fail();
        }
        let variable = self.variable_name();
        if !self.past_lines(|parser| parser.take_while(is_name).eq_ignore_ascii_case("in")) {
            self.fail();
        }
        Kind::Each { variable, source: self.statements(Some(")")), body: self.braces() }
    }

    fn switch(&mut self, line: u32) -> Kind {
        let (mut source, mut branches) = (None, Vec::new());
        while self.past_lines(|parser| parser.eat("-")) {
            if self.take_while(is_name).starts_with(['f', 'F']) {
                self.skip_blanks();
                let read = Body::Command(Expression::Bare("Get-Content".into()), vec![self.argument()]);
                source = Some(vec![alone(line, read)]);
            }
        }
        let source = source.unwrap_or_else(|| self.between("(", ")"));
        if self.past_lines(|parser| parser.eat("{")) {
            self.items(Some("}"), ";", |parser| {
                branches.push((vec![alone(line, Body::Expression(parser.word()))], parser.braces()));
            });
        } else {
            self.fail();
        }
        Kind::Each { variable: "_".into(), source, body: vec![Statement { line, kind: Kind::Branches(branches) }] }
    }

    fn function(&mut self, line: u32) -> Kind {
        self.skip_lines();
        let name = self.take_while(|it| !" \t\n({};".contains(it)).to_lowercase();
        let name = name.rsplit(':').next().unwrap_or_default().to_owned();
        Kind::Function(name, Rc::new(self.routine(line)))
    }

    /// A body, with the parameters that may stand before it.
    fn routine(&mut self, line: u32) -> Block {
        let parameters = self.past_lines(|parser| parser.eat("(")).then(|| Statement { line, kind: self.parameters() });
        // A constructor may call that of its base.
        let base = self.past_lines(|parser| parser.eat(":")).then(|| {
            self.skip_lines();
            self.take_while(is_name);
            self.between("(", ")")
        });
        parameters.into_iter().chain(base.into_iter().flatten()).chain(self.braces()).collect()
    }

    /// After the `(`.
    fn parameters(&mut self) -> Kind {
        let mut parameters = Vec::new();
        self.items(Some(")"), ",", |parser| {
            if parser.rest.starts_with('[') {
                parser.type_name();
            } else if parser.eat("$") {
                let name = parser.variable_name();
                parameters.push((name, parser.past_lines(|parser| parser.eat("=")).then(|| parser.operation(false))));
            }
        });
        Kind::Parameters(parameters)
    }

    fn class(&mut self) -> Kind {
        self.up_to("{");
        let mut members = Vec::new();
        self.items(Some("}"), ";", |parser| {
            if parser.rest.starts_with('[') {
                parser.type_name();
            } else if parser.eat("=") {
                members.push((parser.inner_statement(), Block::new()));
            } else if parser.rest.starts_with('(') {
                let line = parser.line();
                members.push((Block::new(), parser.routine(line)));
            } else {
                parser.take_while(|it| is_name(it) || it == '$');
            }
        });
        Kind::Branches(members)
    }

    fn pipelines(&mut self) -> Kind {
        let mut first = self.element();
        if let Body::Expression(target) = first.body {
            let assigns = |operator: &&str| self.rest.strip_prefix(operator).is_some_and(|rest| rest.starts_with('='));
            if let Some(operator) = ["", "+", "-", "*", "/", "%", "??"].into_iter().find(assigns) {
                self.rest = &self.rest[operator.len() + 1..];
                return Kind::Assignment { target, operator, value: self.inner_statement() };
            }
            first.body = Body::Expression(target);
        }
        let mut chain = vec![(Joint::Always, self.pipeline(first))];
        while let Some(joint) = self.eat("&&").then_some(Joint::And).or_else(|| self.eat("||").then_some(Joint::Or)) {
            self.skip_lines();
            let first = self.element();
            chain.push((joint, self.pipeline(first)));
        }
        // A `&` starts a job.
        if !self.eat("&") && !self.is_at_end_of_statement() {
            self.fail();
        }
        Kind::Pipelines(chain)
    }

    fn pipeline(&mut self, first: Element) -> Vec<Element> {
        let mut elements = vec![first];
        while self.past_lines(|parser| !parser.rest.starts_with("||") && parser.eat("|")) {
            self.skip_lines();
            elements.push(self.element());
        }
        elements
    }

    pub(super) fn is_at_end_of_statement(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(['\n', ';', ')', '}'])
    }
}

fn alone(line: u32, body: Body) -> Statement {
    Statement { line, kind: Kind::Pipelines(vec![(Joint::Always, vec![Element { body, redirects: Vec::new() }])]) }
}
