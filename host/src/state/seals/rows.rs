//! A stored row as the JSON that is sealed: keys in order, and no null, so that a column
//! which a later release adds changes no seal.

use std::io::Write;

use rusqlite::types::ValueRef;
use rusqlite::{Row, Statement};

use super::Chain;

/// The columns of a decision that change, and are sealed as its outcome.
pub const OUTCOME: [&str; 4] = ["auth_path", "auth_result", "elevation_id", "human_confirmed"];

/// Some columns of a query, each with its position and its name as a JSON key.
pub struct Columns(Vec<(usize, String)>);

impl Columns {
    /// The fixed columns and the outcome of a chain's table, which `query` selects from position `first` on.
    pub fn of(chain: Chain, query: &Statement, first: usize) -> (Self, Self) {
        let mut names: Vec<(usize, &str)> = query.column_names().enumerate().skip(first).collect();
        names.sort_by_key(|&(_, name)| name);
        let pick = |is_outcome: bool| {
            let picked =
                names.iter().filter(|(_, name)| is_outcome == (chain == Chain::Decisions && OUTCOME.contains(name)));
            Self(picked.map(|&(position, name)| (position, format!("{}:", serde_json::Value::from(name)))).collect())
        };
        (pick(false), pick(true))
    }

    /// Nothing if every column is null.
    pub fn json(&self, row: &Row) -> Option<String> {
        let mut out = Vec::with_capacity(512);
        self.write(row, "", &mut out);
        String::from_utf8(out).ok().filter(|json| !json.is_empty())
    }

    /// Appends `lead` and the JSON, or neither if every column is null.
    pub fn write(&self, row: &Row, lead: &str, out: &mut Vec<u8>) {
        let start = out.len();
        for (position, key) in &self.0 {
            let value = row.get_ref_unwrap(*position);
            if !matches!(value, ValueRef::Null) {
                if out.len() == start {
                    out.extend_from_slice(lead.as_bytes());
                    out.push(b'{');
                } else {
                    out.push(b',');
                }
                out.extend_from_slice(key.as_bytes());
                write_value(out, value);
            }
        }
        out.extend((out.len() > start).then_some(b'}'));
    }
}

/// No release stores a float or a blob here. They are kept apart from text, so that swapping one in shows.
#[inline(always)]
pub fn write_value(out: &mut Vec<u8>, value: ValueRef) {
    let written = match (value, value.as_str()) {
        (_, Ok(text)) => return json_escape_simd::escape_into(text, out),
        (ValueRef::Null, _) => write!(out, "null"),
        (ValueRef::Integer(number), _) => serde_json::to_writer(out, &number).map_err(Into::into),
        (ValueRef::Real(number), _) => write!(out, r#"{{"real":"{number:e}"}}"#),
        (ValueRef::Text(bytes), _) => write!(out, r#"{{"text":"{}"}}"#, hex::encode(bytes)),
        (ValueRef::Blob(bytes), _) => write!(out, r#"{{"blob":"{}"}}"#, hex::encode(bytes)),
    };
    written.expect("a vector takes every write");
}

/// A column as text, whatever someone has stored in it.
pub fn text(row: &Row, position: usize) -> Option<String> {
    match row.get_ref_unwrap(position) {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
    }
}

pub fn bytes<'a>(row: &'a Row, position: usize) -> &'a [u8] {
    row.get_ref_unwrap(position).as_blob().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// Released seals cover that spelling.
        #[test]
        fn text_is_escaped_as_serde_json_does_it(text in r#"([a-z ]{0,40}[\x00-\x7f"\\é\u2028\u{1f600}]){0,12}"#) {
            let mut out = b"lead".to_vec();
            write_value(&mut out, ValueRef::Text(text.as_bytes()));
            prop_assert_eq!(String::from_utf8(out).unwrap(), format!("lead{}", serde_json::Value::from(text)));
        }
    }
}
