//! Cutting a stream into runs of whole lines.

use std::io::{self, Read};

/// Small enough for a chunk, and the guest's copy of it, to stay in the processor's cache.
const CHUNK_BYTES: usize = 256 * 1024;

/// A device such as `/dev/zero` never ends its line.
const GIVES_UP_AT_BYTES: usize = 1 << 30;

pub struct Chunks<R> {
    source: R,
    /// The start of a line whose end has not been read.
    carried: Vec<u8>,
    kept_of_line: usize,
    is_at_end: bool,
}

impl<R: Read> Chunks<R> {
    /// Of a line longer than `kept_of_line` bytes, at least that many are kept, and not all.
    pub fn new(source: R, kept_of_line: usize) -> Self {
        Self { source, carried: Vec::new(), kept_of_line, is_at_end: false }
    }

    /// Reads the next lines into `buffer`, and returns them. At the end they are empty.
    pub fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        let mut length = self.carried.len();
        grow(buffer, length);
        buffer[..length].copy_from_slice(&self.carried);
        self.carried.clear();
        for _ in 0..GIVES_UP_AT_BYTES / CHUNK_BYTES {
            if self.is_at_end {
                return Ok(&buffer[..length]);
            }
            let start = length.min(self.kept_of_line);
            grow(buffer, start + CHUNK_BYTES);
            length = start + self.fill(&mut buffer[start..start + CHUNK_BYTES])?;
            if let Some(last) = memchr::memrchr(b'\n', &buffer[start..length]).filter(|_| !self.is_at_end) {
                self.carried.extend(&buffer[start + last + 1..length]);
                return Ok(&buffer[..=start + last]);
            }
        }
        Err(io::Error::other("a line runs on for more than 1 GiB"))
    }

    /// The next lines in a buffer of their own, or nothing at the end.
    pub fn next_owned(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut buffer = Vec::new();
        let length = self.next(&mut buffer)?.len();
        buffer.truncate(length);
        Ok((length > 0).then_some(buffer))
    }

    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    fn fill(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < space.len() && !self.is_at_end {
            match self.source.read(&mut space[filled..]) {
                Ok(0) => self.is_at_end = true,
                Ok(read) => filled += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }
}

fn grow(buffer: &mut Vec<u8>, length: usize) {
    buffer.resize(length.max(buffer.len()), 0);
}
