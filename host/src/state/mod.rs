//! All SQL and per-user files: where a user's record of a repository lives, and how it outlasts what happens to the checkout.
//!
//! The databases lie in `.doberman/`, a pair for each key, and the user's own folder has a copy. Readers work out
//! where the record is and change nothing. The first writer after an event puts it in place.

pub mod catalogue;
pub mod copies;
pub mod copy;
pub mod feed;
pub mod hooks;
pub mod labels;
pub mod lately;
pub mod ledger;
mod location;
pub mod markers;
mod migration;
mod plan;
mod project;
mod repository;
pub mod reseal;
pub mod seals;
mod settle;
pub mod stops;
pub mod store;
pub mod tally;
mod transfer;
mod view;

pub use location::{Database, Location};
pub use repository::{DOCUMENT, PIN, ROLE, Repository, TEAM_FILE};
