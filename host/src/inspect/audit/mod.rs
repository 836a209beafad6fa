//! Verifying a repository's history, and exporting it for others to verify.

pub mod documents;
mod export;
pub mod files;
pub mod guest;
pub mod signing;

use anyhow::Result;
pub use export::export;

use crate::base::stamp::Stamp;
use crate::base::wit::seals::Expectations;
pub use crate::base::wit::seals::Report;
use crate::policy;
use crate::state::seals::{Anchor, CHAINS, Head, lines};
use crate::state::store::Store;
use crate::state::{Repository, catalogue};

pub struct Verification {
    pub report: Report,
    /// The version on disk, by the engine of the newest recorded one.
    pub current: String,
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
    Expectations { signed: false, signers: Vec::new(), anchored: heads.unwrap_or_default(), earlier: None }
}
