//! What a layer's file may set, a setting to a file. To add one, implement [`Setting`] and list it in [`Settings`].

pub mod allow;
mod allowances;
mod damaged;
mod mode;
pub mod paths;
mod role;
pub mod rules;
mod unknown;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::yaml::{self, Fault, Node};
use super::{Class, Difference, Example, File, Step, Warning};
use crate::syntax::canonical_json;

const DIGEST_PREFIX: &str = "pl1:";

/// Gives the state in which the gate has approved a `rule_id`, less the layer's name.
pub type Approvals<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

/// A setting *demands* what it restricts, which holds at once and is pinned. It *grants* what it loosens, which
/// waits for the gate. Its fields serialise as keys of the layer, without any wording that changes no verdict.
pub trait Setting: Sized {
    /// Its keys in the file.
    const KEYS: &[&str];

    /// All that can be read. The faults go to `reader`.
    fn read(root: &Node, reader: &mut Reader) -> Self;

    /// The demands that `other` does not meet.
    fn beyond(&self, other: &Self) -> Self;

    /// Adds what `other` demands and grants. Where the two differ, the stricter stays.
    fn absorb(&mut self, other: &Self);

    /// Drops the grants that are not approved. The state of an approval is the `after` of its change.
    fn keep_approved(&mut self, _: Approvals) {}

    fn changes_to(&self, after: &Self) -> Vec<Difference>;
}

macro_rules! settings {
    ($($name:ident: $type:ty,)+) => {
        /// Those of one layer.
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        pub struct Settings {
            $(#[serde(flatten)] pub $name: $type,)+
        }

        impl Settings {
            pub fn keys() -> Vec<&'static str> {
                [&["version"], $(<$type>::KEYS),+].concat()
            }

            fn read(root: &Node, reader: &mut Reader) -> Self {
                Self { $($name: Setting::read(root, reader)),+ }
            }

            pub fn beyond(&self, other: &Self) -> Self {
                Self { $($name: self.$name.beyond(&other.$name)),+ }
            }

            pub fn absorb(&mut self, other: &Self) {
                $(self.$name.absorb(&other.$name);)+
            }

            pub fn keep_approved(&mut self, approvals: Approvals) {
                $(self.$name.keep_approved(approvals);)+
            }

            pub fn changes_to(&self, after: &Self) -> Vec<Difference> {
                [$(self.$name.changes_to(&after.$name)),+].concat()
            }
        }
    };
}

settings! {
    mode: mode::LayerMode,
    role: role::LayerRole,
    paths: paths::Globs,
    rules: rules::Rules,
    allow: allow::Allow,
    allowances: allowances::Allowances,
    damaged: damaged::Damaged,
    // It takes the keys that the others leave, so it comes last.
    unknown: unknown::Unknown,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn demands(&self) -> Self {
        self.beyond(&Self::default())
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.absorb(other);
        self
    }

    /// The demands that both meet.
    pub fn shared_with(&self, other: &Self) -> Self {
        self.beyond(&self.beyond(other)).with(&other.beyond(&other.beyond(self)))
    }

    /// As it is hashed.
    pub fn without_wording(&self) -> Self {
        Self { rules: self.rules.without_wording(), ..self.clone() }
    }

    pub fn digest(&self) -> String {
        format!("{DIGEST_PREFIX}{}", hex::encode(Sha256::digest(canonical_json::of(&self.without_wording()))))
    }
}

/// What reading one file has turned up beside its settings.
#[derive(Default)]
pub struct Reader {
    /// The file, as messages name it.
    pub name: String,
    /// With any, the file is damaged.
    pub faults: Vec<Fault>,
    /// The first key of the file that no setting has.
    pub other_key: Option<Fault>,
    pub warnings: Vec<Warning>,
    pub examples: Vec<Example>,
    /// The rule that each allowance names, with its line.
    pub allowed_rules: Vec<(String, usize)>,
    /// It is there, and is more than blank lines and comments.
    pub has_keys: bool,
}

impl Reader {
    pub fn read(name: &str, file: &File) -> (Settings, Self) {
        let mut reader = Self { name: name.to_owned(), ..Self::default() };
        let root = yaml::parse(file).and_then(|root| match root.as_ref().and_then(|root| root.get("version")) {
            Some(version) if version.plain() != Some("1") => Err(version.expected("version", "1")),
            _ => Ok(root),
        });
        let Some(root) = reader.keep(root).flatten() else {
            return (Settings::default(), reader);
        };
        reader.has_keys = root.has_keys();
        reader.other_key = root.only_keys(&Settings::keys()).err();
        (Settings::read(&root, &mut reader), reader)
    }

    fn keep<T>(&mut self, read: Result<T, Fault>) -> Option<T> {
        read.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// The entries of the list under `key`.
    fn list<'n, 'a>(&mut self, root: &'n Node<'a>, key: &str) -> &'n [Node<'a>] {
        root.set(key).and_then(|node| self.keep(node.list(key))).unwrap_or_default()
    }
}

/// Nothing if the value stays.
fn change(field: impl Into<String>, before: &str, after: &str, class: Class) -> Option<Difference> {
    Step::between(field, before, after).map(|step| step.classed(class))
}
