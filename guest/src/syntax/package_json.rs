//! What a `package.json` says of scripts and workspaces.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::text_file::LineCounter;

pub struct Manifest<'t> {
    text: &'t str,
    members: BTreeMap<String, &'t RawValue>,
    scripts: BTreeMap<String, &'t RawValue>,
}

impl<'t> Manifest<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
        let scripts = members.get("scripts").and_then(|scripts| serde_json::from_str(scripts.get()).ok());
        Some(Self { text, members, scripts: scripts.unwrap_or_default() })
    }

    fn member<T: Deserialize<'t>>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.members.get(name)?.get()).ok()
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
        self.placed(self.member::<BTreeMap<String, &RawValue>>(tool)?.get(name)?)
    }

    fn placed(&self, raw: &RawValue) -> Option<(u32, String)> {
        let place = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        Some((LineCounter::new(self.text, 1).line_at(place), serde_json::from_str(raw.get()).ok()?))
    }

    /// The globs of the folders that hold its workspaces.
    pub fn workspaces(&self) -> Option<Vec<String>> {
        let listed: Json = self.member("workspaces")?;
        Vec::deserialize(listed.get("packages").unwrap_or(&listed)).ok()
    }
}
