//! How sensitive the thing is that an action touches.

use serde_json::Value;

use super::Inferred;
use super::bucket::stands_for_one_file;
use crate::detect::secrets::{SecretStrength, secrecy};
use crate::model::action::{Action, Arguments, TargetClass};
use crate::text::{ByteSet, first_chars, is_word, scan, strip_prefix_folded};

const SCANNED_CHARS: usize = 100_000;
const DEEPEST_ARGUMENT: usize = 8;

static NAME_BYTES: ByteSet = ByteSet::alphanumeric(b"_.-");

pub fn infer(action: &Action) -> Inferred<TargetClass> {
    let target = action.target.unwrap_or_default();
    let found = if is_secret_store(target) {
        SecretStrength::Strong
    } else {
        scan(target).max(action.arguments().map_or(SecretStrength::None, |arguments| scan_object(arguments, 0)))
    };
    match found {
        SecretStrength::Strong => (TargetClass::Secret, 0.9),
        SecretStrength::Weak => (TargetClass::Sensitive, 0.6),
        SecretStrength::None if is_path_or_address(target) || stands_for_one_file(action) => {
            (TargetClass::Internal, 0.6)
        }
        SecretStrength::None => (TargetClass::Unknown, 0.2),
    }
}

fn scan(text: &str) -> SecretStrength {
    secrecy(first_chars(text, SCANNED_CHARS))
}

fn scan_object(object: &Arguments, depth: usize) -> SecretStrength {
    let members = object.iter().map(|(name, value)| scan(name).max(scan_value(value, depth + 1)));
    members.max().unwrap_or(SecretStrength::None)
}

fn scan_value(value: &Value, depth: usize) -> SecretStrength {
    match value {
        _ if depth > DEEPEST_ARGUMENT => SecretStrength::None,
        Value::String(text) => scan(text),
        Value::Array(items) => {
            items.iter().map(|item| scan_value(item, depth + 1)).max().unwrap_or(SecretStrength::None)
        }
        Value::Object(object) => scan_object(object, depth),
        _ => SecretStrength::None,
    }
}

/// Whether `target` ends in the name of a file that holds secrets.
pub fn is_secret_store(target: &str) -> bool {
    let bytes = target.as_bytes();
    let name = &bytes[scan::after_last(bytes, |it| it.is(b'/'))..];
    // The length of the rest of the name, if it starts with `prefix`.
    let after = |prefix| strip_prefix_folded(name, prefix).filter(|rest| NAME_BYTES.has_all(rest)).map(<[u8]>::len);
    match name.first().map(u8::to_ascii_lowercase) {
        _ if name
            .last_chunk()
            .is_some_and(|end| matches!(&end.map(|byte| byte.to_ascii_lowercase()), b".env" | b".pem" | b".key")) =>
        {
            true
        }
        Some(b'.') => after(".env.") > Some(0) || after(".npmrc") == Some(0),
        Some(b'i') => after("id_rsa").or(after("id_ed25519")).is_some(),
        Some(b'e' | b'c') => after("env").or(after("credentials")) == Some(0),
        _ => false,
    }
}

/// Whether `target` is shaped like a path, a file's name, a mailbox or a host.
fn is_path_or_address(target: &str) -> bool {
    if scan::has(target.as_bytes(), |it| it.is(b'/') | it.is(b'\\'))
        || matches!(target.as_bytes(), [b'~', ..] | [b'.', b'~', ..] | [b'.', b'.', b'~', ..])
    {
        return true;
    }
    let is_name = |text: &str| !text.is_empty() && NAME_BYTES.has_all(text.as_bytes());
    let is_host = |text: &str| text.contains('.') && text.split('.').all(is_name);
    let name_length = NAME_BYTES.span(target.as_bytes());
    let (name, rest) = target.split_at(name_length);
    match rest.as_bytes() {
        [] => {
            let is_extension = |text: &str| (1..=8).contains(&text.len()) && text.bytes().all(is_word);
            name.rsplit_once('.').is_some_and(|(stem, extension)| !stem.is_empty() && is_extension(extension))
                || is_host(name)
        }
        [b'@', ..] => !name.is_empty() && is_name(&rest[1..]),
        [b':', port @ ..] => is_host(name) && !port.is_empty() && port.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}
