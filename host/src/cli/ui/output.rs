//! How results and messages are written.

use std::fmt;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use serde::Serialize;

use crate::base::text::Plain;
use crate::policy::Resolved;

/// An output on which text stays text: one `writeln!` is one line, and all that a terminal would act on
/// is escaped, a line feed before the end included. Bytes from `write_all`, such as JSON, go out as they are.
pub struct Lines<W = BufWriter<io::Stdout>>(pub W);

impl Lines {
    pub fn stdout() -> Self {
        Self(BufWriter::new(io::stdout()))
    }
}

impl<W: Write> Write for Lines<W> {
    fn write_fmt(&mut self, text: fmt::Arguments) -> io::Result<()> {
        let text = fmt::format(text);
        let (line, end) = text.split_at(text.len() - usize::from(text.ends_with('\n')));
        if line.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return self.0.write_all(text.as_bytes());
        }
        self.0.write_all(format!("{}{end}", Plain(line)).as_bytes())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes a line such as `note: …` to stderr.
pub fn tell(kind: &str, message: &str) {
    // With stderr gone, there is nobody left to tell.
    writeln!(Lines(io::stderr()), "{kind}: {message}").ok();
}

pub fn heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "{title}")?;
    writeln!(out, "{}", "=".repeat(32))
}

pub fn section(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out)?;
    writeln!(out, "-- {title} --")
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

pub fn warn_about(policy: &Resolved) {
    policy.warnings.iter().for_each(|warning| tell("warning", &warning.message));
}

/// Writes one line of JSON, with sorted keys, no spaces and only ASCII.
pub fn json_line(out: &mut impl Write, value: impl Serialize) -> Result<()> {
    let mut value = serde_json::to_value(value)?;
    value.sort_all_objects();
    json(out, &value)?;
    Ok(writeln!(out)?)
}

/// Writes JSON with no spaces and only ASCII. Keys keep the order that `value` gives them.
pub fn json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, AsciiJson)).map_err(io::Error::from)?)
}

struct AsciiJson;

impl serde_json::ser::Formatter for AsciiJson {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => out.write_all(&[byte]),
            _ => write!(out, "\\u{unit:04x}"),
        })
    }
}
