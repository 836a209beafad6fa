//! Verifying a repository's history, and exporting it for others to verify.

mod export;
pub mod guest;
mod lines;
pub mod signing;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use export::export;

use crate::base::bulk::{Chunks, text_of};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
pub use crate::base::wit::seals::Report;
use crate::base::wit::seals::{Expectations, Witness};
use crate::policy;
use crate::sandbox::{Feed, Sandbox};
use crate::state::seals::{Anchor, CHAINS, Chain, Head};
use crate::state::store::Store;
use crate::state::{Repository, catalogue};

/// More than the longest line that the guest accepts, so that it still refuses a cut one.
const KEPT_OF_LINE: usize = 65 << 20;

pub struct Verification {
    pub report: Report,
    /// The version on disk, by the engine of the newest recorded one.
    pub current: String,
}

pub struct Checked {
    pub report: Report,
    /// The rows that were pruned after the earlier export was made.
    pub pruned_since: u64,
}

/// Checks a repository against its seals and its anchor. It writes nothing.
pub fn verify(repository: &Repository) -> Result<Verification> {
    let mut sandbox = policy::sandbox()?;
    let store = Store::reader(repository);
    // The anchor is read before any row, so it cannot be ahead of them.
    let in_force =
        policy::in_force(&mut sandbox, repository, store.as_ref().ok().and_then(Option::as_ref), Stamp::now())?;
    // A first writer may have made the store, and anchored it, in between.
    let store = if matches!(store, Ok(None)) { Store::reader(repository) } else { store };
    let anchor = &in_force.anchor;
    let (mut report, local) =
        sandbox.verify(&anchored(repository, anchor), |feed| lines::write(repository, store, anchor, feed))?;
    report.problems.splice(..0, local.problems);
    report.unchecked.splice(..0, local.unchecked);
    report.gaps.extend(local.gaps);
    report.gaps.extend(awaited_restoration(repository, anchor, &report));
    let current = catalogue::comparable_id(&mut sandbox, &in_force.resolved, report.recorded_engine.as_deref())?;
    Ok(Verification { report, current })
}

/// What the next writer will put on record.
fn awaited_restoration(repository: &Repository, anchor: &Anchor, report: &Report) -> Option<String> {
    let location = repository.location();
    let lost = CHAINS.iter().zip(&report.tallies).filter(|&(&chain, _)| location.awaits_restoration(chain));
    let lost = lost.map(|(&chain, tally)| anchor.head(chain).map_or(0, |head| head.seq.saturating_sub(tally.head.seq)));
    lost.reduce(u64::saturating_add).map(|lost| format!(
        "state: .doberman/ was deleted or put back, and the next write records that it was restored; {lost} anchored link(s) are lost, with any calls that were not yet saved"
    ))
}

fn anchored(repository: &Repository, anchor: &Anchor) -> Expectations {
    let location = repository.location();
    let head =
        |&chain| anchor.head(chain).map(|head| if location.awaits_restoration(chain) { Head::EMPTY } else { head });
    let heads: Option<Vec<_>> = CHAINS.iter().map(head).collect();
    Expectations { signed: false, signer: None, heads: heads.map(|heads| (Witness::Anchor, heads)) }
}

/// Checks an export, with no repository and no secret. With `since`, it must also continue
/// that earlier export, from the same signer.
pub fn verify_export(file: &Path, signer: Option<&str>, since: Option<&Path>) -> Result<Checked> {
    ensure!(
        signer.is_none_or(|key| key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit())),
        UserError::usage("--key takes the 64 hex digits that `doberman audit key` prints")
    );
    let mut sandbox = Sandbox::new(None)?;
    let mut expectations = Expectations { signed: true, signer: signer.map(str::to_owned), heads: None };
    let Some(since) = since else {
        return Ok(Checked { report: check_file(&mut sandbox, file, &expectations)?, pruned_since: 0 });
    };
    let earlier = check_file(&mut sandbox, since, &expectations)?;
    let heads = earlier.tallies.iter().map(|tally| tally.head.clone()).collect();
    expectations.heads = Some((Witness::EarlierExport, heads));
    let mut report = check_file(&mut sandbox, file, &expectations)?;
    if !earlier.is_intact() {
        report.problems.push(format!("the earlier export, {}, does not verify by itself", since.display()));
    } else if report.signer.is_some() && report.signer != earlier.signer {
        report.problems.push("the two exports were signed by different keys".to_owned());
    }
    if earlier.tallies.iter().any(|tally| tally.unsealed > 0) {
        report
            .unchecked
            .push("whether the rows that were unsealed in the earlier export are still the same".to_owned());
    }
    let [now, then] = [&report, &earlier].map(|report| report.tallies[Chain::Decisions as usize].pruned);
    Ok(Checked { report, pruned_since: now.saturating_sub(then) })
}

fn check_file(sandbox: &mut Sandbox, path: &Path, expectations: &Expectations) -> Result<Report> {
    let unreadable = || format!("could not read {}", path.display());
    let file = std::fs::File::open(path).with_context(unreadable)?;
    let (mut chunks, mut buffer) = (Chunks::new(text_of(file), KEPT_OF_LINE), Vec::new());
    let read_all = |feed: Feed| loop {
        match chunks.next(&mut buffer).with_context(unreadable)? {
            [] => return Ok(()),
            lines => feed(lines.to_vec())?,
        }
    };
    Ok(sandbox.verify(expectations, read_all)?.0)
}
