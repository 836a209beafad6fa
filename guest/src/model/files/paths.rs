//! The lists of `data/paths.yaml`, which says what each holds.

include!(concat!(env!("OUT_DIR"), "/paths.rs"));
