//! What each baseline knows, and how warm it is.

use std::cmp::Reverse;

use anyhow::Result;

use super::Top;
use super::text::{self, Number, Percent, Text};
use crate::base::wit::baselines::Count;
use crate::learn::memory::{self, Baseline, Reach};
use crate::state::Repository;

const CARDS: usize = 9;
const KEYS: usize = 6;
/// The length of the gauge. Whether a baseline is warm is for the guest to say.
const WARM_AT: Number = Number(crate::base::names::WARM_AT);

pub struct Baselines {
    pub count: Number,
    pub warm: Number,
    pub cards: Top<Card>,
}

pub struct Card {
    pub role: Text,
    pub entity: Text,
    pub reach: &'static str,
    pub total: Number,
    pub is_warm: bool,
    pub is_full: bool,
    pub warmth: Percent,
    pub to_go: Number,
    pub last_seen: Option<String>,
    pub familiar: [(&'static str, Top<(Text, Number)>); 3],
}

impl Baselines {
    /// The one that live calls use comes first, then the largest.
    pub fn read(repository: &Repository) -> Result<Self> {
        let mut all = memory::show(repository)?;
        all.sort_by_key(|baseline| (baseline.reach != Reach::Live, Reverse(baseline.profile.total)));
        Ok(Self {
            count: Number(all.len() as u64),
            warm: Number(all.iter().filter(|baseline| baseline.profile.warm).count() as u64),
            cards: Top::of(all.iter().map(Card::of), CARDS),
        })
    }
}

impl Card {
    fn of(Baseline { listed, profile, reach, .. }: &Baseline) -> Self {
        let top = |counts: &[Count]| Top::of(counts.iter().map(|row| (Text::short(&row.key), Number(row.count))), KEYS);
        let total = Number(profile.total);
        Self {
            role: Text::short(listed.role.as_deref().unwrap_or("(no role)")),
            entity: Text::short(listed.entity.shown()),
            reach: match reach {
                Reach::Live => "in use",
                Reach::OtherRole => "role not active",
                Reach::Orphaned => "orphaned",
            },
            total,
            is_warm: profile.warm,
            is_full: profile.full,
            warmth: total.min(WARM_AT).share(WARM_AT),
            to_go: Number(WARM_AT.0.saturating_sub(total.0)),
            last_seen: listed.last_seen.as_deref().map(text::stored_time),
            familiar: [
                ("Tools", top(&profile.tools)),
                ("Commands", top(&profile.commands)),
                ("Path classes", top(&profile.path_classes)),
            ],
        }
    }
}
