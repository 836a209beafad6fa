//! Exports the guest's bindings. They live apart from the library so that other
//! builds of it carry neither these exports nor their imports.
#![cfg(target_family = "wasm")]

use doberman_guest::bindings::Engine;

doberman_guest::bindings::export!(Engine);
