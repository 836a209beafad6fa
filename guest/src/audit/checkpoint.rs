//! The signed last line of an export.

use std::collections::BTreeMap;

use ed25519_dalek::{Signature, VerifyingKey};
use serde::Deserialize;

use super::findings::Notes;
use super::line::Signed;
use super::{Chain, Tally};
use crate::types::names::{CHECKPOINT_CONTEXT, Named};

#[derive(Deserialize)]
pub struct Checkpoint {
    digest: String,
    #[serde(default)]
    outline: String,
    heads: BTreeMap<String, Head>,
    /// What the exporting machine found, some of which takes its anchor and key.
    problems: Vec<String>,
    unchecked: Vec<String>,
    #[serde(default)]
    pub gaps: Vec<String>,
    #[serde(skip)]
    pub signer: String,
}

#[derive(Deserialize)]
struct Head {
    seq: u64,
    hash: String,
}

impl Checkpoint {
    /// Nothing unless the signature holds.
    pub fn open(line: &Signed) -> Option<Self> {
        let key = VerifyingKey::from_bytes(&hex::decode(line.key).ok()?.try_into().ok()?).ok()?;
        let signature = Signature::from_slice(&hex::decode(line.signature).ok()?).ok()?;
        key.verify_strict([CHECKPOINT_CONTEXT, line.signed.get()].concat().as_bytes(), &signature).ok()?;
        Some(Self { signer: hex::encode(key.as_bytes()), ..serde_json::from_str(line.signed.get()).ok()? })
    }

    /// The outline, which is far shorter, stands in for the digest wherever there is one.
    pub fn check(&self, digest: &str, outline: &str, tallies: &[Tally], notes: &mut Notes) {
        let (signed, found) = if outline.is_empty() { (&self.digest, digest) } else { (&self.outline, outline) };
        if signed != found {
            notes.problems.add("export: its lines are not the ones that were signed");
        }
        for (chain, Tally { head, .. }) in Chain::ALL.iter().zip(tallies) {
            let signed = self.heads.get(chain.name());
            if !signed.is_some_and(|signed| signed.seq == head.seq && signed.hash == hex::encode(&head.hash)) {
                notes.problems.add(format!("{}: it does not end at the link that was signed", chain.name()));
            }
        }
        for problem in &self.problems {
            if !notes.problems.has(problem) {
                notes.problems.add(format!("{problem} (found when exported)"));
            }
        }
        self.gaps.iter().for_each(|gap| notes.gaps.add(gap));
        self.unchecked.iter().for_each(|gap| notes.unchecked.add(format!("{gap} (when exported)")));
    }
}
