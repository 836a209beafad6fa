//! An auditor's questions, put to any number of exports. They are read once, in turn, and no decision is kept.

mod changes;
mod checkout;
mod log;
mod period;
mod reading;
mod text;

use std::collections::BTreeMap;

use checkout::Checkout;
use log::Stretch;
use period::Period;
use reading::{Compared, Reading};

use super::documents::{self, Answer, Compliance, Export, GapKind, Status, Version};
use super::time::Time;
use super::verifier::{Read, Verifier};
use super::versions::Versions;
use super::{Engine, Question, Reply, Report, Shortfalls};
use crate::types::names::Named;

pub struct Query {
    engine: Engine,
    signers: Vec<String>,
    period: Period,
    required: Option<Shortfalls>,
    /// The export that is being read, with its name.
    current: Option<(String, Verifier, Reading)>,
    exports: Vec<Export>,
    checkouts: Vec<Checkout>,
    versions: BTreeMap<String, Version>,
}

impl Query {
    pub fn new(engine: Engine, Question { signers, since, until, required }: Question) -> Result<Self, String> {
        let time = |text: Option<String>, option: &str| {
            let malformed = || format!("{option} takes a time such as 2026-03-01 or 2026-03-01T10:00:00Z");
            text.map(|text| Time::parse(&text).ok_or_else(malformed)).transpose()
        };
        let period = Period { since: time(since, "--from")?, until: time(until, "--to")? };
        if period.since.zip(period.until).is_some_and(|(since, until)| since >= until) {
            return Err("--from must be before --to".to_owned());
        }
        let start = period.since.unwrap_or(Time::START).0 as f64 / 1e6;
        Ok(Self {
            required: required.map(|required| (engine.require)(&required, start)).transpose()?,
            engine,
            signers,
            period,
            current: None,
            exports: Vec::new(),
            checkouts: Vec::new(),
            versions: BTreeMap::new(),
        })
    }

    /// Starts the next export. Those of one history must come oldest first.
    pub fn begin(&mut self, name: String) {
        self.end_export();
        let verifier = Verifier::of_export(&self.engine, &self.signers, None);
        self.current = Some((name, verifier, Reading::new(self.period)));
    }

    pub fn feed(&mut self, chunk: &[u8], checked: &[bool]) {
        if let Some((_, verifier, reading)) = &mut self.current {
            verifier.feed(chunk, checked, &mut Compared(reading, &self.checkouts));
        }
    }

    pub fn finish(mut self) -> Result<Reply, String> {
        self.end_export();
        if self.exports.is_empty() {
            return Err("there is no export to answer from".to_owned());
        }
        let Self { exports, checkouts, versions, period, required, signers, .. } = self;
        let answer = |checkout: Checkout| checkout.answer(period, &versions, required.is_some());
        let mut checkouts: Vec<documents::Checkout> = checkouts.into_iter().map(answer).collect();
        checkouts.sort_by(|one, other| (&one.repository, &one.machine).cmp(&(&other.repository, &other.machine)));
        let is_sound = exports.iter().all(|export| export.problems.is_empty());
        let at_best = if is_sound { Compliance::Held } else { Compliance::Unproven };
        let required = required.map(|_| checkouts.iter().filter_map(|it| it.required).fold(at_best, Compliance::max));
        let status = if is_sound { Status::Ok } else { Status::Mismatch };
        let answer = Answer { status, required, signers_checked: !signers.is_empty(), exports, checkouts, versions };
        Ok(Reply {
            passes: is_sound && required.is_none_or(|required| required == Compliance::Held),
            lines: text::lines(&answer),
            json: documents::json(&answer),
        })
    }

    fn end_export(&mut self) {
        let Some((name, verifier, reading)) = self.current.take() else { return };
        let (report, read) = verifier.finish();
        let altered = report.mismatched.iter().map(|id| format!("stored content no longer hashes to {id}"));
        let mut export = Export {
            name,
            repository: read.header.repository.clone(),
            machine: read.header.machine.clone(),
            signer: report.signer.clone(),
            problems: altered.chain(report.problems.iter().cloned()).collect(),
        };
        if report.is_intact() {
            export.problems.extend(self.take(&export.name, report, read, reading).err());
        }
        self.exports.push(export);
    }

    /// Takes in an export that verifies. It fails if that contradicts an earlier one.
    fn take(&mut self, name: &str, report: Report, read: Read, mut reading: Reading) -> Result<(), String> {
        let Read { header, versions, local_gaps } = read;
        let exported_at = Time::parse(&header.at).ok_or("export: it does not say when it was made")?;
        let signer = report.signer.unwrap_or_default();
        // Of several, the one in the same folder, and then the longest.
        let continued = (reading.continued())
            .filter(|&(index, _)| self.checkouts[index].may_go_on_as(&header, &signer))
            .max_by_key(|&(index, stretch)| (self.checkouts[index].header.checkout == header.checkout, stretch));
        // Calls that were once known to be elsewhere are still not here when that store is gone.
        let known_before = continued.iter().flat_map(|&(index, _)| &self.checkouts[index].told.gaps.0);
        for gap in known_before.filter(|gap| gap.kind == GapKind::Elsewhere && !local_gaps.contains(&gap.detail)) {
            reading.changes.gaps.push(gap.clone());
        }
        for gap in local_gaps {
            reading.changes.gaps.add(self.period, GapKind::Elsewhere, [Time::START, exported_at], gap);
        }
        let mut checkout = Checkout {
            exports: Vec::new(),
            log: Stretch::default(),
            header,
            signer,
            exported_at,
            first_link: reading.first_link,
            heads: report.tallies.into_iter().map(|tally| tally.head).collect(),
            told: reading.changes.tell(exported_at, &self.engine, &versions),
            notes: report.warnings,
        };
        let earlier = continued.map(|(index, _)| self.checkouts.remove(index));
        let rival = self.checkouts.iter().rfind(|known| earlier.is_none() && known.is_of_same_folder(&checkout));
        let fork = rival.map(|rival| (rival.exported_at, rival.exports.last().cloned().unwrap_or_default()));
        if let Some((_, rival)) = fork.as_ref().filter(|(time, _)| *time > exported_at) {
            return Err(format!("it is older than {rival}, of the same checkout: give the oldest first"));
        }
        if let Some(earlier) = earlier {
            (checkout.exports, checkout.log) = (earlier.exports, earlier.log);
            // One that has added nothing may come in any order.
            if earlier.exported_at > exported_at && earlier.heads == checkout.heads {
                (checkout.header, checkout.exported_at, checkout.told) =
                    (earlier.header, earlier.exported_at, earlier.told);
            }
        }
        checkout.exports.push(name.to_owned());
        reading.log.append_to(&mut checkout.log, continued.map_or(0, |(_, stretch)| stretch), exported_at);
        checkout.versions().for_each(|id| self.describe(id, &versions));
        self.checkouts.push(checkout);
        fork.map_or(Ok(()), |(_, rival)| {
            Err(format!(
                "it does not continue {rival}, of the same checkout: the history was rewritten, resealed or put back"
            ))
        })
    }

    fn describe(&mut self, id: &str, versions: &Versions) {
        let Some(stored) = versions.by_id.get(id).filter(|_| !self.versions.contains_key(id)) else { return };
        let policy = (self.engine.restore)(&stored.canonical).ok();
        let shortfalls = self.required.as_ref().map(|required| required(&stored.canonical));
        let version = Version {
            mode: policy.as_ref().map(|policy| policy.mode.name().to_owned()),
            enforcement: policy.map(|policy| policy.enforcement.name().to_owned()),
            shortfalls: shortfalls.transpose().unwrap_or_else(|why| Some(vec![why])).unwrap_or_default(),
        };
        self.versions.insert(id.to_owned(), version);
    }
}
