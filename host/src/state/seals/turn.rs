//! The right to move a repository's anchor, which one process has at a time.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::tail::Tail;
use super::{Anchor, AnchorState, Chain, Head, decisions};
use crate::base::key::Key;
use crate::os;
use crate::sandbox::Sandbox;
use crate::state::copy::{self, News};
use crate::state::store::Store;
use crate::state::{Location, Repository, catalogue, ledger, settle};

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Its holder goes on to lock databases, so never take it inside a transaction, or keep it over a prompt.
pub struct Turn<'a> {
    pub repository: &'a Repository,
    pub sandbox: &'a mut Sandbox,
    pub anchor: Anchor,
    pub(crate) location: Location,
    /// Whether the per-user copy is brought up to date as the turn ends.
    pub(super) saves_copy: bool,
    _lock: File,
}

impl<'a> Turn<'a> {
    /// Makes the key and the anchor if they are not there, and puts the databases in place.
    pub fn take(repository: &'a Repository, sandbox: &'a mut Sandbox) -> Result<Self> {
        Self::take_for(repository, sandbox, false)
    }

    pub(crate) fn take_for(repository: &'a Repository, sandbox: &'a mut Sandbox, has_calls: bool) -> Result<Self> {
        let key = Key::load_or_create()?;
        let lock = lock(repository)?;
        let mut location = settle::locate(repository, &key)?;
        let has_news = !location.is_settled() || (has_calls && !location.view.has_calls);
        location.view.has_calls |= has_calls;
        // Taking a passing failure for damage would record a break for good.
        let anchor = Anchor::try_at(&location.anchor_root, Some(&key)).context("could not read the anchor")?;
        let anchor = location.with_lent_pins(anchor);
        let mut turn = Self { repository, sandbox, anchor, location, saves_copy: false, _lock: lock };
        let anchored_at = turn.location.anchor_root.clone();
        settle::arrive(&mut turn)?;
        if turn.anchor.state != AnchorState::Valid {
            turn.establish()?;
        } else if has_news {
            turn.save()?;
        }
        if anchored_at != repository.root() {
            settle::retire(&turn, &key, &anchored_at);
        }
        turn.saves_copy = true;
        Ok(turn)
    }

    pub fn save(&mut self) -> Result<()> {
        self.location.leave_view(self.repository, &mut self.anchor);
        self.anchor.save(self.repository)
    }

    /// Opens the store for writing.
    pub fn store(&self) -> Result<Store> {
        Store::at(self.repository, &self.location)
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
        if has_store || self.anchor.comes_late(&Head::EMPTY) { ledger::anchor(self) } else { self.save() }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // `doctor` and the next session try again, and tell of a failure.
        self.saves_copy.then(|| copy::update(self.repository, News::Sealed));
    }
}

fn lock(repository: &Repository) -> Result<File> {
    let path = Anchor::path(repository.root())?.with_extension("lock");
    let open = || {
        path.parent().map(os::create_private_dir).transpose()?;
        os::create_private_file(&path)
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

/// Records any break at the end of the store's chains, anchors them, and saves the per-user copy.
/// It writes nothing if `store` shows that there is nothing to do.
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
        Ok(anchor.head(chain) != Some(Tail::read(db, chain)?.head))
    };
    let location = repository.location();
    if is_behind(Chain::Ledger)? || is_behind(Chain::Decisions)? || !copy::is_current(repository, &location) {
        let mut turn = Turn::take(repository, sandbox)?;
        if is_behind(Chain::Ledger)? {
            ledger::anchor(&mut turn)?;
        }
        if is_behind(Chain::Decisions)? {
            decisions::anchor_all(&mut turn)?;
        }
        turn.saves_copy = false;
        copy::update(repository, News::Sealed)?;
    }
    Ok(())
}
