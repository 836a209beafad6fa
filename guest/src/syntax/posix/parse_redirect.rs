//! The grammar of redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::parse::Parser;
use super::tree::{Flaw, Part, Redirect, RedirectKind, Word};
use super::words::Context;
use crate::text::is_word;

/// One whose content starts on the next line.
pub(super) struct HereDocument {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    content: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Says whether it found a redirection.
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        self.skip_blanks();
        let start = self.at;
        let descriptor = self.take(|byte| byte.is_ascii_digit()).parse().ok();
        let variable = self.eat("{").then(|| self.take(is_word));
        let is_whole = variable.is_none_or(|name| !name.is_empty() && self.eat("}"));
        let operator = match self.rest().as_bytes() {
            [b'<' | b'>', b'(', ..] => None,
            [b'<' | b'>' | b'&', ..] => ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"]
                .into_iter()
                .find(|token| self.eat(token)),
            _ => None,
        };
        let Some(operator) = operator.filter(|_| is_whole) else {
            self.at = start;
            return false;
        };
        self.skip_blanks();
        let word_start = self.at;
        let word = self.word(Context::Command);
        if word.is_empty() {
            self.note(Flaw::Syntax);
            return true;
        }
        let kind = match operator {
            "<<<" => RedirectKind::HereString(word),
            "<<" | "<<-" => RedirectKind::HereDocument(self.announce(&word, word_start, operator == "<<-")),
            "<" => RedirectKind::Read(word),
            "<&" | ">&" => RedirectKind::Duplicate(word),
            ">>" | "&>>" | "<>" => RedirectKind::Append(word),
            _ => RedirectKind::Write(word),
        };
        let descriptor = descriptor.unwrap_or(u32::from(!operator.starts_with('<')));
        redirects.push(Redirect { descriptor, variable: variable.map(str::to_owned), kind });
        true
    }

    /// Notes a here-document whose delimiter, `word`, was written from `start` up to here.
    fn announce(&mut self, word: &Word, start: usize, strips_tabs: bool) -> Rc<OnceCell<Word>> {
        const QUOTES: [char; 3] = ['\'', '"', '\\'];
        let written = self.text.get(start..self.at).unwrap_or_default().replace("\\\n", "");
        let is_quoted = written.contains(QUOTES);
        let piece = |part: &Part| match part {
            Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
            _ => None,
        };
        let mut delimiter = word.iter().map(piece).collect::<Option<String>>().unwrap_or_else(|| {
            // Shells differ on which quotes they remove from around an expansion.
            if is_quoted {
                self.note(Flaw::Syntax);
            }
            written.replace(QUOTES, "")
        });
        // A shell ends the document only at a line with the same CR.
        delimiter.extend(self.eat("\r").then_some('\r'));
        let content = Rc::new(OnceCell::new());
        self.pending.push(HereDocument { delimiter, is_quoted, strips_tabs, content: Rc::clone(&content) });
        content
    }

    /// The next line, with those that a backslash joins to it.
    fn joined_line(&mut self, joins: bool) -> String {
        let mut line = String::new();
        loop {
            let piece = self.take(|byte| byte != b'\n');
            let is_escaped = (piece.len() - piece.trim_end_matches('\\').len()) % 2 == 1;
            if !(self.eat("\n") && joins && is_escaped) {
                return line + piece;
            }
            line.push_str(&piece[..piece.len() - 1]);
        }
    }

    pub(super) fn here_document(&mut self, document: HereDocument) {
        let (mut content, bare_delimiter) = (String::new(), document.delimiter.trim_end_matches('\r'));
        while !self.rest().is_empty() {
            let tabs = if document.strips_tabs { self.take(|byte| byte == b'\t') } else { "" };
            let after = self.rest().strip_prefix(&document.delimiter).map(str::as_bytes);
            if self.substitutions > 0 && matches!(after, Some([b')', ..])) {
                self.at += document.delimiter.len();
                break;
            }
            let line = &self.joined_line(!document.is_quoted);
            if *line == document.delimiter || document.delimiter.strip_prefix(tabs) == Some(line) {
                break;
            }
            // A shell on Windows that drops CRs would end the document here.
            if line.trim_end_matches('\r') == bare_delimiter && !self.rest().is_empty() {
                self.note(Flaw::Syntax);
            }
            content.extend([line, "\n"]);
        }
        let word = if document.is_quoted {
            vec![Part::Quoted(content)]
        } else {
            self.within(&content, |parser| parser.word(Context::HereDocument))
        };
        document.content.get_or_init(|| word);
    }
}
