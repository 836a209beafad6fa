//! How results and messages are written.

use std::io::{self, Write};

use anyhow::Result;
pub use doberman::text::Plain;
use serde::Serialize;
use serde_json::Value;

/// Writes a line such as `note: …` to stderr.
pub fn tell(kind: &str, message: &str) {
    // With stderr gone, there is nobody left to tell.
    io::stderr().write_all(format!("{kind}: {}\n", Plain(message)).as_bytes()).ok();
}

pub fn heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "{title}\n{}", "=".repeat(32))
}

/// Writes one line of JSON, with sorted keys, no spaces and only ASCII.
pub fn json_line(out: &mut impl Write, mut value: Value) -> Result<()> {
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
