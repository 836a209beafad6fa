use std::cell::RefCell;

use super::{Engine, HostKey};
use crate::learn::classify::Classifier;
use crate::learn::trace;
use crate::model::fingerprint::NoKey;
use crate::types::exported::traces::{Chunk, Guest};

thread_local! {
    /// Outlives a chunk, so that what it remembers serves the whole file.
    static CLASSIFIER: RefCell<Classifier<'static>> = RefCell::new(Classifier::new(&HostKey));
}

impl Guest for Engine {
    fn read(lines: Vec<u8>) -> Result<Chunk, NoKey> {
        CLASSIFIER.with_borrow_mut(|classifier| trace::read(&lines, classifier))
    }
}
