//! Values that no sign joins to their name: in `.netrc`, a Dockerfile, options, SQL and sentences.

use std::ops::Range;

use super::super::extents::{bare_at, is_blank, string_at};
use super::super::names::{Head, Kind, Name};
use super::super::values::Footing;
use super::super::vocabulary::ABOUT;
use super::super::words::{is_among, words};
use super::{REACH, Reader};
use crate::text::{is_word, run};

/// Words that lead from a name to its value. Routers mark one in clear with a 0.
const LINKS: &[&str] = &["is", "was", "to", "by", "=", "-", "0"];
/// Words that may come between a name and such a link.
const ASIDES: &[&str] = &["for", "of", "has", "set", "with", "is:", "reset", "changed"];

/// In words.
const LONGEST_ASIDE: usize = 8;

impl Reader<'_, '_> {
    pub(super) fn after_blank(&mut self, at: usize) {
        let is_password = self.name.kind == Kind::Password;
        let is_directive = self.is_option() || self.name.is_capital || !self.name.is_bare;
        let if_quoted = if is_directive || is_password { Footing::Quoted } else { Footing::Loose };
        let if_bare = if self.is_option() { Footing::Bare } else { self.footing_of_word(at) };
        let after_word = &self.text[at + run(&self.text[at..], is_word)..];
        let is_attribute = matches!(after_word, [b'=', b'"' | b'\'', next, ..] if next.is_ascii_alphanumeric());
        if self.text[at..].starts_with(b"--") || (!is_attribute && self.value(at, if_quoted, if_bare)) {
            return;
        }
        match self.sign_after_type(at) {
            Some(sign) if string_at(self.text, self.skip_blanks(sign.end)).is_some() => self.after_sign(sign),
            _ => self.sentence(at),
        }
    }

    /// A word that ends its line, but not a sentence, is more likely the secret than any other.
    fn footing_of_word(&self, at: usize) -> Footing {
        let is_last = |word: Range<usize>| {
            !self.text[..word.end].ends_with(b".") && self.ends_line(self.skip_any(word.end, &[";"]))
        };
        let Name { kind, head, is_capital, .. } = self.name;
        let may_be_chosen = kind == Kind::Password || head == Head::Secret || (head == Head::Login && is_capital);
        if may_be_chosen && bare_at(self.text, at).is_some_and(is_last) { Footing::Bare } else { Footing::Loose }
    }

    /// `password for admin is …`, `token (read-only): …`, `IDENTIFIED BY '…'`
    fn sentence(&mut self, mut at: usize) {
        let (text, end) = (self.text, at + self.search.line_after(at, REACH / 2).len());
        let word_at = |at: usize| &text[at..at + run(&text[at..end], |byte| !is_blank(byte))];
        let mut words_left = LONGEST_ASIDE;
        if !is_among(word_at(at), LINKS) && !is_among(word_at(at), ASIDES) && text[at] != b'(' {
            // The sentence may have turned to something else, so only an unmistakable token close by counts.
            (words_left, self.name.kind) = (2, Kind::Hint);
        }
        let is_firm = self.name.is_capital || self.name.kind == Kind::Password;
        while at < end && words_left > 0 {
            let word = word_at(at);
            (at, words_left) = (self.skip_blanks(at + word.len()), words_left - 1);
            let is_link = is_among(word, LINKS) || word.ends_with(b":");
            if word.ends_with(b":") && self.ends_line(at) {
                return self.following_lines(at);
            }
            if (self.name.kind == Kind::Hint && words(word).any(|it| is_among(it, ABOUT)))
                || (is_link
                    && self.value(at, if is_firm { Footing::Quoted } else { Footing::Loose }, self.footing_of_word(at)))
            {
                return;
            }
        }
    }
}
