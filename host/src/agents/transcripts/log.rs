//! The output of `log --jsonl`, ours or the Python release's.

use serde::Deserialize;
use serde_json::Value;

use super::{Outcome, PastId, Record};
use crate::base::wit::pasts::Logged;

#[derive(Deserialize)]
pub struct Row {
    pub id: i64,
    ts: String,
    final_verdict: String,
    action_type: Option<String>,
    target_path_class: Option<String>,
    source_context: Option<String>,
    auth_result: Option<String>,
    #[serde(default)]
    human_confirmed: Value,
    #[serde(default)]
    reason_codes: Vec<String>,
    /// Only our rows have these two.
    feature_keys: Option<Vec<String>>,
    call_fp: Option<String>,
}

impl Row {
    pub fn into_past(self) -> (PastId, Record, Outcome) {
        let outcome = self.outcome();
        let id = self.call_fp.map_or_else(
            || PastId::Call(format!("{} {}", self.id, self.ts).into()),
            |text| PastId::Fingerprint(text.into()),
        );
        let logged = Logged {
            action_type: self.action_type.unwrap_or_default(),
            path_class: self.target_path_class,
            feature_keys: self.feature_keys.unwrap_or_default(),
            codes: self.reason_codes,
        };
        (id, Record::Logged(logged), outcome)
    }

    fn outcome(&self) -> Outcome {
        let is_confirmed = self.human_confirmed == true || self.human_confirmed == 1;
        match (self.final_verdict.as_str(), self.auth_result.as_deref()) {
            // The Python release's daemon logs what it saw, not calls.
            _ if self.source_context.as_ref().is_some_and(|source| source.starts_with("ambient:")) => Outcome::Unknown,
            (_, Some("error")) => Outcome::Failed,
            ("PASS", Some("executed")) => Outcome::Ran,
            // We log a call before it runs. The Python release logs one that passes afterwards.
            ("PASS", None) if self.feature_keys.is_none() => Outcome::Ran,
            ("PASS" | "AUTH", None) => Outcome::Unknown,
            // We note a code's approval before the retry, and the retry before it runs.
            ("AUTH", Some(method)) if is_confirmed && self.feature_keys.is_some() && method != "soft_confirm" => {
                Outcome::Unknown
            }
            ("AUTH", _) if is_confirmed => Outcome::Ran,
            _ => Outcome::Refused,
        }
    }
}
