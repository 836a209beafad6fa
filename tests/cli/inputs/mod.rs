//! Input as it really comes: saved by other tools, typed by hand, or damaged.

mod endless;
mod mutated;
#[path = "../../../guest/tests/guest/mutation.rs"]
mod mutation;
mod properties;
mod saved;
