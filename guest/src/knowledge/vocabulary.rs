//! The lists of `data/words.yaml`, which says what each holds.

include!(concat!(env!("OUT_DIR"), "/words.rs"));
