//! Values within declarations, calls and other expressions.

use std::ops::Range;

use super::super::extents::{is_quote, string_at};
use super::super::names::{Head, Kind};
use super::super::values::Footing;
use super::super::words::{is_among, words};
use super::{REACH, Reader, offer_string};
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

    /// As in `setPassword("…")`. Any other function may take a prompt or an id.
    pub(super) fn call(&mut self, open: usize) {
        let function = self.text[self.place.clone()].rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let is_setter = words(function).next().is_some_and(|verb| is_among(verb, &["set", "with", "password"]));
        match string_at(self.text, open + 1) {
            Some(string) if is_setter && self.text.get(string.end + 1) == Some(&b')') => {
                self.offer(string, Footing::Quoted);
            }
            _ => self.expression(open),
        }
    }

    /// The strings in code such as `env("KEY") || "…"` and `BasicAuth("user", "…")`.
    pub(super) fn expression(&mut self, mut at: usize) {
        let end = at + self.search.line_after(at, REACH).len();
        let (mut depth, mut name) = (0, self.name);
        while at < end {
            match self.text[at] {
                b'(' | b'[' => depth += 1,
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

    /// As in `define('DB_PASSWORD', '…')` and `["--token", "…"]`. In a list, the next string may be just another name.
    pub(super) fn next_argument(&mut self, at: usize) {
        let before = trim_end(&self.text[..self.place.start], |byte| is_quote(byte) || byte == b'\\');
        let is_pair = self.is_option() || matches!(before.trim_ascii_end(), [.., b'(']);
        let at = self.skip_any(at + run(&self.text[at..], is_space), &["default=", "default: "]);
        if let Some(string) = string_at(self.text, at) {
            self.offer(string, if is_pair { Footing::Quoted } else { Footing::Loose });
        }
    }
}
