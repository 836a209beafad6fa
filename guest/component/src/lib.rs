//! Exports the guest's bindings. They live apart from the library so that other
//! builds of it carry neither these exports nor their imports.
#![cfg(target_family = "wasm")]

use doberman_guest::exports::Engine;

/// Classifying a call makes many small allocations, at which the default allocator is slow.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

doberman_guest::types::export!(Engine);
