//! A program's table, as the build writes it and the matcher reads it. `data/programs/README.md` explains the source.

use serde::{Deserialize, Serialize};

use super::{Resource, Verb};

/// Any number of operands, at the start of a pattern.
pub const SKIP: &str = "...";
/// The pattern that every command line fits.
pub const ALWAYS: &str = "<always>";
/// No further operand.
pub const END: &str = "<end>";
/// An operand that is known only when the call runs.
pub const UNKNOWN: &str = "<unknown>";

#[derive(Serialize, Deserialize)]
pub struct Table<'t> {
    pub traits: Vec<Trait>,
    /// The role and the name of each option.
    #[serde(borrow)]
    pub options: Vec<(Role, &'t str)>,
    /// The variables that give the context where no option does.
    #[serde(borrow)]
    pub environment: Vec<&'t str>,
    /// For every row that names none, and for a line that fits no row.
    pub handler: Option<Handler>,
    #[serde(borrow)]
    pub rows: Vec<Row<'t>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Row<'t> {
    pub pattern: &'t str,
    pub deed: Option<(Verb, Resource)>,
    pub is_unattended: bool,
    pub is_in_production: bool,
    /// It contacts nothing, whatever the table's traits.
    pub is_offline: bool,
    pub handler: Option<Handler>,
    /// The table that reads the rest of the line.
    pub delegate: Option<&'t str>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    /// It talks to a service that it is set up for.
    Contacts,
    /// So it does, and prints what the service answers.
    Fetches,
    /// It is also read like a program that has no table, since it may run scripts or other commands.
    Open,
    /// It uses the files that it is given, and prints none of them.
    Discreet,
    /// Long options have one dash, or two alike, and there are no bundles.
    OneDash,
    /// Case does not matter. The table is in lower case.
    AnyCase,
    Npm,
    Pypi,
    Crates,
    Gems,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Flag,
    DryRun,
    Help,
    Unattended,
    Value,
    Context,
    Target,
    /// Its value is for a database to run.
    Statement,
    /// Its value names a file of statements.
    Script,
    /// Its value says where packages come from.
    Source,
}

/// Code for what a table cannot say.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Handler {
    Statements,
    /// The first operand is the database's file.
    FileStatements,
    /// Only the input holds statements.
    InputStatements,
    Copy,
    Upload,
    Download,
    Forge,
    Install,
    Format,
    ContainerCopy,
    Attach,
    Ansible,
    Container,
    Pod,
    /// Runs the rest of the line in a project's environment.
    Run,
    /// Runs what follows `--` or `-c` there.
    RunMarked,
    /// Runs a package, which it may fetch first.
    RunPackage,
    /// Runs a project's program by its name.
    RunBinary,
    CargoRun,
}

impl Role {
    pub fn takes_value(self) -> bool {
        self >= Self::Value
    }
}

impl Row<'_> {
    /// Whether later options may be those of another command.
    pub fn hands_over(&self, default: Option<Handler>) -> bool {
        use Handler::{CargoRun, Container, Pod, Run, RunBinary, RunMarked, RunPackage};
        self.delegate.is_some()
            || matches!(
                self.handler.or(default),
                Some(Container | Pod | Run | RunMarked | RunPackage | RunBinary | CargoRun)
            )
    }
}

/// A step of a pattern that is about an option: whether it must be absent, its names, and its values.
pub fn condition(step: &str) -> Option<(bool, &str, Option<&str>)> {
    let plain = step.trim_start_matches('!');
    let (names, values) = plain.split_once('=').map_or((plain, None), |(names, values)| (names, Some(values)));
    plain.starts_with('-').then_some((step.starts_with('!'), names, values))
}
