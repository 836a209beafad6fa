//! One history, as far as the exports that were read tell it.

use std::collections::BTreeMap;

use super::changes::Told;
use super::log::Stretch;
use super::period::Period;
use crate::audit::Head;
use crate::audit::documents::{self, Compliance, Gap, GapKind, Interval, Version};
use crate::audit::line::Header;
use crate::audit::time::Time;

/// All but `exports` and `log` are those of the newest export.
pub struct Checkout {
    pub exports: Vec<String>,
    pub log: Stretch,
    pub header: Header,
    pub signer: String,
    pub exported_at: Time,
    pub first_link: String,
    /// In the order of the chains.
    pub heads: Vec<Head>,
    pub told: Told,
    pub notes: Vec<String>,
}

impl Checkout {
    /// Whether both claim to be the history of one folder, so that one of them should continue the other.
    pub fn is_of_same_folder(&self, other: &Self) -> bool {
        let folders = self.header.checkout.as_ref().zip(other.header.checkout.as_ref());
        self.signer == other.signer && folders.map_or(self.first_link == other.first_link, |(one, other)| one == other)
    }

    /// Whether an export that has all of this one's links stands for it from then on. A copy in another folder
    /// has them too, and only its labels tell it from a move.
    pub fn may_go_on_as(&self, header: &Header, signer: &str) -> bool {
        let Header { checkout, repository, machine, .. } = &self.header;
        let has_same_labels = (repository, machine) == (&header.repository, &header.machine);
        self.signer == signer && (checkout.is_none() || *checkout == header.checkout || has_same_labels)
    }

    pub fn versions(&self) -> impl Iterator<Item = &String> {
        self.told.timeline.iter().map(|interval| &interval.version).chain(self.log.by_version.keys())
    }

    /// `versions` has all that are stored. Nothing is `required` unless `is_judged`.
    pub fn answer(self, period: Period, versions: &BTreeMap<String, Version>, is_judged: bool) -> documents::Checkout {
        let falls_short = self.versions().filter_map(|id| versions.get(id)).any(|it| !it.shortfalls.is_empty());
        let Self { mut log, told, exported_at, mut notes, .. } = self;
        let (start, end) = (told.start.min(exported_at), exported_at);
        // An open end never leaves the period empty: what lies wholly outside the record is a gap.
        let from = period.since.unwrap_or_else(|| period.until.map_or(start, |until| start.min(until)));
        let until = period.until.unwrap_or(end.max(from));

        let mut gaps: Vec<Gap> = told.gaps.0.into_iter().chain(std::mem::take(&mut log.gaps.0)).collect();
        let mut gap = |kind, from, until, detail: &str| gaps.push(Gap { kind, from, until, detail: detail.to_owned() });
        if from < start || (until <= start && told.timeline.is_empty()) {
            gap(GapKind::Uncovered, from, start, "the record starts later");
        }
        if until > end || (from >= end && told.timeline.is_empty()) {
            gap(GapKind::Uncovered, end, until, "the newest export was made earlier");
        }
        for uses in log.by_version.values_mut() {
            // Those with no time that have no row before them.
            [&mut uses.first, &mut uses.last].into_iter().filter(|it| **it == Time::START).for_each(|it| *it = from);
        }
        for (_, uses) in log.by_version.iter().filter(|(id, _)| !versions.contains_key(*id)) {
            gap(
                GapKind::Unstamped,
                uses.first,
                uses.last,
                &format!("{} decision(s) name no stored version", uses.count),
            );
        }
        for interval in told.timeline.iter().filter(|interval| !versions.contains_key(&interval.version)) {
            gap(GapKind::Unstamped, interval.from, interval.until, "the version in force is not stored");
        }
        let within = |time: Time| time.clamp(from, until);
        gaps.iter_mut().for_each(|gap| (gap.from, gap.until) = (within(gap.from), within(gap.until)));
        gaps.sort_by_key(|gap| gap.from);

        if !told.has_had_hooks && log.by_version.is_empty() {
            notes
                .push("no hooks and no decisions are on record, so nothing shows that an agent was guarded".to_owned());
        }
        let compliance = match (falls_short, gaps.is_empty()) {
            (true, _) => Compliance::Broken,
            (false, false) => Compliance::Unproven,
            (false, true) => Compliance::Held,
        };
        let cut =
            |interval: Interval| Interval { from: within(interval.from), until: within(interval.until), ..interval };
        documents::Checkout {
            repository: self.header.repository,
            machine: self.header.machine,
            signer: self.signer,
            exports: self.exports,
            from,
            until,
            required: is_judged.then_some(compliance),
            timeline: told.timeline.into_iter().map(cut).collect(),
            decisions: log.by_version,
            verdicts: log.verdicts.into(),
            weakenings: told.weakenings,
            allowances: log.allowances,
            gaps,
            notes,
        }
    }
}
