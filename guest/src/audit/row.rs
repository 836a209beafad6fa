//! A stored row, as a line of an export has it.

use std::borrow::Cow;

use serde::Deserialize;

/// The columns of any chain's row that are read here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row<'a> {
    #[serde(borrow)]
    pub ts: Cow<'a, str>,

    // Of an observation.
    #[serde(borrow)]
    pub version: Cow<'a, str>,
    #[serde(borrow)]
    pub origin: Cow<'a, str>,
    pub ledger_ts: Option<String>,

    // Of the ledger.
    pub rule_id: String,
    pub from_state: String,
    pub to_state: String,
    pub classification: String,
    pub reason: String,
    pub approval_method: String,
    pub approved: i64,
    pub os_user: Option<String>,

    // Of a decision.
    #[serde(borrow)]
    pub policy_version: Cow<'a, str>,
    #[serde(borrow)]
    pub final_verdict: Cow<'a, str>,
    #[serde(borrow)]
    pub risk: Cow<'a, str>,
    #[serde(borrow)]
    pub reason_codes_json: Cow<'a, str>,
    #[serde(borrow)]
    pub evidence: Cow<'a, str>,
    pub allowances_json: Option<String>,
}

impl Row<'_> {
    /// Text that is no list stands for itself, so that no use goes untold.
    pub fn allowances(&self) -> Vec<String> {
        let list = |json: &String| serde_json::from_str(json).unwrap_or_else(|_| vec![json.clone()]);
        self.allowances_json.as_ref().map(list).unwrap_or_default()
    }
}
