//! What stands in for a damaged file of which nothing is pinned: every call asks. No file can set it.

use serde::{Deserialize, Serialize};

use super::{Reader, Setting, change};
use crate::policy::yaml::Node;
use crate::policy::{Class, Difference};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Damaged {
    #[serde(default, rename = "damaged", skip_serializing_if = "std::ops::Not::not")]
    pub is_set: bool,
}

impl Setting for Damaged {
    const KEYS: &[&str] = &[];

    fn read(_: &Node, _: &mut Reader) -> Self {
        Self::default()
    }

    fn beyond(&self, _: &Self) -> Self {
        Self::default()
    }

    fn absorb(&mut self, other: &Self) {
        self.is_set |= other.is_set;
    }

    /// A repair takes back nothing that anyone had chosen.
    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let [before, after] = [self, after].map(|it| if it.is_set { "damaged" } else { "readable" });
        change("state", before, after, Class::Neutral).into_iter().collect()
    }
}
