//! From a secret's name to its value, in whatever language the text is.
//!
//! Nothing here knows which language that is, and a tool may have put anything before each line. So this reads
//! only what follows the name, and never further than a few lines.

mod code;
mod prose;
mod records;

use std::ops::Range;

use super::Search;
use super::extents::{bare_at, is_blank, is_code, is_quote, string_at};
use super::names::{Head, Kind, Name};
use super::values::{Footing, TOKEN_BYTES, shortest};
use super::words::{is_among, reads_as_words};
use crate::text::{holds, is_word, run, trim_end};

/// How far from its name a value may start.
const REACH: usize = 200;
const LONGEST_HEADER: usize = 8192;

/// What gives a name its value, longest first.
const SIGNS: &[&str] =
    &["===", "!==", "||=", "??=", ":=", "=>", "==", "!=", "?=", "+=", "<-", "->", "||", "??", "=", ":", "|", "│"];
/// What may stand between a name and its sign.
const CLOSERS: &[&str] = &["\"", "'", "`", "\\", "[]", "]", "**", "&quot;", ".", " { get; set; }"];
/// What may end a line whose value follows below.
const OPENERS: &[&str] = &["|", ">", "-", "+", "[", "(", "{", "\"\"\"", "<<EOT", "<<EOF"];
const SCHEMES: &[&str] = &["bearer", "basic", "token"];

/// Offers whatever could be the value of `name`, which stands at `place`.
pub fn read(search: &mut Search, name: Name, place: Range<usize>) {
    let before = &search.text[..place.start];
    let is_in_query = matches!(before, [.., b'?' | b'&']) || before.ends_with(b"&amp;") || before.ends_with(b"\\u0026");
    let is_in_arn =
        name.head == Head::Secret && before.ends_with(b":") && holds(search.line_before(place.start, 80), b"arn:");
    // As in `https://x-access-token:…@host`, which is read as an address.
    let is_user = before.ends_with(b"://");
    if (name.head != Head::Signature || is_in_query) && !is_in_arn && !is_user {
        let (found, mut reader) = (search.found.len(), Reader { text: search.text, search, name, place, is_in_query });
        reader.read();
        if reader.search.found.len() == found && name.is_explicit() && !name.is_ambiguous {
            reader.after_punctuation(name);
        }
    }
}

/// Offers a whole string, less its scheme. A list of cookies is offered value by value.
pub fn offer_string(search: &mut Search, name: Name, mut value: Range<usize>, footing: Footing) -> bool {
    let string = &search.text[value.clone()];
    if name.head == Head::Cookie && trim_end(string, |byte| byte == b'=').contains(&b'=') {
        for cookie in string.split(|&byte| byte == b';') {
            if let Some(sign) = memchr::memchr(b'=', cookie) {
                search.offer(value.start + sign + 1..value.start + cookie.trim_ascii_end().len(), Kind::Hint, footing);
            }
            value.start += cookie.len() + 1;
        }
        return true;
    }
    value.start += scheme_length(name, string);
    search.offer(value, name.kind, footing)
}

fn scheme_length(name: Name, value: &[u8]) -> usize {
    let word = run(&value[..value.len().min(16)], |byte| byte.is_ascii_alphabetic() || byte == b'-');
    let is_scheme = || name.head == Head::Authorization || is_among(&value[..word], SCHEMES);
    if word > 0 && value.get(word) == Some(&b' ') && is_scheme() { word + 1 } else { 0 }
}

/// The length of the first of `parts` that `text` starts with. None of them is empty.
fn opening(text: &[u8], parts: &[&str]) -> Option<usize> {
    let first = *text.first()?;
    let opens =
        |part: &[u8]| part[0] == first && part.len() <= text.len() && part.iter().zip(text).all(|(it, own)| it == own);
    parts.iter().find(|part| opens(part.as_bytes())).map(|part| part.len())
}

struct Reader<'a, 's> {
    text: &'a [u8],
    search: &'s mut Search<'a>,
    name: Name,
    place: Range<usize>,
    is_in_query: bool,
}

impl Reader<'_, '_> {
    fn read(&mut self) {
        let closed = self.skip_any(self.place.end, CLOSERS);
        let is_quoted = self.text[self.place.end..closed].iter().any(|&byte| is_quote(byte) || byte == b';');
        // APIs call any id a `key`, so in JSON that name means nothing.
        if (is_quoted && !self.name.is_explicit())
            || (self.is_label() && (self.partner(closed) || self.earlier_partner()))
        {
            return;
        }
        let at = self.skip_blanks(closed);
        if let Some(sign) = opening(&self.text[at..], SIGNS) {
            return self.after_sign(at..at + sign);
        }
        let needs_sign = !self.name.is_explicit() || self.name.is_ambiguous;
        match self.text.get(at) {
            _ if self.name.is_explicit() && self.element(at) => {}
            _ if needs_sign && !self.is_option() => {}
            Some(b'(' | b'{') if at == closed => self.call(at),
            Some(b')') if is_quoted => self.expression(at + 1),
            Some(b',') if is_quoted => self.next_argument(at + 1),
            Some(b',') if self.search.line_before(self.place.start, 1).is_empty() || self.name.is_capital => {
                self.bare(at + 1, Footing::Loose);
            }
            Some(b'\r' | b'\n') if self.is_option() => self.following_lines(at),
            Some(b'%') if self.text[at..].starts_with(b"%3D") => self.escaped_parameter(at + "%3D".len()),
            Some(b'<') => self.next_cell(at),
            Some(_) if at > closed => self.after_blank(at),
            _ => {}
        }
    }

    fn after_sign(&mut self, mut sign: Range<usize>) {
        let is_shell_default =
            self.text[sign.start..].starts_with(b":-") && self.text[..self.place.start].ends_with(b"${");
        sign.end += usize::from(is_shell_default);
        // In the environment, a second `=` belongs to the value.
        if self.name.is_capital
            && sign.start == self.place.end
            && matches!(self.text[sign.start..], [b'=', b'=', b'0'..=b'z', ..])
        {
            sign.end = sign.start + 1;
        }
        let (spelt, start) = (&self.text[sign.clone()], self.skip_notes(sign.end));
        let is_test_result = self.name.is_ambiguous && self.name.is_capital && spelt != b"=";
        if self.text[sign.start..].starts_with(b"::") || is_test_result {
            return;
        }
        let is_tight = matches!(spelt, b"=" | b":-") && sign.start == self.place.end && start == sign.end;
        let is_setting = is_tight && (self.name.is_capital || self.is_option());
        let is_cell = (matches!(spelt, b"|" | b"->") || !spelt.is_ascii()) && start > sign.end;
        if is_tight && self.is_in_query {
            let length = run(&self.text[start..], |byte| byte > b' ' && !b"&#\"'`<>\\?),".contains(&byte));
            self.offer(start..start + length, Footing::Setting);
        } else if let Some(string) = string_at(self.text, start) {
            // A plan shows the old value and the new.
            let new = opening(&self.text[string.end..], &["\" -> "])
                .and_then(|arrow| string_at(self.text, string.end + arrow));
            for string in new.into_iter().chain([string]) {
                self.offer(string, if is_setting { Footing::Setting } else { Footing::Quoted });
            }
        } else if !matches!(spelt, b"=" | b":" | b":=" | b":-" | b"?=" | b"=>") && !is_cell {
            // The other signs belong to code, where only a string is a value.
        } else if self.ends_line(self.skip_any(start, OPENERS)) {
            if !is_tight && self.name.is_explicit() && !self.partner(start) {
                self.following_lines(start);
            }
        } else if self.name.head == Head::Cookie && !is_tight {
            let header = self.search.line_after(start, LONGEST_HEADER);
            self.search.names_from = start + run(header, |byte| !is_quote(byte) && byte != b'\\');
            self.offer(start..self.search.names_from, Footing::Bare);
        } else if let Some(sign) = (spelt == b":").then(|| self.sign_after_type(start)).flatten() {
            self.after_sign(sign);
        } else if !self.bare(start, if is_setting { Footing::Setting } else { Footing::Bare }) {
            if self.text[start] == b'{' {
                self.partner(start);
            } else {
                self.expression(start);
            }
        }
    }

    /// In an address within an address.
    fn escaped_parameter(&mut self, at: usize) {
        let line = self.search.line_after(at, REACH);
        let rest = &line[..run(line, |byte| TOKEN_BYTES.has(byte) || byte == b'=')];
        self.offer(at..at + rest.windows(3).position(|it| it == b"%26").unwrap_or(rest.len()), Footing::Setting);
    }

    /// Past what only describes a value: YAML's `!!str` and `&anchor`, PHP's `string(12)`, the end of bold type.
    fn skip_notes(&self, at: usize) -> usize {
        let at = self.skip_blanks(self.skip_any(at, &["** ", " !!str ", " !!binary "]));
        let opened = self.skip_any(at, &["&", "string("]);
        if opened == at {
            return at;
        }
        let end = opened + run(&self.text[opened..], |byte| is_word(byte) || byte == b')');
        let next = self.skip_blanks(end);
        let is_anchor = || {
            self.text[..at].ends_with(b": ")
                && reads_as_words(&self.text[opened..end])
                && self.text[opened].is_ascii_lowercase()
        };
        let is_note = next > end
            && self.text.get(next).is_some_and(|&byte| is_quote(byte) || (TOKEN_BYTES.has(byte) && is_anchor()));
        if is_note { next } else { at }
    }

    /// A string or a word, whichever starts at `at`.
    fn value(&mut self, at: usize, if_quoted: Footing, if_bare: Footing) -> bool {
        match string_at(self.text, at) {
            Some(string) => self.offer(string, if_quoted),
            None => self.bare(at, if_bare),
        }
    }

    fn bare(&mut self, at: usize, footing: Footing) -> bool {
        let at = at + scheme_length(self.name, &self.text[at..]);
        let Some(word) = bare_at(self.text, at) else { return false };
        let may_have_spaces = footing == Footing::Bare && self.name.kind == Kind::Password;
        (word.len() >= shortest(self.name.kind) && self.word(word.clone(), footing))
            || (may_have_spaces && self.text.get(word.end) == Some(&b' ') && self.rest_of_line(at))
    }

    fn word(&mut self, mut value: Range<usize>, footing: Footing) -> bool {
        let whole = &self.text[value.clone()];
        let is_enclosed = || self.search.line_before(self.place.start, REACH).iter().any(|byte| b"([{".contains(byte));
        let is_whole_line = footing == Footing::Setting && self.ends_line(value.end);
        if footing == Footing::Loose || (matches!(whole, [.., b')' | b']' | b'}']) && is_enclosed()) {
            let is_trailing = |byte| b")]}".contains(&byte) || (footing == Footing::Loose && b".*".contains(&byte));
            value.end = value.start + trim_end(whole, is_trailing).len();
        }
        let has_bracket = whole.iter().any(|byte| b"([".contains(byte));
        if (has_bracket && is_code(whole)) || (!is_whole_line && is_code(&self.text[value.clone()])) {
            return false;
        }
        let footing = if footing == Footing::Bare && self.is_operand(&value) { Footing::Loose } else { footing };
        self.offer(value, footing)
    }

    /// A passphrase with spaces needs no quotes in YAML.
    fn rest_of_line(&mut self, at: usize) -> bool {
        let line = self.search.line_after(at, REACH).trim_ascii_end();
        line.contains(&b' ') && self.offer(at..at + line.len(), Footing::Bare)
    }

    /// Whether a word is a name or a number within code, as in `password=args.pw2` and `password: pw2,`.
    fn is_operand(&self, value: &Range<usize>) -> bool {
        let word = &self.text[value.clone()];
        let goes_on = match self.text[value.end..] {
            [b',' | b')', ..] | [b' ', b'|' | b'&' | b'?' | b'+' | b'=' | b'{', ..] => true,
            // A connection string has no spaces.
            [b';', ..] => self.text[value.start - 1] == b' ',
            _ => word.contains(&b'.') && word.iter().all(|&byte| is_word(byte) || b".$#".contains(&byte)),
        };
        goes_on && word.iter().all(|&byte| is_word(byte) || b".$#&*!?:".contains(&byte))
    }

    fn offer(&mut self, value: Range<usize>, footing: Footing) -> bool {
        offer_string(self.search, self.name, value, footing)
    }

    fn skip_blanks(&self, at: usize) -> usize {
        at + run(&self.text[at..], is_blank)
    }

    fn skip_any(&self, mut at: usize, parts: &[&str]) -> usize {
        while let Some(length) = opening(&self.text[at..], parts) {
            at += length;
        }
        at
    }

    fn is_option(&self) -> bool {
        self.text[self.place.start] == b'-'
    }

    /// Whether only a comment follows on this line.
    fn ends_line(&self, at: usize) -> bool {
        let rest = &self.text[self.skip_blanks(at)..];
        matches!(rest, [] | [b'\r' | b'\n', ..] | [b'#', b' ', ..] | [b'\\', b'\r' | b'\n' | b'n', ..])
    }
}
