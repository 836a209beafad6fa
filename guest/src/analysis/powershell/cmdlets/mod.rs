//! The cmdlets that take code to follow. Others go the way of any program, and may have a table.

mod files;
mod pipeline;
mod system;

pub(super) use files::{each_inside, remove, transfer};
pub(super) use pipeline::{filtered, for_each};
pub(super) use system::start;

use super::Session;
use super::arguments::Bound;
use super::objects::{Object, Objects};

type Names = &'static [&'static str];

/// All names are in lower case.
pub(super) struct Cmdlet {
    /// Its own, and its aliases.
    names: Names,
    /// The parameters that may go unnamed, in order.
    pub positional: Names,
    pub valued: Names,
    pub switches: Names,
    /// Notes the effects of a run with these arguments and this input, and returns its output.
    pub follow: fn(&mut Session, &Bound, &[Object]) -> Objects,
}

pub(super) fn named(name: &str) -> Option<&'static Cmdlet> {
    [files::CMDLETS, pipeline::CMDLETS, system::CMDLETS]
        .into_iter()
        .flatten()
        .find(|cmdlet| cmdlet.names.contains(&name))
}

/// Whether a word in lower case can be nothing but one of these cmdlets.
pub fn is_cmdlet(word: &str) -> bool {
    (word.contains('-') || matches!(word, "iex" | "iwr" | "irm" | "gci" | "spps")) && named(word).is_some()
}

/// Whether `curl` or `wget` with this argument is Windows PowerShell's alias, and not the program.
pub(super) fn is_web_parameter(word: &str) -> bool {
    ["-uri", "-outfile", "-usebasicparsing", "-useb", "-method", "-body", "-infile", "-headers"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(word))
}

const fn cmdlet(
    names: Names,
    positional: Names,
    valued: Names,
    switches: Names,
    follow: fn(&mut Session, &Bound, &[Object]) -> Objects,
) -> Cmdlet {
    Cmdlet { names, positional, valued, switches, follow }
}
