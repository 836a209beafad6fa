//! One file that holds a repository's whole history, and a signed checkpoint.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::signing::Signer;
use super::{Report, anchored};
use crate::base::error::describe;
use crate::base::key::Key;
use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::inspect::output_file::OutputFile;
use crate::policy;
use crate::sandbox::ENGINE;
use crate::state::Repository;
use crate::state::labels::Labels;
use crate::state::seals::{Anchor, CHAINS, lines};
use crate::state::store::Store;

/// Writes `out` whole or not at all, and returns what an auditor will find in it. A history
/// that does not verify is exported too, as evidence.
pub fn export(repository: &Repository, out: &Path) -> Result<Report> {
    let mut file = OutputFile::create(repository, out)?;
    let (signer, mut sandbox, now) = (Signer::load_or_create()?, policy::sandbox()?, Stamp::now());
    // Only sealed rows can be shown to be unchanged in a later export.
    let settled = repository.settle();
    let store = Store::reader(repository).ok().flatten();
    let mut in_force = policy::in_force(&mut sandbox, repository, store.as_ref(), now)?;
    let caught_up = settled.and(in_force.record_and_seal(&mut sandbox, repository, store.as_ref()));

    let anchor = Anchor::load(repository, Key::load().ok().flatten().as_ref());
    let Labels { repository: label, machine, checkout } = Labels::of(repository)?;
    let header = json!({ "export": {
        "format": 1,
        "engine": ENGINE,
        "at": Stamp::now().to_string(),
        "repository": label,
        "machine": machine,
        "checkout": checkout,
        "outline": true,
    } });
    let (mut report, local) = sandbox.verify(&anchored(repository, &anchor), |feed| {
        let mut sink = |chunk: Vec<u8>| {
            file.write_all(&chunk)?;
            feed(chunk)
        };
        sink(format!("{header}\n").into_bytes())?;
        lines::write(repository, Store::reader(repository), &anchor, &mut sink)
    })?;
    report.problems.splice(..0, local.problems);

    let heads = CHAINS.iter().zip(&report.tallies);
    let heads: Value = heads
        .map(|(chain, tally)| (chain.name(), json!({ "seq": tally.head.seq, "hash": hex::encode(&tally.head.hash) })))
        .collect();
    let mut signed = json!({
        "digest": report.digest,
        "outline": report.outline,
        "heads": heads,
        "problems": report.problems,
        "unchecked": local.unchecked,
    });
    if !local.gaps.is_empty() {
        signed["gaps"] = json!(local.gaps);
    }
    let signature = signer.sign_checkpoint(&signed.to_string());
    let checkpoint = json!({ "checkpoint": { "signed": signed, "key": signer.public(), "signature": signature } });
    file.write_all(format!("{checkpoint}\n").as_bytes())?;
    file.finish()?;

    report.signer = Some(signer.public());
    report.gaps.extend(local.gaps);
    report.unchecked.extend(local.unchecked);
    report
        .warnings
        .extend(caught_up.err().map(|error| format!("not everything was sealed first: {}", describe(&error))));
    Ok(report)
}
