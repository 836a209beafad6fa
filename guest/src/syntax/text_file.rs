//! From a file's bytes to its lines.

const MARK: char = '\u{feff}';

/// The text without byte order marks, and with plain line ends. None if it is no text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let wide = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&units.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let mut text = match bytes {
        [0xff, 0xfe, units @ ..] => wide(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => wide(units, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    if let Some(end) = text.find('\0') {
        let is_binary = |byte: u8| byte.is_ascii_control() && !b"\0\t\n\x0c\r\x1a\x1b".contains(&byte);
        if !text.bytes().any(is_binary) {
            // Shells pass over these, which a crash leaves, and so does Windows' `>>` when it appends UTF-16.
            text.retain(|character| character != '\0');
        } else if text.trim_start_matches(MARK).starts_with("#!") {
            // A shell runs a script that has an archive appended to it.
            text.truncate(end);
        } else {
            return None;
        }
    }
    // Files that were joined have a mark each.
    if text.contains(MARK) {
        text = text.replace(MARK, "");
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n");
        if text.matches('\r').count() > text.matches('\n').count() {
            text = text.replace('\r', "\n");
        }
    }
    Some(text)
}

/// Finds the lines of places in a text, in linear time if they come in order.
pub struct LineCounter<'t> {
    text: &'t [u8],
    place: usize,
    line: u32,
}

impl<'t> LineCounter<'t> {
    pub fn new(text: &'t str, first_line: u32) -> Self {
        Self { text: text.as_bytes(), place: 0, line: first_line }
    }

    pub fn line_at(&mut self, place: usize) -> u32 {
        let place = place.min(self.text.len());
        let between =
            memchr::memchr_iter(b'\n', &self.text[self.place.min(place)..self.place.max(place)]).count() as u32;
        self.line = if place < self.place { self.line - between } else { self.line + between };
        self.place = place;
        self.line
    }
}

/// The lines with their numbers. One that ends in a backslash goes on in the next, and keeps both.
pub fn continued_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let (mut rest, mut next) = (text, 1);
    std::iter::from_fn(move || {
        let is_end = |&end: &usize| rest[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        let end = memchr::memchr_iter(b'\n', rest.as_bytes()).find(is_end).unwrap_or(rest.len());
        let line = (!rest.is_empty()).then_some(&rest[..end])?;
        rest = rest.get(end + 1..).unwrap_or_default();
        let number = next;
        next += line.matches('\n').count() as u32 + 1;
        Some((number, line))
    })
}
