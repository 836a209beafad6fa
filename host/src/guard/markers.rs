//! A second record of each session's taint, as a file in the per-user folder. It holds when the
//! store could not be written, and when one session works in several repositories.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::repository::Repository;
use crate::sandbox::wit::decisions::{Scan, Taint};
use crate::{platform, small_file};

const SECRET: &str = "secret";
const UNTRUSTED: &str = "untrusted";

/// A marker holds the root of the repository where the session was tainted.
pub fn leave(repository: &Repository, session: &str, scan: &Scan) -> Result<()> {
    for (kind, _) in
        [(SECRET, scan.exposure.is_some()), (UNTRUSTED, scan.untrusted)].into_iter().filter(|&(_, seen)| seen)
    {
        platform::create_private_dir(&platform::sessions_dir()?)?;
        let mut marker = platform::private_file().create(true).truncate(true).open(path(session, kind)?)?;
        marker.write_all(repository.root_text().as_bytes())?;
    }
    Ok(())
}

pub fn add_to(taint: Taint, session: &str) -> Result<Taint> {
    let is_marked = |kind| path(session, kind).map(|path| path.exists());
    Ok(Taint {
        saw_secret: taint.saw_secret || is_marked(SECRET)?,
        saw_untrusted: taint.saw_untrusted || is_marked(UNTRUSTED)?,
        ..taint
    })
}

/// A full disk leaves a marker empty, and any repository may clear that one.
pub fn clear(repository: &Repository) -> Result<()> {
    for entry in fs::read_dir(platform::sessions_dir()?).into_iter().flatten() {
        let path = entry?.path();
        let is_marker = path.extension().is_some_and(|kind| kind == SECRET || kind == UNTRUSTED);
        if is_marker && small_file::read_text(&path).is_ok_and(|root| root.is_empty() || root == repository.root_text())
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn path(session: &str, kind: &str) -> Result<PathBuf> {
    Ok(platform::sessions_dir()?.join(format!("{}.{kind}", hex::encode(&Sha256::digest(session)[..16]))))
}
