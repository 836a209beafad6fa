//! Values that stand apart from their name: in an element, in another member of a record, or on the lines below.

use super::super::extents::{is_blank, is_code, is_quote, word_at};
use super::super::values::Footing;
use super::super::words::words;
use super::{CLOSERS, LONGEST_HEADER, REACH, Reader};
use crate::text::{is_space, is_word, run, strip_suffix_folded, trim_end};

/// What the members and blocks that hold a name are called.
const LABELS: &[&str] = &["name", "key", "variable", "output", "id"];

impl Reader<'_, '_> {
    /// `<password>…</password>`, or `<entry key="password">…</entry>`. Returns whether the name is in such a tag.
    pub(super) fn element(&mut self, at: usize) -> bool {
        let before = self.search.line_before(self.place.start, REACH / 2);
        let is_tag_name = || trim_end(before, |byte| is_word(byte) || byte == b':').ends_with(b"<");
        let is_in_tag = || trim_end(before, |byte| byte != b'<' && byte != b'>').ends_with(b"<");
        let close = match self.text.get(at) {
            Some(b'>') if is_in_tag() => Some(0),
            Some(b'A'..=b'Z' | b'a'..=b'z') if is_tag_name() => memchr::memchr(b'>', self.search.line_after(at, REACH)),
            _ => None,
        };
        close.inspect(|close| self.content(at + close + 1)).is_some()
    }

    /// `<td>Password</td><td>…</td>`
    pub(super) fn next_cell(&mut self, at: usize) {
        let closed = self.skip_any(at, &["</td>", "</th>", "</dt>"]);
        let opening = closed + run(&self.text[closed..], is_space);
        let start = self.skip_any(opening, &["<td>", "<dd>", "<code>"]);
        if closed > at && start > opening {
            self.content(start);
        }
    }

    fn content(&mut self, at: usize) {
        let start = self.skip_any(at, &["<![CDATA["]);
        let start = start + run(&self.text[start..], is_space);
        let inner = &self.text[start..self.text.len().min(start + LONGEST_HEADER)];
        let length = run(inner, |byte| byte != b'<' && byte != b'\n');
        let value = inner[..length].trim_ascii_end();
        if inner[length..].trim_ascii_start().starts_with(b"</") {
            self.offer(start..start + value.strip_suffix(b"]]>").unwrap_or(value).len(), Footing::Quoted);
        }
    }

    /// Whether the name is itself the value of a `name` or a `key`, or the label of a block.
    pub(super) fn is_label(&self) -> bool {
        let mut before = &self.text[self.place.start.saturating_sub(REACH / 2)..self.place.start];
        // As in `/prod/db/password` and `Smtp:Password`.
        if matches!(before, [.., b'/' | b':']) {
            before = trim_end(before, |byte| is_word(byte) || b"/-.:".contains(&byte));
        }
        let member = trim_end(before, |byte| is_quote(byte) || is_blank(byte) || b":=>\\".contains(&byte));
        self.name.is_explicit()
            && (!before[member.len()..].trim_ascii().is_empty() || member.ends_with(b"--name"))
            && LABELS.iter().any(|label| strip_suffix_folded(member, label).is_some())
    }

    /// Offers the `value` or `default` of the record that goes on at `at`. Returns whether it has one.
    pub(super) fn partner(&mut self, mut at: usize) -> bool {
        let end = self.text.len().min(at + REACH);
        let mut is_description = false;
        while at < end && self.text[at] != b'}' {
            let (before, word) =
                (&self.text[..at], &self.text[at..at + run(&self.text[at..end], |byte| is_word(byte) || byte == b'-')]);
            is_description = self.text[at] != b'\n' && (is_description || word == b"description");
            at += word.len().max(1);
            if word.is_empty() || before.ends_with(b"</") || is_description {
                continue;
            }
            let sign = self.skip_blanks(self.skip_any(at, CLOSERS));
            let is_member = matches!(self.text.get(sign), Some(b':' | b'=' | b'>')) || word.starts_with(b"--");
            let ends_in = |ending| is_member && strip_suffix_folded(word, ending).is_some();
            if before.ends_with(b"<") && self.text.get(sign) == Some(&b'>') && (ends_in("value") || word == b"string") {
                self.content(sign + 1);
                return true;
            } else if ends_in("value")
                || ends_in("default")
                || (word == b"content" && self.text.get(sign) == Some(&b'='))
            {
                self.value(self.skip_blanks(self.skip_any(sign, &[":", "=", ">"])), Footing::Quoted, Footing::Bare);
                return true;
            } else if ends_in("name") || ends_in("key") || word == b"valueFrom" {
                return false;
            }
        }
        false
    }

    /// Offers a `value` that the same record gives before its name.
    pub(super) fn earlier_partner(&mut self) -> bool {
        let start = self.place.start.saturating_sub(REACH);
        let before = &self.text[start..self.place.start];
        let Some(member) = before.windows(5).rposition(|word| word.eq_ignore_ascii_case(b"value")) else {
            return false;
        };
        let sign = self.skip_blanks(self.skip_any(start + member + 5, CLOSERS));
        let Some(value) =
            matches!(self.text[sign], b':' | b'=').then(|| word_at(self.text, self.skip_blanks(sign + 1))).flatten()
        else {
            return false;
        };
        // One member's name, and nothing that opens another record.
        let is_same = |between: &[u8]| words(between).count() == 1 && !between.iter().any(|byte| b"-}>".contains(byte));
        self.text.get(value.end..self.place.start).is_some_and(is_same) && self.offer(value, Footing::Bare)
    }

    /// Values on lines of their own, below the name: a list, a block, or one that did not fit.
    pub(super) fn following_lines(&mut self, mut at: usize) {
        let margin = self.search.line_before(self.place.start, REACH);
        let footing = if matches!(self.text.get(at), Some(b'|' | b'>')) { Footing::Bare } else { Footing::Loose };
        loop {
            at += self.search.line_after(at, REACH).len() + 1;
            if self.text.get(at - 1) != Some(&b'\n') {
                return;
            }
            at = self.skip_notes(self.after_margin(self.skip_any(at, &["\n"]), margin));
            let entry = self.skip_any(at, CLOSERS);
            let entry = entry..entry + run(&self.text[entry..], |byte| is_word(byte) || byte == b'-');
            let colon = self.skip_any(entry.end, CLOSERS);
            if self.text[colon..].starts_with(b": ") && self.name.of_entry(&self.text[entry]).is_some() {
                at = self.skip_blanks(colon + 1);
            }
            let Some(value) = word_at(self.text, at) else { return };
            let word = trim_end(&self.text[value.clone()], |byte| byte == b'=');
            let is_alone = self.ends_line(self.skip_any(value.end, &["\"", "'", ",", ";", ")"]));
            let is_other = word.contains(&b':') || word.contains(&b'=') || (value.start == at && is_code(word));
            at = value.end;
            if !is_alone || is_other || !self.offer(value, footing) {
                return;
            }
            self.search.names_from = at;
        }
    }

    /// Where a line's own text starts. `grep` puts the same file name before each line, and many tools a number.
    fn after_margin(&self, start: usize, margin_above: &[u8]) -> usize {
        let line = self.search.line_after(start, REACH);
        let shared = margin_above.iter().zip(line).take_while(|(above, here)| above == here).count();
        let indent =
            run(&line[shared..], |byte| byte.is_ascii_digit() || b" \t:-+|".contains(&byte) || !byte.is_ascii());
        let margin = &line[..shared + indent];
        // The value itself may start with digits and dashes.
        let has_blank = margin.iter().copied().any(is_blank);
        start + trim_end(margin, |byte| if has_blank { !is_blank(byte) } else { byte.is_ascii_alphanumeric() }).len()
    }
}
