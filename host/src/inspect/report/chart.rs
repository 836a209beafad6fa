//! The geometry of decisions over time: a lane of bars per verdict, on bands of policy versions.

use super::axis::Axis;
use super::log::Mix;
use super::text::{self, Number, Percent};
use super::versions::Versions;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::verdicts::Verdict;

/// In percent. Neighbouring bands that are thinner are drawn as one.
const THINNEST_BAND: f64 = 0.8;
/// Each lane's baseline and tallest bar, in pixels. Lanes have their own scales, or rare verdicts would vanish.
const LANES: [(f64, f64); 3] = [(160.0, 100.0), (246.0, 56.0), (316.0, 40.0)];

pub struct Chart {
    pub first: String,
    pub last: String,
    /// The time that one bar covers.
    pub step: String,
    pub bar_width: Percent,
    pub bands: Vec<Band>,
    pub lanes: Vec<Lane>,
    pub ticks: Vec<(Percent, String)>,
}

pub struct Band {
    pub x: Percent,
    pub width: Percent,
    /// How many intervals it stands for. The number and the mode are the first one's.
    pub merged: Number,
    pub number: usize,
    pub mode: Option<&'static str>,
}

pub struct Lane {
    pub verdict: &'static str,
    pub base: f64,
    pub label_y: f64,
    pub peak: Number,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub x: Percent,
    pub y: f64,
    pub height: f64,
    pub count: Number,
    pub from: String,
}

impl Chart {
    /// Nothing if there is no decision to draw.
    pub fn of(dated: &[(Stamp, Verdict)], versions: &mut Versions) -> Option<Self> {
        let stamps = || dated.iter().map(|&(stamp, _)| stamp);
        let (first, last) = (stamps().min()?, stamps().max()?);
        let axis = Axis::between(first, last);
        let mut columns = vec![Mix::default(); axis.columns as usize];
        for &(stamp, verdict) in dated {
            columns[axis.column(stamp)].add(verdict);
        }
        Some(Self {
            first: text::minute(first),
            last: text::minute(last),
            step: axis.step_in_words(),
            bar_width: axis.x(0.76),
            bands: bands(&axis, versions),
            lanes: Verdict::ALL.iter().map(|&verdict| Lane::of(verdict, &columns, &axis)).collect(),
            ticks: axis.ticks(),
        })
    }

    pub fn has_merged_bands(&self) -> bool {
        self.bands.iter().any(Band::is_merged)
    }
}

impl Band {
    pub fn is_merged(&self) -> bool {
        self.merged.0 > 1
    }

    /// How much of its label fits, as a class of the style sheet.
    pub fn room(&self) -> &'static str {
        match self.width.0 {
            ..3.5 => "sliver",
            ..11.0 => "narrow",
            ..30.0 => "medium",
            _ => "wide",
        }
    }
}

fn bands(axis: &Axis, versions: &mut Versions) -> Vec<Band> {
    let edges: Vec<(f64, usize)> = versions.starts().iter().map(|&(start, at)| (axis.place(start), at)).collect();
    let ends = edges.iter().skip(1).map(|&(x, _)| x).chain([100.0]);
    let (mut bands, mut follows_thin) = (Vec::<Band>::new(), false);
    for (&(x, interval), end) in edges.iter().zip(ends).filter(|&(&(x, _), end)| end > x) {
        let is_thin = end - x < THINNEST_BAND;
        match bands.last_mut().filter(|_| is_thin && follows_thin) {
            Some(band) => {
                band.width.0 = end - band.x.0;
                band.merged.0 += 1;
            }
            None => bands.push(Band {
                x: Percent(x),
                width: Percent(end - x),
                merged: Number(1),
                number: versions.number(interval),
                mode: if is_thin { None } else { versions.mode(interval) },
            }),
        }
        follows_thin = is_thin;
    }
    bands
}

impl Lane {
    fn of(verdict: Verdict, columns: &[Mix], axis: &Axis) -> Self {
        let (base, tallest) = LANES[verdict as usize];
        let counts = || columns.iter().map(|mix| mix.count(verdict));
        let peak = counts().max().unwrap_or_default();
        let bars = (0..).zip(counts()).filter(|(_, count)| count.any()).map(|(column, count)| {
            let height = (count.share(peak).0 / 100.0 * tallest).round().max(2.0);
            Bar { x: axis.x(column as f64 + 0.12), y: base - height, height, count, from: axis.label(column) }
        });
        Self { verdict: verdict.name(), base, label_y: base - tallest - 9.0, peak, bars: bars.collect() }
    }
}
