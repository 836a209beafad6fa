//! The grammar of words: quotes, variables, substitutions and braces.

use std::rc::Rc;

use super::parse::Parser;
use super::tree::{Flaw, Part, Script, Variable, Word};
use crate::text::{ByteSet, is_word};

const DEEPEST_BRACES: usize = 16;
/// How far ahead `((` or `[` is searched for its end.
const LONGEST_ARITHMETIC: usize = 512;

static SPECIAL: ByteSet = ByteSet::of(b" \t\r\n;&|()<>\\'\"$`{},]");

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Command,
    DoubleQuotes,
    HereDocument,
    /// Inside `${…}` or `[…]`, up to this byte.
    Until(u8),
}

impl Parser<'_> {
    pub(super) fn word(&mut self, context: Context) -> Word {
        let is_quoted = matches!(context, Context::DoubleQuotes | Context::HereDocument);
        let mut word = Word::with_capacity(1);
        // For each open brace, the places in `word` of the brace and of its commas.
        let mut braces: Vec<Vec<usize>> = Vec::new();
        // Text may join the last part only past this place.
        let mut sealed = 0;
        while let Some(byte) = self.peek() {
            let start = self.at;
            match byte {
                b'"' if context == Context::DoubleQuotes => break,
                _ if context == Context::Until(byte) => break,
                b'\\' => self.escape(&mut word, context),
                b'$' => self.dollar(&mut word, is_quoted),
                b'`' => word.push(Part::Output { script: self.backticks(context), is_quoted }),
                b'\'' if !is_quoted => {
                    self.at += 1;
                    word.push(Part::Quoted(self.take(|byte| byte != b'\'').to_owned()));
                    self.expect("'");
                }
                b'"' if !is_quoted => {
                    self.at += 1;
                    let inner = self.word(Context::DoubleQuotes);
                    word.extend(if inner.is_empty() { vec![Part::Quoted(String::new())] } else { inner });
                    self.expect("\"");
                }
                b'<' | b'>' if !is_quoted && self.rest()[1..].starts_with('(') => {
                    self.at += 2;
                    word.push(Part::Process { script: Rc::new(self.substitution()), is_sink: byte == b'>' });
                }
                b'(' if context == Context::Command && self.eat_extended_glob(&mut word) => {}
                _ if context == Context::Command && self.at_word_end() => break,
                b'{' | b',' | b'}' if context == Context::Command && (byte == b'{' || !braces.is_empty()) => {
                    self.at += 1;
                    self.brace(byte, &mut word, &mut braces);
                    sealed = word.len();
                }
                _ => {
                    // Most shells keep a lone CR in the word, and some on Windows drop it.
                    if byte == b'\r' && context == Context::Command {
                        self.note(Flaw::Syntax);
                    }
                    self.at += usize::from(SPECIAL.has(byte));
                    self.take(|byte| !SPECIAL.has(byte));
                    let text = self.text.get(start..self.at).unwrap_or_default();
                    let may_join = word.len() > sealed;
                    match (word.last_mut(), is_quoted) {
                        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) if may_join => {
                            last.push_str(text);
                            continue;
                        }
                        (_, true) => word.push(Part::Quoted(text.to_owned())),
                        (_, false) => word.push(Part::Bare(text.to_owned())),
                    }
                }
            }
            self.count_piece();
        }
        word
    }

    fn escape(&mut self, word: &mut Word, context: Context) {
        self.at += 1;
        let next = self.rest().chars().next();
        let escapes = |next: &char| match context {
            Context::DoubleQuotes => "$`\\\"\n".contains(*next),
            Context::HereDocument => "$`\\\n".contains(*next),
            _ => true,
        };
        let escaped = next.filter(escapes);
        self.at += escaped.map_or(0, char::len_utf8);
        match (escaped.unwrap_or('\\'), word.last_mut()) {
            ('\n', _) => {}
            (character, Some(Part::Quoted(last))) => last.push(character),
            (character, _) => word.push(Part::Quoted(character.into())),
        }
    }

    /// Reads a pattern such as `!(a|b)` as the `*` that covers it, and `@(a|b)` as a choice.
    fn eat_extended_glob(&mut self, word: &mut Word) -> bool {
        let Some(Part::Bare(last)) = word.last_mut() else {
            return false;
        };
        // zsh's qualifiers, as in `*.go(.)`, only narrow a pattern.
        let qualifiers =
            crate::text::run(&self.rest().as_bytes()[1..], |byte| b"./@^-,[]NDOom0123456789".contains(&byte));
        if qualifiers > 0 && self.rest()[1 + qualifiers..].starts_with(')') && last.contains('*') {
            self.at += qualifiers + 2;
            return true;
        }
        if !last.ends_with(['!', '@', '*', '+', '?']) || self.rest().starts_with("()") {
            return false;
        }
        self.at += 1;
        let inner = self.take(|byte| !matches!(byte, b')' | b'$' | b'`' | b'\n'));
        if last.pop() == Some('!') {
            last.push('*');
        } else {
            word.push(Part::Choice(inner.split('|').map(|text| vec![Part::Bare(text.to_owned())]).collect()));
        }
        self.expect(")");
        true
    }

    fn brace(&mut self, byte: u8, word: &mut Word, braces: &mut Vec<Vec<usize>>) {
        match byte {
            b'{' if braces.len() >= DEEPEST_BRACES => self.give_up(),
            b'{' => braces.push(vec![word.len()]),
            b',' => braces.last_mut().into_iter().for_each(|marks| marks.push(word.len())),
            _ => {
                let marks = braces.pop().unwrap_or_default();
                if let [open] = marks[..]
                    && let Some([_, Part::Bare(text)]) = word.get(open..)
                    && let Some(choices) = range(text)
                {
                    word.truncate(open);
                    return word.push(Part::Choice(choices));
                }
                if marks.len() > 1 {
                    let cut = |&mark: &usize| word.drain(mark..).skip(1).collect();
                    let mut choices: Vec<Word> = marks.iter().rev().map(cut).collect();
                    choices.reverse();
                    return word.push(Part::Choice(choices));
                }
            }
        }
        word.push(Part::Bare(char::from(byte).into()));
    }

    fn dollar(&mut self, word: &mut Word, is_quoted: bool) {
        self.at += 1;
        while self.eat("\\\n") {}
        if self.rest().starts_with("((") || (self.peek() == Some(b'[') && !is_quoted) {
            self.check_brackets();
        }
        let part = match self.peek() {
            Some(b'(') if self.at_arithmetic() => Part::Arithmetic(self.arithmetic()),
            Some(b'(') => {
                self.at += 1;
                Part::Output { script: self.substitution(), is_quoted }
            }
            Some(b'{') => {
                self.at += 1;
                let Some(part) = self.nested(|parser| Some(parser.braced(is_quoted))) else { return };
                part
            }
            Some(b'\'') if !is_quoted => {
                self.at += 1;
                Part::Quoted(unescape(self.up_to(b'\'')))
            }
            Some(b'"') if !is_quoted => return,
            _ => match self.name(false) {
                "" => Part::Quoted("$".to_owned()),
                name => {
                    let name = name.to_owned();
                    Part::Variable(Box::new(Variable {
                        name,
                        index: None,
                        operator: "",
                        argument: Word::new(),
                        is_quoted,
                    }))
                }
            },
        };
        word.push(part);
    }

    fn name(&mut self, is_braced: bool) -> &str {
        let start = self.at;
        match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => self.at += 1,
            Some(b'0'..=b'9') if !is_braced => self.at += 1,
            _ => drop(self.take(is_word)),
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn braced(&mut self, is_quoted: bool) -> Part {
        // `${ command; }` runs a command.
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\n')) || self.eat("|") {
            let script = self.list();
            self.expect("}");
            return Part::Output { script, is_quoted };
        }
        let mut name = self.name(true).to_owned();
        if name == "#" || name == "!" {
            name.push_str(self.take(is_word));
        }
        if self.peek() == Some(b'[') {
            self.check_brackets();
        }
        let index = self.eat("[").then(|| {
            let index = self.word(Context::Until(b']'));
            self.expect("]");
            index
        });
        let operator = [":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/", "^^", ",,", ":"]
            .into_iter()
            .find(|token| self.eat(token));
        let start = self.at;
        let argument = self.word(Context::Until(b'}'));
        // Within double quotes, single ones pair up but may not stop a substitution.
        let is_unstopped = |part: &Part| matches!(part, Part::Quoted(text) if has_substitution(text));
        if is_quoted && argument.iter().any(is_unstopped) && self.text[start..self.at].contains('\'') {
            self.note(Flaw::Syntax);
        }
        self.expect("}");
        Part::Variable(Box::new(Variable { name, index, operator: operator.unwrap_or_default(), argument, is_quoted }))
    }

    fn substitution(&mut self) -> Script {
        self.substitutions += 1;
        // A here-document starts at a line's end on its own level. Shells differ on one that is left open here.
        let outer = std::mem::take(&mut self.pending);
        let script = self.list();
        if !std::mem::replace(&mut self.pending, outer).is_empty() {
            self.note(Flaw::Syntax);
        }
        self.substitutions -= 1;
        self.expect(")");
        script
    }

    fn backticks(&mut self, context: Context) -> Script {
        self.at += 1;
        let loses_backslash =
            |next: &char| "`$\\".contains(*next) || (*next == '"' && context == Context::DoubleQuotes);
        let mut written = self.up_to(b'`').chars().peekable();
        let text: String = std::iter::from_fn(|| match written.next()? {
            '\\' => written.next_if(loses_backslash).or(Some('\\')),
            other => Some(other),
        })
        .collect();
        self.within(&text, |parser| parser.whole())
    }

    /// Takes the text before the next `end` that no backslash escapes, and that `end`.
    fn up_to(&mut self, end: u8) -> &str {
        let rest = self.rest();
        let mut is_escaped = false;
        let length = rest.bytes().position(|byte| {
            let found = byte == end && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            found
        });
        if length.is_none() {
            self.note(Flaw::Syntax);
        }
        self.at += length.map_or(rest.len(), |length| length + 1);
        &rest[..length.unwrap_or(rest.len())]
    }

    pub(super) fn at_arithmetic(&self) -> bool {
        self.arithmetic_length().is_some()
    }

    /// `((a) | b)` opens two subshells instead.
    fn arithmetic_length(&self) -> Option<usize> {
        let inner = self.rest().strip_prefix("((")?;
        enclosed(inner, *b"()").map(str::len).filter(|&length| inner[length..].starts_with("))"))
    }

    /// At `((` or `[`. Bash takes what they enclose as arithmetic, where `<<`, `#` and `'` lose their meaning,
    /// and other shells do not. If that could hide a command from this parser, the line is unreadable.
    pub(super) fn check_brackets(&mut self) {
        let rest = self.rest();
        let is_ambiguous = match rest.strip_prefix("((") {
            Some(inner) => enclosed(inner, *b"()").is_none() && inner.len() > LONGEST_ARITHMETIC,
            None => enclosed(&rest[1..], *b"[]").map_or(rest.len() > LONGEST_ARITHMETIC, |inner| {
                let has_comment =
                    inner.match_indices('#').any(|(at, _)| inner[..at].ends_with([' ', '\t', '\n', ';', '&', '|']));
                inner.contains("<<") || has_comment || (inner.contains('\'') && has_substitution(inner))
            }),
        };
        if is_ambiguous {
            self.note(Flaw::Syntax);
        }
    }

    pub(super) fn arithmetic(&mut self) -> Word {
        let length = self.arithmetic_length().unwrap_or_default();
        let inner = self.rest().get(2..2 + length).unwrap_or_default();
        self.at += length + 4;
        self.nested(|parser| parser.within(inner, |parser| parser.word(Context::HereDocument)))
    }
}

/// The text before the bracket that closes one which is open already, if that is near.
fn enclosed(text: &str, [opener, closer]: [u8; 2]) -> Option<&str> {
    let mut open = 1;
    let length = text.bytes().take(LONGEST_ARITHMETIC).position(|byte| {
        open += i32::from(byte == opener) - i32::from(byte == closer);
        open == 0
    })?;
    Some(&text[..length])
}

fn has_substitution(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}

/// The choices of `a..e`. Numbers differ in nothing that a rule sees, so their ends stand for all.
fn range(text: &str) -> Option<Vec<Word>> {
    let (first, rest) = text.split_once("..")?;
    let last = rest.split("..").next()?;
    let word = |text: String| vec![Part::Bare(text)];
    match (first.as_bytes(), last.as_bytes()) {
        _ if first.parse::<i64>().is_ok() && last.parse::<i64>().is_ok() => {
            Some(vec![word(first.to_owned()), word(last.to_owned())])
        }
        (&[a], &[b]) => Some((a.min(b)..=a.max(b)).map(|letter| word(char::from(letter).into())).collect()),
        _ => None,
    }
}

/// Decodes the escapes of `$'…'`, `printf` and most languages' strings.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let mut characters = after.chars();
        let letter = characters.next().unwrap_or('\\');
        rest = characters.as_str();
        let (digits, radix, most) = match letter {
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            '0' => (after, 8, 4),
            '1'..='7' => (after, 8, 3),
            _ => (rest, 10, 0),
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        match (u32::from_str_radix(&digits[..length], radix).ok().and_then(char::from_u32), letter) {
            (Some(character), _) => {
                // A NUL separates names, as a line end does.
                decoded.push(if character == '\0' { '\n' } else { character });
                rest = &digits[length..];
            }
            (None, 'n') => decoded.push('\n'),
            (None, 't') => decoded.push('\t'),
            (None, 'r') => decoded.push('\r'),
            (None, '\\' | '\'' | '"') => decoded.push(letter),
            (None, _) => decoded.extend(['\\', letter]),
        }
    }
    decoded + rest
}
