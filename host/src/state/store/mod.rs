//! `.doberman/doberman.db`: the baselines, the log, taint and the ledger.

pub mod approvals;
pub mod baselines;
pub mod calls;
pub mod decisions;
pub mod elevations;
pub mod merge;
pub mod pins;
mod schema;
pub mod seeds;
pub mod shapes;
pub mod summary;
pub mod taint;
#[cfg(target_os = "linux")]
pub mod wal_index;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

pub(crate) use self::schema::SEALS;
pub(crate) use self::schema::is_from_earlier_release;
use super::copy::{self, News};
use super::{Database, Location, Repository};
use crate::base::key::Key;
use crate::os;

pub const FILE: &str = "doberman.db";
/// With no write-ahead log each commit is durable, and the anchor follows at every so many links.
const LINKS_PER_ANCHOR: u64 = 16;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// A call waits this long for a bulk job, rather than go unrecorded. The largest seed takes half of it.
const LONGEST_BULK_JOB: Duration = Duration::from_secs(60);
/// Each hook reads the whole write-ahead log to index it, and emptying it costs two syncs.
pub const LONGEST_WAL_BYTES: u64 = 512 * 1024;
/// While a connection stays open, so does the index, and a long log costs no hook anything.
pub const LONGEST_RESIDENT_WAL_BYTES: u64 = 8 << 20;

pub struct Store {
    connection: Connection,
    /// It was opened for calls: its schema is known to be current, and its commits may not be synced.
    is_live: bool,
    has_wal: bool,
    /// Each commit is followed by a save of this repository's per-user copy.
    saves_copy_of: Option<Repository>,
}

impl Store {
    /// Runs `work` on one consistent view. It creates nothing, and gives `None` if there is no store.
    pub fn read<T>(repository: &Repository, work: impl FnOnce(&Connection) -> Result<T>) -> Result<Option<T>> {
        let Some(mut connection) = Self::reader(repository)? else {
            return Ok(None);
        };
        let view = connection.transaction()?;
        work(&view).map(Some)
    }

    /// A connection for several reads that need no common view, since each opening parses the schema.
    pub fn reader(repository: &Repository) -> Result<Option<Connection>> {
        let location = repository.location();
        let open = || match location.read(Database::Store)? {
            Some(db) if schema::present(&db)? => anyhow::Ok(Some(db)),
            _ => Ok(None),
        };
        open().with_context(|| location.path(Database::Store).display().to_string())
    }

    /// Opens the store for writing, creating its file if need be. During a turn, use the turn's own.
    pub fn open(repository: &Repository) -> Result<Self> {
        let store = Self::at(repository, &*repository.settle()?)?;
        Ok(Self { saves_copy_of: Some(repository.clone()), ..store })
    }

    pub(crate) fn at(repository: &Repository, location: &Location) -> Result<Self> {
        let connection = open_for_writing(&location.writable(repository, Database::Store)?)?;
        Ok(Self { connection, is_live: false, has_wal: false, saves_copy_of: None })
    }

    /// Opens the store for deciding calls. Commits go to a write-ahead log with no sync: a power cut can lose the
    /// newest rows, but cannot damage the store. That log needs shared memory, which a remote folder lacks.
    pub fn open_live(repository: &Repository, key: &Key) -> Result<Self> {
        let location = repository.settle_for(key, true)?;
        let mut store = Self::at(repository, &location)?;
        if !schema::is_up_to_date(&store.connection).with_context(|| store.path())? {
            store.write(|_| Ok(()))?;
        }
        let switch = if location.is_remote() { "PRAGMA journal_mode = DELETE" } else { "PRAGMA journal_mode = WAL" };
        // The switch fails while another process is reading. A later call then makes it.
        let mode = store.connection.query_row(switch, [], |row| row.get::<_, String>(0));
        let has_wal = mode.is_ok_and(|mode| mode == "wal");
        if has_wal {
            store.connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        }
        // One call uses more statements than the default of 16, which would evict each before its next use.
        store.connection.set_prepared_statement_cache_capacity(64);
        Ok(Self { is_live: true, has_wal, ..store })
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Returns whether the anchor should move up to link `seq`, which is then durable.
    pub fn checkpoint_if_due(&self, longest_wal_bytes: u64, seq: u64) -> Result<bool> {
        if !self.has_wal {
            return Ok(seq % LINKS_PER_ANCHOR == 1 && self.checkpoint()?);
        }
        let is_due = std::fs::metadata(self.path() + "-wal").is_ok_and(|log| log.len() > longest_wal_bytes);
        if is_due { self.checkpoint() } else { Ok(false) }
    }

    /// Moves the write-ahead log, if there is one, into the database. It waits for nobody.
    fn checkpoint(&self) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let was_busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!was_busy?)
    }

    fn path(&self) -> String {
        self.connection.path().unwrap_or(FILE).to_owned()
    }

    /// Runs `work` under the write lock, and commits all of it or none, a new schema included.
    pub fn write<T>(&mut self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let path = self.path();
        let start = Instant::now();
        let transaction = loop {
            match Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate) {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && self.is_live
                        && start.elapsed() < LONGEST_BULK_JOB
                        && has_bulk_job(&path) => {}
                begun => break begun.context(path.clone())?,
            }
        };
        if !self.is_live {
            schema::bring_up_to_date(&transaction).context(path.clone())?;
        }
        let result = work(&transaction)?;
        transaction.commit().context(path)?;
        if !self.is_live {
            // The commit is durable either way.
            self.checkpoint().ok();
        }
        // `doctor` and the next session try again, and tell of a failure.
        self.saves_copy_of.as_ref().map(|repository| copy::update(repository, News::Anything));
        Ok(result)
    }
}

/// A seed or an undo holds the state folder's lock, and is sure to end.
fn has_bulk_job(database: &str) -> bool {
    Path::new(database).parent().is_some_and(os::is_dir_locked)
}

/// Opens a database in the state folder, if it exists, so that it cannot be changed.
pub fn open_for_reading(path: &Path) -> Result<Option<Connection>> {
    if !path.try_exists().with_context(|| path.display().to_string())? {
        return Ok(None);
    }
    // Only a connection that may write can roll back what a killed writer left.
    let connection = connect(path)?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(Some(connection))
}

/// Like [`open_for_reading`], for a database whose locks may not reach this process, or whose folder cannot be
/// written. It takes no lock and maps no index, so it cannot harm a writer, though one can spoil its reads.
pub(crate) fn peek(path: &Path) -> Result<Option<Connection>> {
    let Some(file) = std::fs::metadata(path).ok().filter(|file| file.is_file()) else {
        return Ok(None);
    };
    // SQLite deletes the log of a database that looks empty, as one can through a mount's cache.
    let has_wal = file.len() > 0 && std::fs::metadata(path.with_extension("db-wal")).is_ok_and(|log| log.len() > 0);
    let access = if has_wal { format!("vfs={}", os::LOCKLESS_VFS) } else { "immutable=1".to_owned() };
    let name =
        percent_encoding::percent_encode(path.as_os_str().as_encoded_bytes(), percent_encoding::NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("file:{name}?{access}"), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(Some(connection))
}

/// `path` comes from [`Repository::writable`].
pub fn open_for_writing(path: &Path) -> Result<Connection> {
    // SQLite would create the file with the umask's mode. Closing a handle drops this
    // process's locks on the file, so one that exists is not opened here.
    if !path.exists() {
        os::create_private_file(path).with_context(|| format!("could not create {}", path.display()))?;
    }
    connect(path)
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite would wait for the other end of a named pipe.
    let journal = path.with_extension("db-journal");
    anyhow::ensure!(
        std::fs::metadata(&journal).ok().is_none_or(|it| it.is_file()),
        "{} is not a regular file",
        journal.display()
    );
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // A reader must change nothing, and a hook must not pay for a sync.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// An empty store in memory.
pub fn scratch() -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    schema::bring_up_to_date(&db)?;
    // A live store holds minutes of these rows, but sessions are replayed in any order of time.
    db.execute_batch(
        "CREATE INDEX egress_by_scope ON session_egress (scope, ts); CREATE INDEX egress_by_time ON session_egress (ts)",
    )?;
    Ok(db)
}

/// A number that changes whenever another connection has committed.
pub fn commits_by_others(db: &Connection) -> Result<i64> {
    Ok(db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
}

/// 32 hex digits.
pub fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).context("no randomness for an id")?;
    Ok(hex::encode(bytes))
}

pub fn has_table(db: &Connection, table: &str) -> Result<bool> {
    Ok(db.table_exists(None, table)?)
}
