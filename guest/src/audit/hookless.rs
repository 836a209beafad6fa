//! The times in which an agent had no hooks, as the ledger tells them.

use std::collections::BTreeMap;

use super::findings::Notes;
use super::row::Row;
use crate::types::names::{HOOKS_INSTALLED, HOOKS_RULE};

/// Each agent and settings file that is without hooks, with how it came to be.
#[derive(Default)]
pub struct Hookless(BTreeMap<String, String>);

impl Hookless {
    /// Takes the approved rows of the ledger, in order.
    pub fn row(&mut self, row: &Row, notes: &mut Notes) {
        let Some((agent, file)) = agent_and_file(row) else { return };
        let Row { ts, approval_method: method, .. } = row;
        let place = format!("{agent} in {file}");
        let how = match row.to_state.as_str() {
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

/// Whose hooks a row of the ledger is about, if it is about any.
pub fn agent_and_file<'a>(row: &'a Row) -> Option<(&'a str, &'a str)> {
    row.rule_id.strip_prefix(HOOKS_RULE)?.split_once(':')
}
