//! Writing an agent's managed settings, which every user must be able to read and only root to change.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;

use crate::agents::settings::LARGEST_SETTINGS_MIB;
use crate::base::error::UserError;
use crate::os::whole_file::{Access, Draft};
use crate::os::{self, entries, resolve, small_file};

/// What is left, less white space, of a file that held only our hooks.
const EMPTY: [&str; 3] = ["", "{}", r#"{"version":1,"hooks":{}}"#];

/// `new_text` is asked under a lock, and gives nothing if the file is right.
pub fn write(path: &Path, new_text: impl FnOnce() -> Result<Option<String>>) -> Result<()> {
    let unwritable = |error: io::Error| {
        let said = UserError::new(format!("could not write {}: {error}", path.display()));
        if error.kind() == ErrorKind::PermissionDenied {
            said.hint("managed settings need root: use sudo")
        } else {
            said
        }
    };
    let target = resolve(path).map_err(unwritable)?;
    let folder = target.parent().unwrap_or(&target);
    let _alone = create_folder(folder).and_then(|()| os::lock_dir(folder)).map_err(unwritable)?;
    Ok(match new_text()? {
        None => Ok(()),
        Some(text) if EMPTY.contains(&text.split_whitespace().collect::<String>().as_str()) && !path.is_symlink() => {
            fs::remove_file(path)
        }
        Some(text) => replace(&target, text.as_bytes()),
    }
    .map_err(unwritable)?)
}

/// Modes are set outright: under root's umask, agents might silently find nothing to read.
fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    folder.parent().map_or(Ok(()), create_folder)?;
    match fs::create_dir(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created.and_then(|()| entries::set_mode(folder, 0o755)),
    }
}

/// The old file stays as `NAME.bak`, and both keep its owner, group and mode.
fn replace(target: &Path, text: &[u8]) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    let draft = |path: &Path, bytes: &[u8]| {
        let draft = Draft::holding(path, Access::Owner, bytes)?;
        entries::set_access(draft.file(), old.as_ref()).map(|()| draft)
    };
    let new = draft(target, text)?;
    if old.is_some() {
        draft(&target.with_added_extension("bak"), &small_file::read_up_to(target, LARGEST_SETTINGS_MIB)?)?.commit()?;
    }
    new.commit()
}
