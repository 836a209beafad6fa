//! The files that a call would run, and the places in them.

use std::rc::Rc;

pub use crate::types::imported::scripts::Head;

/// The `scripts` interface, which says what each answer means.
pub trait ScriptFiles {
    fn read(&self, path: &str, limit: u32) -> Option<Head>;
    fn latest(&self, folders: &[String], endings: &[String]) -> Vec<String>;
}

/// A file that was read in order to follow the call.
#[derive(Clone)]
pub struct Script {
    /// Absolute and resolved.
    pub path: String,
    pub part: Part,
    pub text: Text,
    /// Some line of it was followed.
    pub is_entered: bool,
}

#[derive(Clone)]
pub struct Text {
    pub content: Rc<str>,
    /// What stands for the part of a long file that was not read.
    pub rest: Option<(u64, u64)>,
    /// The call itself puts this into the file.
    pub is_written: bool,
}

/// How a file comes to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// A command runs it, or takes its commands from it.
    Run,
    /// A program calls into it, or every run of the tests depends on it.
    Imported,
    /// It is a test or a migration that a tool runs, or a program of which it is not known what part runs.
    Gathered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Its place among the call's scripts.
    pub script: usize,
    pub line: u32,
}
