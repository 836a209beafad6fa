//! OpenCode keeps its sessions in SQLite. Each is read here as the lines of a transcript.

use std::io::{self, Cursor, Read};
use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use serde_json::json;

/// How many parts are fetched at once.
const PAGE: u32 = 64;

/// A release channel has a database of its own.
pub fn is_database(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|it| it.starts_with("opencode") && it.ends_with(".db"))
}

/// The ids of its sessions, oldest first.
pub fn sessions(path: &Path) -> rusqlite::Result<Vec<String>> {
    let db = open(path)?;
    let mut query = db.prepare("SELECT id FROM session ORDER BY time_created, id")?;
    query.query_map([], |row| row.get(0))?.collect()
}

pub struct Lines {
    db: Connection,
    session: String,
    last_row: i64,
    page: Cursor<String>,
}

impl Lines {
    pub fn open(path: &Path, session: &str) -> io::Result<Self> {
        let start = || {
            let db = open(path)?;
            let folder: String =
                db.query_row("SELECT directory FROM session WHERE id = ?", [session], |row| row.get(0))?;
            let page = Cursor::new(format!("{}\n", json!({ "opencode": { "folder": folder } })));
            Ok(Self { db, session: session.to_owned(), last_row: 0, page })
        };
        start().map_err(io::Error::other::<rusqlite::Error>)
    }

    fn next_page(&mut self) -> rusqlite::Result<String> {
        let mut query = self.db.prepare_cached(
            r#"SELECT rowid, strftime('%Y-%m-%dT%H:%M:%fZ', time_created / 1000.0, 'unixepoch'), data FROM part
               WHERE session_id = ? AND rowid > ? AND instr(data, '"callID"') ORDER BY rowid LIMIT ?"#,
        )?;
        let (mut rows, mut page) = (query.query((&self.session, self.last_row, PAGE))?, String::new());
        while let Some(row) = rows.next()? {
            self.last_row = row.get(0)?;
            let (time, part) = (json!(row.get::<_, Option<String>>(1)?), row.get::<_, String>(2)?);
            page.extend([r#"{"opencode":{"time":"#, &time.to_string(), r#","part":"#, &part, "}}\n"]);
        }
        Ok(page)
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.page.position() == self.page.get_ref().len() as u64 {
            self.page = Cursor::new(self.next_page().map_err(io::Error::other)?);
        }
        self.page.read(buffer)
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}
