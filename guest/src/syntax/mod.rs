//! From text to trees, with no judgement.

pub mod canonical_json;
pub mod instant;
pub mod json_lines;
#[path = "../../../wit/patch.rs"]
pub mod patch;
pub mod posix;
