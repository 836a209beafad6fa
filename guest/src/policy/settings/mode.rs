//! `mode`. Only `light` lies below the default, so it alone is a grant.

use serde::{Deserialize, Serialize};

use super::{Approvals, Reader, Setting, change};
use crate::model::verdict::Mode;
use crate::policy::class::{ABSENT, MODE};
use crate::policy::yaml::Node;
use crate::policy::{Class, Difference};
use crate::types::names::Named;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LayerMode {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<String>,
}

impl LayerMode {
    /// One that is not known acts as the strictest.
    pub fn get(&self) -> Option<Mode> {
        self.mode.as_deref().map(|name| Mode::parse(name).unwrap_or(Mode::Paranoid))
    }

    pub fn set(&mut self, mode: Option<Mode>) {
        self.mode = mode.map(|mode| mode.name().to_owned());
    }

    /// `balanced` is more than no mode: it keeps every other layer from `light`.
    fn rank(&self) -> (Mode, bool) {
        (self.get().unwrap_or(Mode::Balanced), self.mode.is_some())
    }
}

impl Setting for LayerMode {
    const KEYS: &[&str] = &[MODE];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        let read = |node: &Node| {
            let name = node.text(MODE).ok().map(|name| name.trim().to_lowercase());
            name.filter(|name| Mode::parse(name).is_some())
                .ok_or_else(|| node.expected(MODE, "light, balanced, strict or paranoid"))
        };
        Self { mode: root.set(MODE).and_then(|node| reader.keep(read(node))) }
    }

    fn beyond(&self, other: &Self) -> Self {
        if self.get() > other.get().max(Some(Mode::Light)) { self.clone() } else { Self::default() }
    }

    fn absorb(&mut self, other: &Self) {
        self.set(self.get().max(other.get()));
    }

    fn keep_approved(&mut self, approvals: Approvals) {
        self.mode.take_if(|name| name == Mode::Light.name() && approvals(MODE) != Some(name));
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let class = if after.rank() > self.rank() { Class::Strengthen } else { Class::Weaken };
        let [before, after] = [self, after].map(|it| it.mode.as_deref().unwrap_or(ABSENT));
        change(MODE, before, after, class).into_iter().collect()
    }
}
