//! The times in which an agent had no hooks, as the ledger tells them.

use std::collections::BTreeMap;

use super::findings::Notes;
use crate::types::names::{HOOKS_INSTALLED, HOOKS_RULE};

/// Each agent and settings file that is without hooks, with how it came to be.
#[derive(Default)]
pub struct Hookless(BTreeMap<String, String>);

impl Hookless {
    /// Takes the approved rows of the ledger, in order.
    pub fn row(&mut self, rule: &str, state: &str, method: &str, ts: &str, notes: &mut Notes) {
        let Some((agent, file)) = rule.strip_prefix(HOOKS_RULE).and_then(|rest| rest.split_once(':')) else {
            return;
        };
        let place = format!("{agent} in {file}");
        let how = match state {
            HOOKS_INSTALLED => {
                if let Some(how) = self.0.remove(&place) {
                    notes.gaps.add(format!("hooks: those of {place} were {how}, and installed again at {ts}"));
                }
                return;
            }
            "removed" => format!("removed at {ts} (via {method})"),
            _ => format!("found missing at {ts}"),
        };
        self.0.entry(place).or_insert(how);
    }

    pub fn finish(&self, notes: &mut Notes) {
        for (place, how) in &self.0 {
            notes.gaps.add(format!("hooks: those of {place} were {how}, and have not been installed since"));
        }
    }
}
