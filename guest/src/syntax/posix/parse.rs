//! The grammar of commands. One pass with bounded depth, which goes on after an error so
//! that whatever can be read is still judged.

use std::rc::Rc;

use super::parse_redirect::HereDocument;
use super::tree::{Arm, Assignment, Body, Command, Flaw, Joint, Part, Pipeline, Redirect, Script, Word, bare};
use super::words::Context;
use crate::syntax::text_file::LineCounter;
use crate::text::{is_word, run};

pub const DEEPEST_NESTING: usize = 48;
/// Their arguments may be assignments.
pub const DECLARERS: &[&str] = &["export", "local", "declare", "typeset", "readonly"];
pub const MOST_PIECES: usize = 1_000_000;

/// Words that end a list, and so cannot start a command.
const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) depth: usize,
    pub(super) pieces: usize,
    pub(super) flaw: Option<Flaw>,
    /// How many `$(` are open.
    pub(super) substitutions: usize,
    pub(super) pending: Vec<HereDocument>,
    lines: Option<LineCounter<'a>>,
    first_flaw_at: Option<usize>,
}

/// `depth` is how deep the caller already is.
pub fn parse(text: &str, depth: usize) -> (Script, Option<Flaw>) {
    let mut parser = Parser::new(text, depth);
    (parser.whole(), parser.flaw)
}

/// For the text of a file, whose pipelines get their lines. So does the flaw.
pub fn parse_lines(text: &str, depth: usize, first_line: u32) -> (Script, Option<(Flaw, u32)>) {
    let mut parser = Parser { lines: Some(LineCounter::new(text, first_line)), ..Parser::new(text, depth) };
    let script = parser.whole();
    let line = || LineCounter::new(text, first_line).line_at(parser.first_flaw_at.unwrap_or(0));
    (script, parser.flaw.map(|flaw| (flaw, line())))
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, depth: usize) -> Self {
        Self {
            text,
            at: 0,
            depth,
            pieces: 0,
            flaw: None,
            substitutions: 0,
            pending: Vec::new(),
            lines: None,
            first_flaw_at: None,
        }
    }

    pub(super) fn whole(&mut self) -> Script {
        let mut script = self.list();
        while !self.rest().is_empty() {
            self.note(Flaw::Syntax);
            self.at += self.keyword().len().max(self.rest().chars().next().map_or(1, char::len_utf8));
            script.append(&mut self.list());
        }
        script
    }

    /// Parses other text, such as the body of a here-document, under the same limits.
    pub(super) fn within<T>(&mut self, text: &str, parse: impl FnOnce(&mut Parser) -> T) -> T {
        let mut inner = Parser::new(text, self.depth);
        inner.pieces = self.pieces;
        let parsed = parse(&mut inner);
        self.pieces = inner.pieces;
        inner.flaw.into_iter().for_each(|flaw| self.note(flaw));
        parsed
    }

    pub(super) fn nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= DEEPEST_NESTING {
            self.give_up();
            return T::default();
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn count_piece(&mut self) {
        self.pieces += 1;
        if self.pieces > MOST_PIECES {
            self.give_up();
        }
    }

    pub(super) fn give_up(&mut self) {
        self.note(Flaw::TooLarge);
        self.at = self.text.len();
    }

    pub(super) fn note(&mut self, flaw: Flaw) {
        self.flaw = self.flaw.max(Some(flaw));
        self.first_flaw_at.get_or_insert(self.at);
    }

    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.note(Flaw::Syntax);
        }
    }

    /// Takes the leading run of an ASCII class, or of one that holds all other bytes.
    pub(super) fn take(&mut self, class: impl Fn(u8) -> bool) -> &'a str {
        let taken = self.rest().get(..run(self.rest().as_bytes(), class)).unwrap_or_default();
        self.at += taken.len();
        taken
    }

    /// The next word, if it is short enough to be a keyword.
    fn keyword(&self) -> &'a str {
        let rest = self.rest();
        let length = (0..rest.len().min(10)).find(|&place| ends_word(&rest.as_bytes()[place..])).unwrap_or(rest.len());
        rest.get(..length).filter(|word| word.len() < 10).unwrap_or_default()
    }

    fn eat_keyword(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.keyword() == word && self.eat(word)
    }

    fn expect_keyword(&mut self, word: &str) {
        if !self.eat_keyword(word) {
            self.note(Flaw::Syntax);
        }
    }

    pub(super) fn skip_blanks(&mut self) {
        while !self.take(|byte| matches!(byte, b' ' | b'\t')).is_empty() || self.eat("\\\n") {}
        self.at += usize::from(self.peek() == Some(b'\r') && self.at_word_end());
        if self.peek() == Some(b'#') {
            self.take(|byte| byte != b'\n');
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            for document in std::mem::take(&mut self.pending) {
                self.here_document(document);
            }
            self.skip_blanks();
        }
    }

    pub(super) fn at_word_end(&self) -> bool {
        ends_word(self.rest().as_bytes())
    }

    fn at_list_end(&self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..]) || CLOSERS.contains(&self.keyword())
    }

    pub(super) fn list(&mut self) -> Script {
        self.nested(|parser| {
            let mut script = Script::new();
            let mut joint = Joint::Always;
            loop {
                parser.skip_lines();
                if parser.at_list_end() {
                    return script;
                }
                let start = parser.at;
                let line = parser.lines.as_mut().map(|lines| lines.line_at(start));
                let mut is_negated = false;
                while parser.eat_keyword("!") {
                    is_negated = !is_negated;
                }
                let mut pipeline =
                    Pipeline { commands: parser.pipeline(), joint, in_background: false, is_negated, line };
                joint = Joint::Always;
                if parser.eat("&&") {
                    joint = Joint::And;
                } else if parser.eat("||") {
                    joint = Joint::Or;
                } else if parser.eat("&") {
                    pipeline.in_background = true;
                } else if !parser.at_list_end() && !parser.eat(";") && parser.peek() != Some(b'\n') {
                    parser.note(Flaw::Syntax);
                    if parser.at == start {
                        parser.at += parser.rest().chars().next().map_or(0, char::len_utf8);
                    }
                }
                script.push(pipeline);
            }
        })
    }

    fn pipeline(&mut self) -> Vec<Command> {
        let mut commands = vec![self.command()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            commands.push(self.command());
        }
        commands
    }

    fn command(&mut self) -> Command {
        self.count_piece();
        while self.eat_keyword("!") || self.eat_time() {}
        let mut redirects = Vec::new();
        let body = match self.compound() {
            Some(body) => {
                while self.redirect(&mut redirects) {}
                body
            }
            None => self.simple(&mut redirects),
        };
        Command { body, redirects }
    }

    /// With options, `time` is left to be a wrapper.
    fn eat_time(&mut self) -> bool {
        self.keyword() == "time" && !self.rest()[4..].trim_start().starts_with('-') && self.eat("time")
    }

    fn compound(&mut self) -> Option<Body> {
        if self.rest().starts_with("((") {
            self.check_brackets();
        }
        if self.at_arithmetic() {
            return Some(Body::Test(vec![vec![Part::Arithmetic(self.arithmetic())]]));
        }
        if self.eat("(") {
            let script = self.list();
            self.expect(")");
            return Some(Body::Subshell(script));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Body = match keyword {
            "{" => |parser| Body::Group(parser.list_until("}")),
            "if" => Self::conditional,
            "while" => |parser| Body::While { condition: parser.list(), is_until: false, script: parser.loop_body() },
            "until" => |parser| Body::While { condition: parser.list(), is_until: true, script: parser.loop_body() },
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "coproc" => Self::coprocess,
            "[[" => Self::test,
            "function" => |parser| {
                parser.skip_blanks();
                let name = parser.take(|byte| !ends_word(&[byte]));
                parser.eat_empty_parentheses();
                parser.function(name)
            },
            _ => return None,
        };
        self.at += keyword.len();
        Some(parse(self))
    }

    fn list_until(&mut self, closer: &str) -> Script {
        let script = self.list();
        self.expect_keyword(closer);
        script
    }

    fn conditional(&mut self) -> Body {
        let mut branches = vec![(self.list_until("then"), self.list())];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then"), self.list()));
        }
        if self.eat_keyword("else") {
            branches.push((Script::new(), self.list()));
        }
        self.expect_keyword("fi");
        Body::If(branches)
    }

    fn loop_body(&mut self) -> Script {
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do");
        self.list_until("done")
    }

    fn for_loop(&mut self) -> Body {
        self.skip_blanks();
        let name = self.take(is_word).to_owned();
        self.skip_lines();
        let words = if self.at_arithmetic() {
            vec![vec![Part::Arithmetic(self.arithmetic())]]
        } else if self.eat_keyword("in") {
            std::iter::from_fn(|| self.next_word()).collect()
        } else {
            vec![self.within("\"$@\"", |parser| parser.word(Context::Command))]
        };
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        Body::For(name, words, self.loop_body())
    }

    fn case(&mut self) -> Body {
        let (subject, mut arms) = (self.next_word().unwrap_or_default(), Vec::new());
        self.skip_lines();
        self.expect_keyword("in");
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                break;
            }
            self.eat("(");
            let mut arm = Arm { patterns: Vec::new(), script: Script::new(), goes_on: false };
            while let Some(pattern) = self.next_word() {
                arm.patterns.push(pattern);
                self.skip_blanks();
                self.eat("|");
            }
            if !self.eat(")") {
                self.note(Flaw::Syntax);
                arms.push(arm);
                break;
            }
            arm.script = self.list();
            arm.goes_on = self.eat(";;&") || (!self.eat(";;") && self.eat(";&"));
            arms.push(arm);
        }
        Body::Case(subject, arms)
    }

    fn coprocess(&mut self) -> Body {
        self.skip_blanks();
        let start = self.at;
        let mut name = self.take(is_word);
        self.skip_blanks();
        if name.is_empty() || !(self.rest().starts_with('(') || matches!(self.keyword(), "{" | "while" | "for" | "if"))
        {
            (name, self.at) = ("COPROC", start);
        }
        let script = self.nested(|parser| alone(parser.command()));
        Body::Coprocess(name.to_owned(), Rc::new(script))
    }

    fn test(&mut self) -> Body {
        let mut words = Vec::new();
        while !self.eat_keyword("]]") {
            match self.next_word() {
                Some(word) => words.push(word),
                None if matches!(self.peek(), None | Some(b';')) => {
                    self.note(Flaw::Syntax);
                    break;
                }
                None if let Some(mark) = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|mark| self.eat(mark)) => {
                    self.count_piece();
                    words.push(vec![Part::Quoted(mark.to_owned())]);
                }
                None => self.at += 1,
            }
        }
        Body::Test(words)
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let after = self.rest().strip_prefix('(').and_then(|rest| rest.trim_start_matches(' ').strip_prefix(')'));
        after.inspect(|after| self.at = self.text.len() - after.len()).is_some()
    }

    fn function(&mut self, name: &str) -> Body {
        self.skip_lines();
        let body = self.nested(|parser| Some(parser.command()));
        body.map_or(Body::Test(Vec::new()), |body| Body::Function(name.to_owned(), Rc::new(body)))
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Body {
        let mut assignments = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        loop {
            if self.redirect(redirects) {
                continue;
            }
            let declares = |word| bare(word).is_some_and(|name| DECLARERS.contains(&name));
            if words.first().is_none_or(declares)
                && let Some(assignment) = self.assignment(!words.is_empty())
            {
                assignments.push(assignment);
                continue;
            }
            let Some(word) = self.next_word() else {
                return Body::Simple(assignments, words);
            };
            if let (true, Some(name)) = (words.is_empty(), bare(&word))
                && self.eat_empty_parentheses()
            {
                return self.function(name);
            }
            words.push(word);
        }
    }

    fn assignment(&mut self, is_declared: bool) -> Option<Assignment> {
        let start = self.at;
        let name = self.take(is_word);
        if !name.is_empty() && self.peek() == Some(b'[') {
            self.check_brackets();
        }
        let is_element = self.eat("[") && !self.take(is_word).is_empty() && self.eat("]");
        let appends = self.eat("+");
        if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit()) || !self.eat("=") {
            self.at = start;
            return None;
        }
        let is_array = self.eat("(");
        let mut words = Vec::new();
        if is_array {
            self.skip_lines();
            while let Some(word) = self.next_word() {
                words.push(word);
                self.skip_lines();
            }
            self.expect(")");
            // Text that follows directly is part of the same word, even a `#`.
            words.extend(Some(self.word(Context::Command)).filter(|word| !word.is_empty()));
        } else {
            let mut word = self.word(Context::Command);
            // `declare a={x,y}` assigns each in turn, and the last stays.
            if is_declared && let [Part::Choice(choices)] = word.as_mut_slice() {
                word = choices.pop().unwrap_or_default();
            }
            words.push(word);
        }
        Some(Assignment { name: name.to_owned(), appends, is_array, is_element, words })
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        Some(self.word(Context::Command)).filter(|word| !word.is_empty())
    }
}

fn alone(command: Command) -> Script {
    vec![Pipeline {
        commands: vec![command],
        joint: Joint::Always,
        in_background: false,
        is_negated: false,
        line: None,
    }]
}

/// To a shell a CR is a letter. Only before a line's end is it left out, for scripts that were saved on Windows.
fn ends_word(rest: &[u8]) -> bool {
    matches!(
        rest,
        [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>', ..] | [b'\r'] | [b'\r', b'\n', ..]
    )
}
