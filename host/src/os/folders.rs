//! Who the user is, and where their folders are.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

/// The path in an environment variable, unless it is unset or empty.
pub fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// On Linux the C library is not asked: linked statically, it crashes on a user id that has no account.
pub fn home_dir() -> Option<PathBuf> {
    cfg_select! {
        target_os = "linux" => {
            path_from_env("HOME").or_else(|| account_field(5).filter(|home| !home.is_empty()).map(PathBuf::from))
        }
        _ => env::home_dir(),
    }
}

/// A field of this user's line in `/etc/passwd`.
#[cfg(unix)]
fn account_field(position: usize) -> Option<String> {
    let id = rustix::process::getuid().as_raw().to_string();
    let accounts = fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts.lines().find(|account| account.split(':').nth(2) == Some(&id))?;
    account.split(':').nth(position).map(str::to_owned)
}

/// The per-user folder, which holds the keys.
pub fn user_dir() -> Result<PathBuf> {
    let (variable, in_home) =
        if cfg!(windows) { ("LOCALAPPDATA", "AppData/Local") } else { ("XDG_CONFIG_HOME", ".config") };
    let base = path_from_env(variable).or_else(|| Some(home_dir()?.join(in_home)));
    Ok(base.with_context(|| format!("there is no home folder; set {variable}"))?.join("doberman"))
}

/// The organisation's policy, in a folder that only an administrator can write. No variable moves it.
pub const ORGANISATION_POLICY: &str = cfg_select! {
    windows => { r"C:\Program Files\Doberman\policy.yaml" }
    target_os = "macos" => { "/Library/Application Support/Doberman/policy.yaml" }
    _ => { "/etc/doberman/policy.yaml" }
};

/// What is known of each agent session, whichever repository it is in.
pub fn sessions_dir() -> Result<PathBuf> {
    Ok(user_dir()?.join("sessions"))
}

/// The folders that are scratch space.
pub fn temp_dirs() -> Vec<PathBuf> {
    // An empty `TMPDIR`, or `/`, would make the whole disk scratch space.
    let mut folders = Vec::from_iter(Some(env::temp_dir()).filter(|own| own.is_absolute() && own.parent().is_some()));
    if cfg!(unix) {
        folders.extend(["/tmp", "/var/tmp"].map(PathBuf::from));
    }
    folders.dedup();
    folders
}

/// Who runs this process. A name from the environment can be made up, so it comes with the user id.
pub fn user_name() -> String {
    let claimed = env::var(if cfg!(windows) { "USERNAME" } else { "USER" }).unwrap_or_else(|_| "unknown".to_owned());
    cfg_select! {
        unix => account_field(0).unwrap_or_else(|| format!("{claimed} (uid {})", rustix::process::getuid().as_raw())),
        _ => claimed,
    }
}
