//! Cutting a stream into messages, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use super::message::{Message, Refused, Sketch};

const LONGEST_LINE: u64 = 32 << 20;
/// How much further to look for the id of a longer one, which may come last.
const LONGEST_SEARCH: u64 = 256 << 20;

pub type Line = Result<Message, Refused>;

/// It ends with the stream, or at the first error in reading it.
pub struct Lines<R>(R);

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self(reader)
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            if (&mut self.0).take(LONGEST_LINE + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
        }
        if line.ends_with(b"\n") || line.len() as u64 <= LONGEST_LINE {
            return Ok(Some(Message::parse(line)));
        }
        let mut rest = RestOfLine { reader: &mut self.0, has_ended: false };
        let sketch = Sketch::of(BufReader::new(line.chain((&mut rest).take(LONGEST_SEARCH))));
        io::copy(&mut rest, &mut io::sink())?;
        Ok(Some(Err(sketch.refuse(&format!("it is larger than {} MiB", LONGEST_LINE >> 20)))))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        self.read().ok().flatten()
    }
}

struct RestOfLine<'a, R> {
    reader: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let ready = self.reader.fill_buf()?;
        let ready = &ready[..ready.len().min(buffer.len())];
        let end = memchr::memchr(b'\n', ready);
        let length = end.map_or(ready.len(), |end| end + 1);
        buffer[..length].copy_from_slice(&ready[..length]);
        self.has_ended = end.is_some();
        self.reader.consume(length);
        Ok(length)
    }
}
