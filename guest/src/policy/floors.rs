//! How low `policies.yaml` can take each setting: to its approved value or else its default, and never below its pin.

use std::collections::BTreeMap;

use serde_json::Value;

use super::approved::Approved;
use super::class::{self, BLOCKING, DEFAULT_ROLE, ENFORCEMENT, MEMORY, MODE, Scale};
use super::document::Document;
use super::snapshot::{Held, Snapshot, preset};
use super::{Class, Enforcement, Item, Threshold, Weight};
use crate::model::verdict::Mode;
use crate::syntax::canonical_json;
use crate::types::names::Named;

pub struct Floors<'a> {
    pub approved: &'a Approved,
    pub pinned: &'a BTreeMap<String, String>,
}

impl Floors<'_> {
    /// The state to act on. Nothing if the document claims less than it may.
    pub fn dial(&self, document: &Document, now: f64) -> Option<Enforcement> {
        let confirmed = self.approved.dial(document, now)?;
        let is_below = |pin: &String| is_weaker(ENFORCEMENT, confirmed.name(), pin);
        (!self.pinned.get(ENFORCEMENT).is_some_and(is_below)).then_some(confirmed)
    }

    /// The floors that `document` falls below.
    pub fn held(&self, document: &Document) -> Held {
        let mut held = Held::default();
        let mut hold = |rule: &str, value: &str, unpinned: Option<String>, typed: fn(&str) -> Option<Value>| {
            let floor = self.floor(rule, unpinned).filter(|floor| is_weaker(rule, value, floor));
            held.0.extend(floor.as_deref().and_then(typed).map(|floor| (rule.to_owned(), floor)));
            held.mode(document)
        };
        let written = document.known_mode().unwrap_or(Mode::Paranoid);
        let mode = hold(MODE, written.name(), self.approved.or_default(MODE), |floor| Some(floor.into()));
        // Scale one weight writes the others as they were, under whatever mode that was. Their pins hold them.
        let is_tuned = Weight::ALL.iter().any(|weight| self.approved.get(weight.name()).is_some());
        let defaults = preset(if is_tuned { Mode::Light } else { mode });
        // While the document sets no weights, they follow the mode that is acted on.
        let weights = document.weights().unwrap_or_else(|| preset(mode));
        for ((weight, value), default) in Weight::ALL.iter().zip(weights).zip(defaults) {
            let unpinned =
                self.approved.get(weight.name()).map_or_else(|| canonical_json::float(default), str::to_owned);
            hold(weight.name(), &canonical_json::float(value), Some(unpinned), |floor| {
                floor.parse::<f64>().ok().map(Into::into)
            });
        }
        let thresholds = Threshold::ALL.iter().map(|threshold| threshold.name()).zip(document.thresholds());
        for (rule, value) in thresholds.chain([(MEMORY, document.memory_seconds().into())]) {
            hold(rule, &value.to_string(), self.approved.or_default(rule), |floor| {
                floor.parse::<u64>().ok().map(Into::into)
            });
        }
        let has_default_role = class::flag(document.default_role_enabled);
        hold(DEFAULT_ROLE, has_default_role, self.approved.or_default(DEFAULT_ROLE), |_| Some(true.into()));
        for &item in Item::ALL {
            let rule = class::item_rule(item.name());
            let floor = self.floor(&rule, self.approved.or_default(&rule));
            if floor.as_deref() == Some(BLOCKING) && !document.raises(item) {
                held.0.insert(rule, BLOCKING.into());
            } else if floor.as_deref() != Some(class::switch(false)) && document.turns_off(item) {
                held.0.insert(rule, true.into());
            }
        }
        held
    }

    /// The pins that keep each setting where `snapshot` has it.
    pub fn pins_for(&self, snapshot: &Snapshot) -> BTreeMap<String, String> {
        let pin = |(rule, state): (String, String)| {
            let pin = match Scale::of(&rule)? {
                Scale::Expiry | Scale::Revert => None,
                // A value that stands in for one that is unknown, or follows the mode, is nobody's choice.
                Scale::Mode if snapshot.doc.known_mode().is_none() => self.pinned.get(&rule).cloned(),
                Scale::Weight if snapshot.doc.preferences.is_none() => self.pinned.get(&rule).cloned(),
                Scale::Weight => Some(state),
                _ => is_weaker(&rule, &self.approved.or_default(&rule)?, &state).then_some(state),
            };
            Some((rule, pin?))
        };
        snapshot.settings(&snapshot.own_dials()).into_iter().filter_map(pin).collect()
    }

    fn floor(&self, rule: &str, unpinned: Option<String>) -> Option<String> {
        let is_stricter = |pin: &&String| {
            Scale::of(rule).is_some_and(|kind| kind.can_rank(pin))
                && unpinned.as_ref().is_none_or(|floor| is_weaker(rule, floor, pin))
        };
        self.pinned.get(rule).filter(is_stricter).cloned().or(unpinned)
    }
}

fn is_weaker(rule: &str, state: &str, than: &str) -> bool {
    state != than && Scale::of(rule).is_some_and(|rule| rule.class(than, state) == Class::Weaken)
}
