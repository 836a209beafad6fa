//! What must hold for any input to each of the host's parsers. `mutated.rs` tries a fixed sample, and
//! `fuzz/` searches. Every command here is text to judge; none is ever run.

pub mod hook;
pub mod mcp;
pub mod transcript;

/// No message may repeat it.
const PRIVATE: &str = "hunter2";
