//! What must hold between versions, observations, ledger rows and decisions, sealed or not.

use std::collections::{BTreeMap, BTreeSet};

use super::chain::SealKind;
use super::findings::Notes;
use super::hookless::Hookless;
use super::row::{Decided, Row};
use super::time::Time;
use super::versions::{Recomputed, Versions};
use super::{Chain, Engine, VerdictCounts};
use crate::types::names::Named;

pub struct History {
    pub versions: Versions,
    pub verdicts: VerdictCounts,
    /// These rows are for someone else's eyes, and no reseal makes a verdict true for them.
    pub is_exported: bool,
    /// The version and the time of the newest observation.
    newest: Option<(String, Option<Time>)>,
    /// The `ledger_ts` values that no approved row has had so far, each with its observation.
    unauthorised: BTreeMap<String, i64>,
    /// The versions that decisions name, and that are not stored.
    unknown: BTreeSet<String>,
    /// The id of each chain's last row.
    last_ids: [i64; 3],
    /// The Python release prunes without a trace, so gaps in the log count only after a row of ours.
    is_last_decision_ours: bool,
    hookless: Hookless,
}

impl History {
    pub fn new(engine: Engine) -> Self {
        Self {
            versions: Versions::new(engine),
            verdicts: VerdictCounts::default(),
            is_exported: false,
            newest: None,
            unauthorised: BTreeMap::new(),
            unknown: BTreeSet::new(),
            last_ids: [0; 3],
            is_last_decision_ours: false,
            hookless: Hookless::default(),
        }
    }

    /// Takes the id of each row, whether it is still there or only its link is.
    pub fn id(&mut self, chain: Chain, id: i64, kind_of_seal: SealKind, notes: &mut Notes) {
        let last = self.last_ids[chain as usize];
        if Some(id) != last.checked_add(1) && self.counts_gaps(chain) {
            problem(chain, id, kind_of_seal, &format!("follows row {last}, but ids run without a gap"), notes);
        }
        self.last_ids[chain as usize] = id.max(last);
        if chain == Chain::Decisions {
            self.is_last_decision_ours = kind_of_seal == SealKind::Sealed;
        }
    }

    /// Takes an observation or a row of the ledger.
    pub fn row(&mut self, chain: Chain, id: i64, row: &Row, kind_of_seal: SealKind, notes: &mut Notes) {
        let is_ours = if chain == Chain::Timeline {
            let time = Time::parse(&row.ts);
            if self.newest.as_ref().is_some_and(|(_, before)| time.is_some() && time < *before) {
                notes.warnings.add(format!("timeline: row {id} is dated before the row that it follows"));
            }
            self.observation(id, row, time, &mut |what| problem(chain, id, kind_of_seal, what, notes))
        } else {
            if row.approved == 1 {
                self.unauthorised.remove(row.ts.as_ref());
                self.hookless.row(row, notes);
            }
            row.os_user.is_some()
        };
        if is_ours && kind_of_seal == SealKind::Foreign {
            let what = "was not sealed when it was written, though only a release that seals could have written it";
            problem(chain, id, kind_of_seal, what, notes);
        }
    }

    /// It may lack a seal of its own, since a hook that has no usable key still logs.
    pub fn decision(&mut self, id: i64, row: &Decided, kind_of_seal: SealKind, notes: &mut Notes) -> Recomputed {
        let recomputed = self.versions.recompute(row).unwrap_or_else(|| {
            self.unknown.extend((!row.policy_version.is_empty()).then(|| row.policy_version.to_string()));
            Recomputed::NoEvidence
        });
        if recomputed == Recomputed::Different {
            let is_accepted = kind_of_seal == SealKind::Resealed && !self.is_exported;
            let findings = if is_accepted { &mut notes.warnings } else { &mut notes.problems };
            findings
                .add(format!("decisions: the verdict of row {id} does not follow from its evidence and its policy"));
        }
        self.verdicts.count(recomputed);
        recomputed
    }

    /// Returns whether the version is one that only we could have recorded.
    fn observation(&mut self, id: i64, row: &Row, time: Option<Time>, problem: &mut impl FnMut(&str)) -> bool {
        if time.is_none() {
            problem("has no valid time");
        }
        if !matches!(row.origin.as_ref(), "change" | "observed") {
            problem("has an unknown origin");
        }
        if self.newest.as_ref().is_some_and(|(version, _)| *version == row.version) {
            problem("repeats the version of the row before it");
        }
        self.unauthorised.extend(row.ledger_ts.clone().map(|ts| (ts, id)));
        let stored = self.versions.by_id.get_mut(row.version.as_ref());
        self.newest = Some((row.version.to_string(), time));
        let Some(stored) = stored else {
            problem("names a version that is not stored");
            return false;
        };
        if !std::mem::replace(&mut stored.is_observed, true) && stored.first_seen != row.ts {
            let id = self.newest.as_ref().map_or("", |(version, _)| version);
            problem(&format!("is the first to name {id}, whose first_seen is another time"));
        }
        stored.engine.as_ref().is_some_and(|engine| engine.starts_with(crate::types::names::ENGINE_PREFIX))
    }

    fn counts_gaps(&self, chain: Chain) -> bool {
        chain != Chain::Decisions || self.is_last_decision_ours
    }

    pub fn end(&self, chain: Chain, sequence: i64, notes: &mut Notes) {
        let last = self.last_ids[chain as usize];
        if last != sequence && self.counts_gaps(chain) {
            notes
                .problems
                .add(format!("{}: its last row is {last}, but ids were given out up to {sequence}", chain.name()));
        }
    }

    pub fn finish(&self, notes: &mut Notes) {
        self.hookless.finish(notes);
        for (id, _) in self.versions.by_id.iter().filter(|(_, stored)| !stored.is_observed) {
            notes.problems.add(format!("versions: {id} is stored, but no observation names it"));
        }
        for id in self.unauthorised.values() {
            notes.warnings.add(format!("timeline: row {id} points to no approved ledger row"));
        }
        for id in &self.unknown {
            notes.warnings.add(format!("decisions: some were made under {id}, which is not stored"));
        }
    }

    pub fn recorded(&self) -> Option<String> {
        self.newest.as_ref().map(|(version, _)| version.clone())
    }

    pub fn recorded_engine(&self) -> Option<String> {
        self.versions.by_id.get(&self.newest.as_ref()?.0)?.engine.clone()
    }
}

/// A reseal has accepted whatever was wrong with the rows before it.
pub fn problem(chain: Chain, id: i64, kind_of_seal: SealKind, what: &str, notes: &mut Notes) {
    if kind_of_seal != SealKind::Resealed {
        notes.problems.add(format!("{}: row {id} {what}", chain.name()));
    }
}
