//! JSON as agents write it.

use std::io;

use bstr::ByteSlice;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::errors::ParseError;
use serde_json::Value;

pub type Object = serde_json::Map<String, Value>;

/// Also takes a BOM, and the half surrogates that JavaScript leaves where it cuts a string.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).to_str_lossy();
    serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_half_surrogates(&text)))
}

/// A settings file's text, as its byte-order mark says to read it.
pub fn decoded(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(bytes))
}

/// JSON with comments, as a tree that keeps them.
pub fn commented(text: &str, allow_trailing_commas: bool) -> Result<CstRootNode, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options)
}

/// Each becomes U+FFFF, which is no character either, so the rules still see that one was there.
pub(crate) fn without_half_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut whole = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(escape) = rest.find('\\') {
        whole.push_str(&rest[..escape]);
        rest = &rest[escape..];
        let (kept, skipped) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            (Some(0xd800..0xe000), _) => ("\\uffff", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        whole.push_str(kept);
        rest = &rest[skipped..];
    }
    whole + rest
}

/// Removes the first of `keys` that holds text which is not empty.
pub fn take_text(object: &mut Object, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|&key| match object.remove(key)? {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    })
}

/// A value that a host sends as JSON inside a string.
pub fn unwrapped(value: Value) -> Value {
    value.as_str().and_then(|text| parse(text.as_bytes()).ok()).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_surrogates_are_replaced() {
        let parsed = parse(br#"["\ud83d", "\ude00\ud83d\ude00", "\\ud83d \"\n"]"#).unwrap();
        assert_eq!(parsed, serde_json::json!(["\u{ffff}", "\u{ffff}\u{1f600}", "\\ud83d \"\n"]));
    }
}
