//! Doberman's pure logic. It runs inside a WebAssembly sandbox, and natively in tests.

pub mod action;
pub mod assess;
pub mod audit;
pub mod baseline;
pub mod bindings;
pub mod call;
pub mod canonical;
mod circumstance;
pub mod classify;
mod content;
pub mod decide;
pub mod effects;
pub mod files;
pub mod fingerprint;
pub mod gitignore;
pub mod glob;
pub mod knowledge;
mod memo;
pub mod names;
pub mod operation;
pub mod output;
pub mod past;
#[path = "../../wit/patch.rs"]
pub mod patch;
pub mod policy;
mod programs;
pub mod redact;
pub mod rules;
pub mod secrets;
pub mod shell;
pub mod step_up;
mod text;
pub mod tokens;
mod tool;
pub mod trace;
pub mod verdict;

/// The sandbox has no randomness to seed a hasher with.
pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
