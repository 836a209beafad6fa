//! ASCII scanning, with the meaning that `\s`, `\w` and `(?i)` have in the formats' patterns.

pub mod gitignore;
pub mod glob;
pub(crate) mod memo;
pub mod scan;

pub use scan::{holds, pieces};

pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// In the standard alphabet or in that for URLs.
pub const fn base64_value(digit: u8) -> Option<u8> {
    match digit {
        b'A'..=b'Z' => Some(digit - b'A'),
        b'a'..=b'z' => Some(digit - b'a' + 26),
        b'0'..=b'9' => Some(digit - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    }
}

/// The length of the leading run of `bytes` that is in `class`.
pub fn run(bytes: &[u8], class: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !class(byte)).unwrap_or(bytes.len())
}

/// `bytes` less its trailing run in `class`.
pub fn trim_end(bytes: &[u8], class: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !class(byte)).map_or(0, |last| last + 1)]
}

pub fn strip_prefix_folded<'a>(bytes: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (head, rest) = bytes.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

pub fn strip_suffix_folded<'a>(bytes: &'a [u8], suffix: &str) -> Option<&'a [u8]> {
    let (rest, tail) = bytes.split_at(bytes.len().checked_sub(suffix.len())?);
    tail.eq_ignore_ascii_case(suffix.as_bytes()).then_some(rest)
}

pub fn contains_folded(bytes: &[u8], needle: &str) -> bool {
    bytes.windows(needle.len()).any(|window| window.eq_ignore_ascii_case(needle.as_bytes()))
}

/// Whether a word that ends where `rest` starts ends at a `\b`.
pub fn at_word_end(rest: &[u8]) -> bool {
    !rest.first().copied().is_some_and(is_word)
}

/// The first `limit` code points of `text`.
pub fn first_chars(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// A set of ASCII bytes that is tested with one look-up.
pub struct ByteSet {
    members: [bool; 256],
    /// The same for [`scan::Block::is_outside`].
    by_low_digit: [u8; 16],
}

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        Self { members: [false; 256], by_low_digit: [0; 16] }.and(bytes)
    }

    /// The ASCII letters and digits, and `extra`.
    pub const fn alphanumeric(extra: &[u8]) -> Self {
        Self::of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789").and(extra)
    }

    const fn and(mut self, bytes: &[u8]) -> Self {
        let mut i = 0;
        while i < bytes.len() {
            self.members[bytes[i] as usize] = true;
            self.by_low_digit[bytes[i] as usize % 16] |= 1 << (bytes[i] / 16);
            i += 1;
        }
        self
    }

    pub const fn has(&self, byte: u8) -> bool {
        self.members[byte as usize]
    }

    pub fn has_all(&self, bytes: &[u8]) -> bool {
        self.span(bytes) == bytes.len()
    }

    /// How many of the first bytes are in this set.
    #[inline]
    pub fn span(&self, bytes: &[u8]) -> usize {
        scan::find(bytes, 0, |it| it.is_outside(self.by_low_digit)).unwrap_or(bytes.len())
    }

    /// The maximal runs of `text` in this set that have at least `shortest` bytes.
    pub fn runs<'a>(&'a self, text: &'a [u8], shortest: usize) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        let mut start = 0;
        std::iter::from_fn(move || {
            loop {
                // Looking at a window from its end skips most of the bytes of ordinary text.
                let past_outsider =
                    scan::after_last(text.get(..start + shortest)?, |it| it.is_outside(self.by_low_digit));
                if past_outsider > start {
                    start = past_outsider;
                    continue;
                }
                let end = start + shortest + self.span(&text[start + shortest..]);
                return Some(std::mem::replace(&mut start, end + 1)..end);
            }
        })
    }
}

/// Takes from `rest` the text before the first `end` that no backslash escapes, and that `end`.
pub fn until_unescaped<'t>(rest: &mut &'t str, end: char) -> &'t str {
    let mut is_escaped = false;
    let is_end = |character| {
        let found = character == end && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        found
    };
    let (before, after) = rest.split_once(is_end).unwrap_or((rest, ""));
    *rest = after;
    before
}

/// Whether `text` contains one of `words`.
pub fn contains_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| holds(text.as_bytes(), word.as_bytes()))
}

/// Whether `text` starts with one of `words`.
pub fn starts_with_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.starts_with(word))
}
