//! Follows PowerShell and cmd. Their statements are judged as they are read, with no tree between.

use super::windows;
use crate::analysis::posix::Interpreter;
use crate::model::effects::Cause;
use crate::model::value::{Flow, HOLE, Value};
use crate::text::{is_word, listed};

struct Reader<'a, 's, 'e> {
    shell: &'s mut Interpreter<'e>,
    rest: &'a str,
    /// The sources of the unknown parts of the text.
    hole_flow: Flow,
}

/// Follows a whole command line, whose output the agent will see.
pub fn follow(shell: &mut Interpreter, line: &str) {
    let input = shell.first_input();
    let output = read(shell, &in_plain_characters(&line.replace(HOLE, "").into()), &input);
    shell.show(&output);
}

pub fn source(shell: &mut Interpreter, text: &Value) -> Value {
    read(shell, &in_plain_characters(text), &Value::default())
}

/// PowerShell ends a line at a lone CR too, and takes a word processor's quotes, dashes and spaces for plain ones.
fn in_plain_characters(text: &Value) -> Value {
    let plain = |character| match character {
        '\r' => '\n',
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' => '"',
        '–' | '—' | '―' => '-',
        '\u{a0}' => ' ',
        other => other,
    };
    text.with(text.text.replace("\r\n", "\n").chars().map(plain).collect::<String>())
}

fn read(shell: &mut Interpreter, text: &Value, input: &Value) -> Value {
    if !shell.admit_code(text) || !shell.spend(text.text.len()) {
        return Value::unknown(text.flow);
    }
    Reader { shell, rest: &text.text, hole_flow: text.flow }.block(None, input)
}

/// cmd differs from PowerShell in how it spells variables and escapes, and in having no single quotes.
pub fn source_cmd(shell: &mut Interpreter, text: &Value) -> Value {
    let line = text.text.replace('^', "").replace('`', "``").replace('\'', "`'").replace('$', "`$");
    let pieces = line.split('%').enumerate().map(|(place, piece)| match place % 2 {
        1 if !piece.is_empty() && piece.bytes().all(is_word) => format!("${{env:{piece}}}"),
        _ => piece.to_owned(),
    });
    read(shell, &text.with(pieces.collect::<String>()), &Value::default())
}

impl Reader<'_, '_, '_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Takes the text before `end`, and `end`.
    fn up_to(&mut self, end: &str) -> Value {
        self.shell.loses_track_if(end != "\n" && !self.rest.contains(end), Cause::Syntax);
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text.into()
    }

    /// Statements up to `closer`.
    fn block(&mut self, closer: Option<char>, input: &Value) -> Value {
        let Self { shell, rest, hole_flow } = self;
        let followed = shell.nested(|shell| {
            let mut reader = Reader { shell, rest, hole_flow: *hole_flow };
            let mut output = Value::default();
            loop {
                output.push(&reader.statement(input));
                match reader.next() {
                    next if next == closer => break,
                    None => break reader.shell.loses_track(Cause::Syntax),
                    Some(_) => {}
                }
            }
            Some((output, reader.rest))
        });
        let (output, after) = followed.unwrap_or_default();
        *rest = after;
        output
    }

    fn statement(&mut self, input: &Value) -> Value {
        self.rest = self.rest.trim_start();
        let named = self
            .rest
            .strip_prefix('$')
            .map(|rest| rest.split_at(crate::text::run(rest.as_bytes(), |byte| is_word(byte) || byte == b':')));
        let assigned = named.and_then(|(name, after)| Some((name, after.trim_start_matches(' ').strip_prefix('=')?)));
        if let Some((_, after)) = assigned {
            self.rest = after;
        }
        let mut output = self.command(input);
        while !self.rest.starts_with("||") && self.eat("|") {
            self.rest = self.rest.trim_start();
            self.shell.spend(output.text.len());
            self.shell.set("_", vec![output.clone()]);
            output = self.command(&output);
        }
        let Some((name, _)) = assigned else { return output };
        output.text.truncate(output.text.trim_end().len());
        self.shell.set(&variable_name(name), vec![output]);
        Value::default()
    }

    fn command(&mut self, input: &Value) -> Value {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let is_call = self.eat("& ") || self.eat(". ");
        let is_command = is_call || !self.rest.starts_with(['$', '\'', '"', '(', '[', '@', '{']);
        let (mut words, mut targets) = (Vec::new(), Vec::new());
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r', ',']);
            if self.eat("`\n") || self.eat("2>&1") {
                continue;
            } else if self.eat("<#") {
                self.up_to("#>");
            } else if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if [">>", ">", "2>>", "2>", "*>"].iter().any(|operator| self.eat(operator)) {
                self.rest = self.rest.trim_start_matches(' ');
                targets.push(self.word(input));
            } else if self.rest.is_empty() || self.rest.starts_with([';', '\n', '|', '&', ')', '}']) {
                break;
            } else {
                words.push(self.word(input));
            }
        }
        if let Some(name) = words.first_mut().filter(|_| is_command) {
            name.text = windows::cmdlet(&name.text).to_owned();
        }
        let is_keyword =
            words.first().is_some_and(|word| listed("if elseif else foreach for while try do function", &word.text));
        let output = if is_command && !is_keyword { self.shell.run(&words, input) } else { Value::join(&words, " ") };
        targets.retain(|target| !target.text.is_empty() && !target.text.eq_ignore_ascii_case("nul"));
        targets.iter().for_each(|target| self.shell.write_all([&windows::path(target)], &output, false));
        if targets.is_empty() { output } else { Value::default() }
    }

    fn word(&mut self, input: &Value) -> Value {
        let mut word = Value::default();
        let mut is_quoted = false;
        while let Some(character) = self.rest.chars().next() {
            if !is_quoted && " \t\r\n;|&)},>".contains(character) {
                return word;
            }
            self.next();
            match character {
                '`' => word.text.extend(self.next()),
                '"' => is_quoted = !is_quoted,
                '$' => word.push(&self.variable(input)),
                HOLE => word.push(&Value::unknown(self.hole_flow)),
                _ if is_quoted => word.text.push(character),
                '\'' => word.push(&self.up_to("'")),
                '@' if self.eat("'") => word.push(&self.up_to("\n'@")),
                '@' if self.eat("\"") => word.push(&self.up_to("\n\"@")),
                '@' if self.rest.starts_with(['(', '{']) => {}
                '{' => word.push(&self.block(Some('}'), input)),
                '(' => {
                    let mut inner = self.block(Some(')'), input);
                    inner.text.truncate(inner.text.trim_end().len());
                    word = windows::method(self.shell, &word, inner);
                }
                _ => word.text.push(character),
            }
            word.is_pattern |= character == '*';
        }
        self.shell.loses_track_if(is_quoted, Cause::Syntax);
        word
    }

    fn variable(&mut self, input: &Value) -> Value {
        if self.eat("(") {
            return self.block(Some(')'), input);
        }
        let name = if self.eat("{") {
            self.up_to("}").text
        } else {
            let (name, rest) =
                self.rest.split_at(crate::text::run(self.rest.as_bytes(), |byte| is_word(byte) || byte == b':'));
            self.rest = rest;
            name.to_owned()
        };
        let value = match &*variable_name(&name) {
            "" => "$".into(),
            "NULL" => Value::default(),
            "TRUE" | "FALSE" => name.into(),
            "PROFILE" => format!("{}/.profile", self.shell.effects.site.home).into(),
            "_" if self.eat(".FullName") => self.shell.variable("_"),
            name => self.shell.variable(name),
        };
        if self.shell.spend(value.text.len()) { value } else { Value::default() }
    }
}

/// Names ignore case, and the environment's are kept with the others.
fn variable_name(name: &str) -> String {
    name.rsplit(':').next().unwrap_or_default().to_ascii_uppercase()
}
