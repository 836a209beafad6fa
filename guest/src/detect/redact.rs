//! Replaces the secrets in a tool's output with a marker.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value as Json;

use crate::detect::content::{self, Name};
use crate::text::{ByteSet, starts_with_any, strip_suffix_folded};

type Members = serde_json::Map<String, Json>;

/// Every secret is hidden, but only this many are remembered.
const MOST_SECRETS: usize = 256;
pub const REDACTED: &str = "[secret removed by Doberman]";

/// A script may have to escape the marker's closing bracket.
pub fn holds_marker(text: &str) -> bool {
    text.len() + 1 >= REDACTED.len()
        && memchr::memmem::find(text.as_bytes(), REDACTED.trim_end_matches(']').as_bytes()).is_some()
}
/// Most keys are shorter than any token, and need no scan.
const SHORTEST_SHAPE: usize = 16;
/// A secret is looked for again by this many of its first bytes.
const OPENING: usize = 8;

static BASE64_DIGITS: ByteSet = ByteSet::alphanumeric(b"+/=\r\n");

/// Hides the secrets in `value`, and adds them to `secrets`. Only strings change, so every shape stays.
pub fn redact(value: &mut Json, secrets: &mut BTreeSet<String>) {
    redact_named(value, None, secrets);
    // A value that has its name in one line may stand alone in another, as in an error about it.
    if let Some(copies) = Copies::of(secrets) {
        copies.hide_in(value);
    }
}

/// Finds the secrets that are known already, in one pass however many they are.
struct Copies<'a> {
    /// A bit for each hash of a secret's opening.
    openings: [u64; 1024],
    /// Sorted, so that those with one opening lie together.
    secrets: Vec<&'a [u8]>,
}

impl<'a> Copies<'a> {
    fn of(secrets: &'a BTreeSet<String>) -> Option<Self> {
        // A plain word would be hidden in every sentence that has it.
        let distinct = secrets.iter().filter(|secret| secret.len() >= OPENING && content::is_literal(secret));
        let secrets: Vec<&[u8]> = distinct.map(String::as_bytes).collect();
        let mut copies = (!secrets.is_empty()).then_some(Self { openings: [0; 1024], secrets })?;
        for (word, bit) in copies.secrets.iter().filter_map(|secret| secret.first_chunk().map(Self::slot)) {
            copies.openings[word] |= bit;
        }
        Some(copies)
    }

    fn slot(opening: &[u8; OPENING]) -> (usize, u64) {
        let hash = u64::from_le_bytes(*opening).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        (hash as usize >> 6, 1 << (hash & 63))
    }

    fn hide_in(&self, value: &mut Json) {
        match value {
            Json::String(text) => {
                let ranges = self.find(text.as_bytes());
                replace(text, ranges);
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Json::Object(members) => members.values_mut().for_each(|member| self.hide_in(member)),
            _ => {}
        }
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (start, opening) in text.array_windows::<OPENING>().enumerate() {
            let (word, bit) = Self::slot(opening);
            if self.openings[word] & bit != 0 && ranges.last().is_none_or(|last| last.end <= start) {
                let alike = &self.secrets[self.secrets.partition_point(|secret| secret[..OPENING] < opening[..])..];
                let found =
                    alike.iter().take_while(|it| it.starts_with(opening)).filter(|it| text[start..].starts_with(it));
                ranges.extend(found.last().map(|longest| start..start + longest.len()));
            }
        }
        ranges
    }
}

fn redact_named(value: &mut Json, name: Option<Name>, secrets: &mut BTreeSet<String>) {
    match value {
        Json::String(text) if is_media_address(text) => {}
        Json::String(text) => redact_text(text, name, secrets),
        Json::Array(items) => {
            let mut option = None;
            for item in items {
                // In a command's arguments, an option names the next one.
                let next = item.as_str().filter(|text| text.starts_with("--") && !text.contains('=')).and_then(name_of);
                redact_named(item, std::mem::replace(&mut option, next).or(name.filter(Name::is_explicit)), secrets);
            }
        }
        Json::Object(members) => redact_members(members, name, secrets),
        _ => {}
    }
}

fn redact_members(members: &mut Members, name: Option<Name>, secrets: &mut BTreeSet<String>) {
    let is_one_of =
        |key: &str, endings: &[&str]| endings.iter().any(|it| strip_suffix_folded(key.as_bytes(), it).is_some());
    // Records such as `{"name": "DB_PASSWORD", "value": "…"}` and `"password": {"value": "…"}`.
    let value_name = members.keys().any(|key| is_one_of(key, &["value"])).then(|| {
        let labels = members.iter().filter(|(key, _)| is_one_of(key, &["name", "key"]));
        labels.filter_map(|(_, label)| name_of(label.as_str()?)).chain(name).find(Name::is_explicit)
    });
    let is_media = is_media(members);
    let mut has_secret_key = false;
    for (key, member) in members.iter_mut() {
        has_secret_key |= key.len() >= SHORTEST_SHAPE && content::secrets(key).next().is_some();
        let is_payload = matches!(key.as_str(), "blob" | "base64") || (is_media && key == "data");
        if !(is_payload && member.as_str().is_some_and(is_binary)) {
            let as_value = value_name.flatten().filter(|_| is_one_of(key, &["value"]));
            let as_entry = || name?.of_entry(key.as_bytes());
            redact_named(member, as_value.or_else(|| name_of(key)).or_else(as_entry), secrets);
        }
    }
    if has_secret_key {
        for (mut key, member) in std::mem::take(members) {
            redact_text(&mut key, None, secrets);
            // Two hidden keys would be equal, and one member lost.
            if members.contains_key(&key) {
                key = format!("{key} {}", members.len());
            }
            members.insert(key, member);
        }
    }
}

fn name_of(text: &str) -> Option<Name> {
    Name::of(text.as_bytes())
}

/// Whether this is a block that carries an image, a sound or a document as base64.
fn is_media(members: &Members) -> bool {
    members.iter().any(|(key, member)| match key.as_str() {
        "type" => matches!(member.as_str(), Some("image" | "audio" | "base64")),
        "mimeType" | "mime_type" | "media_type" => true,
        _ => false,
    })
}

fn is_media_address(text: &str) -> bool {
    let is_media = starts_with_any(text, &["data:image/", "data:audio/", "data:application/pdf"]);
    is_media
        && text
            .split_once(";base64,")
            .is_some_and(|(kind, data)| !kind.contains(char::is_whitespace) && is_binary(data))
}

/// Whether `text` is base64 that a marker would corrupt. Text that only claims to be is scanned like any other.
fn is_binary(text: &str) -> bool {
    BASE64_DIGITS.has_all(text.as_bytes()) && (text.len().is_multiple_of(4) || text.contains('\n'))
}

fn redact_text(text: &mut String, name: Option<Name>, secrets: &mut BTreeSet<String>) {
    let named = name.into_iter().flat_map(|name| content::secret_named(name, text));
    let ranges: Vec<Range<usize>> = content::secrets(text).chain(named).collect();
    for range in &ranges {
        if secrets.len() < MOST_SECRETS {
            secrets.extend(text.get(range.clone()).map(str::to_owned));
        }
    }
    replace(text, ranges);
}

fn replace(text: &mut String, mut ranges: Vec<Range<usize>>) {
    if ranges.is_empty() {
        return;
    }
    ranges.sort_unstable_by_key(|range| range.start);
    let (mut kept, mut copied_until) = (String::with_capacity(text.len() + ranges.len() * REDACTED.len()), 0);
    for range in ranges {
        if let Some(before) = text.get(copied_until..range.start) {
            kept.extend([before, REDACTED]);
        }
        copied_until = copied_until.max(range.end);
    }
    *text = kept + text.get(copied_until..).unwrap_or_default();
}
