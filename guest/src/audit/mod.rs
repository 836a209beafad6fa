//! Hash chains over stored rows, their verification, and an auditor's questions.

mod chain;
mod checkpoint;
pub mod command;
mod digests;
mod documents;
mod findings;
mod history;
mod hookless;
mod line;
mod link;
mod prunings;
mod query;
mod row;
mod time;
mod verifier;
mod versions;

pub use line::exported_at;
use link::Hashed;
pub use link::check_links;
pub use query::Query;
use sha2::{Digest, Sha256};
pub use verifier::Verifier;

use crate::types::exported::decisions::Decision;
use crate::types::exported::policies::Difference;
pub use crate::types::exported::seals::{
    Chain, Entry, Expectations, Head, Labels, Link, Question, Reply, Report, Requirement, Tally, VerdictCounts,
};
use crate::types::imported::settings::Policy;

/// How a snapshot falls short of a requirement.
pub type Shortfalls = Box<dyn Fn(&str) -> Result<Vec<String>, String>>;

/// What an audit needs of the engine that decides. Snapshots are in their canonical form.
#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub restore: fn(&str) -> Result<Policy, String>,
    /// The decision that stored evidence leads to. Nothing if it is no evidence of this engine.
    pub recompute: fn(&str, &Policy) -> Option<Decision>,
    pub compare: fn(&str, &str) -> Result<Vec<Difference>, String>,
    /// Also takes the start of the period, in Unix seconds.
    pub require: fn(&Requirement, f64) -> Result<Shortfalls, String>,
}

pub fn extend(chain: Chain, mut head: Head, entries: &[Entry]) -> Vec<Link> {
    let link = |entry: &Entry| {
        let digest = entry.row.as_ref().map(|row| Sha256::digest(row).to_vec());
        head.seq += 1;
        let hashed = Hashed {
            seq: &head.seq.to_string(),
            kind: &entry.kind,
            row_id: &entry.row_id.map(|id| id.to_string()).unwrap_or_default(),
            digest: &digest.as_ref().map(hex::encode).unwrap_or_default(),
            note: entry.note.as_deref().unwrap_or_default(),
        };
        head.hash = hashed.hash(&hex::encode(&head.hash), chain).to_vec();
        Link { digest, hash: head.hash.clone() }
    };
    entries.iter().map(link).collect()
}
