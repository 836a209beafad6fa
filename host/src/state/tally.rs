//! How many calls this user's hooks have passed, asked about and blocked, in all repositories.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::migration;
use crate::base::names::Named;
use crate::base::wit::verdicts::Verdict;
use crate::os;

/// Adds a byte to the verdict's file. An append needs no lock, and costs a hook far less than a second database.
pub fn count(verdict: Verdict) -> Result<()> {
    Ok(os::private_file().create(true).append(true).open(file(verdict)?)?.write_all(b".")?)
}

pub(crate) fn add(verdict: Verdict, calls: u64) -> Result<()> {
    let file = os::private_file().create(true).open(file(verdict)?)?;
    Ok(file.set_len(file.metadata()?.len().saturating_add(calls))?)
}

/// Passed, asked and blocked. What cannot be read counts as none.
pub fn totals() -> [u64; 3] {
    migration::totals().ok();
    let total = |verdict| file(verdict).ok().and_then(|file| fs::metadata(file).ok()).map_or(0, |file| file.len());
    [Verdict::Pass, Verdict::Auth, Verdict::Block].map(total)
}

fn file(verdict: Verdict) -> Result<PathBuf> {
    Ok(os::user_dir()?.join(format!("tally-{}", verdict.name().to_lowercase())))
}
