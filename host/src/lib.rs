//! Doberman's host: it runs the sandboxed guest, and supplies the clock, the key and storage.

pub mod agents;
pub mod audit;
pub mod bulk;
pub mod doctor;
pub mod error;
pub mod friction;
pub mod gate;
pub mod guard;
pub mod hook;
pub mod install;
pub mod key;
pub mod memory;
pub mod platform;
pub mod policy;
pub mod replay;
pub mod report;
pub mod repository;
pub mod sandbox;
pub mod seals;
pub mod seed;
pub mod stamp;
pub mod status;
pub mod store;
pub mod tally;
pub mod transcripts;
