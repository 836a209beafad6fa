//! The names of packages: those known to be malicious, and slips of popular ones.

use super::{Rule, services};
use crate::model::effects::{Package, Registry};

/// The lists of `data/packages.yaml`.
mod known {
    include!(concat!(env!("OUT_DIR"), "/packages.rs"));
}

impl Registry {
    fn popular(self) -> &'static [&'static str] {
        match self {
            Self::Npm => known::POPULAR_ON_NPM,
            Self::PyPi => known::POPULAR_ON_PYPI,
            Self::Crates => known::POPULAR_CRATES,
            Self::Gems => known::POPULAR_GEMS,
        }
    }
}

pub fn judge(package: &Package) -> Option<&'static Rule> {
    match package {
        Package::Named(registry, name) => judge_name(*registry, name),
        Package::At(address) => {
            (!address.as_ref().is_some_and(|to| to.is_trusted())).then_some(&services::OTHER_SOURCE)
        }
    }
}

fn judge_name(registry: Registry, name: &str) -> Option<&'static Rule> {
    if registry == Registry::Npm && known::MALICIOUS_ON_NPM.contains(&name) {
        return Some(&services::MALICIOUS);
    }
    let spelled = if registry == Registry::Npm { name.to_owned() } else { name.replace('_', "-") };
    let is_suspect = name.len() >= 4
        && !name.contains(['/', '@'])
        && !registry.popular().contains(&spelled.as_str())
        && !known::NEIGHBOURS.contains(&name)
        && registry.popular().iter().any(|popular| is_one_edit(spelled.as_bytes(), popular.as_bytes()));
    is_suspect.then_some(&services::MISSPELLED)
}

/// One letter added, dropped or changed, or two swapped.
fn is_one_edit(a: &[u8], b: &[u8]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([a1, a2, a @ ..], [b1, b2, b @ ..]) if (a1, a2) == (b2, b1) && a == b => true,
        (a, b) => a.get(1..) == Some(b) || b.get(1..) == Some(a) || (!a.is_empty() && a.get(1..) == b.get(1..)),
    }
}
