//! The settings in the snapshot of a later release. Which way one has changed cannot be told, so it counts as weaker.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Reader, Setting, change};
use crate::policy::class::ABSENT;
use crate::policy::yaml::Node;
use crate::policy::{Class, Difference};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Unknown(BTreeMap<String, Value>);

impl Setting for Unknown {
    const KEYS: &[&str] = &[];

    fn read(_: &Node, _: &mut Reader) -> Self {
        Self::default()
    }

    fn beyond(&self, _: &Self) -> Self {
        Self::default()
    }

    fn absorb(&mut self, _: &Self) {}

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let changed = |key: &String| {
            let [before, after] = [self, after].map(|it| it.0.get(key).map_or(ABSENT.to_owned(), Value::to_string));
            change(key, &before, &after, Class::Weaken)
        };
        BTreeSet::from_iter(self.0.keys().chain(after.0.keys())).into_iter().filter_map(changed).collect()
    }
}
