//! A PowerShell script as a tree. Names of variables, members, types and operators are in lower case.

use std::rc::Rc;

use crate::syntax::posix::tree::Joint;

pub type Block = Vec<Statement>;

pub struct Statement {
    /// From 1.
    pub line: u32,
    pub kind: Kind,
}

pub enum Kind {
    /// Each pipeline, and how it is joined to the one before.
    Pipelines(Vec<(Joint, Vec<Element>)>),
    Assignment {
        target: Expression,
        /// What stands before the `=`.
        operator: &'static str,
        value: Block,
    },
    /// Blocks that may be skipped, each after its test: those of `if`, `try`, `trap`, and a class's methods.
    Branches(Vec<(Block, Block)>),
    /// `for`, `while` and `do`.
    Loop {
        head: Block,
        body: Block,
    },
    /// `foreach`, and `switch`, whose variable is `_`.
    Each {
        variable: String,
        source: Block,
        body: Block,
    },
    Function(String, Rc<Block>),
    /// Each with its default.
    Parameters(Vec<(String, Option<Expression>)>),
    /// What simply runs: `begin`, `process` and `end`, and what follows `return`, `throw` or `exit`.
    Plain(Block),
}

pub struct Element {
    pub body: Body,
    pub redirects: Vec<Redirect>,
}

pub enum Body {
    Command(Expression, Vec<Argument>),
    Expression(Expression),
}

pub struct Redirect {
    /// It takes the output, and not only errors or warnings.
    pub takes_output: bool,
    pub appends: bool,
    pub target: Expression,
}

pub enum Argument {
    /// Its name as written, without the dash, and what follows a colon.
    Parameter(String, Option<Expression>),
    /// `@name`.
    Splat(String),
    Value(Expression),
}

pub enum Expression {
    /// A quoted string.
    Text(String),
    /// A number, or an argument without quotes.
    Bare(String),
    /// Pieces that make one string.
    Template(Vec<Expression>),
    /// With its drive or scope, such as `env:path`.
    Variable(String),
    /// `( )` and `$( )`.
    Group(Block),
    /// Items with commas between them, or `@( )` around a group.
    List(Vec<Expression>),
    Table(Vec<(Expression, Block)>),
    Script(Rc<Block>),
    Type(String),
    Cast(String, Box<Expression>),
    Unary(String, Box<Expression>),
    /// Operators and their right operands, as written. Only the comma has been given its precedence.
    Binary(Box<Expression>, Vec<(String, Expression)>),
    Access(Box<Expression>, Vec<Step>),
}

pub enum Step {
    Property(Expression),
    Method(Expression, Vec<Expression>),
    Index(Expression),
}
