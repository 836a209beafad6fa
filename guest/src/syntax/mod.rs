//! From text to trees, with no judgement.

pub mod canonical_json;
pub mod cmd;
pub mod code;
pub mod instant;
pub mod json_lines;
pub mod justfile;
pub mod makefile;
pub mod package_json;
#[path = "../../../wit/patch.rs"]
pub mod patch;
pub mod posix;
pub mod powershell;
pub mod sql;
pub mod taskfile;
pub mod text_file;
pub mod yaml;
