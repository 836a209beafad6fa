//! A guard between AI agents and their tools. It answers PASS, AUTH (ask a person) or BLOCK, learns what
//! is normal in a repository, and records which policy made each decision.
//!
//! The rules run in an embedded WebAssembly component. State is shared with the `doberman` command, so
//! its `log`, `status`, policy commands and plugins all apply to a program that embeds this crate.
//!
//! | To | Call |
//! |---|---|
//! | open a repository | [`Repository::open`], then [`Guard::resident`] or [`Guard::open`] |
//! | decide a call | [`Guard::decide`], and [`Guard::answer`] if a person was asked |
//! | scan its output and learn from it | [`Guard::observe`] |
//! | warm the baseline | [`Repository::seed`] |
//! | name the policy in force | [`Repository::policy_version`] |
//!
//! ```no_run
//! use doberman::{Call, Guard, Next, Repository, Request};
//! use serde_json::{Map, json};
//!
//! # fn main() -> anyhow::Result<()> {
//! let repository = Repository::open(None)?;
//! let arguments = Map::from_iter([("command".to_owned(), json!("cargo test"))]);
//! let call = Call::new("run_command", arguments, repository.worktree());
//! let request = Request::new(&call, "session-1", "call-1");
//!
//! let mut guard = Guard::resident(repository)?;
//! let ruling = guard.decide(request)?;
//! let for_the_model = if ruling.next == Next::Run {
//!     let output = json!("ok"); // Run the tool here.
//!     guard.observe(request, &output, false)?.redacted.unwrap_or(output)
//! } else {
//!     json!(ruling.reason())
//! };
//! # Ok(())
//! # }
//! ```

mod agents;
mod base;
mod cli;
mod gate;
mod guard;
mod hook;
mod inspect;
mod learn;
mod os;
mod plugins;
mod policy;
mod proxy;
mod sandbox;
mod state;

pub use base::call::{Call, Oversight, Withholding};
use base::names::Named;
pub use base::wit::decisions::{Finding, Shell};
pub use base::wit::verdicts::{Risk, Verdict};
#[doc(hidden)]
pub use cli::main;
pub use guard::{Answer, Asking, Guard, Next, Observed, Request, Ruling};
pub use learn::seed::{Seeded, SeededEntity};
#[cfg(windows)]
#[doc(hidden)]
pub use os::RefusingAllocator;
pub use state::Repository;

/// What the tests and the fuzzer need beside the API, to forge state and to feed single parsers.
#[doc(hidden)]
pub mod for_tests {
    pub use crate::agents::hooks::{Answer, Caller, Hook, Phase};
    pub use crate::agents::json::parse as parse_json;
    pub use crate::agents::named as agent_named;
    pub use crate::agents::transcripts::{Files, Outcome as PastOutcome, PastId, Reader, Record};
    pub use crate::base::bulk::Progress;
    pub use crate::base::call::Route;
    pub use crate::base::error::describe;
    pub use crate::base::key::Key;
    pub use crate::base::names::Named;
    pub use crate::base::stamp::Stamp;
    pub use crate::base::wit;
    pub use crate::cli::schemas;
    pub use crate::os::resolve;
    pub use crate::policy::{in_force, sandbox};
    pub use crate::proxy::lines::Lines;
    pub use crate::sandbox::Sandbox;
    pub use crate::state::hooks::{Change as HooksChange, record as record_hooks};
    pub use crate::state::ledger::Method;
    pub use crate::state::seals::{Anchor, Chain, Head, decisions};
    pub use crate::state::store::Store;
}
