//! How a hook's command names Doberman.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub const BARE: &str = "doberman";

/// The bare name if that runs this very executable, or else its whole path.
pub fn for_hooks() -> Result<String> {
    let own = env::current_exe().and_then(dunce::canonicalize).context("could not find Doberman's own executable")?;
    if on_path(BARE).and_then(|found| dunce::canonicalize(found).ok()).as_ref() == Some(&own) {
        return Ok(BARE.to_owned());
    }
    ensure!(
        own.file_stem() == Some(BARE.as_ref()),
        "the executable must be named `{BARE}` for its hooks to be recognised"
    );
    let folder =
        own.parent().and_then(Path::to_str).context("the executable's folder has no name that settings can hold")?;
    // Only the folder is quoted, so that the command still holds `doberman hook`.
    Ok(format!("{}/{BARE}", shlex::try_quote(folder)?))
}

/// Whether a shell would find the program that `word` names.
pub fn exists(word: &str) -> bool {
    let words = shlex::split(word).unwrap_or_default();
    words
        .last()
        .is_some_and(|program| if program == BARE { on_path(BARE) } else { executable(program.as_ref()) }.is_some())
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| executable(&folder.join(name)))
}

fn executable(path: &Path) -> Option<PathBuf> {
    Some(path.with_extension(env::consts::EXE_EXTENSION)).filter(|path| path.is_file())
}
