//! All that a verdict comes from, beside the policy. It is kept with the decision, so that an auditor can decide again.
//!
//! `decide` is given nothing else, and every field is stored. So a new input to a verdict is a new field here.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

use crate::Map;
use crate::model::action::{ActionType, Algebra, Reversibility};
use crate::rules::settled::{Question, Waiver};
use crate::rules::{self, Finding, Policy, Rule};
use crate::types::exported::decisions::{Egress, Taint};

#[derive(Serialize, Deserialize)]
pub struct Basis {
    pub objections: Vec<Objection>,
    /// Ids of rules, each with a sentence that says what is at stake or which script breaks it. It only chooses words.
    #[serde(skip)]
    pub places: Vec<(String, String)>,
    pub waivers: Vec<Waiver>,
    pub questions: Vec<Question>,
    /// Those of the session's calls that a person approved.
    pub clearances: Vec<String>,
    /// What the classification takes for confidential is no mere id or prose.
    pub may_leak: bool,
    pub action_type: ActionType,
    pub algebra: Algebra,
    pub reversibility: Reversibility,
    pub egress: Option<Egress>,
    /// None, where there is egress, means that it could not be read.
    pub taint: Option<Taint>,
    /// Where it is needed, it is 1 until it has been read.
    pub surprise: f64,
    /// The feature key that sets the novelty. It only chooses words.
    pub least_familiar: Option<String>,
    /// A warm baseline has met all of the call before. Below paranoid mode, no surprise then asks.
    pub is_routine: bool,
    /// The prompt budget lets a step-up through.
    pub quieted: bool,
}

/// Something that speaks against a call, before the policy has had its say.
#[derive(Serialize, Deserialize)]
pub enum Objection {
    /// A built-in rule was met. The mode says what follows, which may be nothing.
    Rule(#[serde(with = "by_id")] &'static Rule),
    /// One that comes with its verdict and its words, as a plugin's does.
    Found(Finding),
}

impl Objection {
    pub fn rule_id(&self) -> &str {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Found(finding) => &finding.rule,
        }
    }

    /// None if the policy lets it pass.
    pub fn finding(&self, policy: &Policy) -> Option<Finding> {
        let finding = match self {
            Self::Rule(rule) => rule.finding(policy.mode)?,
            Self::Found(finding) => finding.clone(),
        };
        rules::policy::apply_checklist(finding, policy)
    }
}

impl Basis {
    /// As a row of the log has it: a few dozen characters, which only this engine can read.
    pub fn stored(mut self) -> String {
        self.drop_words();
        self.number_fingerprints();
        STANDARD_NO_PAD.encode(postcard::to_allocvec(&self).expect("every length is known"))
    }

    pub fn read(stored: &str) -> Option<Self> {
        postcard::from_bytes(&STANDARD_NO_PAD.decode(stored).ok()?).ok()
    }

    fn drop_words(&mut self) {
        self.least_familiar = None;
        for objection in &mut self.objections {
            if let Objection::Found(Finding { why, instead, .. }) = objection {
                (*why, *instead) = Default::default();
            }
        }
    }

    /// A verdict asks of fingerprints only which are equal, and the session's taint has answered for the tokens.
    fn number_fingerprints(&mut self) {
        let mut numbers: Map<String, usize> = Map::default();
        let of_egress = self.egress.iter_mut().flat_map(|egress| {
            (egress.tokens, egress.addresses) = Default::default();
            egress.destinations.iter_mut().filter_map(|to| to.id.as_mut()).chain(&mut egress.untrusted_hosts)
        });
        let known_hosts = self.taint.iter_mut().flat_map(|taint| &mut taint.hosts);
        let scopes = self.questions.iter_mut().flat_map(|question| &mut question.scopes);
        for fingerprint in of_egress.chain(known_hosts).chain(scopes) {
            let next = numbers.len();
            *fingerprint = numbers.entry(std::mem::take(fingerprint)).or_insert(next).to_string();
        }
        let numbered = |clearance: &String| {
            let (rule, scope) = clearance.rsplit_once(' ')?;
            Some(format!("{rule} {}", numbers.get(scope)?))
        };
        self.clearances = self.clearances.iter().filter_map(numbered).collect();
    }
}

mod by_id {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::rules::{FAMILIES, Rule};

    pub fn serialize<S: Serializer>(rule: &&'static Rule, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(rule.id)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<&'static Rule, D::Error> {
        let id = <&str>::deserialize(deserializer)?;
        let mut rules = FAMILIES.iter().flat_map(|family| family.rules);
        rules.find(|rule| rule.id == id).copied().ok_or_else(|| D::Error::custom("no such rule"))
    }
}
