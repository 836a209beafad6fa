//! The values of a program's expressions, as far as strings, paths and lists of them go.

use super::Program;
use crate::analysis::programs::filters;
use crate::knowledge::vocabulary;
use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::code::{Language, Token};
use crate::text::contains_any;

/// An expression is followed this far, which keeps the work linear.
pub const LONGEST_EXPRESSION: usize = 96;

impl<'a> Program<'a, '_, '_> {
    /// The pieces of an expression: what commas and slashes part, with what `+` joins as one.
    pub(super) fn items(&mut self, tokens: &[Token<'a>]) -> Vec<Value> {
        let mut items: Vec<Value> = Vec::new();
        let (mut joins, mut decodes) = (false, None);
        let mut rest = tokens;
        while let Some(token) = rest.split_off_first() {
            let found = match token {
                Token::Text(text)
                    if matches!(text.as_str(), "base64" | "hex" | "utf8" | "utf-8") && !items.is_empty() =>
                {
                    let last = items.last_mut().filter(|_| !text.starts_with("utf"));
                    last.into_iter().for_each(|last| *last = filters::decode(last, text == "hex"));
                    continue;
                }
                Token::Text(text) => vec![match (decodes.take(), text.strip_prefix('~')) {
                    (Some(is_hex), _) => filters::decode(&text.as_str().into(), is_hex),
                    (None, Some(path)) => self.filled(&(self.shell.variable("HOME").text + path), &mut rest),
                    (None, None) => self.filled(text, &mut rest),
                }],
                Token::Mark(mark) => {
                    joins = matches!(mark, b'+' | b'.') || (joins && *mark == b'(');
                    if *mark != 0 {
                        continue;
                    }
                    vec![Value::unknown(Flow::NONE)]
                }
                Token::Slot(_) => continue,
                Token::Command(_) => vec![Value::unknown(Flow::NONE)],
                Token::Name(name) => {
                    let last = name.rsplit(['.', ':']).next().unwrap_or_default();
                    if matches!(
                        last,
                        "b64decode" | "atob" | "decode64" | "base64_decode" | "decode_base64" | "fromhex" | "unhexlify"
                    ) {
                        decodes = Some(last.contains("hex"));
                        continue;
                    }
                    let Some(found) = self.named(name, last, &mut rest) else { continue };
                    found
                }
            };
            self.shell.spend(found.iter().map(|value| value.text.len() + 8).sum());
            match (items.last_mut(), std::mem::take(&mut joins)) {
                (Some(last), true) => last.push(&Value::join(&found, "/")),
                _ => items.extend(found),
            }
        }
        if self.shell.spend(tokens.len()) { items } else { Vec::new() }
    }

    /// A string with the values that it interpolates or formats. It takes from `rest` the tokens that give them.
    fn filled(&mut self, text: &str, rest: &mut &[Token<'a>]) -> Value {
        let (mut text, mut values) = (text.to_owned(), Vec::new());
        if let [Token::Mark(b'%') | Token::Name(".format"), after @ ..] = *rest {
            let given = expression(after);
            text = text.replace("%s", "\0").replace("{}", "\0");
            values = self.items(given);
            *rest = &after[given.len()..];
        }
        while let [Token::Slot(name), after @ ..] = *rest {
            let value = self.variables.get(name).map_or_else(|| Value::unknown(Flow::NONE), |it| Value::join(it, "/"));
            if self.shell.spend(value.text.len()) {
                values.push(value);
            }
            *rest = after;
        }
        let mut pieces = text.split(HOLE);
        let mut filled = Value::from(pieces.next().unwrap_or_default());
        for (place, piece) in pieces.enumerate() {
            filled.push(values.get(place).unwrap_or(&Value::unknown(Flow::NONE)));
            filled.text.push_str(piece);
        }
        filled
    }

    /// Binds the variable of a loop over a glob to the pattern. `tokens` follow the `for`.
    pub(super) fn bind_loop(&mut self, tokens: &[Token<'a>]) {
        let [Token::Name(variable), Token::Name("in"), source @ ..] = tokens else { return };
        let header = until(source, b":;\n");
        let is_glob = header.iter().any(|token| matches!(token, Token::Name(name) if name.ends_with("glob")));
        // With a condition, the pattern no longer says what is taken.
        let is_filtered = source.iter().take(LONGEST_EXPRESSION).any(|token| *token == Token::Name("if"));
        let items = if is_glob && !is_filtered { self.items(header) } else { vec![Value::unknown(Flow::NONE)] };
        self.variables.insert(variable, items);
    }

    /// What a name stands for. It takes from `rest` the tokens that belong to it.
    fn named(&mut self, name: &str, last: &str, rest: &mut &[Token<'a>]) -> Option<Vec<Value>> {
        let is_called = matches!(rest.first(), Some(Token::Mark(b'(' | b'[' | b'{')));
        if matches!(name, "require" | "__import__") && is_called {
            _ = rest.split_off(..rest.len().min(3));
            return None;
        }
        let parents = name.split('.').filter(|piece| *piece == "parent").count();
        if let Some(items) = self.variables.get(name).filter(|_| !is_called) {
            return Some(items.clone());
        } else if last == "parent" && name.split('.').skip(1).count() == parents {
            let holder = name.split('.').next().filter(|holder| !holder.is_empty());
            let known = holder
                .map(|holder| self.variables.get(holder).cloned().unwrap_or_else(|| vec![Value::unknown(Flow::NONE)]));
            return Some([known.unwrap_or_default(), vec!["..".into(); parents]].concat());
        } else if vocabulary::TRANSPARENT_CALLS.contains(last) {
            return self.variables.get(name.split('.').next()?).cloned();
        }
        let inner = if is_called { expression_list(&rest[1..]) } else { &[] };
        _ = rest.split_off(..rest.len().min(if is_called { inner.len() + 2 } else { 0 }));
        Some(vec![match (last, inner) {
            ("__dirname", _) if let Some(file) = self.file => file.folder().into(),
            ("__file__" | "__filename", _) if let Some(file) = self.file => file.path.as_str().into(),
            ("dirname", [Token::Name("__file__")]) if let Some(file) = self.file => file.folder().into(),
            // In a longer program, these are as often the names of options.
            ("home" | "homedir" | "cwd" | "pwd", _) if self.file.is_some() && !is_called => Value::unknown(Flow::NONE),
            ("home" | "homedir" | "HOME", _) => self.shell.variable("HOME"),
            ("getcwd" | "cwd" | "pwd" | "__dirname", _) => self.shell.variable("PWD"),
            ("mkdtemp" | "mkdtempSync" | "mktmpdir" | "gettempdir" | "tmpdir", _) => "/tmp/tmp.new".into(),
            ("executable" | "execPath", _) => if self.language == Language::Python { "python" } else { "node" }.into(),
            ("argv", [Token::Name(place)]) => {
                // Node counts the file too, if there is one.
                let first_argument = if self.file.is_some() && self.language == Language::JavaScript { 2 } else { 1 };
                let given = place
                    .parse::<usize>()
                    .ok()
                    .and_then(|place| self.arguments().get(place.checked_sub(first_argument)?));
                given.cloned().unwrap_or_else(|| Value::unknown(Flow::NONE))
            }
            (_, [Token::Text(key), ..]) if contains_any(name, &["env", "ENV"]) => self.shell.variable(key),
            (_, [Token::Name(key)]) if name == "$ENV" => self.shell.variable(key),
            _ if last.bytes().all(|byte| byte.is_ascii_digit()) => last.into(),
            _ => Value::unknown(Flow::NONE),
        }])
    }
}

/// The tokens up to the first of `ends`, or a closing bracket, that no bracket encloses.
fn until<'t, 'a>(tokens: &'t [Token<'a>], ends: &[u8]) -> &'t [Token<'a>] {
    let mut depth = 0;
    let length = tokens.iter().take(LONGEST_EXPRESSION).take_while(|token| {
        let &&Token::Mark(mark) = token else { return true };
        depth += i32::from(b"([{".contains(&mark)) - i32::from(b")]}".contains(&mark));
        depth > 0 || (depth == 0 && !ends.contains(&mark))
    });
    &tokens[..length.count()]
}

pub fn expression<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    // An argument may start on a line of its own.
    let blank = tokens.iter().take(4).take_while(|token| **token == Token::Mark(b'\n')).count();
    &tokens[..blank + until(&tokens[blank..], b",;\n").len()]
}

pub fn expression_list<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    until(tokens, b";")
}

/// The call or bracket that `tokens` end in.
pub fn operand_before<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 0;
    let inside = tokens.iter().rev().take(LONGEST_EXPRESSION).take_while(|token| {
        depth += i32::from(**token == Token::Mark(b')')) - i32::from(**token == Token::Mark(b'('));
        depth > 0
    });
    &tokens[tokens.len().saturating_sub(inside.count() + 1)..]
}
