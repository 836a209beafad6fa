use std::cell::RefCell;

use super::exported::traces::{Chunk, Guest};
use super::{Engine, HostKey};
use crate::classify::Classifier;
use crate::fingerprint::NoKey;
use crate::trace;

thread_local! {
    /// Outlives a chunk, so that what it remembers serves the whole file.
    static CLASSIFIER: RefCell<Classifier<'static>> = RefCell::new(Classifier::new(&HostKey));
}

impl Guest for Engine {
    fn read(lines: Vec<u8>) -> Result<Chunk, NoKey> {
        CLASSIFIER.with_borrow_mut(|classifier| trace::read(&lines, classifier))
    }
}
