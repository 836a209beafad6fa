//! Doberman's pure logic. It runs inside a WebAssembly sandbox, and natively in tests.

pub mod action;
pub mod baseline;
pub mod bindings;
pub mod classify;
pub mod fingerprint;
pub mod names;
pub mod secrets;
pub mod step_up;
mod text;
pub mod trace;
pub mod verdict;

/// The sandbox has no randomness to seed a hasher with.
pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
