//! Hash chains over stored rows, and their verification.

mod chain;
mod checkpoint;
pub mod command;
mod findings;
mod history;
mod hookless;
mod line;
mod prunings;
mod verifier;

use sha2::{Digest, Sha256};
pub use verifier::Verifier;

pub use crate::types::exported::seals::{Chain, Entry, Expectations, Head, Link, Report, Tally, Witness};
use crate::types::names::Named;

pub fn extend(chain: Chain, mut head: Head, entries: &[Entry]) -> Vec<Link> {
    let link = |entry: &Entry| {
        let digest = entry.row.as_ref().map(|row| Sha256::digest(row).to_vec());
        head.seq += 1;
        head.hash = link_hash(&Fields {
            previous: &hex::encode(&head.hash),
            chain,
            seq: head.seq,
            kind: &entry.kind,
            row_id: entry.row_id,
            digest: &digest.as_ref().map(hex::encode).unwrap_or_default(),
            note: entry.note.as_deref().unwrap_or_default(),
        })
        .to_vec();
        Link { digest, hash: head.hash.clone() }
    };
    entries.iter().map(link).collect()
}

/// What a link's hash covers. Hashes are in hex, and whatever is missing is empty.
struct Fields<'a> {
    previous: &'a str,
    chain: Chain,
    seq: u64,
    kind: &'a str,
    row_id: Option<i64>,
    digest: &'a str,
    note: &'a str,
}

fn link_hash(&Fields { previous, chain, seq, kind, row_id, digest, note }: &Fields) -> [u8; 32] {
    let (seq, row_id) = (seq.to_string(), row_id.map(|id| id.to_string()).unwrap_or_default());
    Sha256::digest([previous, chain.name(), &seq, kind, &row_id, digest, note].join("\n")).into()
}
