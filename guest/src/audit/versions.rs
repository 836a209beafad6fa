//! The snapshots of a history, and the verdicts that were made under them.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Deserialize;

use super::line::Version;
use super::row::Decided;
use super::{Engine, VerdictCounts};
use crate::syntax::canonical_json;
use crate::text::memo::Memo;
use crate::types::exported::decisions::Decision;
use crate::types::imported::settings::{Allowance, Policy};
use crate::types::names::Named;

/// Deciding compares lists with each other, so longer evidence could stall a verifier. It counts as none.
const LONGEST_EVIDENCE: usize = 16 << 10;

pub struct Versions {
    engine: Engine,
    pub by_id: BTreeMap<String, Stored>,
    /// Those whose content has another id.
    pub mismatched: Vec<String>,
    /// The version of the last decision, and what evidence leads to under it. Most calls leave the same few.
    decided: (String, Memo<Option<Decision>>),
}

pub struct Stored {
    pub canonical: String,
    pub first_seen: String,
    pub engine: Option<String>,
    pub is_observed: bool,
    policy: OnceCell<Option<Box<Policy>>>,
}

/// What came of trying a verdict again.
#[derive(Clone, Copy, PartialEq)]
pub enum Recomputed {
    Same,
    Different,
    OtherEngine,
    NoEvidence,
}

impl Versions {
    pub fn new(engine: Engine) -> Self {
        Self { engine, by_id: BTreeMap::new(), mismatched: Vec::new(), decided: Default::default() }
    }

    pub fn add(&mut self, Version { id, first_seen, canonical }: Version) {
        #[derive(Deserialize)]
        struct Made {
            engine: String,
        }
        if canonical_json::id(&canonical) != id {
            self.mismatched.push(id.clone());
        }
        let engine = serde_json::from_str::<Made>(&canonical).ok().map(|made| made.engine);
        self.decided = Default::default();
        self.by_id.insert(id, Stored { canonical, first_seen, engine, is_observed: false, policy: OnceCell::new() });
    }

    /// Nothing if the decision names no stored version.
    pub fn recompute(&mut self, row: &Decided) -> Option<Recomputed> {
        let stored = self.by_id.get(row.policy_version.as_ref())?;
        if stored.engine.as_ref() != Some(&self.engine.name) {
            return Some(Recomputed::OtherEngine);
        }
        if !(1..=LONGEST_EVIDENCE).contains(&row.evidence.len()) {
            return Some(Recomputed::NoEvidence);
        }
        if self.decided.0 != row.policy_version {
            self.decided = (row.policy_version.to_string(), Memo::default());
        }
        let decide = || (self.engine.recompute)(&row.evidence, stored.policy(&self.engine)?);
        let is_same = self.decided.1.get(&row.evidence, decide).as_ref().is_some_and(|decision| {
            decision.verdict.name() == row.final_verdict
                && decision.risk.name() == row.risk
                && decision.allowances == row.allowances()
                && serde_json::from_str::<Vec<&str>>(&row.reason_codes_json).is_ok_and(|codes| codes == decision.codes)
        });
        Some(if is_same { Recomputed::Same } else { Recomputed::Different })
    }

    /// The id of each allowance that a decision used, and then what its snapshot says of that.
    pub fn allowances(&self, row: &Decided) -> Vec<String> {
        let with_words = |id: String| {
            let policy = self.by_id.get(row.policy_version.as_ref()).and_then(|stored| stored.policy(&self.engine));
            let granted = policy.into_iter().flat_map(|policy| &policy.allowances).filter(|it| it.id == id);
            granted.fold(id.clone(), |words, allowance| format!("{words} ({})", in_words(allowance)))
        };
        row.allowances().into_iter().map(with_words).collect()
    }
}

impl Stored {
    fn policy(&self, engine: &Engine) -> Option<&Policy> {
        self.policy.get_or_init(|| (engine.restore)(&self.canonical).ok().map(Box::new)).as_deref()
    }
}

fn in_words(Allowance { layer, rule, path, access, run, host, .. }: &Allowance) -> String {
    let scopes = [(access.map_or("path", Named::name), path), ("run", run), ("host", host)];
    let scope = scopes.into_iter().find_map(|(kind, scope)| Some(format!("{kind} {}", scope.as_ref()?)));
    format!("the {}'s exception to {rule}, for {}", layer.name(), scope.as_deref().unwrap_or("one call"))
}

impl VerdictCounts {
    pub fn count(&mut self, recomputed: Recomputed) {
        match recomputed {
            Recomputed::Same => self.recomputed += 1,
            Recomputed::Different => {}
            Recomputed::OtherEngine => self.of_other_engines += 1,
            Recomputed::NoEvidence => self.without_evidence += 1,
        }
    }
}

#[expect(clippy::derivable_impls, reason = "the type is generated from WIT")]
impl Default for VerdictCounts {
    fn default() -> Self {
        Self { recomputed: 0, of_other_engines: 0, without_evidence: 0 }
    }
}

impl AddAssign for VerdictCounts {
    fn add_assign(&mut self, other: Self) {
        self.recomputed += other.recomputed;
        self.of_other_engines += other.of_other_engines;
        self.without_evidence += other.without_evidence;
    }
}
