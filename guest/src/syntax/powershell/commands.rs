//! The elements of a pipeline: commands with their arguments, and redirections.

use super::tree::{Argument, Body, Element, Expression, Redirect};
use super::{Parser, ends_word, is_name};

impl Parser<'_> {
    pub(super) fn element(&mut self) -> Element {
        self.count();
        let mut redirects = Vec::new();
        let is_dotted =
            self.rest.strip_prefix('.').is_some_and(|rest| rest.starts_with([' ', '\t', '$', '(', '{', '"', '\'']));
        if is_dotted || self.rest.starts_with('&') {
            self.next();
            self.skip_blanks();
        } else if self.is_at_expression() {
            let body = Body::Expression(self.operation(true));
            while self.redirect(&mut redirects) {}
            return Element { body, redirects };
        }
        let (name, mut arguments) = (self.word(), Vec::new());
        loop {
            if self.redirect(&mut redirects) {
                continue;
            } else if self.is_at_end_of_statement() || self.rest.starts_with(['|', '&']) {
                return Element { body: Body::Command(name, arguments), redirects };
            } else if self.keyword("--%") {
                arguments.extend(self.verbatim().into_iter().map(|word| Argument::Value(Expression::Bare(word))));
            } else if self.eat(",") || self.eat("<") {
                self.fail();
            } else {
                arguments.push(self.argument());
            }
        }
    }

    /// After `--%`, the rest of the command goes to the program as it stands.
    fn verbatim(&mut self) -> Vec<String> {
        let mut is_quoted = false;
        let is_end = |&(place, character): &(usize, char)| {
            is_quoted ^= character == '"';
            character == '\n' || (!is_quoted && (character == '|' || self.rest[place..].starts_with("&&")))
        };
        let (line, rest) =
            self.rest.split_at(self.rest.char_indices().find(is_end).map_or(self.rest.len(), |(end, _)| end));
        self.rest = rest;
        crate::syntax::cmd::words(line)
    }

    /// Skips blanks, and says whether a redirection followed them.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        self.skip_blanks();
        let operator = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']).unwrap_or(self.rest);
        let Some(rest) = operator.strip_prefix('>') else { return false };
        let takes_output = self.rest.starts_with(['>', '1', '*']);
        self.rest = rest;
        if !self.eat("&1") && !self.eat("&2") {
            let appends = self.eat(">");
            self.skip_blanks();
            redirects.push(Redirect { takes_output, appends, target: self.word() });
        }
        true
    }

    pub(super) fn argument(&mut self) -> Argument {
        let before = self.rest;
        if self.eat("-") && self.rest.starts_with(|it: char| it.is_alphabetic() || it == '?') {
            let name = self.take_while(|it| is_name(it) || it == '-' || it == '?').to_owned();
            if self.eat(":") {
                self.skip_blanks();
                return Argument::Parameter(name, Some(self.words()));
            } else if ends_word(self.rest) && !self.rest.starts_with(',') {
                return Argument::Parameter(name, None);
            }
        } else if before.starts_with('@') && self.eat("@") && self.rest.starts_with(is_name) {
            let name = self.variable_name();
            if ends_word(self.rest) {
                return Argument::Splat(name);
            }
        }
        self.rest = before;
        Argument::Value(self.words())
    }

    /// One word, or several with commas between them.
    fn words(&mut self) -> Expression {
        let mut words = vec![self.word()];
        loop {
            self.skip_blanks();
            if !self.eat(",") {
                return if words.len() == 1 { words.remove(0) } else { Expression::List(words) };
            }
            self.skip_lines();
            words.push(self.word());
        }
    }

    pub(super) fn word(&mut self) -> Expression {
        self.count();
        let mut pieces = Vec::new();
        if self.rest.starts_with(['(', '{', '\'', '"'])
            || ["@(", "@{", "@'", "@\""].iter().any(|it| self.rest.starts_with(it))
        {
            return self.access();
        } else if self.is_at_variable() {
            let first = self.access();
            // Other text after a variable makes both one string, as in `$HOME\notes`.
            if ends_word(self.rest) || matches!(first, Expression::Access(..)) {
                return first;
            }
            pieces.push(first);
        } else if ends_word(self.rest) {
            self.fail();
        }
        self.bare_word(pieces)
    }
}
