//! The programs and tools that a call starts, where their effects do not tell all that they do.

use crate::model::operation::Operation;

/// Stands for an argument that holds free text. A single hole is a word that is not known.
pub const FREE_TEXT: &str = "\0\0";

/// One start, once wrappers and variables are undone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// In lower case, without its folder or version.
    pub program: String,
    /// As it was written.
    pub path: String,
    /// With spaces between. Those of a command that it runs are left out.
    pub args: String,
    /// The values of the variables that choose an environment, with spaces between.
    pub environment: String,
    /// Names that may tell where it acts, with `/` between: the project's folders in which it runs or lies.
    pub surroundings: String,
    pub conduct: Conduct,
    /// The place among the call's scripts of the one that has it. None if the call's own text does.
    pub script: Option<usize>,
}

/// What analysis found a program to do itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conduct {
    /// No code of ours follows all that it does, though a table may know some of it.
    pub is_foreign: bool,
    /// It is a tool of a server.
    pub is_tool: bool,
    /// It talks to a service that it is set up for.
    pub contacts: bool,
    /// The number of words in the command that it runs, if it runs one.
    pub inner_words: Option<usize>,
    pub operations: Vec<Operation>,
}

#[derive(Default)]
pub struct Starts {
    pub all: Vec<Start>,
    /// That of the program which is being followed.
    pub current: Conduct,
    /// A script ran as part of one of the call's own commands, so it may have changed how those are read.
    pub are_swayed: bool,
}

impl Starts {
    pub fn note_foreign(&mut self) {
        self.current.is_foreign = true;
    }

    /// A loop, or a second reading of the line, meets the same start again.
    pub fn push(&mut self, start: Start) {
        if !self.all.iter().rev().take(16).any(|earlier| *earlier == start) {
            self.all.push(start);
        }
    }
}

/// Whether a variable, an option or a tool's argument of this name chooses an environment.
pub fn chooses_environment(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "env",
        "environment",
        "stage",
        "profile",
        "context",
        "namespace",
        "target",
        "cluster",
        "workspace",
        "stack",
        "network",
        "mode",
    ];
    ENDINGS.iter().any(|ending| crate::text::strip_suffix_folded(name.as_bytes(), ending).is_some())
}

/// Whether `text` may be a name, and is no sentence or document.
pub fn is_one_word(text: &str) -> bool {
    (1..=256).contains(&text.len()) && !text.bytes().any(crate::text::is_space)
}
