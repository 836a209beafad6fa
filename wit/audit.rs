//! What an auditor is told, as JSON. The guest writes it, and the host reads it and publishes its schemas.
//! Each compiles this file with its own `Time`, and its own `documents!`, which adds the derives.

use std::collections::BTreeMap;

use super::{Chain, Named, Report, Time, VerdictCounts, documents};

documents! {
    /// The verdict on one export.
    pub struct Verified {
        /// By name: `timeline`, `ledger` and `decisions`.
        pub chains: BTreeMap<String, ChainCounts>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub gaps: Vec<String>,
        pub machine: Option<String>,
        /// The versions whose stored content has another id.
        pub mismatched: Vec<String>,
        pub problems: Vec<String>,
        pub repository: Option<String>,
        /// The key whose signature holds.
        pub signer: Option<String>,
        pub status: Status,
        pub unchecked: Vec<String>,
        pub verdicts: Verdicts,
        pub versions: u64,
        pub warnings: Vec<String>,
    }

    pub struct ChainCounts {
        pub adopted: u64,
        pub head: String,
        pub links: u64,
        pub pruned: u64,
        pub rows: u64,
        pub unsealed: u64,
    }

    #[derive(Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum Status {
        Ok,
        Mismatch,
    }

    /// How many verdicts follow from their evidence, and how many could not be tried.
    #[derive(Copy)]
    pub struct Verdicts {
        pub of_other_engines: u64,
        pub recomputed: u64,
        pub without_evidence: u64,
    }

    /// What many exports say of a period.
    pub struct Answer {
        /// `mismatch` if any export has a problem.
        pub status: Status,
        /// The worst of the checkouts', and never `held` beside a mismatch. Null if nothing was required.
        pub required: Option<Compliance>,
        /// The question named the keys that must have signed.
        pub signers_checked: bool,
        /// In the order in which they were read.
        pub exports: Vec<Export>,
        /// In the order of their labels.
        pub checkouts: Vec<Checkout>,
        /// Those that the checkouts name, by id.
        pub versions: BTreeMap<String, Version>,
    }

    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum Compliance {
        Held,
        /// Nothing on record falls short, but the record has a gap.
        Unproven,
        Broken,
    }

    pub struct Export {
        /// Its file, or its number in the input.
        pub name: String,
        /// The labels that it claims.
        pub repository: Option<String>,
        pub machine: Option<String>,
        pub signer: Option<String>,
        /// Nothing is taken from an export that does not verify. One that forks starts a checkout of its own.
        pub problems: Vec<String>,
    }

    /// One history: a repository on a machine, as a run of exports that continue each other tells it.
    pub struct Checkout {
        /// The labels of its newest export. Release 0.1 wrote none.
        pub repository: Option<String>,
        pub machine: Option<String>,
        pub signer: String,
        /// Oldest first.
        pub exports: Vec<String>,
        /// The period that was asked about. An open end is the first record, or the newest export.
        pub from: Time,
        pub until: Time,
        pub required: Option<Compliance>,
        pub timeline: Vec<Interval>,
        /// By the version that they are stamped with, which is empty for those that have none.
        pub decisions: BTreeMap<String, Uses>,
        pub verdicts: Verdicts,
        pub weakenings: Vec<Weakening>,
        /// The calls in which each allowance lifted a rule. A key is its id, and then what it allows.
        pub allowances: BTreeMap<String, Uses>,
        pub gaps: Vec<Gap>,
        /// What else limits the answer.
        pub notes: Vec<String>,
    }

    pub struct Interval {
        pub version: String,
        pub from: Time,
        pub until: Time,
    }

    pub struct Uses {
        pub count: u64,
        pub first: Time,
        pub last: Time,
    }

    pub struct Version {
        /// Null, as is `enforcement`, if this release cannot read the snapshot.
        pub mode: Option<String>,
        pub enforcement: Option<String>,
        /// How it falls short of the required policy.
        pub shortfalls: Vec<String>,
    }

    pub struct Weakening {
        pub at: Time,
        pub setting: String,
        pub before: String,
        pub after: String,
        /// Null if only the timeline shows it, as after an edit of the organisation's file.
        pub attempt: Option<Attempt>,
    }

    /// What the ledger says of a weakening.
    pub struct Attempt {
        /// If not, the gate refused it, and nothing changed.
        pub approved: bool,
        pub user: Option<String>,
        pub method: String,
        pub reason: String,
    }

    pub struct Gap {
        pub kind: GapKind,
        pub from: Time,
        pub until: Time,
        pub detail: String,
    }

    #[derive(Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum GapKind {
        /// No export covers it.
        Uncovered,
        Pruned,
        Restored,
        /// An agent had no hooks.
        Hookless,
        /// Its rows were sealed or anchored only later.
        Unvouched,
        /// The machine's clock went back.
        Clock,
        /// Its decisions name no stored version.
        Unstamped,
        /// The exporting machine knew of calls that are not in the export.
        Elsewhere,
    }
}

impl From<&Report> for Verified {
    fn from(report: &Report) -> Self {
        let chains = Chain::ALL.iter().zip(&report.tallies).map(|(chain, tally)| {
            let counts = ChainCounts {
                adopted: tally.adopted,
                head: hex::encode(&tally.head.hash),
                links: tally.head.seq,
                pruned: tally.pruned,
                rows: tally.rows,
                unsealed: tally.unsealed,
            };
            (chain.name().to_owned(), counts)
        });
        let (repository, machine) = report.labels.clone().map(|labels| (labels.repository, labels.machine)).unzip();
        Self {
            chains: chains.collect(),
            gaps: report.gaps.clone(),
            machine,
            mismatched: report.mismatched.clone(),
            problems: report.problems.clone(),
            repository,
            signer: report.signer.clone(),
            status: if report.is_intact() { Status::Ok } else { Status::Mismatch },
            unchecked: report.unchecked.clone(),
            verdicts: report.verdicts.into(),
            versions: report.versions,
            warnings: report.warnings.clone(),
        }
    }
}

impl Report {
    /// What it comes to that an export verifies against an earlier one.
    pub fn continuity(&self) -> String {
        let appended = "history was only appended to since the earlier export";
        match self.pruned_since {
            0 => appended.to_owned(),
            rows => format!("{appended}, apart from {rows} row(s) that were pruned"),
        }
    }
}

impl From<VerdictCounts> for Verdicts {
    fn from(VerdictCounts { recomputed, of_other_engines, without_evidence }: VerdictCounts) -> Self {
        Self { of_other_engines, recomputed, without_evidence }
    }
}

impl Verdicts {
    /// A line on those that were recomputed, if any were.
    pub fn recomputed(self) -> Option<String> {
        (self.recomputed > 0).then(|| format!("recomputed {} verdict(s) from their evidence", self.recomputed))
    }

    /// A line on the rest, if there are any.
    pub fn not_recomputed(self) -> Option<String> {
        let causes = [(self.of_other_engines, "of other engines"), (self.without_evidence, "with no evidence")];
        let counted = causes.into_iter().filter(|&(count, _)| count > 0);
        let counted: Vec<String> = counted.map(|(count, cause)| format!("{count} verdict(s) {cause}")).collect();
        (!counted.is_empty()).then(|| format!("could not recompute {}", counted.join(" and ")))
    }
}
