//! What an allowance is for, as people read and type it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::Named;
use super::stamp::Stamp;
use super::wit::settings::{Access, Allowance, Layer};

pub const OUT_OF_SCOPE_RULE: &str = "role-out-of-scope";

/// A rule, and exactly one of `path`, `run`, `host` and `call`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    pub rule: String,
    /// A glob from the root, or one that starts with `~/` or `/`.
    pub path: Option<String>,
    /// With `path`: read, write or delete.
    pub access: Option<String>,
    /// The first words of a command. A last `$` says that no word follows.
    pub run: Option<String>,
    pub host: Option<String>,
    /// The fingerprint of one exact call.
    pub call: Option<String>,
}

impl Terms {
    pub fn of(allowance: &Allowance) -> Self {
        let Allowance { rule, path, access, run, host, call, .. } = allowance.clone();
        Self { rule, path, access: access.map(|access| access.name().to_owned()), run, host, call }
    }

    /// For a role to reach a class of files, such as `lib/*.rs`, outside its scope. None unless `action_type` is on files.
    pub fn of_class(action_type: &str, class: &str) -> Option<Self> {
        Some(Self {
            rule: OUT_OF_SCOPE_RULE.to_owned(),
            // Only a class's star is a wildcard.
            path: Some(class.replace('[', "[[]").replace('?', "[?]")),
            access: Some(Access::parse(action_type.strip_prefix("file_")?)?.name().to_owned()),
            ..Self::default()
        })
    }

    /// The guest gives it its id.
    pub fn until(self, end: Option<Stamp>) -> Allowance {
        let Self { rule, path, access, run, host, call } = self;
        let (access, until) = (access.as_deref().and_then(Access::parse), end.map(|end| end.timestamp().to_string()));
        Allowance { id: String::new(), layer: Layer::Repository, rule, path, access, run, host, call, until }
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} lets pass ", self.rule)?;
        match self {
            Self { path: Some(path), access, .. } => {
                write!(formatter, "any {} of {path}", access.as_deref().unwrap_or("use"))
            }
            Self { run: Some(run), .. } => match run.strip_suffix(" $") {
                Some(whole) => write!(formatter, "the command `{whole}`"),
                None => write!(formatter, "commands that start with `{run}`"),
            },
            Self { host: Some(host), .. } => write!(formatter, "what goes to {host}"),
            Self { call, .. } => write!(formatter, "one exact call ({:.13})", call.as_deref().unwrap_or_default()),
        }
    }
}
