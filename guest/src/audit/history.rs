//! What must hold between versions, observations, ledger rows and decisions, sealed or not.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::Chain;
use super::chain::SealKind;
use super::findings::Notes;
use super::hookless::Hookless;
use super::line::Version;
use crate::syntax::canonical_json;
use crate::types::names::Named;

/// The columns of any chain's row that are checked here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    ts: Cow<'a, str>,
    #[serde(borrow)]
    version: Cow<'a, str>,
    #[serde(borrow)]
    origin: Cow<'a, str>,
    #[serde(borrow)]
    policy_version: Cow<'a, str>,
    #[serde(borrow)]
    rule_id: Cow<'a, str>,
    #[serde(borrow)]
    to_state: Cow<'a, str>,
    #[serde(borrow)]
    approval_method: Cow<'a, str>,
    ledger_ts: Option<String>,
    approved: i64,
    os_user: Option<String>,
}

struct Stored {
    first_seen: String,
    engine: Option<String>,
    is_observed: bool,
}

#[derive(Default)]
pub struct History {
    versions: BTreeMap<String, Stored>,
    pub mismatched: Vec<String>,
    /// The version and the time of the newest observation.
    newest: Option<(String, Option<i64>)>,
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
    pub fn version(&mut self, Version { id, first_seen, canonical }: Version) {
        #[derive(Deserialize)]
        struct Made {
            engine: String,
        }
        if canonical_json::id(&canonical) != id {
            self.mismatched.push(id.clone());
        }
        let engine = serde_json::from_str::<Made>(&canonical).ok().map(|made| made.engine);
        self.versions.insert(id, Stored { first_seen, engine, is_observed: false });
    }

    /// `json` is nothing for a row that is gone, whose link stands in for it.
    pub fn row(&mut self, chain: Chain, id: i64, json: Option<&str>, kind_of_seal: SealKind, notes: &mut Notes) {
        // A reseal has accepted whatever was wrong with the rows before it.
        let problem = |notes: &mut Notes, what: &str| {
            if kind_of_seal != SealKind::Resealed {
                notes.problems.add(format!("{}: row {id} {what}", chain.name()));
            }
        };
        let last = self.last_ids[chain as usize];
        if Some(id) != last.checked_add(1) && self.counts_gaps(chain) {
            problem(notes, &format!("follows row {last}, but ids run without a gap"));
        }
        self.last_ids[chain as usize] = id.max(last);
        if chain == Chain::Decisions {
            self.is_last_decision_ours = kind_of_seal == SealKind::Sealed;
        }
        let Some(json) = json else {
            return;
        };
        let Ok(row) = serde_json::from_str::<Row>(json) else {
            return problem(notes, "has a value of the wrong type");
        };
        let is_ours = match chain {
            Chain::Timeline => {
                let time = microseconds(&row.ts);
                let is_backward = self.newest.as_ref().is_some_and(|(_, before)| time.is_some() && time < *before);
                if is_backward {
                    notes.warnings.add(format!("timeline: row {id} is dated before the row that it follows"));
                }
                self.observation(id, row, time, &mut |what| problem(notes, what))
            }
            Chain::Ledger => {
                if row.approved == 1 {
                    self.unauthorised.remove(row.ts.as_ref());
                    self.hookless.row(&row.rule_id, &row.to_state, &row.approval_method, &row.ts, notes);
                }
                row.os_user.is_some()
            }
            Chain::Decisions => {
                if !row.policy_version.is_empty() && !self.versions.contains_key(row.policy_version.as_ref()) {
                    self.unknown.insert(row.policy_version.into_owned());
                }
                // A hook that has no usable key still logs.
                false
            }
        };
        if is_ours && kind_of_seal == SealKind::Foreign {
            problem(
                notes,
                "was not sealed when it was written, though only a release that seals could have written it",
            );
        }
    }

    /// Returns whether the version is one that only we could have recorded.
    fn observation(&mut self, id: i64, row: Row, time: Option<i64>, problem: &mut impl FnMut(&str)) -> bool {
        if time.is_none() {
            problem("has no valid time");
        }
        if !matches!(row.origin.as_ref(), "change" | "observed") {
            problem("has an unknown origin");
        }
        if self.newest.as_ref().is_some_and(|(version, _)| *version == row.version) {
            problem("repeats the version of the row before it");
        }
        self.unauthorised.extend(row.ledger_ts.map(|ts| (ts, id)));
        let stored = self.versions.get_mut(row.version.as_ref());
        self.newest = Some((row.version.into_owned(), time));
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
        for (id, _) in self.versions.iter().filter(|(_, stored)| !stored.is_observed) {
            notes.problems.add(format!("versions: {id} is stored, but no observation names it"));
        }
        for id in self.unauthorised.values() {
            notes.warnings.add(format!("timeline: row {id} points to no approved ledger row"));
        }
        for id in &self.unknown {
            notes.warnings.add(format!("decisions: some were made under {id}, which is not stored"));
        }
    }

    pub fn count(&self) -> u64 {
        self.versions.len() as u64
    }

    pub fn recorded(&self) -> Option<String> {
        self.newest.as_ref().map(|(version, _)| version.clone())
    }

    pub fn recorded_engine(&self) -> Option<String> {
        self.versions.get(&self.newest.as_ref()?.0)?.engine.clone()
    }
}

/// The instant of a stamp such as `2026-03-01T10:00:00.250000+00:00`, on a scale that keeps order.
fn microseconds(stamp: &str) -> Option<i64> {
    let number = |text: &str, at: usize, digits: usize, range: std::ops::RangeInclusive<i64>| {
        let text = text.get(at..at + digits).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))?;
        text.parse().ok().filter(|number| range.contains(number))
    };
    let (local, rest) = stamp.split_at_checked(19)?;
    let &[_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _] = local.as_bytes() else {
        return None;
    };
    let (year, month) = (number(local, 0, 4, 1..=9999)?, number(local, 5, 2, 1..=12)?);
    // Years start in March here, so that a leap day comes last.
    let days_to = |months: i64| {
        let (year, month) = (months / 12, months % 12);
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
    };
    let months = year * 12 + month - 3;
    let day = days_to(months) + number(local, 8, 2, 1..=days_to(months + 1) - days_to(months))?;
    let minute = (day * 24 + number(local, 11, 2, 0..=23)?) * 60 + number(local, 14, 2, 0..=59)?;
    let (fraction, zone) = rest.split_at(rest.find(['+', '-', 'Z']).unwrap_or(rest.len()));
    let fraction = match fraction {
        "" => 0,
        _ => number(&format!("{:0<6}", fraction.strip_prefix('.')?), 0, 6, 0..=999_999)?,
    };
    let offset = match zone.as_bytes() {
        [] | [b'Z'] => 0,
        [sign, _, _, b':', _, _] => {
            (number(zone, 1, 2, 0..=23)? * 60 + number(zone, 4, 2, 0..=59)?) * if *sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    Some(((minute - offset) * 60 + number(local, 17, 2, 0..=59)?) * 1_000_000 + fraction)
}
