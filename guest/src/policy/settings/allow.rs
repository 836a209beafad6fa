//! `allow`: what a rule need not stop. Every entry is a grant.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Approvals, Reader, Setting, change};
use crate::policy::class::ABSENT;
use crate::policy::yaml::{Fault, Node};
use crate::policy::{Allowance, Class, Difference, Layer};
use crate::syntax::{canonical_json, instant};
use crate::types::imported::settings::Access;
use crate::types::names::Named;

/// Starts the `rule_id` of an allowance, whose state is its JSON.
pub const RULE: &str = "allow:";
const KEYS: &[&str] = &["rule", "path", "access", "run", "host", "until", "why"];

/// Fields stand in the order of their names, so that it serialises canonically.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    access: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
}

impl Entry {
    /// In one spelling, however it was written.
    pub fn of(allowance: &Allowance) -> Result<Self, &'static str> {
        let text = |text: &Option<String>| Some(text.as_ref()?.trim().to_owned()).filter(|text| !text.is_empty());
        let until = allowance.until.as_deref().map(|time| {
            let time =
                instant::parse(time.trim()).ok_or("until must be a time such as 2027-03-01 or 2027-03-01T17:00Z");
            time.map(|microseconds| instant::format(microseconds.div_euclid(1_000_000)))
        });
        let entry = Self {
            access: allowance.access.map(|access| access.name().to_owned()),
            call: text(&allowance.call),
            host: text(&allowance.host).map(|host| host.to_lowercase()),
            path: text(&allowance.path),
            rule: allowance.rule.trim().to_owned(),
            run: text(&allowance.run),
            until: until.transpose()?,
        };
        match &entry {
            Self { rule, .. } if rule.is_empty() => Err("an allowance needs the id of a `rule`"),
            Self { call, host, path, run, .. } if [call, host, path, run].into_iter().flatten().count() != 1 => {
                Err("an allowance needs exactly one of path, run, host")
            }
            Self { access: Some(_), path: None, .. } => Err("`access` needs a `path`"),
            _ => Ok(entry),
        }
    }

    fn read(node: &Node) -> Result<Self, Fault> {
        node.mapping("an allowance")?.only_keys(KEYS)?.field("why", Node::text)?;
        let text = |key| Ok::<_, Fault>(node.field(key, Node::text)?.map(str::to_owned));
        let access = |node: &Node, key: &str| {
            let access = node.text(key).ok().and_then(|name| Access::parse(&name.to_lowercase()));
            access.ok_or_else(|| node.expected(key, "read, write or delete"))
        };
        let allowance = Allowance {
            id: String::new(),
            layer: Layer::Repository,
            rule: text("rule")?.unwrap_or_default(),
            path: text("path")?,
            access: node.field("access", access)?,
            run: text("run")?,
            host: text("host")?,
            call: None,
            until: text("until")?,
        };
        Self::of(&allowance).map_err(|cause| node.fault(cause))
    }

    pub fn parse(state: &str) -> Option<Self> {
        serde_json::from_str(state).ok()
    }

    pub fn state(&self) -> String {
        canonical_json::of_sorted(self)
    }

    fn scope(&self) -> Self {
        Self { until: None, ..self.clone() }
    }

    pub fn id(&self) -> String {
        hex::encode(&Sha256::digest(self.scope().state())[..4])
    }

    pub fn rule_id(&self) -> String {
        [RULE, &self.id()].concat()
    }

    /// In Unix seconds. A time that cannot be read has passed.
    pub fn end(&self) -> f64 {
        self.until.as_deref().map_or(f64::INFINITY, |time| instant::parse(time).unwrap_or(0) as f64 / 1e6)
    }

    /// Whether it allows all that `other` does, for as long.
    pub fn covers(&self, other: &Self) -> bool {
        self.scope() == other.scope() && self.end() >= other.end()
    }

    pub fn in_layer(&self, layer: Layer) -> Allowance {
        let Self { access, call, host, path, rule, run, until } = self.clone();
        let access = access.as_deref().and_then(Access::parse);
        Allowance { id: self.id(), layer, rule, path, access, run, host, call, until }
    }
}

/// Nothing if the allowance stays as it is.
pub fn change_of(before: Option<&Entry>, after: Option<&Entry>) -> Option<Difference> {
    let is_narrower = after.is_none_or(|after| before.is_some_and(|before| before.covers(after)));
    let [from, to] = [before, after].map(|entry| entry.map_or(ABSENT.to_owned(), Entry::state));
    change(before.or(after)?.rule_id(), &from, &to, if is_narrower { Class::Strengthen } else { Class::Weaken })
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Allow {
    #[serde(default, rename = "allow", skip_serializing_if = "BTreeSet::is_empty")]
    pub entries: BTreeSet<Entry>,
}

impl Allow {
    /// Of those with one scope, the one that lasts longest.
    fn by_scope(&self) -> BTreeMap<Entry, &Entry> {
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort_by(|one, other| one.end().total_cmp(&other.end()));
        entries.into_iter().map(|entry| (entry.scope(), entry)).collect()
    }
}

impl Setting for Allow {
    const KEYS: &[&str] = &["allow"];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        let mut written = Self::default();
        for node in reader.list(root, "allow") {
            if let Some(entry) = reader.keep(Entry::read(node)) {
                reader.allowed_rules.push((entry.rule.clone(), node.line()));
                written.entries.insert(entry);
            }
        }
        Self { entries: written.by_scope().into_values().cloned().collect() }
    }

    fn beyond(&self, _: &Self) -> Self {
        Self::default()
    }

    fn absorb(&mut self, other: &Self) {
        self.entries.extend(other.entries.iter().cloned());
    }

    /// One that was made to last longer keeps the end that was approved.
    fn keep_approved(&mut self, approvals: Approvals) {
        let approved_part = |entry: &Entry| match Entry::parse(approvals(&entry.rule_id())?)? {
            approved if approved.covers(entry) => Some(entry.clone()),
            approved => entry.covers(&approved).then_some(approved),
        };
        self.entries = self.entries.iter().filter_map(approved_part).collect();
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let (before, after) = (self.by_scope(), after.by_scope());
        let scopes = BTreeSet::from_iter(before.keys().chain(after.keys()));
        scopes
            .into_iter()
            .filter_map(|scope| change_of(before.get(scope).copied(), after.get(scope).copied()))
            .collect()
    }
}
