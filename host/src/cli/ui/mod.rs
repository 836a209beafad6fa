//! What the commands share of the terminal.

pub mod arguments;
pub mod calls;
pub mod output;
pub mod progress;
pub mod prompt;
pub mod sessions;
pub mod settings;
