//! A declared rule, as the policy hands it to the rules.

use serde::{Deserialize, Serialize};

use crate::types::names::named;

/// What a condition of a declared rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Run,
    Tool,
    Host,
    Path,
    /// It narrows `Path`.
    Access,
    // The rest are an operation's.
    Program,
    Command,
    Verb,
    Resource,
    Target,
    Context,
}

named!(Field {
    Run = "run",
    Tool = "tool",
    Host = "host",
    Path = "path",
    Access = "access",
    Program = "program",
    Command = "command",
    Verb = "verb",
    Resource = "resource",
    Target = "target",
    Context = "context",
});

/// It borrows from the policy's bytes, since every hook decodes all of them.
#[derive(Serialize, Deserialize)]
pub struct Declared<'a> {
    pub id: &'a str,
    pub blocks: bool,
    /// In the order of their fields. Each field must fit, by any one of its patterns.
    #[serde(borrow)]
    pub conditions: Vec<(Field, &'a str)>,
    /// Text that is decoded only for a finding.
    pub why: &'a [u8],
    pub instead: &'a [u8],
}

impl<'a> Declared<'a> {
    pub fn encode(rules: impl IntoIterator<Item = Self>) -> Vec<u8> {
        rules.into_iter().flat_map(|rule| postcard::to_allocvec(&rule).expect("every length is known")).collect()
    }

    /// An item is None where the bytes are not a rule's, and none follows it.
    pub fn decode(mut bytes: &'a [u8]) -> impl Iterator<Item = Option<Self>> {
        std::iter::from_fn(move || {
            (!bytes.is_empty()).then(|| {
                let (rule, rest) = postcard::take_from_bytes(std::mem::take(&mut bytes)).ok()?;
                bytes = rest;
                Some(rule)
            })
        })
    }

    pub fn patterns(&self, field: Field) -> impl Iterator<Item = &'a str> + Clone {
        self.conditions.iter().filter(move |(own, _)| *own == field).map(|(_, pattern)| *pattern)
    }
}
