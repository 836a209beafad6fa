//! How many calls this user's hooks have passed, asked about and blocked, in all repositories.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::names::Named;
use crate::sandbox::wit::verdicts::Verdict;
use crate::{platform, store};

/// Adds a byte to the verdict's file. An append needs no lock, and costs a hook far less than a second database.
pub fn count(verdict: Verdict) -> Result<()> {
    Ok(platform::private_file().create(true).append(true).open(file(verdict)?)?.write_all(b".")?)
}

/// With those that the Python release counted. What cannot be read counts as none.
pub fn total(verdict: Verdict) -> u64 {
    let earlier = || -> Option<f64> {
        let db = store::open_for_reading(&platform::python_dir().ok()?.join("metrics.db")).ok()??;
        db.query_row("SELECT total(count) FROM metrics WHERE verdict = ?", [verdict.name()], |row| row.get(0)).ok()
    };
    file(verdict).ok().and_then(|file| fs::metadata(file).ok()).map_or(0, |file| file.len())
        + earlier().unwrap_or(0.0) as u64
}

fn file(verdict: Verdict) -> Result<PathBuf> {
    Ok(platform::user_dir()?.join(format!("tally-{}", verdict.name().to_lowercase())))
}
