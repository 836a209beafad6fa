//! Taking back the latest seed or import.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::base::error::UserError;
use crate::gate::{self, Factor, Prompt};
use crate::os;
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::store::Store;
use crate::state::store::seeds::{self, Seed};

/// If its entities have learned nothing since, they return exactly to how they were. Otherwise its
/// counts are taken out and the rest is kept, which needs the strongest factor enrolled.
pub fn undo(repository: &Repository, prompt: &mut dyn Prompt) -> Result<Seed> {
    let no_seed = || UserError::new("there is no seed to undo");
    let seen = Store::read(repository, seeds::latest)?.flatten().ok_or_else(no_seed)?;
    let mut sandbox = Sandbox::new(None)?;
    let mut take_back = |db: &Connection| {
        let seed = seeds::latest(db)?.ok_or_else(no_seed)?;
        let is_as_seen = (seed.id, seed.has_changed_since()) == (seen.id, seen.has_changed_since());
        ensure!(
            is_as_seen,
            UserError::new("the baseline changed meanwhile; nothing was undone").hint("run the command again")
        );
        seeds::take_back(db, &seed, &mut |base, added, removed| sandbox.combine_volumes(base, added, removed))?;
        Ok(seed)
    };
    if !seen.has_changed_since() {
        let mut store = Store::open(repository)?;
        let _turn = os::lock_dir(&repository.state_dir())?;
        return store.write(|db| take_back(db));
    }
    let learned = format!("more was learned after the seed stamped {}", seen.stamp);
    ensure!(
        Factor::strongest().is_some(),
        UserError::new(format!("undo refused - {learned}; nothing changed")).hint(
            "taking out only the seed's counts needs a password or 2FA: run `doberman password set`, then this again"
        )
    );
    prompt.tell(&format!("As {learned}, only the seed's counts will be taken out."));
    gate::recorded(repository, "memory undo", ["present", "undone"], prompt, take_back)
}
