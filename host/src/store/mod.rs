//! `.doberman/doberman.db`, which is shared with the Python release.

pub mod baselines;
mod schema;
pub mod seeds;
pub mod summary;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

pub(crate) use self::schema::SEALS;
use crate::platform;
use crate::repository::Repository;

pub const FILE: &str = "doberman.db";
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);

/// One role in one repository, under one key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityId(pub(crate) String);

impl EntityId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The form that people see: `hmac:` and seven digits.
    pub fn shown(&self) -> &str {
        self.0.get(..12).unwrap_or(&self.0)
    }
}

pub struct Store {
    connection: Connection,
}

impl Store {
    /// Runs `work` on one consistent view. It creates nothing, and gives `None` if there is no store.
    pub fn read<T>(repository: &Repository, work: impl FnOnce(&Connection) -> Result<T>) -> Result<Option<T>> {
        let path = repository.state_dir().join(FILE);
        let Some(mut connection) = open_for_reading(&path)? else {
            return Ok(None);
        };
        let view = connection.transaction()?;
        if !schema::exists(&view).with_context(|| path.display().to_string())? {
            return Ok(None);
        }
        work(&view).map(Some)
    }

    /// Opens the store for writing, creating its file if need be.
    pub fn open(repository: &Repository) -> Result<Self> {
        Ok(Self { connection: open_for_writing(&repository.writable(FILE)?)? })
    }

    /// Runs `work` under the write lock, and commits all of it or none, a new schema included.
    pub fn write<T>(&mut self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let path = self.connection.path().unwrap_or(FILE).to_owned();
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate).context(path.clone())?;
        schema::bring_up_to_date(&transaction).context(path.clone())?;
        let result = work(&transaction)?;
        transaction.commit().context(path)?;
        Ok(result)
    }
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

/// `path` comes from [`Repository::writable`].
pub fn open_for_writing(path: &Path) -> Result<Connection> {
    // SQLite would create the file with the umask's mode. Closing a handle drops this
    // process's locks on the file, so one that exists is not opened here.
    if !path.exists() {
        platform::private_file()
            .create(true)
            .open(path)
            .with_context(|| format!("could not create {}", path.display()))?;
    }
    connect(path)
}

fn connect(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// A store that only the Python release has written lacks our tables.
pub fn has_table(db: &Connection, table: &str) -> Result<bool> {
    Ok(db.table_exists(None, table)?)
}
