//! The lines of an export. Whatever is hashed or signed stays as the bytes that the line has.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::link::{self, Link};
use super::time::Time;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line<'a> {
    Export(Header),
    Version(Version),
    #[serde(skip)]
    Link(Link<'a>),
    #[serde(borrow)]
    Unsealed(Unsealed<'a>),
    End(End<'a>),
    Checkpoint(Signed<'a>),
}

impl<'a> Line<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let text = simdutf8::basic::from_utf8(bytes).ok()?;
        if text.starts_with(link::START) { Link::parse(text).map(Self::Link) } else { serde_json::from_str(text).ok() }
    }
}

/// When the export that starts with these bytes was made.
pub fn exported_at(start: &[u8]) -> Option<i64> {
    let first = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).split(|&byte| byte == b'\n').next()?;
    let Line::Export(header) = Line::parse(first)? else { return None };
    Some(Time::parse(&header.at)?.0)
}

/// Release 0.1 wrote only the format and the time.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Header {
    pub format: u32,
    pub at: String,
    pub repository: Option<String>,
    pub machine: Option<String>,
    /// A keyed fingerprint of the repository's path, which stays when its labels change.
    pub checkout: Option<String>,
    /// The checkpoint signs an outline too.
    pub outline: bool,
}

#[derive(Deserialize)]
pub struct Version {
    pub id: String,
    pub first_seen: String,
    pub canonical: String,
}

/// A row that no link names.
#[derive(Deserialize)]
pub struct Unsealed<'a> {
    pub chain: &'a str,
    pub row_id: i64,
    pub row: &'a RawValue,
}

#[derive(Deserialize)]
pub struct End<'a> {
    pub chain: &'a str,
    /// The highest id that the table has ever given out.
    pub sequence: i64,
}

#[derive(Deserialize)]
pub struct Signed<'a> {
    pub signed: &'a RawValue,
    pub key: &'a str,
    pub signature: &'a str,
}
