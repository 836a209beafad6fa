//! `allowances: false` forbids those of every other layer.

use serde::{Deserialize, Serialize};

use super::{Reader, Setting, change};
use crate::policy::yaml::Node;
use crate::policy::{Class, Difference};

const KEY: &str = "allowances";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Allowances {
    #[serde(default, rename = "forbids_allowances", skip_serializing_if = "std::ops::Not::not")]
    pub are_forbidden: bool,
}

impl Setting for Allowances {
    const KEYS: &[&str] = &[KEY];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        Self { are_forbidden: root.set(KEY).is_some_and(|node| reader.keep(node.boolean(KEY)) != Some(true)) }
    }

    fn beyond(&self, other: &Self) -> Self {
        Self { are_forbidden: self.are_forbidden && !other.are_forbidden }
    }

    fn absorb(&mut self, other: &Self) {
        self.are_forbidden |= other.are_forbidden;
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let class = if after.are_forbidden { Class::Strengthen } else { Class::Weaken };
        let [before, after] = [self, after].map(|it| if it.are_forbidden { "forbidden" } else { "permitted" });
        change(KEY, before, after, class).into_iter().collect()
    }
}
