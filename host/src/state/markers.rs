//! A second record of each session's taint, as a file in the per-user folder. It holds when the
//! store could not be written, and when one session works in several repositories.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Repository;
use super::store::taint::Kind;
use crate::base::wit::decisions::{Scan, Taint};
use crate::os::{self, small_file};

/// A marker holds the root of the repository where the session was tainted.
pub fn leave(repository: &Repository, session: &str, scan: &Scan) -> Result<()> {
    for kind in Kind::all_of(scan) {
        let (path, root) = (path(session, kind)?, repository.root_text());
        // Nearly every answer of an MCP server is outside text.
        if !small_file::read_text(&path).is_ok_and(|marked| marked == root) {
            os::create_private_dir(&os::sessions_dir()?)?;
            os::private_file().create(true).truncate(true).open(path)?.write_all(root.as_bytes())?;
        }
    }
    Ok(())
}

pub fn add_to(mut taint: Taint, session: &str) -> Result<Taint> {
    for kind in Kind::ALL {
        let is_set = kind.flag(&mut taint);
        *is_set = *is_set || path(session, kind)?.exists();
    }
    Ok(taint)
}

/// A full disk leaves a marker empty, and any repository may clear that one.
pub fn clear(repository: &Repository) -> Result<()> {
    for entry in fs::read_dir(os::sessions_dir()?).into_iter().flatten() {
        let path = entry?.path();
        let is_marker =
            path.extension().is_some_and(|found| Kind::ALL.into_iter().any(|kind| found == extension(kind)));
        if is_marker && small_file::read_text(&path).is_ok_and(|root| root.is_empty() || root == repository.root_text())
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn extension(kind: Kind) -> &'static str {
    match kind {
        Kind::ShownSecret => "secret",
        Kind::WithheldSecret => "withheld",
        Kind::OutsideText => "untrusted",
    }
}

fn path(session: &str, kind: Kind) -> Result<PathBuf> {
    let name = format!("{}.{}", hex::encode(&Sha256::digest(session)[..16]), extension(kind));
    Ok(os::sessions_dir()?.join(name))
}
