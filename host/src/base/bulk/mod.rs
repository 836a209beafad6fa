//! Plumbing for jobs over large files: read and classify with no lock held, and spool what is redacted.

mod chunks;
pub mod ordered;
mod spool;

use std::io::{self, Read};

pub use chunks::Chunks;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use spool::Spool;

/// For look-ups on every row, where std's hasher shows.
pub type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// Is told of each run of bytes that is read.
#[derive(Clone, Copy)]
pub struct Progress<'a>(pub &'a (dyn Fn(usize) + Sync));

impl<'a> Progress<'a> {
    pub const NONE: Self = Self(&|_| {});

    pub(crate) fn watch<R: Read>(self, source: R) -> ProgressReader<'a, R> {
        ProgressReader { source, progress: self }
    }
}

pub(crate) struct ProgressReader<'a, R> {
    source: R,
    progress: Progress<'a>,
}

impl<R: Read> Read for ProgressReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&read| (self.progress.0)(read))
    }
}

/// UTF-16 with a BOM becomes UTF-8. Anything else passes as it is, less a BOM.
pub(crate) fn text_of<R: Read>(source: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}
