//! What the owner calls a repository and the machine, for those who read its exports and its log elsewhere.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Repository;
use super::ledger::{self, Attempt, Method};
use super::seals::Turn;
use super::store::Store;
use crate::base::error::UserError;
use crate::base::key::Key;
use crate::os::{self, small_file, whole_file};
use crate::sandbox::Sandbox;

/// The repository's label is kept on the ledger, which follows a move and shows every change.
const RULE: &str = "label.repository";
const LONGEST: usize = 100;

/// Until the owner chooses them they are keyed fingerprints, which give away no path, host or user.
pub struct Labels {
    pub repository: String,
    pub machine: String,
    /// A fingerprint of the repository's path, which tells apart checkouts that have the same labels.
    pub checkout: String,
}

impl Labels {
    /// It writes nothing.
    pub fn of(repository: &Repository) -> Result<Self> {
        let key = Key::if_usable();
        let pseudonym =
            |purpose, bytes: &[u8]| key.as_ref().map_or_else(|| "0".repeat(32), |key| key.mac(purpose, bytes));
        let checkout = pseudonym("checkout", repository.root().as_os_str().as_encoded_bytes());
        // A damaged store is exported too.
        let chosen = Store::read(repository, |db| ledger::newest_state(db, RULE)).ok().flatten().flatten();
        Ok(Self {
            repository: chosen.unwrap_or_else(|| format!("repository-{}", &checkout[..8])),
            machine: chosen_machine()?.unwrap_or_else(|| format!("machine-{}", &pseudonym("machine", &[])[..8])),
            checkout,
        })
    }
}

/// Sets those that are given, or neither if one is no label. The machine's holds for all of this user's repositories.
pub fn set(repository: &Repository, of_repository: Option<&str>, of_machine: Option<&str>) -> Result<()> {
    for label in of_repository.iter().chain(&of_machine) {
        ensure!(
            (1..=LONGEST).contains(&label.chars().count())
                && label.trim() == *label
                && !label.contains(char::is_control),
            UserError::usage(format!("a label is one line of 1 to {LONGEST} characters, with no space at either end"))
        );
    }
    Key::load_or_create()?;
    if let Some(label) = of_repository {
        let mut sandbox = Sandbox::new(None)?;
        ledger::append_after(&mut Turn::take(repository, &mut sandbox)?, |db| {
            let before = ledger::newest_state(db, RULE)?;
            let change = |before| Attempt::neutral(RULE, before, label, "doberman audit label", Method::Auto);
            Ok((before.as_deref() != Some(label)).then(|| change(before.as_deref().unwrap_or("(absent)"))))
        })?;
    }
    if let Some(label) = of_machine {
        let path = machine_file()?;
        let written = whole_file::replace(&path, format!("{label}\n").as_bytes());
        written.with_context(|| format!("could not write {}", path.display()))?;
    }
    Ok(())
}

fn machine_file() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("machine-label"))
}

fn chosen_machine() -> Result<Option<String>> {
    let path = machine_file()?;
    match small_file::read_text(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => {
            let text = read.with_context(|| format!("could not read {}", path.display()))?;
            Ok(Some(text.trim().to_owned()).filter(|label| !label.is_empty()))
        }
    }
}
