//! Finding what a copy will hold. It reads no content, so what is too large costs little.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::vault::Limits;
use super::{Content, Entry, Unkept};
use crate::os::entries::mode_of;
use crate::os::resolve;

/// The entries at and below `paths`, and the folders above them as far as `worktree`. No file has its pieces yet.
pub fn below(paths: &[PathBuf], worktree: &Path, vault: &Path, limits: Limits) -> Result<Vec<Entry>, Unkept> {
    let tops = paths.iter().map(|path| unfollowed(path)).collect::<io::Result<Vec<_>>>()?;
    let (mut found, mut total, mut waiting) = (BTreeMap::new(), 0, tops.clone());
    let own = resolve(vault.parent().unwrap_or(vault))?;
    while let Some(path) = waiting.pop() {
        // Keys and factors are never copied, nor are the copies.
        if found.contains_key(&path) || path.starts_with(&own) {
            continue;
        }
        let Some(content) = look_at(&path)? else { continue };
        match content {
            Content::File { bytes, .. } => total = bytes.saturating_add(total),
            Content::Folder { .. } => {
                for entry in fs::read_dir(&path)?.take(limits.entries + 1) {
                    waiting.push(entry?.path());
                }
            }
            _ => {}
        }
        found.insert(path, content);
        if found.len() > limits.entries || total > limits.bytes || waiting.len() > tops.len() + limits.entries {
            return Err(Unkept::TooLarge);
        }
    }
    for top in &tops {
        for parent in top.ancestors().skip(1).take_while(|parent| !worktree.starts_with(parent)) {
            if !found.contains_key(top) || found.contains_key(parent) {
                break;
            }
            found.insert(parent.to_owned(), Content::Parent { mode: mode_of(&parent.symlink_metadata()?) });
        }
    }
    Ok(found.into_iter().map(|(path, content)| Entry { path, content }).collect())
}

/// Nothing for what is missing, or is a pipe, a socket or a device.
pub fn look_at(path: &Path) -> io::Result<Option<Content>> {
    let found = match path.symlink_metadata() {
        Err(error) if is_missing(&error) => return Ok(None),
        found => found?,
    };
    let mode = mode_of(&found);
    Ok(match found.file_type() {
        kind if kind.is_file() => Some(Content::File { mode, bytes: found.len(), pieces: Vec::new() }),
        kind if kind.is_dir() => Some(Content::Folder { mode }),
        kind if kind.is_symlink() => Some(Content::Symlink(fs::read_link(path)?)),
        _ => None,
    })
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn unfollowed(path: &Path) -> io::Result<PathBuf> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(resolve(folder)?.join(name)),
        None => resolve(path),
    }
}
