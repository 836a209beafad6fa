//! Text without a terminal's colour codes, which `grep --color` puts even in the middle of a name.

use std::ops::Range;

use crate::text::run;

pub struct Plain {
    pub text: String,
    /// For each code: its place in `text`, and how many bytes were removed up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Plain {
    /// None if there is nothing to remove.
    pub fn of(original: &str) -> Option<Self> {
        let bytes = original.as_bytes();
        let (mut text, mut cuts, mut copied_until) = (String::new(), Vec::new(), 0);
        for start in memchr::memchr_iter(0x1b, bytes) {
            let Some(code) = bytes[start + 1..].strip_prefix(b"[") else { continue };
            let parameters = run(code, |byte| matches!(byte, b'0'..=b'?'));
            if code.get(parameters).is_some_and(u8::is_ascii_alphabetic) {
                text.push_str(&original[copied_until..start]);
                copied_until = start + parameters + 3;
                cuts.push((text.len(), copied_until - text.len()));
            }
        }
        (!cuts.is_empty()).then(|| Self { text: text + &original[copied_until..], cuts })
    }

    /// Leaves out the codes at both ends.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let earlier = &self.cuts[..self.cuts.partition_point(|&(place, _)| place <= at)];
            at + earlier.last().map_or(0, |&(_, removed)| removed)
        };
        place(range.start)..place(range.end - 1) + 1
    }
}
