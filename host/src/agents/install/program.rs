//! How a hook's command names Doberman.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::error::UserError;
use crate::os::{self, entries::is_fit_for_all_users};

pub const BARE: &str = "doberman";

/// Parts of the paths that npx, pnpm, bun, uv and pipx run a program from without installing it.
const CACHES: [&str; 8] =
    ["/_npx/", "/dlx/", "/bunx-", "/archive-v0/", "/pipx/.cache/", "/pipx/cache/", "/.cache/pipx/", "/caches/pipx/"];

/// The bare name if that runs this very executable in any shell, or else its whole path.
pub fn for_hooks() -> Result<String> {
    let own = own()?;
    // An agent may be started without the environment that is active here.
    let is_in_environment = |found: &Path| {
        found.ancestors().nth(2).is_some_and(|top| top.join("pyvenv.cfg").exists() || top.ends_with("node_modules"))
    };
    if as_on_path(&own).is_some_and(|found| !is_in_environment(&found)) { Ok(BARE.to_owned()) } else { as_word(&own) }
}

/// For hooks that cannot count on `PATH`: managed ones, scripts and plugins. A link on ours is preferred, as it outlasts an upgrade.
pub fn whole_path() -> Result<String> {
    let own = own()?;
    let link = as_on_path(&own).filter(|link| link.is_absolute());
    as_word(&link.filter(|link| is_fit_for_all_users(link) || !is_fit_for_all_users(&own)).unwrap_or(own))
}

/// Why a managed hook should not run the program that `word` names, if it should not.
pub fn unfit_for_managed_hooks(word: &str) -> Option<String> {
    let program = shlex::split(word)?.pop().and_then(|program| executable(program.as_ref()));
    (!program.is_some_and(|program| program.is_absolute() && is_fit_for_all_users(&program))).then(|| {
        format!(
            "the managed hooks run `{word}`, which some user can replace or cannot run; \
             install Doberman where only root can write, and run `doberman setup --system` from there"
        )
    })
}

fn own() -> Result<PathBuf> {
    let own = env::current_exe().and_then(dunce::canonicalize).context("could not find Doberman's own executable")?;
    let spelled = own.to_string_lossy().replace('\\', "/").to_lowercase();
    ensure!(
        !CACHES.iter().any(|cache| spelled.contains(cache)),
        UserError::new("this copy of Doberman lies in a cache, and its hooks would stop working when that is cleared")
            .hint("install it, with `pipx install`, `uv tool install` or `npm install -g`, and run this again")
    );
    Ok(own)
}

fn as_on_path(own: &Path) -> Option<PathBuf> {
    on_path(BARE).filter(|found| dunce::canonicalize(found).is_ok_and(|found| found == own))
}

fn as_word(program: &Path) -> Result<String> {
    ensure!(
        program.file_stem() == Some(BARE.as_ref()),
        "the executable must be named `{BARE}` for its hooks to be recognised"
    );
    // Only the folder is quoted, so that the command still holds `doberman hook`.
    let folder = program.parent().and_then(os::shell_word).with_context(|| {
        UserError::new("the executable's folder has no name that a hook can hold").hint("put that folder on your PATH")
    })?;
    Ok(format!("{folder}/{BARE}"))
}

/// Whether a shell would find the program that `word` names.
pub fn exists(word: &str) -> bool {
    let words = shlex::split(word).unwrap_or_default();
    words
        .last()
        .is_some_and(|program| if program == BARE { on_path(BARE) } else { executable(program.as_ref()) }.is_some())
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

fn executable(path: &Path) -> Option<PathBuf> {
    Some(path.with_extension(env::consts::EXE_EXTENSION)).filter(|path| path.is_file())
}
