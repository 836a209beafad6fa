//! The grammar of PowerShell. A word means one thing among a command's arguments and another in an expression,
//! so there is no separate pass for tokens.

mod commands;
mod expressions;
mod statements;
mod strings;
pub mod tree;

use tree::{Block, Kind, Statement};

use super::posix::MOST_PIECES;
use super::posix::tree::Flaw;

const DEEPEST_NESTING: usize = 24;

struct Parser<'a> {
    rest: &'a str,
    /// The text from the last statement's start on, and the number of that line.
    counted: (&'a str, u32),
    /// The script blocks of attributes, such as `ValidateScript`, as branches.
    checks: Vec<(Block, Block)>,
    depth: usize,
    pieces: usize,
    flaw: Option<Flaw>,
}

/// With a flaw, the tree still holds all that could be read.
pub fn parse(text: &str) -> (Block, Option<Flaw>) {
    let text = in_plain_characters(text);
    let mut parser = Parser { rest: &text, counted: (&text, 1), checks: Vec::new(), depth: 0, pieces: 0, flaw: None };
    let mut block = parser.statements(None);
    block.extend((!parser.checks.is_empty()).then_some(Statement { line: 1, kind: Kind::Branches(parser.checks) }));
    (block, parser.flaw)
}

/// PowerShell ends a line at a lone CR too, and takes a word processor's quotes, dashes and spaces for plain ones.
fn in_plain_characters(text: &str) -> String {
    let plain = |character: char| match character {
        '\r' | '\n' => '\n',
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' => '"',
        '–' | '—' | '―' => '-',
        _ if character != '\t' && character.is_whitespace() => ' ',
        _ => character,
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").chars().map(plain).collect()
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a bare word ends here.
fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t', '\n', ';', ',', '|', '&', '(', ')', '{', '}'])
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.fail();
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Takes the text before `end`, and `end`.
    fn up_to(&mut self, end: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(end).unwrap_or_else(|| {
            self.fail();
            (self.rest, "")
        });
        self.rest = rest;
        text
    }

    /// Skips blanks and comments, up to the end of the line.
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if self.eat("<#") {
                self.up_to("#>");
            } else if self.rest.starts_with('#') {
                self.take_while(|it| it != '\n');
            } else if !self.eat("`\n") && !self.eat("` ") {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Takes what `read` finds on this line or the next that is not blank, or else nothing.
    fn past_lines(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.rest;
        self.skip_lines();
        let is_found = read(self);
        if !is_found {
            self.rest = before;
        }
        is_found
    }

    fn keyword(&mut self, word: &str) -> bool {
        let found = self.rest.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
        found.filter(|(_, rest)| ends_word(rest)).inspect(|(_, rest)| self.rest = rest).is_some()
    }

    fn fail(&mut self) {
        self.flaw = self.flaw.max(Some(Flaw::Syntax));
    }

    /// Counts a piece of the tree. Past either limit, the rest of the text is given up.
    fn count(&mut self) {
        self.pieces += 1;
        if self.pieces > MOST_PIECES || self.depth > DEEPEST_NESTING {
            (self.flaw, self.rest) = (Some(Flaw::TooLarge), "");
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        self.count();
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads items up to `closer`, or with none to the end. Text that no item takes is a flaw, and is skipped.
    fn items(&mut self, closer: Option<&str>, separator: &str, mut item: impl FnMut(&mut Self)) {
        self.nested(|parser| {
            loop {
                parser.skip_lines();
                if parser.eat(separator) {
                    continue;
                } else if closer.is_some_and(|closer| parser.eat(closer)) {
                    return;
                } else if parser.rest.is_empty() {
                    return closer.into_iter().for_each(|_| parser.fail());
                }
                let before = parser.rest.len();
                item(parser);
                if parser.rest.len() == before {
                    parser.fail();
                    parser.next();
                }
                parser.count();
            }
        });
    }

    fn line(&mut self) -> u32 {
        let (text, line) = self.counted;
        let passed = &text[..text.len() - self.rest.len()];
        self.counted = (self.rest, line + passed.bytes().filter(|&byte| byte == b'\n').count() as u32);
        self.counted.1
    }
}
