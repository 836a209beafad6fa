//! A stored row, as a line of an export has it.

use std::borrow::Cow;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::text::scan;

/// The columns of an observation, or of a row of the ledger, that are read here.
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
}

/// Those of a decision. One that is missing, or no text, is empty.
pub struct Decided<'a> {
    allowances_json: Cow<'a, str>,
    pub evidence: Cow<'a, str>,
    pub final_verdict: Cow<'a, str>,
    pub policy_version: Cow<'a, str>,
    pub reason_codes_json: Cow<'a, str>,
    pub risk: Cow<'a, str>,
    pub ts: Cow<'a, str>,
}

impl Decided<'_> {
    /// Text that is no list stands for itself, so that no use goes untold.
    pub fn allowances(&self) -> Vec<String> {
        match self.allowances_json.as_ref() {
            "" => Vec::new(),
            json => serde_json::from_str(json).unwrap_or_else(|_| vec![json.to_owned()]),
        }
    }
}

/// Picks columns out of a decision by their keys, which takes a fraction of the time that parsing it all would.
/// A sealed row is flat, with its keys in order, and no string can hold a key, as its quotes would be escaped.
pub struct DecisionReader([Finder<'static>; 7]);

impl DecisionReader {
    pub fn new() -> Self {
        let keys = [
            r#""allowances_json":"#,
            r#""evidence":"#,
            r#""final_verdict":"#,
            r#""policy_version":"#,
            r#""reason_codes_json":"#,
            r#""risk":"#,
            r#""ts":"#,
        ];
        Self(keys.map(Finder::new))
    }

    pub fn read<'a>(&self, row: &'a str) -> Decided<'a> {
        let after = |key: &Finder, text: &'a str| Some(&text[key.find(text.as_bytes())? + key.needle().len()..]);
        let [allowances_key, keys @ ..] = &self.0;
        // Most rows have no allowances, so the search for those ends at the first key that follows them.
        let (mut rest, mut first_found) = (row, None);
        let mut next = |key| {
            rest = after(key, rest)?;
            first_found.get_or_insert(row.len() - rest.len());
            first_string(rest)
        };
        let [evidence, final_verdict, policy_version, reason_codes_json, risk, ts] =
            keys.each_ref().map(|key| next(key).unwrap_or_default());
        let allowances = after(allowances_key, &row[..first_found.unwrap_or(row.len())]);
        let allowances_json = allowances.and_then(first_string).unwrap_or_default();
        Decided { allowances_json, evidence, final_verdict, policy_version, reason_codes_json, risk, ts }
    }
}

fn first_string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?;
    let (plain, rest) = inner.split_at(scan::find(inner.as_bytes(), 0, |it| it.is(b'"') | it.is(b'\\'))?);
    if rest.starts_with('"') {
        return Some(plain.into());
    }
    String::deserialize(&mut serde_json::Deserializer::from_str(json)).ok().map(Cow::Owned)
}
