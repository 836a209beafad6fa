//! The lines of an export. Whatever is hashed or signed stays as the bytes that the line has.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line<'a> {
    Export(Header),
    Version(Version),
    #[serde(borrow)]
    Link(Link<'a>),
    Unsealed(Unsealed<'a>),
    End(End<'a>),
    Checkpoint(Signed<'a>),
}

#[derive(Deserialize)]
pub struct Header {
    pub format: u32,
}

#[derive(Deserialize)]
pub struct Version {
    pub id: String,
    pub first_seen: String,
    pub canonical: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link<'a> {
    pub chain: &'a str,
    pub seq: u64,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
    pub row_id: Option<i64>,
    #[serde(default)]
    pub digest: &'a str,
    pub note: Option<&'a RawValue>,
    pub hash: &'a str,
    /// The row as it is now, unless it is gone.
    pub row: Option<&'a RawValue>,
    /// A decision's outcome as it is now, unless it has none.
    pub outcome: Option<&'a RawValue>,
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
