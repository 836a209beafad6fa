//! The grammar of POSIX shells, with what bash adds.

mod parse;
mod parse_redirect;
pub mod tree;
mod words;

pub use parse::{DECLARERS, DEEPEST_NESTING, MOST_PIECES, parse, parse_lines};
pub use words::unescape;
