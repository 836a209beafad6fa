//! A shell script as a tree. Lists are flat, so its depth is that of the script's nesting.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Script = Vec<Pipeline>;

pub struct Pipeline {
    pub commands: Vec<Command>,
    pub joint: Joint,
    pub in_background: bool,
    pub is_negated: bool,
    /// Known only for the commands of a file.
    pub line: Option<u32>,
}

/// How a pipeline depends on the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Always,
    And,
    Or,
}

pub struct Command {
    pub body: Body,
    pub redirects: Vec<Redirect>,
}

pub enum Body {
    Simple(Vec<Assignment>, Vec<Word>),
    Group(Script),
    Subshell(Script),
    Coprocess(String, Rc<Script>),
    /// Each condition with what it guards. That of `else` is empty.
    If(Vec<(Script, Script)>),
    Case(Word, Vec<Arm>),
    While {
        condition: Script,
        is_until: bool,
        script: Script,
    },
    For(String, Vec<Word>, Script),
    Function(String, Rc<Command>),
    /// Words that are expanded but not run, as in `[[ ]]`.
    Test(Vec<Word>),
}

pub struct Arm {
    pub patterns: Vec<Word>,
    pub script: Script,
    /// With `;&` or `;;&`, later arms may run too.
    pub goes_on: bool,
}

pub struct Assignment {
    pub name: String,
    pub appends: bool,
    pub is_array: bool,
    /// As in `a[i]=x`.
    pub is_element: bool,
    pub words: Vec<Word>,
}

pub struct Redirect {
    pub descriptor: u32,
    /// With `{name}>`, the shell picks the descriptor and puts it in this variable.
    pub variable: Option<String>,
    pub kind: RedirectKind,
}

pub enum RedirectKind {
    Read(Word),
    Write(Word),
    Append(Word),
    /// `>&`, whose word is a descriptor or a file.
    Duplicate(Word),
    HereString(Word),
    /// Filled in at the end of the line.
    HereDocument(Rc<OnceCell<Word>>),
}

pub type Word = Vec<Part>;

pub enum Part {
    /// Unquoted text, which may hold wildcards.
    Bare(String),
    Quoted(String),
    Variable(Box<Variable>),
    Output {
        script: Script,
        is_quoted: bool,
    },
    /// `<(…)`, or `>(…)` if it is a sink.
    Process {
        script: Rc<Script>,
        is_sink: bool,
    },
    Arithmetic(Word),
    /// `{a,b}`.
    Choice(Vec<Word>),
}

pub struct Variable {
    /// With a leading `#` or `!`, if it has one.
    pub name: String,
    pub index: Option<Word>,
    /// Such as `:-` or `%%`. Empty if there is none.
    pub operator: &'static str,
    pub argument: Word,
    pub is_quoted: bool,
}

/// Why part of a script could not be read. A later case is the graver one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Syntax,
    TooLarge,
}

/// The text of a word that is one unquoted piece.
pub fn bare(word: &Word) -> Option<&str> {
    match word.as_slice() {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}
