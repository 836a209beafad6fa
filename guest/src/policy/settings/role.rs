//! `role`: a built-in role's name, or a mapping with the lists of `role.yaml`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Reader, Setting};
use crate::policy::class::ROLE;
use crate::policy::compare::role_differences;
use crate::policy::role::{self, Role};
use crate::policy::yaml::{Fault, Node};
use crate::policy::{Class, Difference};

const KEYS: &[&str] = &["name", "description", "allowed", "suspicious", "blocked", "protected_branches"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LayerRole {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

impl Setting for LayerRole {
    const KEYS: &[&str] = &[ROLE];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        let role = root.set(ROLE).map(|node| read(node, reader)).transpose();
        Self { role: reader.keep(role).flatten().map(sorted) }
    }

    fn beyond(&self, other: &Self) -> Self {
        let is_unmet = self.changes_to(other).iter().any(|change| change.class == Class::Weaken);
        if is_unmet { self.clone() } else { Self::default() }
    }

    fn absorb(&mut self, other: &Self) {
        let Some(other) = other.beyond(self).role else { return };
        self.role = Some(match self.role.take() {
            Some(own) => both(&own, &other),
            None => other,
        });
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        role_differences(self.role.as_ref(), after.role.as_ref())
    }
}

fn read(node: &Node, reader: &mut Reader) -> Result<Role, Fault> {
    let built_in = |name: &str| {
        let names = || Role::names().collect::<Vec<_>>().join(", ");
        let kind = || format!("one of {}, or a mapping with `allowed` globs", names());
        Role::built_in(&name.trim().to_lowercase()).ok_or_else(|| node.expected(ROLE, &kind()))
    };
    if !node.is_mapping() {
        return built_in(node.text(ROLE).unwrap_or_default());
    }
    node.only_keys(KEYS)?.field("description", Node::text)?;
    let name = node.field("name", Node::text)?.unwrap_or("custom");
    let mut list = |key| role::read_list(&reader.name, node, key, &mut reader.warnings);
    let mut role = match list("allowed")? {
        allowed if allowed.is_empty() => built_in(name)?,
        allowed => Role { name: name.to_owned(), allowed, ..Role::default() },
    };
    role.suspicious.extend(list("suspicious")?);
    role.blocked.extend(list("blocked")?);
    role.protected_branches = node.set("protected_branches").map(role::branches).transpose()?.unwrap_or_default();
    Ok(role)
}

/// It allows only what both do.
fn both(one: &Role, other: &Role) -> Role {
    let within = |inner: &Role, outer: &Role| {
        let allows = outer.allows();
        inner.allowed.iter().filter(|glob| allows(glob)).cloned().collect::<Vec<_>>()
    };
    let joined = |list: fn(&Role) -> &[String]| [list(one), list(other)].concat();
    sorted(Role {
        name: one.name.clone(),
        allowed: [within(one, other), within(other, one)].concat(),
        suspicious: joined(|role| &role.suspicious),
        blocked: joined(|role| &role.blocked),
        protected_branches: joined(|role| &role.protected_branches),
    })
}

fn sorted(mut role: Role) -> Role {
    for list in [&mut role.allowed, &mut role.suspicious, &mut role.blocked, &mut role.protected_branches] {
        *list = BTreeSet::from_iter(list.drain(..)).into_iter().collect();
    }
    role
}
