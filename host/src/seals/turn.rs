//! The right to move a repository's anchor, which one process has at a time.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::tail::Tail;
use super::{Anchor, AnchorState, Chain, Head, decisions};
use crate::key::Key;
use crate::platform;
use crate::policy::{catalogue, ledger};
use crate::repository::Repository;
use crate::sandbox::Sandbox;
use crate::store::Store;

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Its holder goes on to lock databases, so never take it inside a transaction, or keep it over a prompt.
pub struct Turn<'a> {
    pub repository: &'a Repository,
    pub sandbox: &'a mut Sandbox,
    pub anchor: Anchor,
    _lock: File,
}

impl<'a> Turn<'a> {
    /// Makes the key and the anchor, if they are not there.
    pub fn take(repository: &'a Repository, sandbox: &'a mut Sandbox) -> Result<Self> {
        let key = Key::load_or_create()?;
        let lock = lock(repository)?;
        // Taking a passing failure for damage would record a break for good.
        let anchor = Anchor::try_load(repository, Some(&key)).context("could not read the anchor")?;
        let mut turn = Self { repository, sandbox, anchor, _lock: lock };
        if turn.anchor.state != AnchorState::Valid {
            turn.establish()?;
        }
        Ok(turn)
    }

    pub fn save(&mut self) -> Result<()> {
        self.anchor.save(self.repository)
    }

    /// Anchors the chains as they are found.
    fn establish(&mut self) -> Result<()> {
        let timeline = catalogue::read(self.repository, |db| Tail::read(db, Chain::Timeline));
        let timeline = timeline.ok().flatten().map_or(Head::EMPTY, |tail| tail.head);
        let decisions = Store::read(self.repository, |db| Tail::read(db, Chain::Decisions))?;
        let has_store = decisions.is_some();
        // A link of this user's needs no anchor to be believed, and a hook's may not be durable yet.
        let decisions = decisions.filter(|tail| !tail.is_made_by(&self.anchor)).map_or(Head::EMPTY, |tail| tail.head);
        self.anchor.set_head(Chain::Timeline, &timeline);
        self.anchor.set_head(Chain::Ledger, &Head::EMPTY);
        self.anchor.set_head(Chain::Decisions, &decisions);
        self.anchor.body.recorded = None;
        self.anchor.body.retention_days = None;
        self.anchor.body.ledger_row = 0;
        if has_store || self.anchor.comes_late(&Head::EMPTY) { ledger::adopt_and_anchor(self) } else { self.save() }
    }
}

fn lock(repository: &Repository) -> Result<File> {
    let path = Anchor::path(repository)?.with_extension("lock");
    let open = || {
        path.parent().map(platform::create_private_dir).transpose()?;
        platform::private_file().create(true).open(&path)
    };
    let file = open().with_context(|| format!("could not open {}", path.display()))?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            locked => return Ok(locked.map(|()| file)?),
        }
        ensure!(start.elapsed() < LONGEST_WAIT, "another process has held {} for too long", path.display());
    }
}

/// Adopts the rows of the store that are not sealed, records any break at the end of its
/// chains, and anchors them. It writes nothing if `store` shows that there is nothing to do.
pub fn catch_up(
    repository: &Repository,
    sandbox: &mut Sandbox,
    anchor: &Anchor,
    store: Option<&Connection>,
) -> Result<()> {
    let is_behind = |chain| -> Result<bool> {
        let Some(db) = store else {
            return Ok(anchor.head(chain) != Some(Head::EMPTY));
        };
        let tail = Tail::read(db, chain)?;
        Ok(tail.has_unsealed_rows(db)? || anchor.head(chain) != Some(tail.head))
    };
    if is_behind(Chain::Ledger)? || is_behind(Chain::Decisions)? {
        let mut turn = Turn::take(repository, sandbox)?;
        ledger::adopt_and_anchor(&mut turn)?;
        decisions::adopt_and_anchor(&mut turn)?;
    }
    Ok(())
}
