//! From an action to what a baseline may know of it.

mod blast;
mod bucket;
mod capability;
mod destination;
mod reversibility;
mod target;

use std::cell::OnceCell;

pub use bucket::{bucket, escapes};
pub use target::is_secret_store;

use crate::detect::secrets::{SecretStrength, secrecy};
use crate::detect::storable::storable;
use crate::learn::shapes::Shape;
use crate::model::action::{
    Action, ActionType, Algebra, Capability, DestinationClass, Observation, Origin, Provenance, Reversibility, Source,
    TargetClass,
};
use crate::model::address::Address;
use crate::model::fingerprint::{Key, NoKey, fingerprint};
use crate::text::memo::Memo;

/// A class, and how sure the inference is of it.
type Inferred<T> = (T, f64);

/// A longer first word is data rather than a program's name.
const LONGEST_PROGRAM: usize = 4096;

/// An [`Observation`] that borrows its text.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    pub role: &'a str,
    pub algebra: Algebra,
    pub reversibility: Reversibility,
    pub tool_key: &'a str,
    pub target_key: Option<&'a str>,
    pub destination_key: Option<&'a str>,
    pub volume: u64,
    /// A classifier finds none: they come from a call's effects, or from a `Shaper`.
    pub shapes: &'a [Shape],
    /// The destination as a classifier parsed it. No observation keeps it.
    pub address: Option<&'a Address>,
}

/// Classifies actions. It reuses its buffers and remembers what recurs, which
/// changes no result.
pub struct Classifier<'k> {
    key: &'k dyn Key,
    roles: Memo<String>,
    tools: Memo<Tool>,
    keywords: Memo<Option<Capability>>,
    addresses: Memo<Option<Address>>,
    destination_keys: Memo<String>,
    target_key: String,
}

struct Tool {
    key: String,
    /// That of its name alone, which only trace rows need.
    keyword: OnceCell<Option<Capability>>,
}

impl<'k> Classifier<'k> {
    pub fn new(key: &'k dyn Key) -> Self {
        Self {
            key,
            roles: Memo::default(),
            tools: Memo::default(),
            keywords: Memo::default(),
            addresses: Memo::default(),
            destination_keys: Memo::default(),
            target_key: String::new(),
        }
    }

    pub fn key(&self) -> &'k dyn Key {
        self.key
    }

    pub fn classify(&mut self, action: &Action) -> Result<Features<'_>, NoKey> {
        let key = self.key;
        let role = self.roles.try_get(action.role, || storable(key, action.role))?;
        let tool = self.tools.try_get(action.tool_name, || {
            Ok(Tool { key: format!("tool:{}", storable(key, action.tool_name)?), keyword: OnceCell::new() })
        })?;

        let destination = destination::text(action);
        let address = destination.and_then(|text| {
            let text = destination::deciding_part(text);
            self.addresses.get(text, || Address::parse(text)).as_ref()
        });
        let destination_key = match action.destination.filter(|_| keeps_destination(action.action_type)) {
            Some(text) => {
                let identity = address.map_or(text, Address::identity);
                let make = || Ok(format!("destination:{}", fingerprint(key, identity)?));
                Some(self.destination_keys.try_get(identity, make)?.as_str())
            }
            None => None,
        };

        let (algebra, maybe_secret) = match action.origin {
            Origin::Trace { algebra: Some(given), .. } => (given, true),
            _ => {
                let keyword = match action.arguments() {
                    None => {
                        *tool.keyword.get_or_init(|| capability::keyword(&capability::names(action.tool_name, None)))
                    }
                    arguments => {
                        let names = capability::names(action.tool_name, arguments);
                        *self.keywords.get(&names, || capability::keyword(&names))
                    }
                };
                let algebra = infer(action, keyword, destination::class(action, destination.is_some(), address));
                (algebra, algebra.target_class == TargetClass::Secret)
            }
        };
        let has_target_key = write_target_key(&mut self.target_key, action, maybe_secret, key)?;
        Ok(Features {
            role,
            algebra,
            reversibility: match action.origin {
                Origin::Trace { reversibility, .. } => reversibility,
                Origin::Live { .. } => reversibility::infer(action, algebra.capability),
            },
            tool_key: &tool.key,
            target_key: has_target_key.then_some(&self.target_key),
            destination_key,
            volume: action.target_count.unwrap_or(1),
            shapes: &[],
            address,
        })
    }
}

fn infer(action: &Action, keyword: Option<Capability>, destination: Inferred<DestinationClass>) -> Algebra {
    let capability = capability::infer(action.action_type, keyword);
    let target = target::infer(action);
    let provenance = provenance(action);
    let blast = blast::infer(action);
    Algebra {
        capability: capability.0,
        target_class: target.0,
        destination_class: destination.0,
        blast_radius: blast.0,
        provenance: provenance.0,
        confidence: (capability.1 + target.1 + destination.1 + provenance.1 + blast.1) / 5.0,
    }
}

fn provenance(action: &Action) -> Inferred<Provenance> {
    match action.origin {
        Origin::Trace { .. } | Origin::Live { source: Source::Unknown, .. } => (Provenance::UntrustedData, 0.3),
        Origin::Live { source: Source::User, .. } => (Provenance::TrustedInstruction, 0.8),
        Origin::Live { source: Source::ToolOutput, .. } => (Provenance::Mixed, 0.7),
        Origin::Live { .. } => (Provenance::UntrustedData, 0.7),
    }
}

/// Commands reach too many hosts for each to earn a key.
fn keeps_destination(action_type: ActionType) -> bool {
    !matches!(action_type, ActionType::ShellExec | ActionType::PackageInstall | ActionType::GitOp)
}

/// Writes the action's `path_class:` or `command:` key, and says whether it has one.
fn write_target_key(out: &mut String, action: &Action, maybe_secret: bool, key: &dyn Key) -> Result<bool, NoKey> {
    let Some(target) = action.target else {
        return Ok(false);
    };
    out.clear();
    let (start, private) = if action.action_type.is_file() {
        out.push_str("path_class:");
        let start = out.len();
        bucket::write(out, target);
        let outside = action.arguments().is_some() && escapes(target);
        (start, outside || (maybe_secret && secrecy(&out[start..]) == SecretStrength::Strong))
    } else if action.action_type == ActionType::ShellExec {
        let program = target.split_whitespace().next().unwrap_or_default();
        out.push_str("command:");
        let start = out.len();
        out.push_str(program);
        (start, program.len() > LONGEST_PROGRAM || program.contains('=') || secrecy(program) != SecretStrength::None)
    } else {
        return Ok(false);
    };
    if out.len() == start {
        return Ok(false);
    }
    if private {
        let hidden = fingerprint(key, &out[start..])?;
        out.replace_range(start.., &hidden);
    }
    Ok(true)
}

impl<'a> From<&'a Observation> for Features<'a> {
    fn from(observation: &'a Observation) -> Self {
        Self {
            role: &observation.role,
            algebra: observation.algebra,
            reversibility: observation.reversibility,
            tool_key: &observation.tool_key,
            target_key: observation.target_key.as_deref(),
            destination_key: observation.destination_key.as_deref(),
            volume: observation.volume,
            shapes: &observation.shapes,
            address: None,
        }
    }
}

impl From<Features<'_>> for Observation {
    fn from(features: Features) -> Self {
        Self {
            role: features.role.to_owned(),
            algebra: features.algebra,
            reversibility: features.reversibility,
            tool_key: features.tool_key.to_owned(),
            target_key: features.target_key.map(str::to_owned),
            destination_key: features.destination_key.map(str::to_owned),
            volume: features.volume,
            shapes: features.shapes.to_vec(),
            only_shapes: false,
        }
    }
}
