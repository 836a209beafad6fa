//! Tables with a secret's name at the head of a column: CSV, Markdown, and what database clients print.

use std::ops::Range;

use super::Search;
use super::extents::is_code;
use super::names::Name;
use super::values::Footing;
use crate::text::{is_word, run, trim_end};

const LONGEST_ROW: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Divider {
    Byte(u8),
    /// Two spaces or more.
    Gap,
}

/// Reads the table below, if the line around `name` is a table's head. Returns how far it has read.
pub fn read(search: &mut Search, name: Range<usize>) -> usize {
    let text = search.text;
    let after = &text[name.end..];
    if !matches!(after, [b',' | b';' | b'|' | b'\t' | b'\r' | b'\n' | b'"', ..] | [b' ', b' ' | b'|' | b'\n', ..]) {
        return name.end;
    }
    let start = name.start - search.line_before(name.start, LONGEST_ROW).len();
    let mut end = name.end + search.line_after(name.end, LONGEST_ROW).len();
    let Some(divider) = divider(&text[start..end]).filter(|_| text.get(end) == Some(&b'\n')) else { return end };
    let kind = |cell: &Range<usize>| {
        Name::of(&text[cell.clone()]).filter(|name| name.is_explicit() && !name.is_ambiguous).map(|name| name.kind)
    };
    let kinds: Vec<_> = cells(text, start..end, divider).iter().map(kind).collect();
    while kinds.len() > 1 && end < text.len() && kinds.iter().any(Option::is_some) {
        let row = end + 1..end + 1 + search.line_after(end + 1, LONGEST_ROW).len();
        if text[row.clone()].iter().any(u8::is_ascii_alphabetic) {
            let cells = cells(text, row.clone(), divider);
            if cells.len() != kinds.len() {
                break;
            }
            for (cell, kind) in cells.into_iter().zip(&kinds) {
                if let Some(kind) = *kind
                    && !is_code(&text[cell.clone()])
                {
                    search.offer(cell, kind, Footing::Bare);
                }
            }
        } else if row.is_empty() {
            break;
        }
        end = row.end;
    }
    end
}

/// None unless `head` is only names and dividers. Code puts a space after its commas.
fn divider(head: &[u8]) -> Option<Divider> {
    let head = head.trim_ascii();
    let is_head = head.iter().all(|&byte| is_word(byte) || b" \t,;|\"-.:/".contains(&byte))
        && !head.ends_with(b",")
        && !head.ends_with(b";")
        && !head.windows(2).any(|pair| matches!(pair, b", " | b": " | b"||"));
    let byte = b"|,;\t".iter().find(|byte| head.contains(byte));
    is_head.then_some(byte.map_or(Divider::Gap, |&byte| Divider::Byte(byte)))
}

/// Without their padding and quotes.
fn cells(text: &[u8], row: Range<usize>, divider: Divider) -> Vec<Range<usize>> {
    let is_padding = |byte| matches!(byte, b' ' | b'\r' | b'"' | b'`');
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), row.start, false);
    for at in row.start..=row.end {
        let rest = &text[at..row.end];
        is_quoted ^= rest.starts_with(b"\"") && divider == Divider::Byte(b',');
        let divides = match divider {
            Divider::Byte(byte) => rest.first() == Some(&byte) && !is_quoted,
            Divider::Gap => rest.starts_with(b"  "),
        };
        if divides || rest.is_empty() {
            let cell = trim_end(&text[start..at], is_padding);
            if !cell.is_empty() || divider != Divider::Gap {
                cells.push(start + run(cell, is_padding)..start + cell.len());
            }
            start = at + 1;
        }
    }
    cells
}
