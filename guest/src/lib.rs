//! Doberman's pure logic. It runs inside a WebAssembly sandbox, and natively in tests.
//!
//! Each folder is in a layer, and imports only from lower ones. `tests/guest/layers.rs` holds the order.

pub mod analysis;
pub mod audit;
pub mod detect;
pub mod engine;
pub mod exports;
pub mod knowledge;
pub mod learn;
pub mod model;
pub mod policy;
pub mod rules;
pub mod syntax;
pub mod text;
pub mod types;

// `named!`, which the host shares, looks for it here.
use types::names::Named;

/// The sandbox has no randomness to seed a hasher with.
pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
