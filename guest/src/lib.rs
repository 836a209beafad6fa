//! Doberman's pure logic. It runs inside a WebAssembly sandbox, and natively in tests.

pub mod action;
pub mod audit;
pub mod baseline;
pub mod bindings;
pub mod canonical;
pub mod classify;
pub mod fingerprint;
pub mod names;
pub mod policy;
pub mod secrets;
pub mod step_up;
mod text;
pub mod trace;
pub mod verdict;

/// The sandbox has no randomness to seed a hasher with.
pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
