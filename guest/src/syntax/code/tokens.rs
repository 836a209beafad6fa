//! Just enough of other languages' syntax to tell their calls from their strings and comments.

use crate::model::value::HOLE;
use crate::syntax::posix::unescape;
use crate::text::{is_word, run, until_unescaped};

const LONGEST_REGEX: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    /// Also Ruby and PHP: backticks run a command, and a call needs no parentheses.
    Perl,
    Other,
}

#[derive(PartialEq)]
pub enum Token<'a> {
    /// With its receivers, as in `os.path.join`. After a bracket or a string it starts with the dot.
    Name(&'a str),
    /// What is interpolated is a hole.
    Text(String),
    /// What fills a hole of the text before it. One follows for each hole, in order.
    Slot(&'a str),
    /// A command in backticks.
    Command(String),
    Mark(u8),
}

/// The tokens, and the offset at which each starts.
pub fn tokens(mut code: &str, language: Language) -> (Vec<Token<'_>>, Vec<u32>) {
    let line_ends: &[char] = match language {
        Language::Python => &['\n', '\r'],
        Language::JavaScript => &['\n', '\r', '\u{2028}', '\u{2029}'],
        _ => &['\n'],
    };
    let (mut tokens, mut offsets, whole) = (Vec::new(), Vec::new(), code.len());
    while let Some(first) = code.chars().next() {
        let bytes = code.as_bytes();
        let until = |end: &str| code.find(end).map_or(code.len(), |place| place + end.len());
        let line = || code.find(line_ends).unwrap_or(code.len());
        let length = match bytes {
            [b'#', ..] if language != Language::JavaScript => line(),
            [b'/', b'/', ..] if language == Language::JavaScript => line(),
            [b'/', b'*', ..] if language == Language::JavaScript => until("*/"),
            [b'/', ..]
                if language == Language::JavaScript
                    && matches!(
                        tokens.last(),
                        Some(
                            Token::Mark(b'(' | b',' | b'=' | b':' | b'[' | b'!' | b'&' | b'|' | b'?' | b'\n')
                                | Token::Name("return")
                        )
                    )
                    && let Some(length) = regex_length(bytes) =>
            {
                tokens.push(Token::Mark(b'/'));
                length
            }
            [quote @ (b'\'' | b'"' | b'`'), ..] => {
                let prefix = match tokens.last() {
                    Some(&Token::Name(prefix @ ("f" | "r" | "b" | "rb" | "rf" | "fr"))) => prefix,
                    _ => "",
                };
                tokens.truncate(tokens.len() - usize::from(!prefix.is_empty()));
                let (inner, length) = string(code, language);
                let opener = match (quote, language) {
                    _ if prefix.contains('f') => "{",
                    (b'`', Language::JavaScript) => "${",
                    (b'"' | b'`', Language::Perl) => "#{",
                    _ => "",
                };
                let (text, slots) = match opener {
                    "" if prefix.contains('r') => (inner.to_owned(), Vec::new()),
                    "" => (unescape(inner), Vec::new()),
                    _ => interpolated(inner, opener),
                };
                // Bun and zx run a template that is tagged with `$`.
                let is_tagged = matches!(tokens.last(), Some(Token::Name("$" | ".$")));
                if *quote == b'`' && (is_tagged || matches!(language, Language::Perl | Language::Other)) {
                    tokens.push(Token::Command(text));
                } else {
                    tokens.push(Token::Text(text));
                    tokens.extend(slots);
                }
                length
            }
            [b'%', b'x' | b'w', open, ..]
            | [b'q', b'x' | b'q', open @ (b'(' | b'{' | b'/'), ..]
            | [b'q', open @ (b'(' | b'{'), ..]
                if language == Language::Perl && open.is_ascii_punctuation() =>
            {
                let close = b"(){}[]".chunks(2).find(|pair| pair[0] == *open).map_or(*open, |pair| pair[1]);
                let start = if bytes[1] == *open { 2 } else { 3 };
                let end = start + run(&bytes[start..], |byte| byte != close);
                let text = code[start..end].to_owned();
                tokens.push(if bytes[1] == b'x' { Token::Command(text) } else { Token::Text(text) });
                code.len().min(end + 1)
            }
            [b's', b'/' | b'|' | b'#', ..]
                if language == Language::Perl
                    && tokens.last() != Some(&Token::Mark(b'|'))
                    && let Some(length) = substitution_length(code) =>
            {
                length
            }
            [b'.', next, ..] | [next, ..] if is_word(*next) || *next == b'$' => {
                let length = name_length(bytes);
                tokens.push(Token::Name(&code[..length]));
                length
            }
            _ if line_ends.contains(&first) && !code.starts_with("\r\n") => {
                tokens.push(Token::Mark(b'\n'));
                first.len_utf8()
            }
            [b' ' | b'\t' | b'\r', ..] | [0x80..=0xff, ..] | [] => first.len_utf8(),
            [mark, ..] => {
                tokens.push(Token::Mark(*mark));
                1
            }
        };
        offsets.resize(tokens.len(), (whole - code.len()) as u32);
        code = code.get(length.max(1)..).unwrap_or_default();
    }
    (tokens, offsets)
}

/// The length of JavaScript's `/…/`, whose quotes and brackets open nothing.
fn regex_length(bytes: &[u8]) -> Option<usize> {
    let (mut is_escaped, mut is_in_class) = (false, false);
    let mut line = bytes.iter().skip(1).take(LONGEST_REGEX).take_while(|&&byte| byte != b'\n');
    let is_end = |&byte: &u8| {
        let is_plain = !std::mem::replace(&mut is_escaped, false);
        is_escaped = is_plain && byte == b'\\';
        is_in_class = if is_plain && matches!(byte, b'[' | b']') { byte == b'[' } else { is_in_class };
        is_plain && !is_in_class && byte == b'/'
    };
    line.position(is_end).map(|end| end + 2)
}

/// The length of Perl's `s/…/…/`, which holds only text unless a flag evaluates it.
fn substitution_length(code: &str) -> Option<usize> {
    let (delimiter, mut rest) = (char::from(code.as_bytes()[1]), &code[2..]);
    let inside = until_unescaped(&mut rest, delimiter).len() + until_unescaped(&mut rest, delimiter).len();
    let is_closed = inside + 4 + rest.len() == code.len();
    (is_closed && !rest[..run(rest.as_bytes(), is_word)].contains('e')).then_some(inside + 4)
}

fn name_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b':', b':', next, ..] if is_word(next) => 3,
            [b'.', next, ..] if is_word(next) => 2,
            [next, ..] if is_word(next) || next == b'$' => 1,
            [b'.', b'$', ..] if length == 0 => 2,
            _ => return length,
        };
    }
}

/// The inside of the string that opens `code`, and the length of the whole.
fn string(code: &str, language: Language) -> (&str, usize) {
    let is_triple = language == Language::Python && (code.starts_with("'''") || code.starts_with("\"\"\""));
    let (quote, rest) = code.split_at(if is_triple { 3 } else { 1 });
    // A stray quote, as in a regex, must not swallow the lines after it.
    let ends_with_line = !is_triple && quote != "`" && language != Language::Perl;
    let bytes = rest.as_bytes();
    let mut end = 0;
    while end < bytes.len() && !bytes[end..].starts_with(quote.as_bytes()) && !(ends_with_line && bytes[end] == b'\n') {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    (rest.get(..end).unwrap_or(rest), code.len().min(end + 2 * quote.len()))
}

fn interpolated<'a>(text: &'a str, opener: &str) -> (String, Vec<Token<'a>>) {
    let mut pieces = text.split(opener);
    let (mut filled, mut slots) = (unescape(pieces.next().unwrap_or_default()), Vec::new());
    for piece in pieces {
        let (slot, after) = piece.split_once('}').unwrap_or_default();
        slots.push(Token::Slot(slot));
        filled.push(HOLE);
        filled.push_str(&unescape(after));
    }
    (filled, slots)
}
