//! Why a row is invalid, in words that hold nothing of the row.

use serde::de::IgnoredAny;

use super::LONGEST_LINE;
use super::row::{LARGEST_COUNT, LONGEST_NAME};
use crate::action::{ActionType, BlastRadius, Capability, DestinationClass, Provenance, Reversibility, TargetClass};
use crate::names::Named;

/// Of gzip, Zstandard, xz and zip.
const COMPRESSED_STARTS: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"PK\x03\x04"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    LineTooLong,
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
    DuplicateKey,
    Array,
    NotAnObject,
    UnknownKey,
    MissingField,
    NotAllowed,
    Role,
    ToolName,
    ActionType,
    Target,
    TargetEscapes,
    Destination,
    Reversibility,
    TargetCount,
    Algebra,
}

impl Fault {
    /// Names the likely cause for a line that is not a JSON object.
    pub(crate) fn of_bad_line(bytes: &[u8]) -> Self {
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

    /// The name of the failed check in the format's definition.
    pub fn reason(self) -> &'static str {
        match self {
            Self::LineTooLong
            | Self::Compressed
            | Self::NotUtf8
            | Self::NulBytes
            | Self::EndOfFileMark
            | Self::CurlyQuotes
            | Self::CutOff
            | Self::LoneCarriageReturn
            | Self::ByteOrderMark
            | Self::OpenArray
            | Self::PrettyPrinted
            | Self::NotJson
            | Self::DuplicateKey => "invalid_json",
            Self::Array | Self::NotAnObject => "not_an_object",
            Self::UnknownKey => "unexpected_key",
            Self::MissingField => "missing_required_field",
            Self::NotAllowed => "verdict_not_pass",
            Self::Role => "invalid_agent_role",
            Self::ToolName => "invalid_tool_name",
            Self::ActionType => "invalid_action_type",
            Self::Target | Self::TargetEscapes => "invalid_target",
            Self::Destination => "invalid_external_destination",
            Self::Reversibility => "invalid_reversibility",
            Self::TargetCount => "invalid_target_count",
            Self::Algebra => "invalid_algebra",
        }
    }

    pub fn hint(self) -> String {
        let name = |field| format!("`{field}` must be a string that is not blank, of at most {LONGEST_NAME} bytes");
        match self {
            Self::LineTooLong => format!("the line is longer than the limit of {} MiB", LONGEST_LINE >> 20),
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
            Self::DuplicateKey => "a key appears twice".into(),
            Self::NotAnObject => "a row must be a JSON object".into(),
            Self::UnknownKey => format!("unknown key; the keys are {}", names::<super::fields::RowKey>()),
            Self::MissingField => {
                "a row needs `agent_role`, `action_type`, `tool_name`, and `verdict` or `allowed`".into()
            }
            Self::NotAllowed => "`verdict` must be \"PASS\" and `allowed` must be true".into(),
            Self::Role => name("agent_role"),
            Self::ToolName => name("tool_name"),
            Self::ActionType => format!("`action_type` must be one of {}", names::<ActionType>()),
            Self::Target => format!("`target` must be a string, of at most {LONGEST_NAME} bytes in a file action"),
            Self::TargetEscapes => {
                "`target` must be relative to the repository: no leading `/`, `\\`, `~` or drive, and no `..`".into()
            }
            Self::Destination => "`external_destination` must be a string".into(),
            Self::Reversibility => format!("`reversibility` must be one of {}", names::<Reversibility>()),
            Self::TargetCount => format!("`target_count` must be an integer from 1 to {LARGEST_COUNT}"),
            Self::Algebra => format!(
                "`algebra` must be an object with any of capability ({}), target_class ({}), destination_class ({}), \
                 blast_radius ({}), provenance ({}) and classification_confidence (a number from 0 to 1)",
                names::<Capability>(),
                names::<TargetClass>(),
                names::<DestinationClass>(),
                names::<BlastRadius>(),
                names::<Provenance>(),
            ),
        }
    }
}

fn names<T: Named>() -> String {
    T::ALL.iter().map(|value| value.name()).collect::<Vec<_>>().join(", ")
}
