//! Strings, quoted or bare, and the variables in them.

use super::tree::Expression;
use super::{Parser, ends_word, is_name};

impl Parser<'_> {
    /// After the opening quote.
    pub(super) fn literal(&mut self) -> String {
        let mut text = self.up_to("'").to_owned();
        while self.eat("'") {
            text.extend(["'", self.up_to("'")]);
        }
        text
    }

    /// After the opening quote.
    pub(super) fn expandable(&mut self) -> Expression {
        let mut pieces = Vec::new();
        self.quoted(&mut pieces);
        joined(pieces)
    }

    /// After `@'` or `@"`.
    pub(super) fn here_string(&mut self, expands: bool) -> Expression {
        self.take_while(|it| it == ' ' || it == '\t');
        if !self.rest.starts_with('\n') {
            self.fail();
        }
        if !expands {
            let text = self.up_to("\n'@");
            return Expression::Text(text.strip_prefix('\n').unwrap_or(text).to_owned());
        }
        let mut pieces = Vec::new();
        let mut is_first = true;
        while !self.eat("\n\"@") {
            if self.rest.is_empty() {
                self.fail();
                break;
            } else if !(std::mem::take(&mut is_first) && self.eat("\n")) {
                self.piece(&mut pieces);
            }
        }
        joined(pieces)
    }

    /// The rest of an argument that `pieces` have begun.
    pub(super) fn bare_word(&mut self, mut pieces: Vec<Expression>) -> Expression {
        let mut is_quoted = false;
        while !ends_word(self.rest) && !self.rest.starts_with("`\n") {
            is_quoted |= self.rest.starts_with(['\'', '"']);
            if self.eat("'") {
                let text = self.literal();
                text.chars().for_each(|character| push(&mut pieces, character));
            } else if self.eat("\"") {
                self.quoted(&mut pieces);
            } else if self.eat("`e") {
                // PowerShell 7 makes this an ESC, which names nothing. Windows PowerShell leaves the letter.
                push(&mut pieces, 'e');
            } else {
                self.piece(&mut pieces);
            }
        }
        match joined(pieces) {
            Expression::Text(text) if !is_quoted => Expression::Bare(text),
            other => other,
        }
    }

    fn quoted(&mut self, pieces: &mut Vec<Expression>) {
        loop {
            if self.eat("\"\"") {
                push(pieces, '"');
            } else if self.eat("\"") {
                return;
            } else if self.rest.is_empty() {
                return self.fail();
            } else {
                self.piece(pieces);
            }
        }
    }

    /// One character, escape, variable or subexpression.
    fn piece(&mut self, pieces: &mut Vec<Expression>) {
        if self.eat("$(") {
            pieces.push(Expression::Group(self.statements(Some(")"))));
        } else if self.is_at_variable() {
            self.next();
            pieces.push(Expression::Variable(self.variable_name()));
            self.count();
        } else if let Some(character) = if self.eat("`") { self.escaped() } else { self.next() } {
            push(pieces, character);
        }
    }

    fn escaped(&mut self) -> Option<char> {
        if self.eat("u{") {
            let code = u32::from_str_radix(self.take_while(|it| it.is_ascii_hexdigit()), 16).ok();
            self.expect("}");
            return code.filter(|&code| code != 0).and_then(char::from_u32);
        }
        Some(match self.next()? {
            // No argument can hold a NUL.
            '0' => return None,
            'a' => '\x07',
            'b' => '\x08',
            'e' => '\x1b',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other => other,
        })
    }

    /// Also true at a subexpression.
    pub(super) fn is_at_variable(&self) -> bool {
        self.rest.strip_prefix('$').is_some_and(|rest| rest.starts_with(|it| is_name(it) || "{($?^".contains(it)))
    }

    /// After the `$`.
    pub(super) fn variable_name(&mut self) -> String {
        if self.eat("{") {
            let name = until_unescaped(&mut self.rest);
            self.expect("}");
            return name.to_lowercase();
        } else if self.rest.starts_with(['$', '?', '^']) {
            return self.next().into_iter().collect();
        }
        let mut name = self.take_while(is_name).to_lowercase();
        if self.rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name)) {
            self.next();
            name.extend([":", &self.take_while(is_name).to_lowercase()]);
        }
        name
    }
}

/// Up to a `}`.
fn until_unescaped(rest: &mut &str) -> String {
    let (mut name, mut characters) = (String::new(), rest.chars());
    while let Some(character) = characters.clone().next().filter(|it| *it != '}') {
        name.extend(characters.nth(usize::from(character == '`')));
    }
    *rest = characters.as_str();
    name
}

fn push(pieces: &mut Vec<Expression>, character: char) {
    match pieces.last_mut() {
        Some(Expression::Text(text)) => text.push(character),
        _ => pieces.push(Expression::Text(character.into())),
    }
}

fn joined(mut pieces: Vec<Expression>) -> Expression {
    match pieces.as_slice() {
        [] => Expression::Text(String::new()),
        [Expression::Text(_)] => pieces.remove(0),
        _ => Expression::Template(pieces),
    }
}
