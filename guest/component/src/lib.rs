//! Exports the guest's bindings. They live apart from the library so that other
//! builds of it carry neither these exports nor their imports.
#![cfg(target_family = "wasm")]

mod allocator;

use std::slice::from_raw_parts;

use allocator::Allocator;
use doberman_guest::exports::Engine;
use doberman_guest::text::scan;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator::new();

doberman_guest::types::export!(Engine);

/// Every comparison of texts comes here.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    // SAFETY: the compiler calls it with two slices of that length.
    unsafe { scan::compare(from_raw_parts(left, length), from_raw_parts(right, length)) as i32 }
}
