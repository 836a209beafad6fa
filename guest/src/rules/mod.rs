//! The rules, a family to a file. Each keeps its reason, its advice and its examples together.
//!
//! An example is a command line, or a tool's name and its JSON arguments. Words in brackets
//! before it set the scene, as `docs/rules.md` explains.

pub mod allowances;
pub mod code;
pub mod content;
pub mod custom;
pub mod files;
pub mod git;
pub mod grounds;
pub mod guard;
pub mod loss;
pub mod network;
pub mod operations;
mod packages;
pub mod policy;
pub mod scopes;
pub mod scripts;
pub mod secrets;
pub mod services;
pub mod session;
pub mod settled;
pub mod system;
pub mod tools;

use crate::model::verdict::{Mode, Reason, Risk, Verdict};
pub use crate::types::exported::decisions::Finding;
pub use crate::types::imported::settings::Policy;
use crate::types::names::Named;

pub const FAMILIES: &[Family] = &[
    files::FAMILY,
    git::FAMILY,
    loss::FAMILY,
    secrets::FAMILY,
    guard::FAMILY,
    code::FAMILY,
    network::FAMILY,
    system::FAMILY,
    services::FAMILY,
    content::FAMILY,
    policy::FAMILY,
    session::FAMILY,
    tools::FAMILY,
];

pub struct Family {
    pub title: &'static str,
    pub rules: &'static [&'static Rule],
}

pub struct Rule {
    pub id: &'static str,
    pub code: Reason,
    pub response: Response,
    /// The risk when it asks. A block is always critical.
    pub risk: Risk,
    pub why: &'static str,
    pub instead: &'static str,
    /// The sandbox's data is copied at every start, so it holds no examples.
    #[cfg(not(target_family = "wasm"))]
    pub catches: &'static [&'static str],
    #[cfg(not(target_family = "wasm"))]
    pub leaves: &'static [&'static str],
}

/// A rule's verdict in each mode. "Strict" includes paranoid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    Block,
    BlockIfStrict,
    Ask,
    AskUnlessLight,
    AskIfStrict,
}

impl Response {
    pub fn verdict(self, mode: Mode) -> Verdict {
        match self {
            Self::Block => Verdict::Block,
            Self::BlockIfStrict if mode >= Mode::Strict => Verdict::Block,
            Self::AskUnlessLight if mode == Mode::Light => Verdict::Pass,
            Self::AskIfStrict if mode < Mode::Strict => Verdict::Pass,
            _ => Verdict::Auth,
        }
    }
}

impl Rule {
    /// None if the rule lets the call pass in this mode.
    pub fn finding(&self, mode: Mode) -> Option<Finding> {
        let verdict = self.response.verdict(mode);
        (verdict != Verdict::Pass).then(|| Finding {
            rule: self.id.to_owned(),
            verdict,
            risk: if verdict == Verdict::Block { Risk::Critical } else { self.risk },
            code: self.code.name().to_owned(),
            why: self.why.to_owned(),
            instead: self.instead.to_owned(),
        })
    }
}

impl Finding {
    pub fn has_code(&self, codes: &[Reason]) -> bool {
        Reason::parse(&self.code).is_some_and(|code| codes.contains(&code))
    }
}

/// The rules that a call breaks, each once, in the order in which they were met.
#[derive(Default)]
pub struct Violations(pub Vec<&'static Rule>);

impl Violations {
    pub fn flag(&mut self, rule: &'static Rule) {
        if !self.0.iter().any(|known| std::ptr::eq(*known, rule)) {
            self.0.push(rule);
        }
    }

    pub fn flag_if(&mut self, condition: bool, rule: &'static Rule) {
        if condition {
            self.flag(rule);
        }
    }

    pub fn findings(&self, mode: Mode) -> impl Iterator<Item = Finding> {
        self.0.iter().filter_map(move |rule| rule.finding(mode))
    }
}

/// Declares a family's rules, and its `FAMILY`.
macro_rules! family {
    ($title:literal; $($name:ident = $id:literal, $code:ident, $response:ident, $risk:ident {
        why: $why:literal,
        instead: $instead:literal,
        catches: [$($catches:literal),+ $(,)?],
        leaves: [$($leaves:literal),+ $(,)?],
    })+) => {
        $(pub static $name: $crate::rules::Rule = $crate::rules::Rule {
            id: $id,
            code: $crate::model::verdict::Reason::$code,
            response: $crate::rules::Response::$response,
            risk: $crate::model::verdict::Risk::$risk,
            why: $why,
            instead: $instead,
            #[cfg(not(target_family = "wasm"))]
            catches: &[$($catches),+],
            #[cfg(not(target_family = "wasm"))]
            leaves: &[$($leaves),+],
        };)+

        pub const FAMILY: $crate::rules::Family = $crate::rules::Family { title: $title, rules: &[$(&$name),+] };
    };
}
use family;
