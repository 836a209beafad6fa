//! Resolving and spelling paths.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::exists_unlinked;

/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

/// Each byte that is not UTF-8 is a `?`.
pub fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect()
}

/// Names what the user's folder holds about a root.
pub fn path_id(root: &Path) -> String {
    hex::encode(&Sha256::digest(root.as_os_str().as_encoded_bytes())[..16])
}

/// Makes `path` absolute and free of `.` and `..`, following symlinks as far as it exists.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    if absolute.to_str().and_then(exists_unlinked).is_some() {
        return Ok(absolute.components().collect());
    }
    let mut links_left = MOST_LINKS;
    Ok(dunce::canonicalize(&absolute).unwrap_or_else(|_| follow(PathBuf::new(), &absolute, &mut links_left)))
}

/// Walks `path` from `resolved`. It also follows a link whose target is missing, as a write would.
fn follow(mut resolved: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    // Nothing below a missing folder can be a link.
    let mut is_missing = false;
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
                is_missing = false;
            }
            _ => {
                resolved.push(component);
                match (!is_missing && *links_left > 0).then(|| fs::read_link(&resolved)) {
                    Some(Ok(target)) => {
                        *links_left -= 1;
                        resolved.pop();
                        resolved = follow(resolved, &target, links_left);
                    }
                    Some(Err(error)) => is_missing = error.kind() == io::ErrorKind::NotFound,
                    None => {}
                }
            }
        }
    }
    resolved
}

/// A path as one word of a command line, if it can be. On Windows, agents start hooks with bash, PowerShell or
/// cmd, which have no quotes in common, so there the word must need none.
pub fn shell_word(path: &Path) -> Option<String> {
    cfg_select! {
        windows => {
            let is_plain = |word: &String| word.chars().all(|it| it.is_alphanumeric() || "/:._-~@+".contains(it));
            let word = |path: &Path| Some(path.to_str()?.replace('\\', "/")).filter(is_plain);
            word(path).or_else(|| word(&super::windows::short_path(path)))
        }
        _ => Some(shlex::try_quote(path.to_str()?).ok()?.into_owned()),
    }
}
