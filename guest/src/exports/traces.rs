use std::cell::RefCell;

use super::{Engine, HostKey};
use crate::learn::classify::Classifier;
use crate::learn::shapes::Shape;
use crate::learn::shapes::recorded::Shaper;
use crate::learn::trace;
use crate::model::fingerprint::NoKey;
use crate::rules::operations::is_judged;
use crate::types::exported::traces::{Chunk, Guest};

thread_local! {
    /// These outlive a chunk, so that what they remember serves the whole file.
    static READERS: RefCell<(Classifier<'static>, Shaper<'static>)> =
        RefCell::new((Classifier::new(&HostKey), Shaper::new(&HostKey, is_judged)));
}

impl Guest for Engine {
    fn read(lines: Vec<u8>) -> Result<Chunk, NoKey> {
        READERS.with_borrow_mut(|(classifier, shaper)| trace::read(&lines, classifier, shaper))
    }

    fn shapes_of(command: String) -> Result<Vec<Shape>, NoKey> {
        READERS.with_borrow_mut(|(_, shaper)| Ok(shaper.of_command(&command)?.to_vec()))
    }
}
