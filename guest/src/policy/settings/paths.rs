//! `blocked` and `sensitive`: globs of the repository's paths.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Reader, Setting};
use crate::policy::class::ABSENT;
use crate::policy::globs::{self, Purpose};
use crate::policy::yaml::Node;
use crate::policy::{Difference, Step};

/// Starts the `rule_id` of a glob.
pub const RULE: &str = "file:";

/// It also serialises as the pin's file, and as a snapshot's `repo_policy`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Globs {
    pub blocked: BTreeSet<String>,
    pub sensitive: BTreeSet<String>,
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty() && self.sensitive.is_empty()
    }

    /// As the ledger spells it.
    fn state(&self, glob: &str) -> &'static str {
        match (self.blocked.contains(glob), self.sensitive.contains(glob)) {
            (true, _) => "enforce",
            (false, true) => "monitor",
            (false, false) => ABSENT,
        }
    }

    pub fn pin_text(&self) -> String {
        crate::syntax::canonical_json::of_sorted(self) + "\n"
    }
}

impl Setting for Globs {
    const KEYS: &[&str] = &["blocked", "sensitive"];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        let [blocked, sensitive] = ["blocked", "sensitive"].map(|key| {
            let written = reader.list(root, key);
            let globs = globs::read(&reader.name, key, written, Purpose::Protect, &mut reader.warnings);
            reader.keep(globs).into_iter().flatten().collect()
        });
        Self { blocked, sensitive }
    }

    fn beyond(&self, other: &Self) -> Self {
        let is_unblocked = |glob: &&String| !self.blocked.contains(*glob) && !other.blocked.contains(*glob);
        Self {
            blocked: &self.blocked - &other.blocked,
            sensitive: self.sensitive.difference(&other.sensitive).filter(is_unblocked).cloned().collect(),
        }
    }

    fn absorb(&mut self, other: &Self) {
        let mut added = other.beyond(self);
        self.blocked.append(&mut added.blocked);
        self.sensitive.append(&mut added.sensitive);
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let differing = [self.beyond(after), after.beyond(self)];
        let globs: BTreeSet<_> = differing.iter().flat_map(|it| it.blocked.iter().chain(&it.sensitive)).collect();
        let step = |glob: &String| Step::between([RULE, glob].concat(), self.state(glob), after.state(glob));
        globs.into_iter().filter_map(step).map(|step| step.clone().classed(step.class())).collect()
    }
}
