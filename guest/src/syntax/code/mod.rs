//! Programs in other languages than the shell's.

mod imports;
mod outline;
mod tokens;

pub use imports::{Import, imports};
pub use outline::{Definition, Outline};
pub use tokens::{Language, Token, tokens};
