//! What a `package.json` says of scripts and workspaces.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::text_file::LineCounter;
use crate::text::until_unescaped;

/// Where each member's value lies in the text.
type Members = BTreeMap<String, Range<usize>>;

pub struct Manifest<'t> {
    text: Cow<'t, str>,
    members: Members,
    scripts: Members,
}

fn members_at(text: &str, object: &Range<usize>) -> Option<Members> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(&text[object.clone()]).ok()?;
    let placed = |(name, raw): (String, &RawValue)| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        (name, start..start + raw.get().len())
    };
    Some(members.into_iter().map(placed).collect())
}

/// Without the comments and trailing commas that Bun takes. Each line keeps its number.
fn as_strict_json(mut rest: &str) -> String {
    let mut strict = String::with_capacity(rest.len());
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '"' => strict.extend(["\"", until_unescaped(&mut rest, '"'), "\""]),
            '/' if rest.starts_with('/') => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '/' if rest.starts_with('*') => {
                let comment;
                (comment, rest) = rest[1..].split_once("*/").unwrap_or_default();
                strict.extend(comment.matches('\n'));
            }
            '}' | ']' => {
                if let Some(place) = strict.trim_end().strip_suffix(',').map(str::len) {
                    strict.remove(place);
                }
                strict.push(first);
            }
            _ => strict.push(first),
        }
    }
    strict
}

impl<'t> Manifest<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let read = |text: Cow<'t, str>| {
            let members = members_at(&text, &(0..text.len()))?;
            let scripts = members.get("scripts").and_then(|scripts| members_at(&text, scripts));
            Some(Self { text, members, scripts: scripts.unwrap_or_default() })
        };
        read(text.into()).or_else(|| read(as_strict_json(text).into()))
    }

    fn member<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(&self.text[self.members.get(name)?.clone()]).ok()
    }

    pub fn name(&self) -> Option<String> {
        self.member("name")
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.scripts.keys().map(String::as_str)
    }

    /// Its line, and its command.
    pub fn script(&self, name: &str) -> Option<(u32, String)> {
        self.placed(self.scripts.get(name)?)
    }

    /// The line and the text of a tool's setting.
    pub fn setting(&self, tool: &str, name: &str) -> Option<(u32, String)> {
        self.placed(members_at(&self.text, self.members.get(tool)?)?.get(name)?)
    }

    fn placed(&self, value: &Range<usize>) -> Option<(u32, String)> {
        let line = LineCounter::new(&self.text, 1).line_at(value.start);
        Some((line, serde_json::from_str(&self.text[value.clone()]).ok()?))
    }

    /// The globs of the folders that hold its workspaces.
    pub fn workspaces(&self) -> Option<Vec<String>> {
        let listed: Json = self.member("workspaces")?;
        Vec::deserialize(listed.get("packages").unwrap_or(&listed)).ok()
    }
}
