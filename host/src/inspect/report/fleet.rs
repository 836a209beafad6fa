//! One offline page about many checkouts, from the guest's answer to a query.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use askama::Template;

use super::Top;
use super::axis::Axis;
use super::text::{self, Number, Percent, Text};
use crate::base::stamp::Stamp;
use crate::inspect::audit::documents::{Answer, Checkout, Compliance, Status};
use crate::sandbox::ENGINE;

const CHECKOUTS: usize = 200;
const ITEMS: usize = 30;
/// A track is drawn in this many cells. That bounds its size, and shows even what lasted an instant.
const CELLS: usize = 250;

#[derive(Template)]
#[template(path = "report/fleet.html")]
pub struct Page {
    written: String,
    engine: &'static str,
    /// Nothing if no export verifies.
    period: Option<(String, String)>,
    badge: Badge,
    signers_checked: bool,
    exports: Number,
    decisions: Number,
    recomputed: Number,
    mismatches: Top<Text>,
    tracks: Top<Track>,
    ticks: Vec<(Percent, String)>,
    versions: Top<Version>,
    weakenings: Top<Item>,
    allowances: Top<Item>,
    gaps: Top<Item>,
}

/// Words, and their class in the style sheet.
struct Badge(&'static str, &'static str);

struct Track {
    repository: Text,
    machine: Text,
    badge: Option<Badge>,
    /// Each with its version's number, and whether that falls short.
    bands: Vec<(Span, (usize, bool))>,
    gaps: Vec<(Span, ())>,
    weakenings: Vec<(Span, ())>,
}

struct Span {
    x: Percent,
    width: Percent,
}

struct Version {
    number: usize,
    id: Text,
    mode: Option<Text>,
    shortfalls: Option<Text>,
}

struct Item {
    what: Text,
    detail: Text,
    when: String,
}

impl Page {
    pub fn of(answer: &Answer) -> Self {
        let checkouts = &answer.checkouts;
        let times =
            || checkouts.iter().flat_map(|it| [&it.from, &it.until]).filter_map(|time| time.parse::<Stamp>().ok());
        let period = times().min().zip(times().max());
        let axis = period
            .map_or_else(|| Axis::between(Stamp::now(), Stamp::now()), |(first, last)| Axis::between(first, last));
        let numbers = numbers(answer);
        let mut worst_first = Vec::from_iter(checkouts);
        worst_first.sort_by_key(|checkout| Reverse(checkout.required));
        let problems =
            answer.exports.iter().flat_map(|it| it.problems.iter().map(|problem| format!("{}: {problem}", it.name)));
        let mut versions: Vec<Version> = numbers.iter().map(|(id, &number)| Version::of(id, number, answer)).collect();
        versions.sort_by_key(|version| (version.shortfalls.is_none(), version.number));
        Self {
            written: text::minute(Stamp::now()),
            engine: ENGINE,
            period: period.map(|(first, last)| (text::minute(first), text::minute(last))),
            badge: match (answer.status, answer.required) {
                (Status::Mismatch, _) => Badge("An export does not verify", "broken"),
                (_, None) => Badge("Every export verifies", "intact"),
                (_, Some(Compliance::Held)) => Badge("The required policy held", "intact"),
                (_, Some(Compliance::Unproven)) => Badge("The required policy is unproven", "partial"),
                (_, Some(Compliance::Broken)) => Badge("The required policy did not hold", "broken"),
            },
            signers_checked: answer.signers_checked,
            exports: Number(answer.exports.len() as u64),
            decisions: Number(checkouts.iter().flat_map(|it| it.decisions.values()).map(|uses| uses.count).sum()),
            recomputed: Number(checkouts.iter().map(|it| it.verdicts.recomputed).sum()),
            mismatches: Top::of(Vec::from_iter(problems).iter().map(|problem| Text::long(problem)), ITEMS),
            tracks: Top::of(worst_first.into_iter().map(|it| Track::of(it, answer, &numbers, &axis)), CHECKOUTS),
            ticks: axis.ticks(),
            versions: Top::of(versions.into_iter(), ITEMS),
            weakenings: newest(checkouts, |checkout| {
                let weakenings = checkout.weakenings.iter().map(|it| {
                    let by = it.attempt.as_ref().map_or("with no approval on the ledger".to_owned(), |attempt| {
                        let (user, method) = (attempt.user.as_deref().unwrap_or("an unknown user"), &attempt.method);
                        format!(
                            "{} by {user} via {method}",
                            if attempt.approved { "approved" } else { "tried in vain" }
                        )
                    });
                    ([&it.at, &it.at], format!("{}: {} → {}, {by}", it.setting, it.before, it.after))
                });
                weakenings.collect()
            }),
            allowances: newest(checkouts, |checkout| {
                let uses = checkout.allowances.iter();
                uses.map(|(name, it)| ([&it.first, &it.last], format!("{name}: {}", Number(it.count).of("call"))))
                    .collect()
            }),
            gaps: newest(checkouts, |it| {
                it.gaps.iter().map(|gap| ([&gap.from, &gap.until], gap.detail.clone())).collect()
            }),
        }
    }

    fn checkouts(&self) -> Number {
        Number(self.tracks.shown.len() as u64 + self.tracks.left_out.0)
    }
}

/// Numbers the versions from 1, by first appearance. Times in one form sort as text.
fn numbers(answer: &Answer) -> BTreeMap<&String, usize> {
    let in_force = answer.checkouts.iter().flat_map(|it| &it.timeline).map(|it| (&it.from, &it.version));
    let stamped = answer.checkouts.iter().flat_map(|it| &it.decisions).map(|(id, uses)| (&uses.first, id));
    let mut appearances: Vec<_> = in_force.chain(stamped).filter(|(_, id)| answer.versions.contains_key(*id)).collect();
    appearances.sort();
    let mut numbers = BTreeMap::new();
    for (_, id) in appearances {
        let next = numbers.len() + 1;
        numbers.entry(id).or_insert(next);
    }
    numbers
}

/// The newest of what `events` finds in each checkout, which is a span of time and some words.
fn newest<'a>(checkouts: &'a [Checkout], events: impl Fn(&'a Checkout) -> Vec<([&'a String; 2], String)>) -> Top<Item> {
    let mut all: Vec<_> =
        checkouts.iter().flat_map(|it| events(it).into_iter().map(move |event| (it, event))).collect();
    all.sort_by_key(|(_, ([_, until], _))| Reverse(*until));
    let item = |(checkout, (span, detail)): (&Checkout, ([&String; 2], String))| {
        let ([repository, machine], [from, until]) = (labels(checkout), span.map(|time| text::stored_time(time)));
        Item {
            what: Text::long(&format!("{repository} on {machine}")),
            detail: Text::long(&detail),
            when: if from == until { from } else { format!("{from} to {until}") },
        }
    };
    Top::of(all.into_iter().map(item), ITEMS)
}

fn labels(checkout: &Checkout) -> [&str; 2] {
    let file = checkout.exports.last().map_or("", String::as_str);
    [checkout.repository.as_deref().unwrap_or(file), checkout.machine.as_deref().unwrap_or("an unlabelled machine")]
}

impl Version {
    fn of(id: &str, number: usize, answer: &Answer) -> Self {
        let version = &answer.versions[id];
        let mode = version.mode.as_ref().zip(version.enforcement.as_ref());
        Self {
            number,
            id: Text::short(id.get(..16).unwrap_or(id)),
            mode: mode.map(|(mode, enforcement)| Text::short(&format!("{mode}, {enforcement}"))),
            shortfalls: (!version.shortfalls.is_empty()).then(|| Text::long(&version.shortfalls.join("; "))),
        }
    }
}

impl Track {
    fn of(checkout: &Checkout, answer: &Answer, numbers: &BTreeMap<&String, usize>, axis: &Axis) -> Self {
        let cells = |from: &str, until: &str| {
            let cell = |time: &str| Some((axis.place(time.parse().ok()?) / 100.0 * CELLS as f64) as usize);
            let start = cell(from).unwrap_or(0).min(CELLS - 1);
            start..cell(until).unwrap_or(CELLS).max(start + 1)
        };
        let band = |id: &String| Some((*numbers.get(id)?, !answer.versions[id].shortfalls.is_empty()));
        let in_force = checkout.timeline.iter().map(|it| (&it.version, cells(&it.from, &it.until)));
        let on_timeline: BTreeSet<&String> = checkout.timeline.iter().map(|it| &it.version).collect();
        // Another worktree's version may only stamp decisions.
        let stamped = checkout.decisions.iter().filter(|(id, _)| !on_timeline.contains(id));
        let spans = in_force.chain(stamped.map(|(id, uses)| (id, cells(&uses.first, &uses.last))));
        let mut bands: Vec<_> = spans.filter_map(|(id, cells)| Some((cells, band(id)?))).collect();
        // What falls short must not be what is painted over.
        bands.sort_by_key(|&(_, (_, falls_short))| falls_short);
        let weakened =
            checkout.weakenings.iter().filter(|it| it.attempt.as_ref().is_none_or(|attempt| attempt.approved));
        let [repository, machine] = labels(checkout).map(Text::short);
        Self {
            repository,
            machine,
            badge: checkout.required.map(|compliance| match compliance {
                Compliance::Held => Badge("held", "intact"),
                Compliance::Unproven => Badge("unproven", "partial"),
                Compliance::Broken => Badge("did not hold", "broken"),
            }),
            bands: paint(bands),
            gaps: paint(checkout.gaps.iter().map(|gap| (cells(&gap.from, &gap.until), ()))),
            weakenings: paint(weakened.map(|it| (cells(&it.at, &it.at), ()))),
        }
    }
}

/// Paints the strokes over each other, and returns the runs of one colour.
fn paint<T: Copy + PartialEq>(strokes: impl IntoIterator<Item = (Range<usize>, T)>) -> Vec<(Span, T)> {
    let mut cells = [None; CELLS];
    strokes.into_iter().for_each(|(range, colour)| cells[range].fill(Some(colour)));
    let (mut start, share) = (0, |cells: usize| Percent(100.0 * cells as f64 / CELLS as f64));
    let run = |run: &[Option<T>]| {
        start += run.len();
        Some((Span { x: share(start - run.len()), width: share(run.len()) }, run[0]?))
    };
    cells.chunk_by(PartialEq::eq).filter_map(run).collect()
}
