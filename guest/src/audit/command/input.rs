//! Files that were joined into one stream, taken apart again where an export starts.

use std::io::{self, Read};

use memchr::memmem;

use crate::audit::line::BYTE_ORDER_MARK;

/// No string can hold this, as its quotes would be escaped. It is looked for anywhere, since the file before
/// may lack its last line feed, or be cut off.
const EXPORT_START: &[u8] = br#"{"export":{"#;
/// The end of a chunk is kept back, as it may be the first part of that start.
const KEPT_BACK: usize = BYTE_ORDER_MARK.len() + EXPORT_START.len();
const CHUNK: u64 = 256 << 10;

pub struct Input<R> {
    source: R,
    unread: Vec<u8>,
    is_spent: bool,
}

impl<R: Read> Input<R> {
    pub fn new(source: R) -> io::Result<Self> {
        let mut input = Self { source, unread: Vec::new(), is_spent: false };
        input.fill()?;
        input.skip_mark();
        Ok(input)
    }

    fn fill(&mut self) -> io::Result<()> {
        if !self.is_spent && self.unread.len() < CHUNK as usize {
            self.unread.reserve(CHUNK as usize);
            self.is_spent = self.source.by_ref().take(CHUNK).read_to_end(&mut self.unread)? < CHUNK as usize;
        }
        Ok(())
    }

    fn skip_mark(&mut self) {
        if self.unread.starts_with(BYTE_ORDER_MARK) {
            self.unread.drain(..BYTE_ORDER_MARK.len());
        }
    }

    /// What `parse` makes of the first line, which is then passed over.
    pub fn take_line<T>(&mut self, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let length = memchr::memchr(b'\n', &self.unread).map_or(self.unread.len(), |end| end + 1);
        let parsed = parse(&self.unread[..length])?;
        self.unread.drain(..length);
        self.skip_mark();
        Some(parsed)
    }

    pub fn is_at_export(&self) -> bool {
        self.unread.starts_with(EXPORT_START)
    }

    pub fn is_at_end(&self) -> bool {
        self.is_spent && self.unread.is_empty()
    }

    /// Hands over, in chunks, all that comes before the next export. An export that starts here is not the next.
    pub fn read_file(&mut self, mut take: impl FnMut(&[u8])) -> io::Result<()> {
        let mut skipped = usize::from(self.is_at_export());
        loop {
            self.fill()?;
            let next = memmem::find(&self.unread[skipped..], EXPORT_START).map(|at| at + skipped);
            let length = next.unwrap_or(self.unread.len() - if self.is_spent { 0 } else { KEPT_BACK });
            let chunk = &self.unread[..length];
            take(chunk.strip_suffix(BYTE_ORDER_MARK).filter(|_| next.is_some()).unwrap_or(chunk));
            self.unread.drain(..length);
            if next.is_some() || self.is_spent {
                return Ok(());
            }
            skipped = 0;
        }
    }

    /// Hands over all the rest.
    pub fn read_all(&mut self, mut take: impl FnMut(&[u8])) -> io::Result<()> {
        while !self.is_at_end() {
            self.read_file(&mut take)?;
        }
        Ok(())
    }
}
