//! ASCII scanning, with the meaning that `\s`, `\w` and `(?i)` have in the formats' patterns.

pub mod gitignore;
pub mod glob;
pub(crate) mod memo;

pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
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

/// A set of bytes that is tested with one look-up.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).and(bytes)
    }

    /// The ASCII letters and digits, and `extra`.
    pub const fn alphanumeric(extra: &[u8]) -> Self {
        Self::of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789").and(extra)
    }

    const fn and(mut self, bytes: &[u8]) -> Self {
        let mut i = 0;
        while i < bytes.len() {
            self.0[bytes[i] as usize] = true;
            i += 1;
        }
        self
    }

    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }

    pub fn has_all(&self, bytes: &[u8]) -> bool {
        bytes.iter().all(|&byte| self.has(byte))
    }

    /// The maximal runs of `text` in this set that have at least `shortest` bytes.
    pub fn runs<'a>(&'a self, text: &'a [u8], shortest: usize) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        let mut start = 0;
        std::iter::from_fn(move || {
            loop {
                // Looking at a window from its end skips most of the bytes of ordinary text.
                let window = text.get(start..start + shortest)?;
                if let Some(outsider) = window.iter().rposition(|&byte| !self.has(byte)) {
                    start += outsider + 1;
                    continue;
                }
                let end = start + shortest + run(&text[start + shortest..], |byte| self.has(byte));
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

/// Like `str::contains`, for a short `needle`. In the sandbox, setting up std's search costs more than this one.
pub fn holds(text: &[u8], needle: &[u8]) -> bool {
    needle.first().is_none_or(|&first| memchr::memchr_iter(first, text).any(|start| text[start..].starts_with(needle)))
}
