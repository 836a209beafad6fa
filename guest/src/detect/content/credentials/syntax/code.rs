//! Values within declarations, calls and other expressions.

use std::ops::Range;

use super::super::extents::{is_quote, string_at};
use super::super::names::{Head, Kind, Name};
use super::super::values::{Footing, TOKEN_BYTES};
use super::{REACH, Reader, offer_string, scheme_length};
use crate::text::{is_space, is_word, run, trim_end};

const LONGEST_TYPE: usize = 48;

impl Reader<'_, '_> {
    /// The `=` of a declaration such as `key: &str = "…"`, whose type starts at `at`.
    pub(super) fn sign_after_type(&self, at: usize) -> Option<Range<usize>> {
        let line = self.search.line_after(at, LONGEST_TYPE);
        let declared = &line[..run(line, |byte| is_word(byte) || b" &'<>[]?.|".contains(&byte))];
        let sign = at + declared.len()..at + declared.len() + 1;
        // Without a space or a string, the `=` may be the padding of base64.
        let is_sign = line.get(declared.len()) == Some(&b'=')
            && (declared.ends_with(b" ") || string_at(self.text, sign.end).is_some());
        (is_sign && (1..=4).contains(&declared.split(|&byte| byte == b' ').count())).then_some(sign)
    }

    /// As in `setPassword("…")`. Under other names, the string may be an id.
    pub(super) fn call(&mut self, open: usize) {
        match string_at(self.text, open + 1) {
            Some(string)
                if self.name.kind == Kind::Password && matches!(self.text.get(string.end + 1), Some(b')' | b'}')) =>
            {
                self.offer(string, Footing::Quoted);
            }
            _ => self.expression(open),
        }
    }

    /// The strings in code such as `env("KEY") || "…"` and `BasicAuth("user", "…")`.
    pub(super) fn expression(&mut self, mut at: usize) {
        let line = self.search.line_after(at, REACH);
        let end = at + memchr::memrchr3(b'"', b'\'', b'`', line).unwrap_or(0);
        let (mut depth, mut name) = (0, self.name);
        while at < end {
            match self.text[at] {
                b'(' | b'[' => depth += 1,
                b'{' if at == self.place.end => depth += 1,
                b')' | b']' | b',' if depth == 0 => return,
                b')' | b']' => depth -= 1,
                b',' if name.head == Head::Login => name.kind = Kind::Password,
                b';' | b'{' | b'}' | b'#' => return,
                byte if is_quote(byte) => {
                    let Some(string) = string_at(self.text, at) else { return };
                    at = string.end;
                    let is_paired = name.kind != self.name.kind && self.text.get(at + 1) == Some(&b')');
                    offer_string(self.search, name, string, if is_paired { Footing::Quoted } else { Footing::Loose });
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// For any syntax that is not known here: an unmistakable token that only punctuation parts from the name.
    pub(super) fn after_punctuation(&mut self, name: Name) {
        const WIDEST_GAP: usize = 24;
        let (mut at, end) = (self.place.end, self.text.len().min(self.place.end + WIDEST_GAP));
        while at < end && !self.text[at].is_ascii_alphanumeric() {
            // Base64 may start with a symbol.
            if let [b'"' | b'\'' | b':', b'/' | b'+', next, ..] = self.text[at - 1..]
                && next.is_ascii_alphanumeric()
            {
                break;
            }
            // These end a statement, an item, a line or a part of a path.
            if matches!(
                self.text[at..],
                [b';' | b'}' | b'/' | b'\n' | b'@' | b'#' | b'$', ..]
                    | [b')' | b']', b',', ..]
                    | [b'\\', b'n' | b'r', ..]
            ) {
                return;
            }
            at += 1;
            at += scheme_length(name, &self.text[at..]);
        }
        if at <= self.place.end + 1 {
            return;
        }
        let line = self.search.line_after(at, REACH);
        let digits = TOKEN_BYTES.span(line);
        let token = at..at + digits + run(&line[digits..], |byte| byte == b'=');
        let is_string = is_quote(self.text[at - 1]) && self.text.get(token.end) == Some(&self.text[at - 1]);
        if is_string || self.ends_line(token.end) {
            self.search.offer(token, Kind::Hint, Footing::Loose);
        }
    }

    /// As in `define('DB_PASSWORD', '…')` and `["--token", "…"]`. In a list, the next string may be another name.
    pub(super) fn next_argument(&mut self, at: usize) {
        let before = trim_end(&self.text[..self.place.start], |byte| is_quote(byte) || byte == b'\\');
        let is_pair = self.is_option() || matches!(before.trim_ascii_end(), [.., b'(']);
        let at = self.skip_any(at + run(&self.text[at..], is_space), &["default=", "default: "]);
        if let Some(string) = string_at(self.text, at) {
            self.offer(string, if is_pair { Footing::Quoted } else { Footing::Loose });
        }
    }
}
