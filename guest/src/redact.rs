//! Replaces the secrets in a tool's output with a marker.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value as Json;

use crate::content;

/// Every secret is hidden, but only this many are remembered.
const MOST_SECRETS: usize = 256;
pub const REDACTED: &str = "[secret removed by Doberman]";

pub fn redact(value: &mut Json, secrets: &mut BTreeSet<String>) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| redact(item, secrets)),
        Json::Object(members) => {
            for (name, member) in members.iter_mut() {
                match member {
                    Json::String(text) if content::is_secret_member(name, text) => {
                        let whole = 0..text.len();
                        hide(text, vec![whole], secrets);
                    }
                    _ => redact(member, secrets),
                }
            }
            if members.keys().any(|name| content::secrets(name).next().is_some()) {
                let hidden = |(mut name, member)| {
                    redact_text(&mut name, secrets);
                    (name, member)
                };
                *members = std::mem::take(members).into_iter().map(hidden).collect();
            }
        }
        Json::String(text) => redact_text(text, secrets),
        _ => {}
    }
}

fn redact_text(text: &mut String, secrets: &mut BTreeSet<String>) {
    let ranges = content::secrets(text).chain(content::member_secrets(text)).collect();
    hide(text, ranges, secrets);
}

fn hide(text: &mut String, mut ranges: Vec<Range<usize>>, secrets: &mut BTreeSet<String>) {
    if ranges.is_empty() {
        return;
    }
    ranges.sort_unstable_by_key(|range| range.start);
    let (mut kept, mut copied_until) = (String::new(), 0);
    for range in ranges {
        // A private key is remembered line by line, as it may leave that way.
        let lines = text.get(range.clone()).unwrap_or_default().lines();
        secrets.extend(lines.take(MOST_SECRETS.saturating_sub(secrets.len())).map(str::to_owned));
        if let Some(before) = text.get(copied_until..range.start) {
            kept.extend([before, REDACTED]);
        }
        copied_until = copied_until.max(range.end);
    }
    *text = kept + text.get(copied_until..).unwrap_or_default();
}
