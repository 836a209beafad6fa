//! What has become of a line that should be one JSON object.

use serde::de::IgnoredAny;

/// Of gzip, Zstandard, xz and zip.
const COMPRESSED_STARTS: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"PK\x03\x04"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Compressed,
    NotUtf8,
    NulBytes,
    EndOfFileMark,
    LoneCarriageReturn,
    ByteOrderMark,
    /// The line opens an array that goes on below.
    OpenArray,
    PrettyPrinted,
    CurlyQuotes,
    CutOff,
    NotJson,
    Array,
    NotAnObject,
}

impl Damage {
    /// Names the likely cause for a line that is not a JSON object.
    pub fn of(bytes: &[u8]) -> Self {
        let line = match str::from_utf8(bytes) {
            Ok(line) => line.trim(),
            Err(_) if COMPRESSED_STARTS.iter().any(|start| bytes.starts_with(start)) => return Self::Compressed,
            Err(error) if error.error_len().is_none() && bytes.starts_with(b"{") => return Self::CutOff,
            Err(_) => return Self::NotUtf8,
        };
        let is_part_of_object = matches!(line, "{" | "}" | "},") || (line.starts_with('"') && line.contains("\":"));
        match serde_json::from_str::<IgnoredAny>(line) {
            Ok(_) if line.starts_with('[') => Self::Array,
            Ok(_) if !line.starts_with('{') => Self::NotAnObject,
            _ if line.contains('\0') => Self::NulBytes,
            _ if line.ends_with('\u{1a}') => Self::EndOfFileMark,
            _ if line.contains('\r') => Self::LoneCarriageReturn,
            _ if line.starts_with('\u{feff}') => Self::ByteOrderMark,
            _ if line.starts_with('[') || line == "]" => Self::OpenArray,
            _ if is_part_of_object => Self::PrettyPrinted,
            _ if line.contains("”:") => Self::CurlyQuotes,
            Err(error) if error.is_eof() && line.starts_with('{') => Self::CutOff,
            _ => Self::NotJson,
        }
    }

    pub fn hint(self) -> String {
        match self {
            Self::Compressed => "the file is compressed; unpack it first".into(),
            Self::EndOfFileMark => "the line ends in Ctrl-Z, as `copy` leaves on Windows; remove it".into(),
            Self::CurlyQuotes => "the quotes are curly; JSON needs straight ones".into(),
            Self::CutOff => "the line ends before its object does, so it was cut off or wrapped".into(),
            Self::NotUtf8 => "the line is not UTF-8; save the file as UTF-8, or as UTF-16 with a BOM".into(),
            Self::NulBytes => "the line holds NUL bytes; save the file as UTF-8, or as UTF-16 with a BOM".into(),
            Self::LoneCarriageReturn => "lines must end in LF or CRLF, not in a lone CR".into(),
            Self::ByteOrderMark => "a BOM may only open the file; remove it from files that you join".into(),
            Self::OpenArray | Self::Array => {
                "this is a JSON array, not one object per line; convert it with `jq -c '.[]'`".into()
            }
            Self::PrettyPrinted => {
                "this is pretty-printed JSON, not one object per line; convert it with `jq -c .`".into()
            }
            Self::NotJson => {
                "not valid JSON; a line is one whole object, with double quotes and no comment or trailing comma".into()
            }
            Self::NotAnObject => "a row must be a JSON object".into(),
        }
    }
}
