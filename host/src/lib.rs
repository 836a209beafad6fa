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
//!
//! What this page lists is the API. The hidden modules serve the command, and may change in any release.

#[doc(inline)]
pub use guard::{Answer, Asking, Call, Guard, Next, Observed, Oversight, Request, Ruling, Withholding};
#[doc(inline)]
pub use repository::Repository;
#[doc(inline)]
pub use sandbox::wit::decisions::{Finding, Shell};
#[doc(inline)]
pub use sandbox::wit::verdicts::{Risk, Verdict};
#[doc(inline)]
pub use seed::{Seeded, SeededEntity};

#[doc(hidden)]
pub mod agents;
#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod bulk;
#[doc(hidden)]
pub mod doctor;
#[doc(hidden)]
pub mod elevation;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod friction;
#[doc(hidden)]
pub mod gate;
#[doc(hidden)]
pub mod guard;
#[doc(hidden)]
pub mod hook;
#[doc(hidden)]
pub mod install;
#[doc(hidden)]
pub mod key;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod output_file;
#[doc(hidden)]
pub mod platform;
#[doc(hidden)]
pub mod plugins;
#[doc(hidden)]
pub mod policy;
#[doc(hidden)]
pub mod proxy;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod repository;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod seals;
#[doc(hidden)]
pub mod seed;
mod small_file;
#[doc(hidden)]
pub mod stamp;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod status;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod tally;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod transcripts;
mod whole_file;
